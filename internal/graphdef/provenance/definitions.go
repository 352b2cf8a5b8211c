package provenance

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/inert"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

// Definitions returns those by which a node may have been written, newest first.
func (s *Source) Definitions(n *ir.Node) []*registry.Op {
	s.outline = ir.AppendOutline(s.outline[:0], n)
	defs, ok := s.definitions[string(s.outline)]
	if !ok {
		defs = slices.Clip(s.findDefinitions(n))
		s.definitions[string(s.outline)] = defs
	}
	return defs
}

func (s *Source) findDefinitions(n *ir.Node) []*registry.Op {
	// A node that a pass added, or that was imported, may be newer than what is stated.
	for _, r := range s.stated {
		if def := r.Op(n.Op); def != nil && !slices.ContainsFunc(def.CheckNode(n.Attrs, n.DataInputs()), func(p registry.Problem) bool {
			return p.Fault == registry.UnknownAttr || p.Fault == registry.WrongInputCount
		}) {
			return []*registry.Op{def}
		}
	}
	for _, candidates := range [][]*registry.Op{VersionsIn(n.Op, s.likely()...), VersionsIn(n.Op, s.known()...), s.Versions(n.Op)} {
		if defs := slices.DeleteFunc(slices.Clone(candidates), func(def *registry.Op) bool { return !accepts(def, n) }); len(defs) > 0 {
			return defs
		}
	}
	all := s.Versions(n.Op)
	for _, r := range slices.Backward(s.stated) {
		all = append(VersionsIn(n.Op, r), all...)
	}
	return all[:min(1, len(all))]
}

// VersionsIn returns an op's distinct definitions, that of the last registry first.
func VersionsIn(op string, registries ...*registry.Registry) []*registry.Op {
	var defs []*registry.Op
	for _, r := range slices.Backward(registries) {
		if r == nil {
			continue
		}
		if def := r.Op(op); def != nil && !slices.Contains(defs, def) {
			defs = append(defs, def)
		}
	}
	return defs
}

// Versions returns every definition of an op: the target's, then the newest.
// Where no registry has one, that of tf.contrib or another package counts.
func (s *Source) Versions(op string) []*registry.Op {
	defs, ok := s.versions[op]
	if !ok {
		defs = slices.Clip(VersionsIn(op, slices.Concat(s.known(), s.stated, []*registry.Registry{s.target})...))
		if len(defs) == 0 {
			if from, ok := outside.Lookup(op); ok && from.Op() != nil {
				defs = []*registry.Op{from.Op()}
			}
		}
		s.versions[op] = defs
	}
	return defs
}

// OnlyInTarget reports whether nothing tells what an op was in the source.
func (s *Source) OnlyInTarget(op string) bool {
	earlier := slices.DeleteFunc(slices.Concat(s.known(), s.stated), func(r *registry.Registry) bool { return r.Op(op) == nil })
	// A lone snapshot with the op is the target itself.
	return len(earlier) == 0 && len(VersionsIn(op, s.target)) > 0 || len(earlier) == 1 && !earlier[0].BuiltIn && !slices.Contains(s.stated, earlier[0])
}

// Neutral returns the value of an attr that makes an op behave as its versions
// without the attr do, if there is one. That is the default in the release next
// to one that lacks the attr: a later change of the default does not move it.
func (s *Source) Neutral(def *registry.Op, attr string) registry.Value {
	key := [2]string{def.Name, attr}
	values, ok := s.neutrals[key]
	if !ok {
		known := s.known()
		for i := 1; i < len(known); i++ {
			before, after := known[i-1].Op(def.Name), known[i].Op(def.Name)
			if before != nil && after != nil && known[i-1].Name == known[i].Name && (before.Attr(attr) == nil) != (after.Attr(attr) == nil) {
				values = append(values, before.AttrValue(nil, attr), after.AttrValue(nil, attr))
			}
		}
		values = distinct(values)
		s.neutrals[key] = values
	}
	switch {
	case len(values) == 1:
		return values[0]
	case len(values) > 1:
		return registry.Value{}
	case def.Attr(attr) != nil:
		return def.Attr(attr).Default
	}
	for _, version := range s.Versions(def.Name) {
		if version.Attr(attr) != nil {
			return version.Attr(attr).Default
		}
	}
	return registry.Value{}
}

func distinct(values []registry.Value) []registry.Value {
	return slices.CompactFunc(slices.DeleteFunc(values, func(v registry.Value) bool { return !v.IsSet() }), registry.Value.Equal)
}

// Implied returns what each attr that a node leaves out stands for. The error
// says which attr has more than one meaning.
func (s *Source) Implied(defs []*registry.Op, written registry.NodeAttrs) (registry.NodeAttrs, error) {
	var implied registry.NodeAttrs
	for _, owner := range slices.Concat(defs, VersionsIn(defs[0].Name, s.target)) {
		for _, attr := range owner.Attrs {
			if written.Get(attr.Name).IsSet() || implied.Get(attr.Name).IsSet() {
				continue
			}
			var values []registry.Value
			for _, def := range defs {
				if def.Attr(attr.Name) != nil {
					values = append(values, def.Attr(attr.Name).Default)
				} else {
					values = append(values, s.Neutral(owner, attr.Name))
				}
			}
			if values = distinct(values); len(values) > 1 && !inert.Attr(owner.Name, attr.Name) {
				return nil, fmt.Errorf("it leaves out attr %s, whose default is %s or %s depending on the release that made the model; say which with --from",
					attr.Name, values[1], values[0])
			}
			if len(values) > 0 {
				implied = append(implied, registry.NodeAttr{Name: attr.Name, Value: values[0]})
			}
		}
	}
	return implied, nil
}
