package ir

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
)

// solve fills the cell of root and of all that it needs. It is Tarjan's search
// for strongly connected components, which come out with what they need first.
// It keeps its own stack, since a chain can be a million nodes deep.
func solve(root place) {
	type frame struct {
		open  int32 // the position of the frame's place in open
		low   int32 // the least order that it leads back to
		needs int32 // where its needs start in todo
		loops bool  // whether it leads back at all
	}
	var (
		frames     []frame
		open, todo []place
	)
	enter := func(p place) {
		open = append(open, p)
		p.cell().order = int32(len(open))
		frames = append(frames, frame{open: int32(len(open) - 1), low: int32(len(open)), needs: int32(len(todo))})
		todo = p.appendNeeds(todo)
	}
	for enter(root); len(frames) > 0; {
		top := &frames[len(frames)-1]
		if last := len(todo) - 1; last >= int(top.needs) {
			next := todo[last]
			todo = todo[:last]
			if order := next.cell().order; order == 0 {
				enter(next)
			} else if order != solved {
				top.low, top.loops = min(top.low, order), true
			}
			continue
		}
		done := *top
		if frames = frames[:len(frames)-1]; done.low <= done.open {
			parent := &frames[len(frames)-1]
			parent.low, parent.loops = min(parent.low, done.low), true
			continue
		}
		component := open[done.open:]
		if open = open[:done.open]; !done.loops || !settle(component) {
			assumeNothing(component)
		}
		for _, p := range component {
			p.cell().order = solved
		}
	}
}

// assumeNothing evaluates each place once, and knows nothing of those that are
// still to come.
func assumeNothing(places []place) {
	for _, p := range places {
		*p.cell() = cell{reached: true}
	}
	for _, p := range slices.Backward(places) {
		*p.cell() = p.evaluate()
	}
}

// effort is how often, on average, the places of a cycle may be evaluated. Loops
// settle in a few rounds, and the limit keeps the time linear for any graph.
const effort = 32

// settle finds what holds all the way round a cycle. It starts from what enters
// the cycle, and weakens each fact until another round changes nothing. What it
// leaves in the cells is false unless it reports success.
func settle(places []place) bool {
	// The orders of a component are consecutive, and so they index these tables.
	first := places[0].cell().order
	users, cost, waiting := make([][]int, len(places)), make([]int, len(places)), make([]bool, len(places))
	var queue []int
	var needs []place
	budget := 0
	for i, p := range slices.Backward(places) {
		needs = p.appendNeeds(needs[:0])
		for _, need := range needs {
			if order := need.cell().order; order >= first {
				users[order-first] = append(users[order-first], i)
			}
		}
		cost[i], waiting[i], queue = 1+len(needs), true, append(queue, i)
		budget += effort * cost[i]
	}
	for ; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		if budget -= cost[i]; budget < 0 {
			return false
		}
		waiting[i] = false
		c := places[i].cell()
		weaker := c.joined(places[i].evaluate())
		if weaker.reached == c.reached && weaker.stale == c.stale && slices.EqualFunc(weaker.facts, c.facts, infer.Fact.Equal) {
			continue
		}
		*c = weaker
		for _, user := range users[i] {
			if !waiting[user] {
				waiting[user], queue = true, append(queue, user)
			}
		}
	}
	return !slices.ContainsFunc(places, func(p place) bool { return !p.cell().reached })
}
