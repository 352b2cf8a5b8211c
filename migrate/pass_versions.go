package migrate

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// stampVersions makes the graph say that it is the target's: its producer, and
// in a MetaGraph the op list and the writer's name. Otherwise a later migration
// would read the nodes as the source's, and mend them twice.
func stampVersions(u *unit) error {
	moved := u.graph.Producer != u.resultProducer() || len(u.log.counts) > 0
	u.graph.Producer = u.resultProducer()
	meta := u.graph.Meta
	if moved {
		stampLine(u)
	}
	if meta == nil {
		return nil
	}
	used := map[string]*registry.Op{}
	for _, body := range u.graph.Bodies() {
		for _, n := range body.Nodes {
			used[n.Op] = u.target.Op(n.Op)
		}
	}
	meta.Ops = opList(used, meta.Ops)
	line := provenance.LineOf(u.target.Release)
	if wrote, stated := releasename.ParseLine(meta.TensorFlowVersion); stated && wrote != line && u.target.GraphDefVersion != 0 {
		if meta.TensorFlowVersion = line.String() + ".0"; strings.EqualFold(u.target.Name, history.TensorFlow) {
			meta.TensorFlowVersion = u.target.Version
		}
	}
	return nil
}

// stampLine names the target in a graph whose producer alone would leave open
// what one of its ops computes.
func stampLine(u *unit) {
	main, line := u.view.Main, provenance.LineOf(u.target.Release)
	if main.Len() == 0 {
		return
	}
	siblings := behaviour.Route{Source: provenance.LinesOfVersion(u.graph.Producer), Target: line}
	splits := func(b *behaviour.Behaviour) bool {
		some, _ := b.Crossing(siblings)
		return some && b.Concerns(siblings)
	}
	named := u.graph.Meta != nil && releasename.LineOf(u.graph.Meta.TensorFlowVersion) != 0
	if !named && u.target.GraphDefVersion != 0 && u.hasOp(func(op string) bool { return slices.ContainsFunc(behaviour.OfOp(op), splits) }) {
		main.Edit(0, func(n *ir.Node) {
			n.Attrs = attrvalue.With(n.Attrs, provenance.StampAttr, attrvalue.Text(line.String()))
		})
	} else if main.Node(0).Attrs.Get(provenance.StampAttr).IsSet() {
		main.Edit(0, func(n *ir.Node) { n.Attrs = attrvalue.Without(n.Attrs, provenance.StampAttr) })
	}
}

// opList returns the op list for a MetaGraph: the current one if it is true.
func opList(used map[string]*registry.Op, current *registry.Registry) *registry.Registry {
	var ops []*registry.Op
	for _, def := range used {
		if def != nil {
			ops = append(ops, def.WithoutDocs())
		}
	}
	list := registry.New(registry.Release{Origin: "the model's op list"}, ops)
	if current != nil && slices.EqualFunc(current.Ops(), list.Ops(), func(a, b *registry.Op) bool { return a.WithoutDocs().Equal(b) }) {
		return current
	}
	return list
}
