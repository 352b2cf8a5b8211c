package ccops

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/builds"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// siteKernels gathers the kernels of one site, with the builds that have each.
type siteKernels struct {
	at     token
	worlds int
	byKey  map[kernelKey]*siteKernel
}

// kernelKey tells the copies of a kernel apart, since one that is registered twice does not run.
type kernelKey struct {
	wire string
	copy int
}

type siteKernel struct {
	def    *tfpb.KernelDef
	worlds []outcome
}

func (k *siteKernels) add(u *unit, defs []*tfpb.KernelDef, w *world) {
	if k.worlds++; len(defs) == 0 {
		return
	} else if k.byKey == nil {
		k.byKey = map[kernelKey]*siteKernel{}
	}
	copies, outcome := map[string]int{}, w.outcome()
	for _, def := range defs {
		wire := encodeKernel(def)
		copies[wire]++
		key := kernelKey{wire, copies[wire]}
		if k.byKey[key] == nil {
			k.byKey[key] = &siteKernel{def: def}
		}
		k.byKey[key].worlds = append(k.byKey[key].worlds, outcome)
		u.steps += madeCost * (len(wire) + len(outcome))
	}
}

func (k *siteKernels) finish(u *unit) {
	for _, one := range k.byKey {
		// The conditions that made no difference are no part of when it exists.
		if len(one.worlds) == k.worlds {
			one.worlds = []outcome{worldOf(k.at.branch).outcome()}
		}
		var when builds.Set
		for _, o := range one.worlds {
			when = when.Or(u.buildsOf(o))
			if u.steps += madeCost * len(when); u.steps > maxSteps {
				return
			}
		}
		if when == nil || u.skips(one.def.Op) {
			continue
		}
		if !when.IsAll() {
			slices.SortFunc(when, func(a, b builds.Box) int { return bytes.Compare(asJSON(a), asJSON(b)) })
			one.def.Constraint = append(one.def.Constraint, constraint(registry.WhenConstraint, stringList(string(asJSON(when)))))
		}
		u.found.kernels[encodeKernel(one.def)]++
	}
}

func asJSON[T builds.Box | builds.Set](v T) []byte {
	text, _ := json.Marshal(v) // strings and numbers cannot fail
	return text
}

// encodeKernel returns a KernelList of one kernel. Such lists can be joined.
func encodeKernel(def *tfpb.KernelDef) string {
	def.Label = string(bytes.ToValidUTF8([]byte(def.Label), []byte("?")))
	wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(&tfpb.KernelList{Kernel: []*tfpb.KernelDef{def}}) // only bad UTF-8 fails
	return string(wire)
}

// attachKernels gives a registry the kernels that were found, if there are any.
func (r *reader) attachKernels(reg *registry.Registry) error {
	if len(r.kernels) == 0 {
		return nil
	}
	var list bytes.Buffer
	for _, wire := range slices.Sorted(maps.Keys(r.kernels)) {
		for range r.kernels[wire] {
			list.WriteString(wire)
		}
	}
	kernels, err := registry.ReadKernels(r.Name(r.Path), &list, reg)
	if fault := new(inputerr.Error); errors.As(err, &fault) {
		return fault.Try("To leave out all kernels, pass --cc-skip %s.", kernelMacro)
	}
	reg.Release = reg.WithKernels(func() *registry.Kernels { return kernels })
	return err
}
