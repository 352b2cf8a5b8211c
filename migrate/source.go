package migrate

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/inert"
	"github.com/opcompat/opcompat/registry"
)

// sources answers what the nodes of one graph meant where it was made.
type sources struct {
	target   *registry.Registry
	producer int
	// stated is --from and the model's own op list, in that order.
	stated []*registry.Registry
	// statedVersion is the GraphDef version of --from, or else of the release
	// that a MetaGraph names as its writer, or 0.
	statedVersion int
	// known is every release, oldest first within a name, and likely those of
	// them that can have made the graph.
	known, likely []*registry.Registry
	neutrals      map[[2]string][]registry.Value
}

// nodeKind is equal for nodes that differ only in name, device and edges.
type nodeKind struct {
	op     string
	attrs  *registry.NodeAttr
	inputs int
}

func kindOf(n *graph.Node) nodeKind {
	kind := nodeKind{op: n.Op, inputs: n.DataInputs()}
	if len(n.Attrs) > 0 {
		kind.attrs = &n.Attrs[0]
	}
	return kind
}

func newSources(g *graph.Graph, target *registry.Registry, options Options) *sources {
	s := &sources{target: target, producer: g.Producer, known: options.Known, neutrals: map[[2]string][]registry.Value{}}
	if options.From != nil {
		s.stated = append(s.stated, options.From)
	}
	if g.Meta != nil && g.Meta.Ops != nil {
		s.stated = append(s.stated, g.Meta.Ops)
	}
	for _, r := range s.known {
		series := r.Version[:strings.LastIndexByte(r.Version, '.')+1]
		if g.Meta != nil && r.BuiltIn && strings.HasPrefix(g.Meta.TensorFlowVersion, series) {
			s.statedVersion = r.GraphDefVersion
		}
	}
	if options.From != nil {
		s.statedVersion = cmp.Or(options.From.GraphDefVersion, s.statedVersion)
	}
	s.infer(g)
	return s
}

// infer narrows the known releases by the nodes in use and by the producer.
// The releases of each name (TensorFlow, an op library) are judged apart, on
// the ops that any of them has.
func (s *sources) infer(g *graph.Graph) {
	excluded, relevant := map[*registry.Registry]bool{}, map[string]bool{}
	seen := map[string]bool{}
	var outline []byte
	for _, body := range g.Bodies() {
		for _, n := range body.Nodes {
			outline = binary.AppendUvarint(append(outline[:0], n.Op...), uint64(n.DataInputs()))
			for _, a := range n.Attrs {
				outline = append(append(outline, a.Name...), byte(a.Value.DataType()))
			}
			if seen[string(outline)] {
				continue
			}
			seen[string(outline)] = true
			fits, owners := map[*registry.Registry]bool{}, map[string]bool{}
			for _, r := range s.known {
				if fits[r] = accepts(r.Op(n.Op), n); fits[r] {
					owners[r.Name], relevant[r.Name] = true, true
				}
			}
			for _, r := range s.known {
				excluded[r] = excluded[r] || owners[r.Name] && !fits[r]
			}
		}
	}
	s.likely = slices.DeleteFunc(slices.Clone(s.known), func(r *registry.Registry) bool { return excluded[r] || !relevant[r.Name] })
	s.narrow(func(version int) bool { return version >= s.producer })
	s.narrow(func(version int) bool { return version == s.producer })
}

// narrow keeps the likely releases whose GraphDef version fits or is not
// known, among the releases of each name of which at least one fits.
func (s *sources) narrow(fits func(version int) bool) {
	names := map[string]bool{}
	for _, r := range s.likely {
		names[r.Name] = names[r.Name] || r.GraphDefVersion != 0 && fits(r.GraphDefVersion)
	}
	s.likely = slices.DeleteFunc(s.likely, func(r *registry.Registry) bool {
		return names[r.Name] && r.GraphDefVersion != 0 && !fits(r.GraphDefVersion)
	})
}

func accepts(def *registry.Op, n *graph.Node) bool {
	return def != nil && len(def.CheckNode(n.Attrs, n.DataInputs())) == 0
}

// String names the source for the report.
func (s *sources) String() string {
	switch {
	case len(s.stated) > 0:
		return s.stated[0].String()
	case len(s.likely) == 0:
		return "not known"
	case len(s.likely) == 1:
		return s.likely[0].String() + ", inferred"
	}
	return fmt.Sprintf("%s to %s, inferred", s.likely[0], s.likely[len(s.likely)-1])
}

// definitions returns each definition by which n may have been written, the
// newest first. Where none accepts n, one with its name still lets rules read it.
func (s *sources) definitions(n *graph.Node) []*registry.Op {
	for _, r := range s.stated {
		if def := r.Op(n.Op); def != nil && !slices.ContainsFunc(def.CheckNode(n.Attrs, n.DataInputs()), func(p registry.Problem) bool {
			return p.Fault == registry.UnknownAttr || p.Fault == registry.WrongInputCount
		}) {
			return []*registry.Op{def}
		}
	}
	for _, candidates := range [][]*registry.Registry{s.likely, s.known, {s.target}} {
		if defs := slices.DeleteFunc(versionsOf(n.Op, candidates), func(def *registry.Op) bool { return !accepts(def, n) }); len(defs) > 0 {
			return defs
		}
	}
	all := s.versions(n.Op)
	for _, r := range slices.Backward(s.stated) {
		all = append(versionsOf(n.Op, []*registry.Registry{r}), all...)
	}
	return all[:min(1, len(all))]
}

func versionsOf(op string, registries []*registry.Registry) []*registry.Op {
	var defs []*registry.Op
	for _, r := range slices.Backward(registries) {
		if def := r.Op(op); def != nil && !slices.Contains(defs, def) {
			defs = append(defs, def)
		}
	}
	return defs
}

// versions returns every definition of an op: the target's, then the newest.
func (s *sources) versions(op string) []*registry.Op {
	return versionsOf(op, slices.Concat(s.known, s.stated, []*registry.Registry{s.target}))
}

// everHas reports whether any version of an op has an input or attr of that name.
func (s *sources) everHas(op, name string) bool {
	return slices.ContainsFunc(s.versions(op), func(def *registry.Op) bool {
		return def.Attr(name) != nil || slices.ContainsFunc(def.Inputs, func(a registry.Arg) bool { return a.Name == name })
	})
}

// neutral returns the value of an attr that makes an op behave as its versions
// without the attr do, if there is one. That is the default in the release next
// to one that lacks the attr: a later change of the default does not move it.
func (s *sources) neutral(def *registry.Op, attr string) registry.Value {
	key := [2]string{def.Name, attr}
	values, ok := s.neutrals[key]
	if !ok {
		for i := 1; i < len(s.known); i++ {
			before, after := s.known[i-1].Op(def.Name), s.known[i].Op(def.Name)
			if before != nil && after != nil && s.known[i-1].Name == s.known[i].Name && (before.Attr(attr) == nil) != (after.Attr(attr) == nil) {
				values = append(values, before.AttrValue(nil, attr), after.AttrValue(nil, attr))
			}
		}
		values = slices.CompactFunc(slices.DeleteFunc(values, func(v registry.Value) bool { return !v.IsSet() }), registry.Value.Equal)
		s.neutrals[key] = values
	}
	switch {
	case len(values) == 1:
		return values[0]
	case len(values) > 1:
		return registry.Value{}
	}
	for _, version := range append([]*registry.Op{def}, s.versions(def.Name)...) {
		if version.Attr(attr) != nil {
			return version.Attr(attr).Default
		}
	}
	return registry.Value{}
}

// implied returns what each attr that a node leaves out stands for.
func (s *sources) implied(defs []*registry.Op, written registry.NodeAttrs) (registry.NodeAttrs, error) {
	var implied registry.NodeAttrs
	for _, owner := range append(slices.Clone(defs), versionsOf(defs[0].Name, []*registry.Registry{s.target})...) {
		for _, attr := range owner.Attrs {
			if written.Get(attr.Name).IsSet() || implied.Get(attr.Name).IsSet() {
				continue
			}
			var values []registry.Value
			for _, def := range defs {
				if def.Attr(attr.Name) != nil {
					values = append(values, def.Attr(attr.Name).Default)
				} else {
					values = append(values, s.neutral(owner, attr.Name))
				}
			}
			values = slices.CompactFunc(slices.DeleteFunc(values, func(v registry.Value) bool { return !v.IsSet() }), registry.Value.Equal)
			if len(values) > 1 && !inert.Attr(owner.Name, attr.Name) {
				return nil, cannotf("it leaves out attr %s, whose default is %s or %s depending on the release that made the model; say which with --from",
					attr.Name, values[1], values[0])
			}
			if len(values) > 0 {
				implied = append(implied, registry.NodeAttr{Name: attr.Name, Value: values[0]})
			}
		}
	}
	return implied, nil
}

// earliest returns the lowest GraphDef version that the release which made the
// graph can have had, or 0.
func (s *sources) earliest() int {
	if versions := s.possibleVersions(); len(versions) > 0 {
		return slices.Min(versions)
	}
	return 0
}

func (s *sources) possibleVersions() []int {
	if s.producer > 0 {
		return []int{s.producer}
	}
	if s.statedVersion != 0 {
		return []int{s.statedVersion}
	}
	var versions []int
	for _, r := range s.likely {
		if r.GraphDefVersion != 0 {
			versions = append(versions, r.GraphDefVersion)
		}
	}
	return versions
}

// madeBefore reports whether the release that made the graph had a GraphDef
// version below the given one.
func (s *sources) madeBefore(version int) (bool, error) {
	if versions := s.possibleVersions(); len(versions) > 0 && (slices.Min(versions) < version) == (slices.Max(versions) < version) {
		return versions[0] < version, nil
	}
	return false, cannot("what it computes depends on the release that made the model, which has no producer; say which with --from")
}
