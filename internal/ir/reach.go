package ir

import "slices"

// Mark sets marked, by ID, for these nodes and all that they wait for. It goes
// no further at a node that is marked already.
func (s *Scope) Mark(marked []bool, roots ...ID) {
	for todo := slices.Clone(roots); len(todo) > 0; {
		id := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !id.IsNode() || marked[id] {
			continue
		}
		marked[id] = true
		for _, text := range s.Node(id).Inputs {
			from, _ := s.Producer(text, id)
			todo = append(todo, from)
		}
	}
}
