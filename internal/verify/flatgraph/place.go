package flatgraph

import (
	"slices"
	"strings"
)

// place is where a node lies in TensorFlow 1's control flow.
type place struct {
	loops int
	// branches are those that must all be taken for the node to run.
	branches []branch
}

type branch struct {
	predicate Tensor
	taken     int
}

// Plain returns the op without the prefix of its form for refs: Switch for RefSwitch.
func (n *Node) Plain() string { return strings.TrimPrefix(n.Op, "Ref") }

// Fetchable reports whether a node's outputs have one value in every run: it
// lies in no loop, and in no branch.
func (n *Node) Fetchable() bool {
	return n.place.loops == 0 && len(n.place.branches) == 0 && n.Plain() != "Switch"
}

func (f *Graph) placeOf(n *Node) place {
	var p place
	first := true
	for i, in := range n.Inputs {
		t := ParseTensor(in)
		from := f.byName[t.Node]
		if from == nil || from.Plain() == "NextIteration" {
			continue
		}
		p.loops = max(p.loops, from.place.loops)
		branches := from.place.branches
		if from.Plain() == "Switch" && i < len(n.Data) && len(from.Data) == 2 && !f.endsLoop(from) {
			branches = append(slices.Clip(branches), branch{from.Data[1], t.Index})
		}
		if n.Plain() == "Merge" && !first { // It runs if any input does.
			p.branches = slices.DeleteFunc(p.branches, func(b branch) bool { return !slices.Contains(branches, b) })
			continue
		}
		for _, b := range branches {
			if !slices.Contains(p.branches, b) {
				p.branches = append(p.branches, b)
			}
		}
		first = false
	}
	switch n.Plain() {
	case "Enter":
		p.loops++
	case "Exit":
		p.loops--
	}
	return p
}

func (f *Graph) endsLoop(sw *Node) bool {
	predicate := f.byName[sw.Data[1].Node]
	return predicate != nil && predicate.Op == "LoopCond"
}
