package ir

// Called returns the main graph and the functions that it reaches through the
// nodes that follow accepts. With exported, so do those that Python can call.
func (g *Graph) Called(exported bool, follow func(*Node) bool) map[*Scope]bool {
	called, todo := map[*Scope]bool{}, []*Scope(nil)
	reach := func(scopes ...*Scope) {
		for _, s := range scopes {
			if !called[s] {
				called[s], todo = true, append(todo, s)
			}
		}
	}
	reach(g.Main)
	for _, f := range g.functions {
		// A library without a main graph is there to be called from elsewhere.
		if exported && g.Exported[f.Body.Name()] || g.Main.Len() == 0 {
			reach(f)
		}
	}
	for ; len(todo) > 0 && len(called) <= len(g.functions); todo = todo[1:] {
		for _, n := range todo[0].Body.Nodes {
			if n.Op == "SymbolicGradient" { // It calls whatever the library names as a gradient.
				reach(g.functions...)
			} else if follow(n) {
				reach(g.Callees(n)...)
			}
		}
	}
	return called
}

// Running returns the scopes whose nodes TensorFlow's own kernels may have to
// run. What XLA compiles needs none.
func (g *Graph) Running(exported bool) map[*Scope]bool {
	return g.Called(exported, func(n *Node) bool { return !n.Attrs.Get("_XlaMustCompile").Bool() })
}

// MayBeRead reports whether anyone may want an output of a node: it has a
// consumer or is in a signature, or none of the node's outputs is, and so the
// node is there to be fetched.
func (s *Scope) MayBeRead(v Value) bool {
	anyRead := false
	for _, use := range s.Uses(v.Node) {
		if use.Index == v.Index {
			return true
		}
		anyRead = anyRead || use.Index != Control
	}
	return !s.InFunction() && !anyRead || s.Exposed(v)
}

// Exposed reports whether a signature feeds or fetches a value.
func (s *Scope) Exposed(v Value) bool {
	at := Input{Node: s.Name(v.Node), Index: v.Index}
	return !s.InFunction() && (s.Graph.Fed[at] || s.Graph.Fetched[at])
}
