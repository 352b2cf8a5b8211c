package migrate

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/neighbours"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

var keepApart = &Rule{ID: "keep-apart",
	Doc: "Puts an Identity that the optimizer must leave, or before 1.14 a Snapshot, between nodes that the target would fuse or reorder wrongly."}

// breakPatterns keeps the target's optimizer from the patterns that it gets
// wrong. It looks at the lowered graph, since a rewrite can complete one.
func breakPatterns(u *unit) error {
	// Inference reads the nodes as the target will.
	view := u.graph.View(ir.Env{Define: func(n *ir.Node) []*registry.Op {
		if def := u.target.Op(n.Op); def != nil {
			return []*registry.Op{def}
		}
		return nil
	}})
	u.view = view
	route := behaviour.RouteOf(u.source, u.graph.Producer, u.target.Release, u.options.Device, u.options.Accept)
	due, running, seen := duePatterns(view, route), u.running(), sync.OnceValue(u.observed)
	// A Snapshot has no gradient.
	canMend := !u.targetBefore(1, 14) || u.model.Kind != graph.MetaGraph && u.target.Op("Snapshot") != nil
	cuts := map[*ir.Scope]map[ir.ID][]int{}
	for _, s := range view.Scopes() {
		cuts[s] = map[ir.ID][]int{}
		for i := 0; i < s.Len() && running[s] && len(due) > 0; i++ {
			if i%4096 == 0 && u.ctx.Err() != nil {
				return u.ctx.Err()
			}
			id, n := ir.ID(i), s.Body.Nodes[i]
			for _, b := range due[n.Op] {
				found := neighbours.Find(b, s, id)
				// The source may have run what fails here: on a GPU, or with oneDNN the other way.
				switch v := b.Judge(route, found.Exposure, true); {
				case v.Mend && canMend:
					cuts[s][id] = append(cuts[s][id], found.Inputs...)
				case v.Differs && seen().has(s, id):
					u.log.caveat(s, n, caveat{id: b.ID, message: b.Message(n.Op, route, v), kind: v.Kind})
				}
			}
		}
	}
	for _, s := range view.Scopes() {
		for _, id := range slices.Sorted(maps.Keys(cuts[s])) {
			cut(u, s, id, cuts[s][id])
		}
	}
	return nil
}

// duePatterns returns, by their last op, the behaviours that a graph's ops and its route allow.
func duePatterns(view *ir.Graph, route behaviour.Route) map[string][]*behaviour.Behaviour {
	present := map[string]bool{}
	for _, s := range view.Scopes() {
		for _, n := range s.Body.Nodes {
			present[n.Op] = true
		}
	}
	ops, due := slices.Collect(maps.Keys(present)), map[string][]*behaviour.Behaviour{}
	for _, op := range ops {
		for _, b := range behaviour.PatternsOf(op) {
			if b.Concerns(route) && neighbours.CanOccur(b, ops) {
				due[op] = append(due[op], b)
			}
		}
	}
	return due
}

// cut puts a node that stays before some inputs of another.
func cut(u *unit, s *ir.Scope, id ir.ID, inputs []int) {
	before, values := s.Node(id), s.Inputs(id)
	var added []*ir.Node
	for i, v := range values {
		if !slices.Contains(inputs, i) {
			continue
		}
		dtype, _ := s.Type(v)
		op, attrs := "Snapshot", attrvalue.With(nil, "T", attrvalue.Type(dtype))
		if t := before.Attrs.Get("T"); dtype == 0 {
			attrs = attrvalue.With(nil, "T", t) // A function's placeholder.
		}
		if !u.targetBefore(1, 14) {
			op, attrs = "Identity", attrvalue.With(attrs, neighbours.KeptAttr, attrvalue.Bool(true))
		}
		n := &ir.Node{Name: s.Fresh(before.Name + "/apart_" + strconv.Itoa(i)), Op: op, Device: before.Device, Attrs: attrs, Inputs: []string{s.Spell(v)}}
		values[i], added = ir.Value{Node: s.Add(n)}, append(added, n)
	}
	texts := s.SpellAll(values, s.Controls(id))
	s.Edit(id, func(n *ir.Node) { n.Inputs = texts })
	u.log.change(s, before, append(added, s.Node(id)), keepApart)
}
