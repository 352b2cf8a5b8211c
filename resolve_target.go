package opcompat

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/filekind"
	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/words"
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

// Target resolves a registry and applies the options to it.
func (r *Resolver) Target(name string, options TargetOptions) (*registry.Registry, error) {
	if options.GraphDefVersion < 0 || options.GraphDefVersion > math.MaxInt32 {
		return nil, fmt.Errorf("%d is no GraphDef version", options.GraphDefVersion)
	}
	target, err := r.Resolve(name)
	if err != nil {
		return nil, err
	}
	if options.GraphDefVersion != 0 {
		target.GraphDefVersion = options.GraphDefVersion
	}
	for _, extra := range options.ExtraOps {
		ops, err := r.extraOps(extra, target)
		if err != nil {
			return nil, err
		}
		target = withOps(target, ops)
	}
	return target, nil
}

func withOps(target *registry.Registry, ops []*registry.Op) *registry.Registry {
	return registry.New(target.Release, slices.Concat(target.Ops(), ops))
}

func (r *Resolver) extraOps(name string, target *registry.Registry) ([]*registry.Op, error) {
	if isModel(name) {
		return customOpsOfModel(name, target)
	}
	return r.registryOps(name, target)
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

func (r *Resolver) registryOps(name string, target *registry.Registry) ([]*registry.Op, error) {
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
		r.warn(fmt.Sprintf("%s replaces %s of %s: %s\nThe result holds only if the target really has those definitions.",
			name, words.Count(len(replaced), "op"), target.Release, words.Few(replaced, 5)))
	}
	return extra.Ops(), nil
}

// customOpsOfModel leaves out TensorFlow's own ops. A model lists them as its
// producer knew them, and with those it would be valid on every release.
func customOpsOfModel(name string, target *registry.Registry) (_ []*registry.Op, err error) {
	m, err := graph.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	releases, err := builtInReleases()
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

// knownBeside returns a graph.ValidateOptions.Known: TensorFlow's releases, and
// then the other snapshots with the target's name. They only explain findings,
// so a store that cannot be read is no reason to stop.
func (r *Resolver) knownBeside(target registry.Release) func() []*registry.Registry {
	return sync.OnceValue(func() []*registry.Registry {
		known, err := r.Releases(history.TensorFlow)
		if err == nil && target.Name != "" && !isTensorFlow(target.Name) {
			var own []*registry.Registry
			own, err = r.Releases(target.Name)
			known = append(known, own...)
		}
		if err != nil {
			r.warn(err.Error())
			known, _ = builtInReleases()
		}
		return known
	})
}

// OpenModel opens a model file or folder, or reads one from Stdin for "-".
func (r *Resolver) OpenModel(name string) (*graph.Model, error) {
	if name != "-" {
		return graph.Open(name)
	}
	in, _, err := r.open(name)
	if err != nil {
		return nil, err
	}
	return graph.Read(name, in)
}
