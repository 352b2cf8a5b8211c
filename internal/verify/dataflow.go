package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// tensorOf reads "node" or "node:index". Its String always has the index.
func tensorOf(name string) ir.Input {
	in := new(ir.Body).ParseInput(name)
	return ir.Input{Node: in.Node, Index: in.Index, HasIndex: true}
}

func tensorAt(s *ir.Scope, v ir.Value) ir.Input {
	return ir.Input{Node: s.Name(v.Node), Index: v.Index, HasIndex: true}
}

// plain returns the op without the prefix of its form for refs: Switch for RefSwitch.
func plain(n *ir.Node) string { return strings.TrimPrefix(n.Op, "Ref") }

// inOrder returns what some tensors or nodes need, each node after its inputs,
// but for the back edges of loops. A chain of nodes can be a million long, so it
// keeps a stack of its own.
func inOrder(s *ir.Scope, names []string) (order []ir.ID) {
	type visit struct {
		id   ir.ID
		next int
	}
	var stack []visit
	var roots []ir.ID
	for _, name := range names {
		roots = append(roots, s.Owner(name))
	}
	seen := make([]bool, s.Len())
	push := func(id ir.ID) {
		if id.IsNode() && !seen[id] {
			seen[id], stack = true, append(stack, visit{id: id})
		}
	}
	for ; len(roots) > 0; roots = roots[1:] {
		for push(roots[0]); len(stack) > 0; {
			top := &stack[len(stack)-1]
			inputs := s.Node(top.id).Inputs
			if top.next == len(inputs) {
				order, stack = append(order, top.id), stack[:len(stack)-1]
				continue
			}
			from, _ := s.Producer(inputs[top.next], top.id)
			if top.next++; from.IsNode() && plain(s.Node(from)) == "NextIteration" {
				roots = append(roots, from)
			} else {
				push(from)
			}
		}
	}
	return order
}

// place is where a node lies in TensorFlow 1's control flow.
type place struct {
	loops int
	// branches must all be taken for the node to run. Each is a Switch's predicate and output.
	branches []branch
}

type branch struct {
	predicate ir.Value
	taken     int
}

// maxBranches is how many of the branches around a node are told apart.
const maxBranches = 64

// fetchable returns those of some nodes, inOrder, whose outputs have one value in
// every run: they lie in no loop, and in no branch.
func fetchable(s *ir.Scope, order []ir.ID) map[ir.ID]bool {
	places, found := make([]place, s.Len()), map[ir.ID]bool{}
	for _, id := range order {
		p := placeOf(s, id, places)
		if places[id] = p; p.loops == 0 && len(p.branches) == 0 && plain(s.Node(id)) != "Switch" {
			found[id] = true
		}
	}
	return found
}

func placeOf(s *ir.Scope, id ir.ID, places []place) (p place) {
	n, first := s.Node(id), true
	for _, text := range n.Inputs {
		from, in := s.Producer(text, id)
		if !from.IsNode() || plain(s.Node(from)) == "NextIteration" {
			continue
		}
		p.loops = max(p.loops, places[from].loops)
		branches := places[from].branches
		if plain(s.Node(from)) == "Switch" && !in.Control {
			if inputs := s.Inputs(from); len(inputs) == 2 && s.OpOf(inputs[1]) != "LoopCond" {
				branches = append(slices.Clip(branches), branch{inputs[1], in.Index})
			}
		}
		if plain(n) == "Merge" && !first { // It runs if any input does.
			p.branches = slices.DeleteFunc(p.branches, func(b branch) bool { return !slices.Contains(branches, b) })
			continue
		}
		for _, b := range branches {
			if len(p.branches) < maxBranches && !slices.Contains(p.branches, b) {
				p.branches = append(p.branches, b)
			}
		}
		first = false
	}
	switch plain(n) {
	case "Enter":
		p.loops++
	case "Exit":
		p.loops--
	}
	return p
}

var (
	carriers = []string{"Identity", "Enter", "Exit", "Switch", "Merge", "NextIteration"}
	tokenArg = regexp.MustCompile(`^(flow|flow_out|(\w+_)?handle|reserve_space(_\d)?)$`)
)

// origins follows tensors back through the nodes that only pass them on.
type origins struct {
	*ir.Scope
	found map[ir.Value]ir.Value
}

func originsIn(s *ir.Scope) origins { return origins{s, map[ir.Value]ir.Value{}} }

func (o origins) of(v ir.Value) ir.Value {
	var way []ir.Value
	for v.Node.IsNode() {
		if known, ok := o.found[v]; ok {
			v = known
			break
		}
		n, position := o.Node(v.Node), 0
		if n.Op == "IdentityN" {
			position = v.Index
		} else if !slices.Contains(carriers, plain(n)) || v.Index > 0 && plain(n) == "Merge" {
			break
		}
		if position >= len(n.Inputs) {
			break
		}
		o.found[v], way, v = v, append(way, v), o.Resolve(n.Inputs[position]) // A cycle ends where it meets itself.
	}
	for _, step := range way {
		o.found[step] = v
	}
	return v
}

// holdValue reports whether a tensor is data, and no handle or token that stands for some.
func (o origins) holdValue(v ir.Value) bool {
	if v = o.of(v); !v.Node.IsNode() {
		return false
	}
	p, ok := o.Graph.Form(o.Node(v.Node)).Outputs.At(v.Index)
	return ok && p.Type.String() != "resource" && p.Type.String() != "variant" && !tokenArg.MatchString(p.Arg.Name)
}

// walkBack goes from some tensors of a main graph along its data edges, for as
// long as visit says so.
func walkBack(main *ir.Scope, tensors []string, visit func(ir.Value) bool) {
	var todo []ir.Value
	for _, name := range tensors {
		todo = append(todo, main.Resolve(name))
	}
	for seen, passed := map[ir.Value]bool{}, map[ir.ID]bool{}; len(todo) > 0; todo = todo[1:] {
		v := todo[0]
		if !v.Node.IsNode() || seen[v] {
			continue
		}
		seen[v] = true
		switch n := main.Node(v.Node); {
		case !visit(v):
		case n.Op == "IdentityN" && v.Index < len(n.Inputs):
			todo = append(todo, main.Resolve(n.Inputs[v.Index]))
		case !passed[v.Node]:
			passed[v.Node], todo = true, append(todo, main.Inputs(v.Node)...)
		}
	}
}
