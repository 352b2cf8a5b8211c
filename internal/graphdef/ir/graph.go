package ir

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/registry"
)

// Env is what a view must be told about the world around a graph.
type Env struct {
	// Define returns the definitions by which a node may be read, the likeliest
	// first. It is asked once for each kind of node, and never for a call.
	Define func(*Node) []*registry.Op
	// Producer is the graph's GraphDef version.
	Producer int
	// IgnoreRecordedShapes keeps Scope.Fact from using _output_shapes and the
	// like, so that they can be checked against it.
	IgnoreRecordedShapes bool
}

// Exposure is what the rest of a MetaGraph can reach of its graph.
type Exposure struct {
	// Fed and Fetched hold the tensors of the main graph that a signature feeds
	// and fetches. An Input here has only its Node and Index.
	Fed, Fetched map[Input]bool
	// Exported holds the functions that a SavedModel's Python objects can call.
	Exported map[string]bool
	// Gradients names, by function, the one that the library gives as its gradient.
	Gradients map[string]string
}

// Expose records a graph's exposure with its main body, where views find it.
func Expose(main *Body, exposure Exposure) { main.exposure = exposure }

// ExposureOf returns what Expose recorded.
func ExposureOf(main *Body) Exposure { return main.exposure }

// Graph is a view of a main graph and its functions. Its edits never write to a
// slice or map that was there before the view, so copies of the Body structs
// and of the list of functions are enough to take them back.
type Graph struct {
	Env
	Exposure
	Main *Scope

	library   *[]*Body
	functions []*Scope
	byName    map[string]*Scope
	forms     map[Kind][]Form
	handles   map[string][]infer.Fact
	facts     graphFacts
}

// New returns a view. Edits of the list of functions are stored in *library.
func New(main *Body, library *[]*Body, env Env) *Graph {
	g := &Graph{Env: env, Exposure: main.exposure, library: library, byName: map[string]*Scope{}, forms: map[Kind][]Form{}}
	g.Main, g.handles = &Scope{Graph: g, Body: main}, map[string][]infer.Fact{}
	for _, f := range *library {
		g.view(f)
	}
	return g
}

func (g *Graph) view(function *Body) {
	s := &Scope{Graph: g, Body: function}
	if g.functions = append(g.functions, s); g.byName[function.Name()] == nil {
		g.byName[function.Name()] = s
	}
}

// Scopes returns the main graph and then each function.
func (g *Graph) Scopes() []*Scope { return append([]*Scope{g.Main}, g.functions...) }

// Function returns the first function with a name, or nil.
func (g *Graph) Function(name string) *Scope { return g.byName[name] }

// Callees returns the functions that a node calls as its op, or names in its attrs.
func (g *Graph) Callees(n *Node) []*Scope {
	var callees []*Scope
	for _, name := range append(n.FuncNames(), n.Op) {
		if f := g.byName[name]; f != nil {
			callees = append(callees, f)
		}
	}
	return callees
}

// AddFunction appends a function, whose name must be new, to the library.
func (g *Graph) AddFunction(function *Body) {
	*g.library = append(slices.Clip(*g.library), function)
	g.view(function)
}

// KeepFunctions takes all other functions out of the library, and returns how
// many nodes went with them.
func (g *Graph) KeepFunctions(keep map[*Scope]bool) (dropped int) {
	var kept []*Scope
	var bodies []*Body
	for _, f := range g.functions {
		if keep[f] {
			kept, bodies = append(kept, f), append(bodies, f.Body)
			continue
		}
		if dropped += f.Len(); g.byName[f.Body.Name()] == f {
			delete(g.byName, f.Body.Name())
		}
	}
	g.functions, *g.library = kept, bodies
	return dropped
}

// Form is a node as one definition reads it.
type Form struct {
	Def             *registry.Op
	Inputs, Outputs registry.Ports
	// Counted is false where the number of outputs is a placeholder or faulty.
	Counted bool
}

// Forms returns the node under each definition that it may have, the likeliest
// first. It is empty for an op that nothing defines.
func (g *Graph) Forms(n *Node) []Form {
	if f := g.byName[n.Op]; f != nil {
		return []Form{formOf(f.Body.Signature, n)}
	}
	kind := KindOf(n)
	forms, ok := g.forms[kind]
	if !ok {
		for _, def := range g.Define(n) {
			forms = append(forms, formOf(def, n))
		}
		g.forms[kind] = forms
	}
	return forms
}

// Form returns the first of Forms, or else one whose Def is nil.
func (g *Graph) Form(n *Node) Form {
	if forms := g.Forms(n); len(forms) > 0 {
		return forms[0]
	}
	return Form{}
}

func formOf(def *registry.Op, n *Node) Form {
	f := Form{Def: def}
	f.Inputs, _ = def.InputPorts(n.Attrs)
	f.Outputs, f.Counted = def.OutputPorts(n.Attrs)
	return f
}
