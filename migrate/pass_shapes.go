package migrate

import (
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
)

var dropStaleShapes = &Rule{ID: "drop-stale-shapes",
	Doc: "Drops _output_shapes where the target infers another shape, and from the nodes whose shapes follow from that one."}

// forgetStaleShapes drops the recorded shapes that the target's importer would
// reject. They are only a cache, so no result changes.
func forgetStaleShapes(u *unit) error {
	line := provenance.LineOf(u.target.Release)
	u.view.IgnoreRecordedShapes = true
	for _, s := range u.view.Scopes() {
		var todo []ir.ID
		for i, n := range s.Body.Nodes {
			// A function's shapes are those of its declared args, not of its calls.
			inferred := func(output int) (shape infer.Shape) {
				if !s.InFunction() {
					shape = s.Fact(ir.Value{Node: ir.ID(i), Index: output}).Shape
				}
				return shape
			}
			if behaviour.StaleOutput(n.Op, n.Attrs, line, inferred) >= 0 {
				todo = append(todo, ir.ID(i))
			}
		}
		for seen := map[ir.ID]bool{ir.None: true}; len(todo) > 0; todo = todo[1:] {
			id := todo[0]
			if seen[id] {
				continue
			}
			seen[id] = true
			for _, use := range s.Uses(id) {
				if use.Index != ir.Control {
					todo = append(todo, use.Consumer)
				}
			}
			if s.Node(id).Attrs.Get("_output_shapes").IsSet() {
				u.log.edit(s, id, dropStaleShapes, func(n *ir.Node) { n.Attrs = attrvalue.Without(n.Attrs, "_output_shapes") })
			}
		}
	}
	return nil
}
