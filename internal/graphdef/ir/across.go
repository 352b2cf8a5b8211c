package ir

import "slices"

// Scoped is a value in one of a graph's scopes.
type Scoped struct {
	*Scope
	Value
}

// Across returns what a value becomes where a use hands it to a function or back
// from one: an arg of each function of a call, branch or loop, or an output of
// each node that runs the function. It reports false for any other use.
func (s *Scope) Across(use Use) (beyond []Scoped, ok bool) {
	if use.Consumer == None {
		for _, at := range s.callers().sites {
			if _, call := at.operands(); slices.Contains(call.givers, s) {
				beyond = append(beyond, Scoped{at.scope, Value{at.scope.Find(at.name), use.Position}})
			}
		}
		return beyond, true
	}
	call, ok := s.Graph.callOf(s.Node(use.Consumer))
	if !ok {
		return nil, false
	}
	for _, f := range call.takers {
		if position := use.Position - call.skip; position >= 0 && position < len(f.Body.Signature.Inputs) {
			beyond = append(beyond, Scoped{f, Value{Node: ArgID(position)}})
		}
	}
	return beyond, true
}
