package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// terms words the missing nodes. Where the other side has no kernel at all for
// one value, that value stands for every node that has it.
func (s *kernelSearch) terms() []string {
	var whole, partial []string
	var told []registry.NodeAttr
	for _, node := range s.missing {
		if slices.ContainsFunc(told, func(a registry.NodeAttr) bool { return sameValue(node.Get(a.Name), a.Value) }) {
			continue
		}
		if at := slices.IndexFunc(node, func(a registry.NodeAttr) bool { return len(node) == 1 || s.neverRuns(a) }); at >= 0 {
			told, whole = append(told, node[at]), append(whole, term(node[at]))
			continue
		}
		var parts []string
		for _, a := range node {
			parts = append(parts, term(a))
		}
		partial = append(partial, cmp.Or(strings.Join(parts, " "), everyNode))
	}
	if !s.lacks.partial && !slices.ContainsFunc(s.lacks.list, s.canServe) {
		return []string{everyNode}
	}
	slices.Sort(whole)
	slices.Sort(partial)
	return append(whole, slices.Compact(partial)...)
}

func sameValue(a, b registry.Value) bool {
	// Equal would encode both to find that two dtypes differ.
	return dataTypeIn(a) == dataTypeIn(b) && (a.DataType() != 0 || a.Equal(b))
}

func term(a registry.NodeAttr) string { return a.Name + "=" + a.Value.String() }

// canServe reports whether a kernel of the other side fits any node.
func (s *kernelSearch) canServe(k *registry.Kernel) bool {
	return serves(k, s.device) && !slices.ContainsFunc(k.Constraints, func(c registry.Constraint) bool { return s.lacks.op.Attr(c.Attr) == nil })
}

// neverRuns reports whether the other side runs no node with this attr. A
// placeholder stands for each of the others.
func (s *kernelSearch) neverRuns(a registry.NodeAttr) bool {
	s.node = append(s.node[:0], a)
	for _, name := range s.asked {
		s.node = append(s.node, registry.NodeAttr{Name: name, Value: anyValue})
	}
	return !s.lacks.kernels.Runs(s.lacks.op, s.node, s.device)
}

var anyValue = attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Placeholder{Placeholder: "any"}})
