package ends

import (
	"iter"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// neighbours is a list of nodes for each node. Scope.Uses takes ten times the
// memory, and this is built for every graph that is inspected.
type neighbours struct {
	// last has the position in links, plus one, of each node's last link.
	last  []int32
	links []link
}

type link struct {
	to       ir.ID
	previous int32
}

func (n *neighbours) add(from, to ir.ID) {
	n.links = append(n.links, link{to, n.last[from]})
	n.last[from] = int32(len(n.links))
}

func (n *neighbours) of(id ir.ID) iter.Seq[ir.ID] {
	return func(yield func(ir.ID) bool) {
		for at := n.last[id]; at > 0 && yield(n.links[at-1].to); {
			at = n.links[at-1].previous
		}
	}
}

// hasOutside reports whether a node has a neighbour that is not in a set.
func (n *neighbours) hasOutside(id ir.ID, set []bool) bool {
	for other := range n.of(id) {
		if !set[other] {
			return true
		}
	}
	return false
}

// edges has what reads a node's data, what only waits for it, and what it needs
// in either way.
type edges struct{ consumers, waiters, producers *neighbours }

func edgesOf(main *ir.Scope) edges {
	table := func(links int) *neighbours { return &neighbours{make([]int32, main.Len()), make([]link, 0, links)} }
	e := edges{table(main.Len()), table(0), table(main.Len())}
	for id := range ir.ID(main.Len()) {
		for _, text := range main.Node(id).Inputs {
			from, in := main.Producer(text, id)
			if from == ir.None {
				continue
			}
			if e.producers.add(id, from); in.Control {
				e.waiters.add(from, id)
			} else {
				e.consumers.add(from, id)
			}
		}
	}
	return e
}

// spread marks all that can be reached from the marked nodes, through those that
// pass. A nil test passes all.
func spread(marked []bool, next *neighbours, passes func(ir.ID) bool) {
	var todo []ir.ID
	for id, is := range marked {
		if is {
			todo = append(todo, ir.ID(id))
		}
	}
	for len(todo) > 0 {
		id := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; passes != nil && !passes(id) {
			continue
		}
		for other := range next.of(id) {
			if !marked[other] {
				marked[other], todo = true, append(todo, other)
			}
		}
	}
}
