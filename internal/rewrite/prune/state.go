package prune

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
)

// keepState adds the nodes that prepare the state which the selected nodes need.
// No loader runs them: the user's program does, by names that we cannot know.
func keepState(l *loader.Model, selected []string, reach *ir.Reach) {
	main := l.Main
	var writers, setters map[loader.State][]ir.ID
	var loaded loader.Loaded
	prepares, restores := map[ir.ID]bool{}, false
	l.Needs(selected, func(s loader.State) (keep []ir.ID) {
		if s.Kind == loader.Variable && l.Container != loader.GraphDef {
			return nil // The saver and the collections have it.
		}
		if writers == nil {
			all := l.Everything().Nodes
			writers, setters, loaded = l.Writers(all, loader.Sets, loader.Updates, loader.Uses), l.Writers(all, loader.Sets), l.Run(l.Meant())
		}
		switch {
		case s.Kind == loader.Variable:
			restores = true
			keep = slices.DeleteFunc(slices.Clone(setters[s]), func(id ir.ID) bool { return !isOwnInitializer(l, id) })
		case loaded.Gives(s) && l.Container == loader.SavedModel:
		case s.Kind == loader.Table || loaded.Gives(s) && s.Kind == loader.MutableTable:
			keep = setters[s]
		case !l.HasObjects: // such as what fills a queue, or starts an iterator
			keep = writers[s]
		}
		for _, id := range keep {
			prepares[id], restores = true, restores || loaded.Has(id)
		}
		reach.Add(keep...)
		return keep
	})
	if restores {
		reach.AddNames(l.Meant().Restore)
	}
	keepGroups(main, prepares, reach)
}

// isOwnInitializer reports whether an assignment is the one that a variable was
// made with, which lies in its name scope.
func isOwnInitializer(l *loader.Model, id ir.ID) bool {
	return slices.ContainsFunc(l.Accesses(l.Main, id), func(a loader.Access) bool {
		return a.Act == loader.Sets && a.Of.Node() != nil && strings.HasPrefix(l.Main.Name(id), a.Of.Node().Name+"/")
	})
}

// keepGroups keeps each NoOp that only runs initializers, such as init and
// init_all_tables, for those of them that stay.
func keepGroups(main *ir.Scope, prepares map[ir.ID]bool, reach *ir.Reach) {
	groups := map[ir.ID]bool{}
	for i, n := range main.Body.Nodes {
		if n.Op != "NoOp" {
			continue
		}
		id, members := ir.ID(i), main.Controls(ir.ID(i))
		groups[id] = !slices.ContainsFunc(members, func(member ir.ID) bool {
			return !member.IsNode() || !groups[member] && !prepares[member] && loader.ActOf(main.Node(member).Op) != loader.Sets
		})
		prepares[id] = groups[id] && slices.ContainsFunc(members, func(member ir.ID) bool { return prepares[member] })
		if reach.Has(id) || !prepares[id] && (!groups[id] || !loader.IsInitAllTables(n)) {
			continue
		}
		if left := slices.DeleteFunc(slices.Clone(members), func(member ir.ID) bool { return !reach.Has(member) }); len(left) < len(members) {
			main.Edit(id, func(n *ir.Node) { n.Inputs = main.SpellAll(nil, left) })
		}
		reach.Add(id)
	}
}
