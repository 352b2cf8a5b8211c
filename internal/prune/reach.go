package prune

import (
	"bytes"
	"slices"

	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/internal/ir"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// Reach is a set of a scope's nodes that holds all that its members wait for.
// It ends with the scope's IDs.
type Reach struct {
	scope *ir.Scope
	has   []bool
}

// From returns the nodes that these need.
func From(s *ir.Scope, roots ...ir.ID) *Reach {
	r := &Reach{scope: s}
	r.Add(roots...)
	return r
}

// FromNames is From for tensors or nodes by name. One that does not exist adds
// nothing.
func FromNames(s *ir.Scope, names ...string) *Reach {
	r := From(s)
	r.AddNames(names...)
	return r
}

// Has reports whether a node is in the set.
func (r *Reach) Has(id ir.ID) bool { return id.IsNode() && int(id) < len(r.has) && r.has[id] }

// HasName is Has for a tensor or node by name.
func (r *Reach) HasName(name string) bool { return r.Has(Node(r.scope, name)) }

// Node returns the node that a name such as "a", "a:1" or "^a" belongs to.
func Node(s *ir.Scope, name string) ir.ID {
	id, _ := s.Producer(name, ir.None)
	return id
}

// Add adds nodes and what they need.
func (r *Reach) Add(roots ...ir.ID) {
	r.has = append(r.has, make([]bool, r.scope.Len()-len(r.has))...)
	r.scope.Mark(r.has, roots...)
}

// AddNames is Add by name.
func (r *Reach) AddNames(names ...string) {
	for _, name := range names {
		r.Add(Node(r.scope, name))
	}
}

// IDs returns the members in order.
func (r *Reach) IDs() []ir.ID {
	var ids []ir.ID
	for id, has := range r.has {
		if has {
			ids = append(ids, ir.ID(id))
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
		s.Edit(id, func(n *ir.Node) {
			if n.Attrs = attrvalue.Without(n.Attrs, "_class"); len(left) > 0 {
				n.Attrs = attrvalue.With(n.Attrs, "_class", attrvalue.List(&tfpb.AttrValue_ListValue{S: left}))
			}
		})
	}
	s.Remove(func(id ir.ID) bool { return !r.Has(id) })
	return dropped
}

// Called returns the names of the functions that the main graph can call, and
// of these others with what they call.
func Called(g *ir.Graph, others ...string) map[string]bool {
	called := map[string]bool{}
	todo := []*ir.Scope{g.Main}
	add := func(f *ir.Scope) {
		if f != nil && !called[f.Body.Name()] {
			called[f.Body.Name()], todo = true, append(todo, f)
		}
	}
	for _, name := range others {
		add(g.Function(name))
	}
	for i := 0; i < len(todo); i++ {
		for _, n := range todo[i].Body.Nodes {
			for _, f := range g.Callees(n) {
				add(f)
			}
		}
	}
	return called
}
