// Package freeze makes one GraphDef of a model and its checkpoint, with no
// variables and no functions.
//
// A variable gets the value that loading the model would leave in it. Names count
// only in a graph with no saver.
package freeze

import (
	"context"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Result says what was done. With Faults, the graph is left half done.
type Result struct {
	flatten.Result
	Variables, Assets, Folded int
	Inputs, Outputs           []graph.SignatureTensor
	// Initializer is the node to run once before any output, or "".
	Initializer string
	// Unmodelled is the nodes that use state which freezing knows nothing of.
	Unmodelled []*ir.Node
	// Taken is the files from outside the model that are now in the graph.
	Taken []string
}

// freezer is the work on one graph.
type freezer struct {
	*ir.Scope
	Result
	options prune.Selection
	model   *graph.Model
	loading *loader.Model
	steps   loader.Steps
	// roots names what the frozen graph must have.
	roots []string

	values   map[loader.State]*assignment
	restored map[string]loader.Saved // by the output of the restore op
	results  map[ir.ID]ir.Value      // what each update of a variable leaves in it
	saved    *checkpoint.Reader      // opened when a value is first needed
	weight   int64                   // the bytes of the values so far
	looped   map[ir.ID]bool          // the nodes in or after a loop
}

// Graph freezes one of a model's graphs, of which view is a view. The caller
// makes it the model's only one. The selection may be zero only for a bare
// GraphDef, of which all is then kept.
func Graph(ctx context.Context, m *graph.Model, g *graph.Graph, view *ir.Graph, options prune.Selection) (Result, error) {
	f := &freezer{Scope: view.Main, options: options, model: m, roots: options.Names(g),
		values: map[loader.State]*assignment{}, restored: map[string]loader.Saved{}, results: map[ir.ID]ir.Value{}}
	var err error
	if f.loading, err = m.Loading(g, view); err != nil {
		return Result{}, err
	}
	if options.IsZero() {
		for _, n := range f.Body.Nodes {
			f.roots = append(f.roots, n.Name)
		}
	}
	if len(options.Outputs) == 0 { // What a signature feeds, another output may compute.
		serve.CutAtInputs(f.loading, options.In(g), false)
	}
	f.steps = f.loading.Complete(serve.Steps(m, f.loading), f.roots)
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
	kept := &tfpb.MetaGraphDef{SignatureDef: map[string]*tfpb.SignatureDef{}}
	for _, key := range options.Signatures {
		kept.SignatureDef[key] = f.loading.Bindings.GetSignatureDef()[key]
	}
	g.Meta.NewObjects = []byte{}
	return f.Result, m.StoreBindings(g, kept)
}

func (f *freezer) fault(n *ir.Node, format string, args ...any) {
	f.Faults = append(f.Faults, flatten.Fault{Node: n, Reason: fmt.Sprintf(format, args...)})
}

// inline leaves the selected nodes and what a loader runs, without calls.
func (f *freezer) inline(ctx context.Context) (err error) {
	f.ReachNames(slices.Concat(f.roots, f.steps.Names())...).DropRest()
	named := map[string]bool{}
	for _, name := range f.roots {
		named[f.Body.ParseInput(name).Node] = true
	}
	f.Result.Result, err = flatten.Calls(ctx, f.Scope, flatten.Options{Frozen: true, Named: func(n *ir.Node) bool { return named[n.Name] }})
	return err
}
