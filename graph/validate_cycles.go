package graph

import "github.com/opcompat/opcompat/internal/graphdef/ir"

// edge leads from one node of a body to another, by their indexes.
type edge struct {
	from, to int32
	control  bool
}

// edges is the edges between the nodes of a body.
type edges struct {
	all   []edge
	nodes []*ir.Node
}

func edgesOf(s *ir.Scope) *edges {
	e := &edges{nodes: s.Body.Nodes}
	for to, n := range e.nodes {
		for _, text := range n.Inputs {
			if from, in := s.Producer(text, ir.ID(to)); from.IsNode() {
				e.all = append(e.all, edge{int32(from), int32(to), in.Control})
			}
		}
	}
	return e
}

func closesLoop(from, to *ir.Node) bool {
	if op := to.Op; op != "Merge" && op != "RefMerge" && op != "_XlaMerge" {
		return false
	}
	return from.Op == "NextIteration" || from.Op == "RefNextIteration"
}

// cycles returns the nodes that lie on a cycle or between two.
//
// TensorFlow imports a node once it has imported its inputs. The Merge of a
// loop waits for its control inputs and one more, and never for a NextIteration.
func (e *edges) cycles() []int32 {
	waiting, controls, loop := make([]int32, len(e.nodes)), make([]int32, len(e.nodes)), map[int32]bool{}
	var forward []edge
	for _, edge := range e.all {
		waiting[edge.to]++
		if edge.control {
			controls[edge.to]++
		}
		if !closesLoop(e.nodes[edge.from], e.nodes[edge.to]) {
			forward = append(forward, edge)
		} else if !edge.control {
			loop[edge.to] = true
		}
	}
	for merge := range loop {
		// An input that is no edge here, such as a function's arg, is there already.
		absent := int32(len(e.nodes[merge].Inputs)) - waiting[merge]
		waiting[merge] = max(0, controls[merge]+1-absent)
	}
	stuck := peel(waiting, forward)

	// Most stuck nodes only wait for a cycle. The same walk backwards sheds them.
	var backward []edge
	consumers := make([]int32, len(e.nodes))
	for _, each := range e.all {
		if waiting[each.from] > 0 && waiting[each.to] > 0 {
			backward = append(backward, edge{from: each.to, to: each.from})
			consumers[each.from]++
		}
	}
	if core := peel(consumers, backward); len(core) > 0 {
		return core
	}
	return stuck[:min(1, len(stuck))]
}

// peel removes each node that waits for nothing, which lowers the count of
// those that its edges lead to. It returns the nodes that are left.
func peel(waiting []int32, all []edge) []int32 {
	// The edges from one node form a linked list; 0 ends it.
	head, next := make([]int32, len(waiting)), make([]int32, len(all)+1)
	for i, e := range all {
		head[e.from], next[i+1] = int32(i+1), head[e.from]
	}
	var ready, left []int32
	for node, count := range waiting {
		if count == 0 {
			ready = append(ready, int32(node))
		}
	}
	for i := 0; i < len(ready); i++ {
		for at := head[ready[i]]; at != 0; at = next[at] {
			to := all[at-1].to
			if waiting[to]--; waiting[to] == 0 {
				ready = append(ready, to)
			}
		}
	}
	for node, count := range waiting {
		if count > 0 {
			left = append(left, int32(node))
		}
	}
	return left
}
