package compat

import (
	"slices"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Two lists of kernels can differ and serve the same nodes: one kernel is split
// in two, moves to DEFAULT, or gains a constraint on a new attr. So lists are not
// compared. The nodes that one side's kernels serve are put to the other side.

// mostCombinations bounds the nodes that are tried for one op. TensorFlow's own
// ops need about a thousand at most.
const mostCombinations = 100_000

const labelAttr = "_kernel"

// kernelSide is an op and its kernels in one registry.
type kernelSide struct {
	op      *registry.Op
	kernels *registry.Kernels
	list    []*registry.Kernel
	release *registry.Release
	// partial is true if the side has more kernels than list, whose types are not known.
	partial bool
}

func newKernelSide(reg *registry.Registry, op string) kernelSide {
	kernels := reg.Kernels()
	side := kernelSide{op: reg.Op(op), kernels: kernels, list: kernels.Of(op), release: &reg.Release}
	if kernels == nil && side.op != nil && reg.KernelsAreSource() {
		return side.with(nil)
	}
	return side
}

func serves(k *registry.Kernel, d registry.Device) bool {
	return k.Device == d || k.Device == "DEFAULT"
}

// kernelSearch looks for the nodes that run on one side and not on the other.
type kernelSearch struct {
	has, lacks kernelSide
	device     registry.Device
	// asked names the attrs that the other side's kernels look at.
	asked []string

	choices []choice
	node    registry.NodeAttrs
	tried   int
	missing []registry.NodeAttrs
}

// missingKernels returns terms for the nodes that both signatures accept, and
// that only has runs on a device.
func missingKernels(has, lacks kernelSide, d registry.Device) []string {
	if !slices.ContainsFunc(has.list, func(k *registry.Kernel) bool { return serves(k, d) }) {
		return nil
	}
	s := kernelSearch{has: has, lacks: lacks, device: d}
	servesNone := !lacks.partial
	for _, k := range lacks.list {
		if !serves(k, d) {
			continue
		}
		servesNone = false
		for i := range k.Constraints {
			if name := k.Constraints[i].Attr; !slices.Contains(s.asked, name) {
				s.asked = append(s.asked, name)
			}
		}
	}
	// A kernel that asks for an attr that its op lacks serves nothing.
	sound := !slices.ContainsFunc(s.asked, func(name string) bool { return lacks.op.Attr(name) == nil })
	for _, k := range has.list {
		if serves(k, d) && (!sound || !holdsOnce(lacks.list, k)) {
			if s.tryKernel(k); servesNone && s.missing != nil {
				return []string{everyNode}
			}
		}
	}
	switch {
	case s.tried > mostCombinations:
		return []string{untold}
	case s.missing == nil:
		return nil
	}
	return s.terms()
}

// holdsOnce spares most of the work between two built-in releases, which share
// their kernels. A kernel that is registered twice does not run.
func holdsOnce(list []*registry.Kernel, k *registry.Kernel) bool {
	at := slices.Index(list, k)
	return at >= 0 && !slices.Contains(list[at+1:], k)
}

// choice is an attr, and the values to try for it.
type choice struct {
	attr   string
	values []registry.Value
}

func (s *kernelSearch) tryKernel(k *registry.Kernel) {
	choices := s.choices[:0]
	if k.Label != "" {
		choices = append(choices, choice{labelAttr, []registry.Value{attrvalue.Text(k.Label)}})
	}
	for _, c := range k.Constraints {
		choices = append(choices, choice{c.Attr, elementsOf(c.Allowed)})
	}
	for _, name := range s.asked {
		if a := s.has.op.Attr(name); a != nil && !slices.ContainsFunc(choices, func(c choice) bool { return c.attr == name }) {
			choices = append(choices, choice{name, valuesOf(a)})
		}
	}
	if s.choices = choices; !slices.ContainsFunc(choices, func(c choice) bool { return len(c.values) == 0 }) {
		s.try(choices)
	}
}

func (s *kernelSearch) try(choices []choice) {
	if len(choices) == 0 {
		if s.tried++; !s.lacks.kernels.Runs(s.lacks.op, s.node, s.device) && !slices.ContainsFunc(s.node, s.isOneSided) &&
			s.has.kernels.Runs(s.has.op, s.node, s.device) {
			s.missing = append(s.missing, slices.Clone(s.node))
		}
		return
	}
	own := s.has.op.Attr(choices[0].attr)
	for _, v := range choices[0].values {
		if s.tried > mostCombinations {
			return
		}
		if own != nil && own.Type.IsList() {
			v = attrvalue.Wrap(holding(own, attrvalue.Unwrap(v)))
		}
		s.node = append(s.node, registry.NodeAttr{Name: choices[0].attr, Value: v})
		s.try(choices[1:])
		s.node = s.node[:len(s.node)-1]
	}
}

// isOneSided reports whether a signature rejects an attr of a node. That is for
// the rules on signatures to report.
func (s *kernelSearch) isOneSided(a registry.NodeAttr) bool {
	own, other, t := s.has.op.Attr(a.Name), s.lacks.op.Attr(a.Name), dataTypeIn(a.Value)
	switch {
	case a.Name == labelAttr:
		return false
	case own == nil || !a.Value.IsSet() || t != 0 && (s.has.release.Lacks(t) || s.lacks.release.Lacks(t)):
		return true
	case other == nil:
		return !sameValue(a.Value, own.Default)
	}
	return !accepts(other, a.Value) || !accepts(own, a.Value)
}

// dataTypeIn returns the dtype that a value is, or is a list of, or else 0.
func dataTypeIn(v registry.Value) registry.DataType {
	if types := attrvalue.Unwrap(v).GetList().GetType(); len(types) > 0 {
		return registry.DataType(types[0])
	}
	return v.DataType()
}

// accepts is Attr.Accepts, which for a dtype would also word its refusal.
func accepts(a *registry.Attr, v registry.Value) bool {
	if t := v.DataType(); t != 0 && a.Type == registry.TypeAttr && a.Allowed.IsSet() {
		return slices.Contains(attrvalue.Unwrap(a.Allowed).GetList().GetType(), tfpb.DataType(t))
	}
	return a.Accepts(v)
}

// typeValues holds a Value for each dtype, at its number.
var typeValues = func() []registry.Value {
	values := []registry.Value{{}}
	for t := registry.DataType(1); t.Known(); t++ {
		values = append(values, attrvalue.Type(t))
	}
	return values
}()

// elementsOf is Elements, but makes no new Value for a known dtype.
func elementsOf(list registry.Value) []registry.Value {
	types := attrvalue.Unwrap(list).GetList().GetType()
	if len(types) != list.Len() || slices.ContainsFunc(types, func(t tfpb.DataType) bool { return t <= 0 || int(t) >= len(typeValues) }) {
		return list.Elements()
	}
	if len(types) == 1 {
		return typeValues[types[0] : types[0]+1 : types[0]+1]
	}
	elements := make([]registry.Value, len(types))
	for i, t := range types {
		elements[i] = typeValues[t]
	}
	return elements
}

// valuesOf returns what to try for an attr that a kernel leaves free: every value,
// or where there is no end to them, a few.
func valuesOf(a *registry.Attr) []registry.Value {
	switch kind := a.Type.Element(); {
	case a.Allowed.IsSet():
		return elementsOf(a.Allowed)
	case kind == registry.TypeAttr:
		return typeValues[tfpb.DataType_DT_FLOAT:]
	case kind == registry.BoolAttr:
		return []registry.Value{attrvalue.Bool(false), attrvalue.Bool(true)}
	case kind == registry.IntAttr:
		return []registry.Value{attrvalue.Int(a.Default.Int()), attrvalue.Int(a.Minimum), attrvalue.Int(a.Minimum + 1<<20)}
	}
	return []registry.Value{attrvalue.Text(a.Default.Text()), attrvalue.Text("other")}
}
