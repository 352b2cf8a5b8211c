package neighbours

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// match is one way in which a pattern fits, as its conditions see it. A
// rulelang.Tensor counts through the last node's inputs, and on through the named.
type match struct {
	*matcher
	tensors []tensor
}

func (m *matcher) subject(root tensor) behaviour.Subject {
	at, named := match{matcher: m}, map[string]rulelang.Value{}
	for i := range root.node().DataInputs() {
		at.tensors = append(at.tensors, root.input(i))
	}
	for _, b := range m.named {
		dtype, _ := b.Type(b.Value)
		named[b.name] = rulelang.Tensor{Node: rulelang.External, Index: len(at.tensors), DType: rulelang.DType{DataType: dtype}}
		at.tensors = append(at.tensors, b.tensor)
	}
	return behaviour.Subject{
		Node: nodeOf(root), Named: named, Around: at, Fact: at.fact,
		OpOf:    func(t rulelang.Tensor) string { return at.tensors[t.Index].OpOf(at.tensors[t.Index].Value) },
		Used:    func(output int) bool { return root.MayBeRead(ir.Value{Node: root.Value.Node, Index: output}) },
		Neutral: func(*registry.Op, string) registry.Value { return registry.Value{} },
	}
}

func nodeOf(t tensor) *rulelang.Node {
	n := t.node()
	if n == nil {
		return rulelang.NodeOf(new(registry.Op), nil, nil, 0)
	}
	def := t.Graph.Form(n).Def
	if def == nil {
		def = &registry.Op{Name: n.Op}
	}
	return rulelang.NodeOf(def, n.Attrs, nil, n.DataInputs())
}

// fact adds what the only caller passes to a function that Python could call too.
func (at match) fact(t rulelang.Tensor) infer.Fact {
	own := at.tensors[t.Index]
	if origins := at.origins(own); len(origins) == 1 && origins[0].Scope != own.Scope {
		return own.fact().Refined(origins[0].fact())
	}
	return own.fact()
}

func (at match) NodeOf(t rulelang.Tensor) *rulelang.Node { return nodeOf(at.tensors[t.Index]) }

func (at match) IsLaterOutput(t rulelang.Tensor) bool {
	return slices.ContainsFunc(at.origins(at.tensors[t.Index]), func(origin tensor) bool { return origin.Index > 0 })
}

func (at match) IsFixed(t rulelang.Tensor) bool { return at.isFixed(at.tensors[t.Index], 0) }

func (at match) ShareNode(a, b rulelang.Tensor) (same, other bool) {
	second := at.origins(at.tensors[b.Index])
	for _, x := range at.origins(at.tensors[a.Index]) {
		for _, y := range second {
			if x.Scope == y.Scope && x.Value.Node == y.Value.Node {
				same, other = same || x.Index == y.Index, other || x.Index != y.Index
			}
		}
	}
	return same, other
}
