// Package provenance works out which release made a model, and so what its
// nodes meant there: their definitions, and the values of the attrs they omit.
package provenance

import (
	"fmt"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// Evidence is all that is known about where one graph comes from.
type Evidence struct {
	// From is the registry that the user names as the source, or nil.
	From *registry.Registry
	// Listed is a MetaGraph's own op list, and Version its tensorflow_version.
	Listed   *registry.Registry
	Version  string
	Producer int
	Bodies   []*ir.Body
	// Known returns the releases among which to infer: those of one name
	// together, oldest first. It is called when they are first needed.
	Known func() []*registry.Registry
}

// Source answers questions about the release that made a graph.
type Source struct {
	evidence Evidence
	// target is the last resort for a definition, and may be nil.
	target *registry.Registry
	// stated is From and Listed, in that order.
	stated []*registry.Registry
	*inference

	definitions map[string][]*registry.Op // by outline
	versions    map[string][]*registry.Op
	neutrals    map[[2]string][]registry.Value
	outline     []byte
}

// inference is the part of a Source that does not depend on the target.
type inference struct {
	known func() []*registry.Registry
	// likely returns those of known that can have made the graph.
	likely func() []*registry.Registry
	lines  func() releasename.Lines
}

// Of returns the source of a graph.
func Of(e Evidence) *Source {
	s := &Source{evidence: e, inference: &inference{known: sync.OnceValue(e.Known)}}
	for _, r := range []*registry.Registry{e.From, e.Listed} {
		if r != nil {
			s.stated = append(s.stated, r)
		}
	}
	// Passes may replace a body's nodes before anyone asks.
	nodes := make([][]*ir.Node, len(e.Bodies))
	for i, b := range e.Bodies {
		nodes[i] = b.Nodes
	}
	s.likely = sync.OnceValue(func() []*registry.Registry { return s.narrow(s.accepting(nodes)) })
	s.lines = sync.OnceValue(s.findLines)
	return s.Towards(nil)
}

// Towards returns the source with a target, whose definitions count where no
// other release has one.
func (s *Source) Towards(target *registry.Registry) *Source {
	return &Source{
		evidence: s.evidence, target: target, stated: s.stated, inference: s.inference,
		definitions: map[string][]*registry.Op{}, versions: map[string][]*registry.Op{}, neutrals: map[[2]string][]registry.Value{},
	}
}

// accepting returns the known releases that accept the nodes. The releases of
// each name (TensorFlow, an op library) are judged apart, on the nodes that any
// of them accepts.
func (s *Source) accepting(bodies [][]*ir.Node) []*registry.Registry {
	known := s.known()
	excluded, fits := make([]bool, len(known)), make([]bool, len(known))
	seen, relevant := map[string]bool{}, map[string]bool{}
	tooNew := make([]bool, len(known))
	var outline []byte
	for _, nodes := range bodies {
		for _, n := range nodes {
			if outline = ir.AppendOutline(outline[:0], n); seen[string(outline)] {
				continue
			}
			seen[string(outline)] = true
			var owners []string
			for i, r := range known {
				if def := r.Op(n.Op); i > 0 && def == known[i-1].Op(n.Op) {
					fits[i] = fits[i-1]
				} else {
					fits[i] = accepts(def, n)
				}
				if fits[i] && !slices.Contains(owners, r.Name) {
					owners, relevant[r.Name] = append(owners, r.Name), true
				}
			}
			for i, r := range known {
				excluded[i] = excluded[i] || !fits[i] && slices.Contains(owners, r.Name)
			}
			if s.evidence.Producer == 0 {
				markTooNew(tooNew, known, fits, n)
			}
		}
	}
	var kept []*registry.Registry
	for i, r := range known {
		if !excluded[i] && relevant[r.Name] {
			kept = append(kept, r)
		}
	}
	if s.statedLines() != nil {
		return kept
	}
	return keep(kept, func(r *registry.Registry) bool { return !tooNew[slices.Index(known, r)] })
}

// markTooNew marks the releases that would have written more attrs into a node.
// That counts only for a node that spells out a default, since it was not stripped,
// and that has all the attrs of some release, since it was not put together by hand.
func markTooNew(tooNew []bool, known []*registry.Registry, fits []bool, n *ir.Node) {
	lacksOne := func(def *registry.Op) bool {
		return slices.ContainsFunc(def.Attrs, func(a registry.Attr) bool { return !n.Attrs.Get(a.Name).IsSet() })
	}
	spelt := func(a registry.Attr) bool {
		return a.Type != registry.TypeAttr && a.Default.IsSet() && a.Default.Equal(n.Attrs.Get(a.Name))
	}
	whole := false
	for i, r := range known {
		whole = whole || fits[i] && !lacksOne(r.Op(n.Op)) && slices.ContainsFunc(r.Op(n.Op).Attrs, spelt)
		tooNew[i] = tooNew[i] || whole && fits[i] && lacksOne(r.Op(n.Op))
	}
}

// narrow keeps the releases that the stated line or else the producer points
// to. The producer is a lower bound for certain, and most often exact.
func (s *Source) narrow(releases []*registry.Registry) []*registry.Registry {
	if stated := s.statedLines(); stated != nil {
		return keep(releases, func(r *registry.Registry) bool {
			return r.BuiltIn && slices.Contains(stated, releasename.LineOf(r.Version))
		})
	}
	releases = keep(releases, func(r *registry.Registry) bool { return r.GraphDefVersion >= s.evidence.Producer })
	return keep(releases, func(r *registry.Registry) bool { return r.GraphDefVersion == s.evidence.Producer })
}

// keep drops the releases that have a GraphDef version and do not fit, among
// those of each name of which at least one fits.
func keep(releases []*registry.Registry, fits func(*registry.Registry) bool) []*registry.Registry {
	names := map[string]bool{}
	for _, r := range releases {
		names[r.Name] = names[r.Name] || r.GraphDefVersion != 0 && fits(r)
	}
	return slices.DeleteFunc(releases, func(r *registry.Registry) bool { return names[r.Name] && r.GraphDefVersion != 0 && !fits(r) })
}

func accepts(def *registry.Op, n *ir.Node) bool {
	return def != nil && len(def.CheckNode(n.Attrs, n.DataInputs())) == 0
}

// Likely returns the known releases that can have made the graph, oldest first
// within a name.
func (s *Source) Likely() []*registry.Registry { return s.likely() }

// String names the source for a report.
func (s *Source) String() string {
	if len(s.stated) > 0 {
		return s.stated[0].String()
	}
	switch likely := s.likely(); len(likely) {
	case 0:
		return "not known"
	case 1:
		return likely[0].String() + ", inferred"
	default:
		return fmt.Sprintf("%s to %s, inferred", likely[0], likely[len(likely)-1])
	}
}
