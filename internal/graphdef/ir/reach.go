package ir

import (
	"bytes"
	"slices"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Reach is a set of a scope's nodes that holds all that its members wait for.
// It ends with the scope's IDs.
type Reach struct {
	scope *Scope
	has   []bool
}

// Reach returns these nodes and all that they need.
func (s *Scope) Reach(roots ...ID) *Reach {
	r := &Reach{scope: s}
	r.Add(roots...)
	return r
}

// ReachNames is Reach for tensors or nodes by name. One that does not exist adds
// nothing.
func (s *Scope) ReachNames(names ...string) *Reach {
	r := s.Reach()
	r.AddNames(names...)
	return r
}

// Has reports whether a node is in the set.
func (r *Reach) Has(id ID) bool { return id.IsNode() && int(id) < len(r.has) && r.has[id] }

// HasName is Has for a tensor or node by name.
func (r *Reach) HasName(name string) bool { return r.Has(r.scope.Owner(name)) }

// Lacks reports whether a name is that of a node of the scope which is not in the set.
func (r *Reach) Lacks(name string) bool { return r.scope.Owner(name).IsNode() && !r.HasName(name) }

// Owner returns the node that a name such as "a", "a:1" or "^a" belongs to.
func (s *Scope) Owner(name string) ID {
	id, _ := s.Producer(name, None)
	return id
}

// Add adds nodes and what they need.
func (r *Reach) Add(roots ...ID) {
	r.has = append(r.has, make([]bool, r.scope.Len()-len(r.has))...)
	for todo := slices.Clone(roots); len(todo) > 0; {
		id := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !id.IsNode() || r.has[id] {
			continue
		}
		r.has[id] = true
		for _, text := range r.scope.Node(id).Inputs {
			from, _ := r.scope.Producer(text, id)
			todo = append(todo, from)
		}
	}
}

// AddNames is Add by name.
func (r *Reach) AddNames(names ...string) {
	for _, name := range names {
		r.Add(r.scope.Owner(name))
	}
}

// IDs returns the members in order.
func (r *Reach) IDs() []ID {
	var ids []ID
	for id, has := range r.has {
		if has {
			ids = append(ids, ID(id))
		}
	}
	return ids
}

// DropRest removes the other nodes, and each colocation with one of them. It
// returns how many went.
func (r *Reach) DropRest() int {
	s, kept := r.scope, r.IDs()
	dropped := s.Len() - len(kept)
	if dropped == 0 {
		return 0
	}
	for _, id := range kept {
		groups := attrvalue.Unwrap(s.Node(id).Attrs.Get("_class")).GetList().GetS()
		left := slices.DeleteFunc(slices.Clone(groups), func(group []byte) bool {
			other := s.Find(string(bytes.TrimPrefix(group, []byte("loc:@"))))
			return other.IsNode() && !r.Has(other)
		})
		if len(left) == len(groups) {
			continue
		}
		s.Edit(id, func(n *Node) {
			if n.Attrs = attrvalue.Without(n.Attrs, "_class"); len(left) > 0 {
				n.Attrs = attrvalue.With(n.Attrs, "_class", attrvalue.List(&tfpb.AttrValue_ListValue{S: left}))
			}
		})
	}
	s.Remove(func(id ID) bool { return !r.Has(id) })
	return dropped
}

// Downstream returns these nodes, and all that wait for one of them.
func (s *Scope) Downstream(todo []ID) map[ID]bool {
	found := map[ID]bool{}
	for i := 0; i < len(todo); i++ {
		if id := todo[i]; id.IsNode() && !found[id] {
			found[id] = true
			for _, use := range s.Uses(id) {
				todo = append(todo, use.Consumer)
			}
		}
	}
	return found
}
