package graph

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

func (c *graphChecker) checkLibrary() {
	for _, f := range c.graph.Functions {
		name := f.Name()
		switch first := c.functions[name]; {
		case c.target.Op(name) != nil:
			c.refuse(FunctionNameTaken, name, "function %s has the name of an op", name)
		case first != f && !c.model.sameFunction(first, f):
			c.refuse(FunctionNameTaken, name, "two different functions are named %s", name)
		}
	}
}

// sameFunction reports whether b repeats a, which TensorFlow allows. Large
// tensors are not compared.
func (m *Model) sameFunction(a, b *ir.Body) bool {
	sameAttr := func(x, y registry.NodeAttr) bool {
		_, large := m.large[x.Value]
		return x.Name == y.Name && (large || x.Value.Equal(y.Value))
	}
	sameNode := func(x, y *ir.Node) bool {
		return x.Name == y.Name && x.Op == y.Op && slices.Equal(x.Inputs, y.Inputs) && slices.EqualFunc(x.Attrs, y.Attrs, sameAttr)
	}
	return a.Signature.Equal(b.Signature) && maps.Equal(a.Ret, b.Ret) && slices.EqualFunc(a.Nodes, b.Nodes, sameNode)
}
