package graph

import (
	"maps"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// survey is what validation needs to know of a graph whatever the target.
type survey struct {
	graph     *Graph
	index     int // among the graphs of the file
	functions map[string]*ir.Body
	bodies    []surveyedBody
	// samples holds one node for each distinct op and attrs. A large graph has
	// few, and all that follows from op and attrs is worked out on these.
	samples []sample
	ops     []string // those of the samples, each once

	source *provenance.Source
	// unrecorded is a view that infers without _output_shapes.
	unrecorded *ir.Graph
	recording  func() []ir.ID
	loading    func() loading
	placed     func() []placedNodes
	exposures  map[exposureKey]*exposures
	// compiled holds the functions that the model asks XLA to compile.
	compiled map[*ir.Scope]bool
	modules  func() []heldModule
}

type surveyedBody struct {
	*ir.Body
	scope *ir.Scope
	scrutiny
	sampleOf []int32 // for each node
}

// scrutiny is how closely TensorFlow looks at a body.
type scrutiny struct {
	// imported says that the body passes through the importer, which checks more
	// than the runtime does for a function.
	imported bool
	uncalled bool
	// runs says that the body's nodes need kernels: the loader can come to run
	// them, and not through XLA.
	runs bool
}

type sample struct {
	node *ir.Node
	scrutiny
}

type sampleKey struct {
	op    string
	attrs *registry.NodeAttr
	size  int32
	scrutiny
}

func newSurvey(m *Model, index int, source *provenance.Source, targets []*registry.Registry, loader Loader, compiles bool) *survey {
	g := m.Graphs[index]
	s := &survey{graph: g, index: g.position, functions: map[string]*ir.Body{}, exposures: map[exposureKey]*exposures{}}
	if s.source, s.placed = source, sync.OnceValue(s.findPlaced); len(targets) > 0 {
		s.source = s.source.Towards(targets[len(targets)-1])
	}
	view := g.View(ir.Env{Define: s.source.Definitions})
	s.unrecorded = g.View(ir.Env{Define: s.source.Definitions, IgnoreRecordedShapes: true})
	s.recording, s.loading = sync.OnceValue(s.findRecording), sync.OnceValue(func() loading { return s.findLoading(m) })
	bodies := []*ir.Scope{view.Main}
	for _, f := range g.Functions {
		if s.functions[f.Name()] == nil {
			s.functions[f.Name()], bodies = f, append(bodies, view.Function(f.Name()))
		}
	}
	// Importing a graph checks no body, and running it checks those that the main
	// graph reaches. tf.saved_model.load rebuilds every function.
	rebuilt := m.Kind == SavedModel && loader != SessionLoader
	called, running := view.Called(), view.Reachable(rebuilt)
	if s.compiled = view.Compiled(rebuilt); compiles {
		running = view.Running(rebuilt)
	}
	s.modules = sync.OnceValue(func() []heldModule { return s.findModules(m) })
	seen, constants, ops := map[sampleKey]int32{}, constantAttrs{seen: map[constantKey]registry.NodeAttrs{}}, map[string]bool{}
	floats := floatAttrs{targets, map[[2]string]bool{}, map[floatKey]registry.NodeAttrs{}}
	for _, scope := range bodies {
		b := scope.Body
		how := scrutiny{imported: b == g.Main || rebuilt, uncalled: !rebuilt && !called[scope], runs: running[scope]}
		sampleOf := make([]int32, len(b.Nodes))
		for i, n := range b.Nodes {
			k := sampleKey{op: n.Op, size: int32(len(n.Attrs)), scrutiny: how}
			if len(n.Attrs) > 0 {
				k.attrs = &constants.standIn(n)[0]
			}
			at, ok := seen[k]
			if !ok && len(n.Attrs) > 0 && n.Op != "Const" && s.functions[n.Op] == nil {
				k.attrs = &floats.standIn(n)[0]
				at, ok = seen[k]
			}
			if !ok {
				at = int32(len(s.samples))
				seen[k], s.samples = at, append(s.samples, sample{n, how})
				ops[n.Op] = true
			}
			sampleOf[i] = at
		}
		s.bodies = append(s.bodies, surveyedBody{b, scope, how, sampleOf})
	}
	s.ops = slices.Sorted(maps.Keys(ops))
	return s
}
