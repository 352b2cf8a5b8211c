package ir

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
)

// call is a node that passes its inputs to functions in a way that we know.
type call struct {
	// takers get the node's inputs, less the first skip, as their args.
	takers []*Scope
	skip   int
	// givers are the functions of which one gives the node's outputs.
	givers []*Scope
	// loops marks a While, whose results go back to the takers.
	loops bool
}

// callOf also reports false where a function is missing.
func (g *Graph) callOf(n *Node) (call, bool) {
	if f := g.byName[n.Op]; f != nil {
		return call{takers: []*Scope{f}, givers: []*Scope{f}}, true
	}
	named := func(attr string) *Scope { return g.byName[n.Attrs.Get(attr).FuncName()] }
	var c call
	switch n.Op {
	case "PartitionedCall", "StatefulPartitionedCall":
		c.takers = []*Scope{named("f")}
	case "If", "StatelessIf", "_If":
		c.takers, c.skip = []*Scope{named("then_branch"), named("else_branch")}, 1
	case "Case", "StatelessCase":
		c.skip = 1
		for _, f := range attrvalue.Unwrap(n.Attrs.Get("branches")).GetList().GetFunc() {
			c.takers = append(c.takers, g.byName[f.GetName()])
		}
	case "While", "StatelessWhile", "_While":
		c.takers, c.loops = []*Scope{named("cond"), named("body")}, true
	}
	if c.givers = c.takers; c.loops {
		c.givers = c.takers[1:]
	}
	return c, len(c.takers) > 0 && !slices.Contains(c.takers, nil)
}

// callers is who can call a function.
type callers struct {
	sites []site
	// open is true where something else can, with any args.
	open bool
}

// site has a node's name, which outlasts its ID.
type site struct {
	scope *Scope
	name  string
}

func (s *Scope) callers() callers {
	g := s.Graph
	if g.facts.callers == nil {
		g.findCallers()
	}
	found := g.facts.callers[s]
	if found == nil {
		return callers{open: true}
	}
	return callers{found.sites, found.open || len(found.sites) == 0 || g.Exported[s.Body.Name()] || s.isSwappable()}
}

func (g *Graph) findCallers() {
	found := map[*Scope]*callers{}
	for _, f := range g.functions {
		found[f] = new(callers)
	}
	g.facts.callers = found
	differentiates := false
	for _, s := range g.Scopes() {
		for _, n := range s.Body.Nodes {
			callees := g.Callees(n)
			call, ok := g.callOf(n)
			// A node that names more functions than it is known to call may do anything.
			understood := ok && len(callees) == len(call.takers)
			for _, f := range callees {
				if !understood {
					found[f].open = true
				} else if at, sites := (site{s, n.Name}), found[f].sites; len(sites) == 0 || sites[len(sites)-1] != at {
					found[f].sites = append(sites, at)
				}
			}
			differentiates = differentiates || n.Op == "SymbolicGradient"
		}
	}
	// The library can name any function as the gradient of another.
	for _, c := range found {
		c.open = c.open || differentiates
	}
}

// isSwappable reports whether TensorFlow may run this function in place of
// another, or another in its place, as it does for Keras's cuDNN layers.
func (s *Scope) isSwappable() bool { return Header(s.Body).GetAttr()["api_implements"] != nil }

// operands returns what a site passes. It is nil for a site that has been edited
// into something else.
func (at site) operands() ([]Value, call) {
	id := at.scope.Find(at.name)
	if id == None {
		return nil, call{}
	}
	call, ok := at.scope.Graph.callOf(at.scope.Node(id))
	if inputs := at.scope.Inputs(id); ok && len(inputs) >= call.skip {
		return inputs[call.skip:], call
	}
	return nil, call
}

func (s *Scope) appendArgNeeds(needs []place) []place {
	for _, at := range s.callers().sites {
		operands, call := at.operands()
		if needs = at.scope.appendPlaces(needs, operands); call.loops && operands != nil {
			needs = append(needs, place{call.givers[0], allResults})
		}
	}
	return needs
}

// evaluateArgs joins what every caller passes.
func (s *Scope) evaluateArgs() cell {
	declared, callers := s.declared(), s.callers()
	var c cell
	pass := func(passed cell) {
		if len(passed.facts) != len(declared) || hasList(s.Body.Signature.Inputs) {
			passed = cell{reached: true, facts: make([]infer.Fact, len(declared))}
		}
		if passed.reached {
			c = c.joined(s.Graph.trusting(passed, declared))
		}
	}
	if callers.open {
		pass(cell{})
	}
	for _, at := range callers.sites {
		operands, call := at.operands()
		if pass(at.scope.gather(operands)); call.loops && operands != nil {
			if again := call.givers[0].facts.results; again.reached {
				pass(again)
			}
		}
	}
	if c.facts = slices.Clone(c.facts); c.reached {
		for i, arg := range s.Body.Signature.Inputs {
			if dtype := c.facts[i].DType; !arg.Type.IsRef() && arg.Type != 0 && dtype != arg.Type {
				c.facts[i] = infer.Fact{DType: arg.Type}.Refined(c.facts[i])
			}
		}
	}
	return c
}

func (s *Scope) evaluateResults() cell {
	c := s.gather(s.Results())
	if hasList(s.Body.Signature.Outputs) {
		c.facts = nil
	}
	if s.isSwappable() {
		for i, f := range c.facts {
			c.facts[i] = f.WithoutValues()
		}
	}
	return c
}

// evaluateCall joins the results of the functions that may run. A loop may also
// run no times.
func (s *Scope) evaluateCall(id ID, call call) cell {
	var c cell
	if call.loops {
		if c = s.gather(s.Inputs(id)); !c.reached {
			return c
		}
	}
	for _, f := range call.givers {
		c = c.joined(f.facts.results)
	}
	// A call whose own dtypes are not the function's does not run, and is no
	// reason to report the function's.
	c.facts = slices.Clone(c.facts)
	outputs := s.Graph.Form(s.Node(id)).Outputs
	for i, f := range c.facts {
		port, _ := outputs.At(i)
		c.facts[i] = infer.Fact{DType: port.Type}.Refined(f)
	}
	return c
}
