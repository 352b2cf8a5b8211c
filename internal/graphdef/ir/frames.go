package ir

import "strings"

// InBranch returns the nodes that lie behind a Switch of TensorFlow 1's control
// flow and before its Merge, and with loops also those between an Enter and its Exit.
func (s *Scope) InBranch(loops bool) map[ID]bool {
	inside := map[ID]bool{}
	var todo []ID
	for i, n := range s.Body.Nodes {
		op := strings.TrimPrefix(n.Op, "Ref")
		ofLoop := op == "Enter" || op == "Switch" && len(n.Inputs) > 1 && s.OpOf(s.Resolve(n.Inputs[1])) == "LoopCond"
		if ofLoop && loops || !ofLoop && (op == "Switch" || op == "_SwitchN") {
			inside[ID(i)], todo = true, append(todo, ID(i))
		}
	}
	for i := 0; i < len(todo); i++ {
		for _, use := range s.Uses(todo[i]) {
			n := s.Node(use.Consumer)
			if n != nil && !inside[use.Consumer] && !strings.HasSuffix(n.Op, "Merge") && !strings.HasSuffix(n.Op, "Exit") {
				inside[use.Consumer], todo = true, append(todo, use.Consumer)
			}
		}
	}
	return inside
}
