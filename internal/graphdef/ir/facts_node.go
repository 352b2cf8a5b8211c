package ir

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
)

// appendNeeds appends the places whose cells evaluate reads.
func (p place) appendNeeds(needs []place) []place {
	s := p.scope
	switch p.id {
	case allArgs:
		return s.appendArgNeeds(needs)
	case allResults:
		return s.appendPlaces(needs, s.Results())
	}
	n := s.Node(p.id)
	if s.isFed(n) {
		return needs
	}
	if call, ok := s.Graph.callOf(n); ok {
		for _, f := range call.givers {
			needs = append(needs, place{f, allResults})
		}
		if !call.loops {
			return needs
		}
	} else if !infer.Covers(n.Op) {
		return needs
	}
	return s.appendPlaces(needs, s.Inputs(p.id))
}

// evaluate works out a cell from what the cells that it needs hold now.
func (p place) evaluate() cell {
	s := p.scope
	switch p.id {
	case allArgs:
		return s.evaluateArgs()
	case allResults:
		return s.evaluateResults()
	}
	n := s.Node(p.id)
	c := cell{reached: true}
	call, isCall := s.Graph.callOf(n)
	switch {
	case s.isFed(n):
		// What is fed owes nothing to the node's inputs, nor to a Const's value.
		if !isCall {
			c.facts = s.infer(n, make([]infer.Fact, n.DataInputs()))
		}
		for i, f := range c.facts {
			c.facts[i] = f.WithoutValues()
		}
	case isCall:
		c = s.evaluateCall(p.id, call)
	case n.Op == "Merge" || n.Op == "RefMerge":
		c = s.evaluateMerge(p.id)
	case s.isReshapedVariable(p.id):
		c.stale = true
	case infer.Covers(n.Op):
		inputs := s.Inputs(p.id)
		if c = s.gather(inputs); c.reached {
			c.facts = s.shared(s.infer(n, c.facts), inputs)
		}
	}
	if c.reached {
		c = s.Graph.trusting(c, s.recorded(n))
	}
	return c
}

func (s *Scope) infer(n *Node, inputs []infer.Fact) []infer.Fact {
	return infer.Outputs(infer.Node{Def: s.Graph.Form(n).Def, Attrs: n.Attrs, Inputs: inputs, Producer: s.Graph.Producer})
}

// shared returns an input's list of facts in place of an equal one. Along a long
// chain, most are.
func (s *Scope) shared(facts []infer.Fact, inputs []Value) []infer.Fact {
	for _, v := range inputs[:min(2, len(inputs))] {
		if v.Node.IsNode() {
			if earlier := s.placeOf(v).cell().facts; slices.EqualFunc(facts, earlier, infer.Fact.Equal) {
				return earlier
			}
		}
	}
	return facts
}

// evaluateMerge needs only one input to be reached, which is how a loop starts.
func (s *Scope) evaluateMerge(id ID) cell {
	inputs := s.Inputs(id)
	c := cell{reached: len(inputs) == 0}
	for i := range inputs {
		c = c.joined(s.gather(inputs[i : i+1]))
	}
	c.facts = s.infer(s.Node(id), c.facts)
	return c
}

// graphFacts is what the walk has found out about a whole graph, on first need.
type graphFacts struct {
	fed      map[string]bool
	reshaped map[string]bool
	callers  map[*Scope]*callers
}

// isFed reports whether a signature feeds an output of the node.
func (s *Scope) isFed(n *Node) bool {
	g := s.Graph
	if s.InFunction() || len(g.Fed) == 0 {
		return false
	}
	if g.facts.fed == nil {
		g.facts.fed = map[string]bool{}
		for in := range g.Fed {
			g.facts.fed[in.Node] = true
		}
	}
	return g.facts.fed[n.Name]
}

// isReshapedVariable reports whether the node is a TensorFlow 1 variable that an
// Assign may give another shape than it declares.
func (s *Scope) isReshapedVariable(id ID) bool {
	n, g := s.Node(id), s.Graph
	if n.Op != "Variable" && n.Op != "VariableV2" && n.Op != "TemporaryVariable" {
		return false
	}
	if g.facts.reshaped == nil {
		g.facts.reshaped = map[string]bool{}
		for _, scope := range g.Scopes() {
			scope.markReshaped(g.facts.reshaped)
		}
	}
	return g.facts.reshaped[n.Name]
}

// markReshaped follows refs back from each Assign that does not check shapes, and
// adds the names of the nodes on the way.
func (s *Scope) markReshaped(names map[string]bool) {
	var todo []ID
	for id, n := range s.Body.Nodes {
		if n.Op != "Assign" {
			continue
		}
		if checks := n.Attrs.Get("validate_shape"); checks.IsSet() && !checks.Bool() {
			todo = append(todo, ID(id))
		}
	}
	for seen := map[ID]bool{}; len(todo) > 0; todo = todo[1:] {
		form := s.Graph.Form(s.Node(todo[0]))
		for i, v := range s.Inputs(todo[0]) {
			if port, ok := form.Inputs.At(i); ok && port.Arg.IsRef && v.Node.IsNode() && !seen[v.Node] {
				seen[v.Node], names[s.Name(v.Node)], todo = true, true, append(todo, v.Node)
			}
		}
	}
}
