package graph

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// calledFunctions returns a test for the functions that TensorFlow will look
// into. Importing a graph checks no body, and running it checks those that the
// main graph reaches. tf.saved_model.load rebuilds every function.
func (s *survey) calledFunctions(kind Kind) func(*Body) bool {
	all := func(*Body) bool { return true }
	if kind == SavedModel || len(s.functions) == 0 || len(s.graph.Main.Nodes) == 0 {
		return all
	}
	called := map[*Body]bool{}
	for todo := []*Body{s.graph.Main}; len(todo) > 0; todo = todo[1:] {
		for _, n := range todo[0].Nodes {
			if n.Op == "SymbolicGradient" { // It calls whatever the library names as a gradient.
				return all
			}
			for _, name := range append(n.FuncNames(), n.Op) {
				if f := s.functions[name]; f != nil && !called[f] {
					called[f], todo = true, append(todo, f)
				}
			}
		}
	}
	return func(f *Body) bool { return called[f] }
}

// sameFunction reports whether b repeats a, which TensorFlow allows. Large
// tensors are not compared.
func (m *Model) sameFunction(a, b *Body) bool {
	sameAttr := func(x, y registry.NodeAttr) bool {
		_, large := m.large[x.Value]
		return x.Name == y.Name && (large || x.Value.Equal(y.Value))
	}
	sameNode := func(x, y *Node) bool {
		return x.Name == y.Name && x.Op == y.Op && slices.Equal(x.Inputs, y.Inputs) && slices.EqualFunc(x.Attrs, y.Attrs, sameAttr)
	}
	return a.Signature.Equal(b.Signature) && maps.Equal(a.Ret, b.Ret) && slices.EqualFunc(a.Nodes, b.Nodes, sameNode)
}
