package resolve

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

// TargetOptions adjusts the registry against which a model is judged.
type TargetOptions struct {
	// ExtraOps names registries, or models with an op list, whose ops are laid
	// over the target. Of a model only the custom ops count.
	ExtraOps []string
	// GraphDefVersion, unless 0, replaces the target's own.
	GraphDefVersion int
}

// Target resolves a registry and applies the options to it. It also returns the
// names of the registries that it is made of.
func (r *Resolver) Target(name string, options TargetOptions) (_ *registry.Registry, names []string, _ error) {
	if options.GraphDefVersion < 0 || options.GraphDefVersion > math.MaxInt32 {
		return nil, nil, fmt.Errorf("%d is no GraphDef version", options.GraphDefVersion)
	}
	target, err := r.Resolve(name)
	if err != nil {
		return nil, nil, err
	}
	if options.GraphDefVersion != 0 {
		target.GraphDefVersion = options.GraphDefVersion
	}
	names = []string{target.Name}
	for _, name := range options.ExtraOps {
		extra, err := r.Layer(name, target)
		if err != nil {
			return nil, nil, err
		}
		target, names = extra.Over(target), append(names, extra.ops.Name)
	}
	return target, names, nil
}

// Layer is one layer of TargetOptions.ExtraOps.
type Layer struct {
	ops *registry.Registry
	// listed says that they come from a model's op list, which shows what its
	// writer had loaded, and not what can be loaded elsewhere.
	listed bool
}

// Over returns the target with the layer's ops.
func (e Layer) Over(target *registry.Registry) *registry.Registry {
	ops := slices.DeleteFunc(slices.Clone(e.ops.Ops()), func(op *registry.Op) bool {
		from, known := outside.LookupFor(op.Name, target.Version)
		return e.listed && known && IsTensorFlow(target.Name) && !from.Serves(target.Version)
	})
	return registry.New(target.WithKernelsOf(e.ops.Release), slices.Concat(target.Ops(), ops))
}

// Layer reads the ops of a registry, or the custom ops of a model, to lay over a target.
func (r *Resolver) Layer(name string, target *registry.Registry) (Layer, error) {
	if !isModel(name) {
		ops, err := r.registryOps(name, target)
		return Layer{ops: ops}, err
	}
	ops, err := customOpsOfModel(name, target)
	warned := map[string]bool{}
	for _, op := range ops {
		if from, known := outside.LookupFor(op.Name, target.Version); known && !warned[from.String()] {
			warned[from.String()] = true
			r.Warning(fmt.Sprintf("%s lists %s, which is not in TensorFlow's core\n%s", name, op.Name, from.Advice(target.Version)))
		}
	}
	return Layer{registry.New(registry.Release{Origin: name}, ops), true}, err
}

// isModel reports whether a name is that of a folder, or of a file that holds
// a model.
func isModel(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.IsDir()
	}
	kind, _ := filekind.OfFile(name) // Resolve reports a file that cannot be read.
	return kind == filekind.GraphDef || kind == filekind.MetaGraph || kind == filekind.SavedModel
}

func (r *Resolver) registryOps(name string, target *registry.Registry) (*registry.Registry, error) {
	extra, err := r.Resolve(name)
	if err != nil {
		return nil, err
	}
	var replaced []string
	for _, op := range extra.Ops() {
		if own := target.Op(op.Name); own != nil && !own.WithoutDocs().Equal(op.WithoutDocs()) {
			replaced = append(replaced, op.Name)
		}
	}
	if len(replaced) > 0 {
		r.Warning(fmt.Sprintf("%s replaces %s of %s: %s\nThe result holds only if the target really has those definitions.",
			name, words.Count(len(replaced), "op"), target.Release, words.Few(replaced, 5)))
	}
	return extra, nil
}

// customOpsOfModel leaves out TensorFlow's own ops. A model lists them as its
// producer knew them, and with those it would be valid on every release.
func customOpsOfModel(name string, target *registry.Registry) (_ []*registry.Op, err error) {
	m, err := graph.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	releases, err := BuiltInReleases()
	if err != nil {
		return nil, err
	}
	var custom []*registry.Op
	listed := false
	for _, g := range m.Graphs {
		if g.Meta == nil || g.Meta.Ops == nil {
			continue
		}
		listed = true
		for _, op := range g.Meta.Ops.Ops() {
			isFunction := slices.ContainsFunc(g.Functions, func(f *graph.Body) bool { return f.Name() == op.Name })
			if target.Op(op.Name) == nil && !anyHas(releases, op.Name) && !isFunction {
				custom = append(custom, op)
			}
		}
	}
	if !listed {
		return nil, inputerr.At(name, 0, "this model has no op list from which to take extra ops").
			Try("Pass a SavedModel or MetaGraph that has one, or dump the ops with the script that opcompat dump-script prints.")
	}
	return custom, nil
}

func anyHas(releases []*registry.Registry, op string) bool {
	return slices.ContainsFunc(releases, func(r *registry.Registry) bool { return r.Op(op) != nil })
}

// KnownBeside returns a graph.ValidateOptions.Known: TensorFlow's releases, and
// then the snapshots with these names. They only explain findings, so a store
// that cannot be read is no reason to stop.
func (r *Resolver) KnownBeside(names ...string) func() []*registry.Registry {
	return sync.OnceValue(func() []*registry.Registry {
		known, err := r.Known(names...)
		if err != nil {
			r.Warning(err.Error())
			known, _ = BuiltInReleases()
		}
		return known
	})
}

// OpenModel opens a model file or folder, or reads one from Stdin for "-".
func (r *Resolver) OpenModel(name string) (*graph.Model, error) {
	if name != "-" {
		return graph.Open(name)
	}
	in, _, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	return graph.Read(name, in)
}
