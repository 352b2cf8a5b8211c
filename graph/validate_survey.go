package graph

import (
	"github.com/opcompat/opcompat/internal/ir"
	"github.com/opcompat/opcompat/registry"
)

// survey is what validation needs to know of a graph whatever the target.
type survey struct {
	graph     *Graph
	index     int // in Model.Graphs
	functions map[string]*Body
	bodies    []surveyedBody
	// samples holds one node for each distinct op and attrs. A large graph has
	// few, and all that follows from op and attrs is worked out on these.
	samples []sample
}

type surveyedBody struct {
	*Body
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
}

type sample struct {
	node *Node
	scrutiny
}

type sampleKey struct {
	op    string
	attrs *registry.NodeAttr
	size  int32
	scrutiny
}

// constantAttrs lets Const nodes that differ only in their elements share a
// sample, since a frozen graph has as many of those as it has weights.
type constantAttrs map[constantKey]registry.NodeAttrs

type constantKey struct {
	others [4]registry.NodeAttr
	dtype  registry.DataType
}

// standIn returns attrs that validation cannot tell from the node's own.
func (seen constantAttrs) standIn(n *Node) registry.NodeAttrs {
	var key constantKey
	if n.Op != "Const" || len(n.Attrs) > len(key.others) {
		return n.Attrs
	}
	for i, a := range n.Attrs {
		if key.others[i] = a; a.Name == "value" && a.Value.Type() == registry.TensorAttr {
			key.others[i].Value, key.dtype = registry.Value{}, a.Value.TensorTypes()[0]
		}
	}
	if seen[key] == nil {
		seen[key] = n.Attrs
	}
	return seen[key]
}

func newSurvey(m *Model, index int) *survey {
	g := m.Graphs[index]
	s := &survey{graph: g, index: index, functions: map[string]*Body{}}
	view := ir.New(g.Main, &g.Functions, ir.Env{})
	bodies := []*ir.Scope{view.Main}
	for _, f := range g.Functions {
		if s.functions[f.Name()] == nil {
			s.functions[f.Name()], bodies = f, append(bodies, view.Function(f.Name()))
		}
	}
	seen, constants, called := map[sampleKey]int32{}, constantAttrs{}, s.calledFunctions(m.Kind)
	for _, scope := range bodies {
		b := scope.Body
		how := scrutiny{imported: b == g.Main || m.Kind == SavedModel, uncalled: b != g.Main && !called(b)}
		sampleOf := make([]int32, len(b.Nodes))
		for i, n := range b.Nodes {
			k := sampleKey{op: n.Op, size: int32(len(n.Attrs)), scrutiny: how}
			if len(n.Attrs) > 0 {
				k.attrs = &n.Attrs[0]
			}
			at, ok := seen[k]
			if !ok && k.attrs != nil {
				k.attrs = &constants.standIn(n)[0]
				at, ok = seen[k]
			}
			if !ok {
				at = int32(len(s.samples))
				seen[k], s.samples = at, append(s.samples, sample{n, how})
			}
			sampleOf[i] = at
		}
		s.bodies = append(s.bodies, surveyedBody{b, scope, how, sampleOf})
	}
	return s
}
