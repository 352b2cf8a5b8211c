package migrate

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// stampVersions makes the graph say that it is the target's: its producer, and
// in a MetaGraph the op list and the writer's name. Otherwise a later migration
// would read the nodes as the source's, and mend them twice.
func stampVersions(u *unit) error {
	u.graph.Producer = u.resultProducer()
	meta := u.graph.Meta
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
