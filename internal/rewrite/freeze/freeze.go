// Package freeze makes one GraphDef of a model and its checkpoint, with no
// variables and no functions.
//
// A variable gets the value that the model's own restore op, or else its
// initializer, would assign to it. Names count only in a MetaGraph with no saver.
package freeze

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Options says what to freeze.
type Options struct {
	// Selection may be zero only for a bare GraphDef, of which all is then kept.
	prune.Selection
	// Checkpoint is its prefix, or "" for the model's own.
	Checkpoint string
}

// Result says what was done. With Faults, the graph is left half done.
type Result struct {
	flatten.Result
	Variables, Assets, Folded int
	Inputs, Outputs           []graph.SignatureTensor
	// Initializer is the node to run once before any output, or "".
	Initializer string
}

// freezer is the work on one graph.
type freezer struct {
	*ir.Scope
	Result
	options  Options
	model    *graph.Model
	bindings prune.Bindings
	// roots names what the frozen graph must have.
	roots []string

	values map[resource]*assignment
	// restores names the ops by which loading reads the checkpoint.
	restores map[string]bool
	lists    map[*ir.Node][][]byte // the keys and slices that those are given
	saved    *checkpoint.Reader    // opened when a value is first needed
	weight   int64                 // the bytes of the values so far
}

// Graph freezes one of a model's graphs, of which view is a view. The caller
// makes it the model's only one.
func Graph(ctx context.Context, m *graph.Model, g *graph.Graph, view *ir.Graph, options Options) (Result, error) {
	f := &freezer{Scope: view.Main, options: options, model: m, roots: options.Names(g),
		values: map[resource]*assignment{}, restores: map[string]bool{}, lists: map[*ir.Node][][]byte{}}
	var err error
	if f.bindings, err = prune.ReadBindings(m, g); err != nil {
		return Result{}, err
	}
	if options.IsZero() {
		for _, n := range f.Body.Nodes {
			f.roots = append(f.roots, n.Name)
		}
	}
	f.cutAtInputs(g)
	for _, step := range []func() error{func() error { return f.inline(ctx) }, f.settleLoading, f.replaceVariables, f.replaceRestores, f.embedAssets} {
		if err := step(); err != nil || len(f.Faults) > 0 {
			return f.Result, err
		}
	}
	f.bypassBundles()
	if err := f.foldWeights(); err != nil {
		return f.Result, err
	}
	f.ReachNames(f.roots...).DropRest()
	for _, n := range f.Body.Nodes {
		if callees := view.Callees(n); len(callees) > 0 {
			f.fault(n, "it runs the function %s, and a frozen graph has none", callees[0].Body.Name())
		}
	}
	view.KeepFunctions(nil)
	f.describe(g)
	if g.Meta == nil {
		return f.Result, nil
	}
	// Later passes must see only what still names a node.
	signatures := f.bindings.GetSignatureDef()
	maps.DeleteFunc(signatures, func(key string, _ *tfpb.SignatureDef) bool { return !slices.Contains(options.Signatures, key) })
	g.Meta.NewObjects = []byte{}
	return f.Result, prune.Bindings{MetaGraphDef: &tfpb.MetaGraphDef{SignatureDef: signatures}}.Store(m, g)
}

func (f *freezer) fault(n *ir.Node, format string, args ...any) {
	f.Faults = append(f.Faults, flatten.Fault{Node: n, Reason: fmt.Sprintf(format, args...)})
}

func (f *freezer) restoreOp() string { return f.bindings.GetSaverDef().GetRestoreOpName() }

// inline leaves the selected nodes and what a loader runs, without calls.
func (f *freezer) inline(ctx context.Context) (err error) {
	f.ReachNames(slices.Concat(f.roots, f.bindings.InitOps(f.model.Kind), []string{f.restoreOp()})...).DropRest()
	named := map[string]bool{}
	for _, name := range f.roots {
		named[f.Body.ParseInput(name).Node] = true
	}
	f.Result.Result, err = flatten.Calls(ctx, f.Scope, flatten.Options{Frozen: true, Named: func(n *ir.Node) bool { return named[n.Name] }})
	return err
}
