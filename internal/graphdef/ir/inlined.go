package ir

// Call is a node that calls one function, whose nodes TensorFlow puts in its place
// before it optimizes the graph.
type Call struct {
	Scope *Scope
	ID    ID
}

// Inlines returns the function that a node is such a call of, or nil.
func (g *Graph) Inlines(n *Node) *Scope {
	if call, ok := g.callOf(n); ok && call.skip == 0 && !call.loops && !n.Attrs.Get(MustCompile).Bool() {
		return call.takers[0]
	}
	return nil
}

// InlinedAt returns the calls of a function.
func (s *Scope) InlinedAt() (calls []Call) {
	for _, at := range s.callers().sites {
		if id := at.scope.Find(at.name); id != None && s.Graph.Inlines(at.scope.Node(id)) == s {
			calls = append(calls, Call{at.scope, id})
		}
	}
	return calls
}
