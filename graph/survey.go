package graph

import "github.com/opcompat/opcompat/registry"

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

func newSurvey(m *Model, index int) *survey {
	g := m.Graphs[index]
	s := &survey{graph: g, index: index, functions: map[string]*Body{}}
	bodies := []*Body{g.Main}
	for _, f := range g.Functions {
		if s.functions[f.Name()] == nil {
			s.functions[f.Name()], bodies = f, append(bodies, f)
		}
	}
	type key struct {
		op    string
		attrs *registry.NodeAttr
		size  int32
		scrutiny
	}
	seen, called := map[key]int32{}, s.calledFunctions(m.Kind)
	for _, b := range bodies {
		how := scrutiny{imported: b == g.Main || m.Kind == SavedModel, uncalled: b != g.Main && !called(b)}
		sampleOf := make([]int32, len(b.Nodes))
		for i, n := range b.Nodes {
			k := key{op: n.Op, size: int32(len(n.Attrs)), scrutiny: how}
			if len(n.Attrs) > 0 {
				k.attrs = &n.Attrs[0]
			}
			at, ok := seen[k]
			if !ok {
				at = int32(len(s.samples))
				seen[k], s.samples = at, append(s.samples, sample{n, how})
			}
			sampleOf[i] = at
		}
		s.bodies = append(s.bodies, surveyedBody{b, how, sampleOf})
	}
	return s
}
