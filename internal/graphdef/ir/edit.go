package ir

import (
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// Unused returns name, with underscores added until no node or arg has it.
func (s *Scope) Unused(name string) string {
	s.index()
	for {
		if _, taken := s.added[name]; !taken && s.names.find(name) == None && s.FindArg(name) == None {
			return name
		}
		name += "_"
	}
}

// Fresh is Unused, and never returns one name twice.
func (s *Scope) Fresh(name string) string {
	name = s.Unused(name)
	s.added[name] = None
	return name
}

func (s *Scope) own() {
	if !s.owned {
		s.Body.Nodes, s.owned = slices.Clone(s.Body.Nodes), true
	}
}

func (s *Scope) touched(id ID) {
	if s.uses != nil {
		s.uses.pending = append(s.uses.pending, id)
	}
}

// Add appends a node, whose name must come from Fresh. Its inputs may name
// nodes that are added after it.
func (s *Scope) Add(n *Node) ID {
	s.index()
	s.own()
	id := ID(s.Len())
	s.Body.Nodes, s.added[n.Name] = append(s.Body.Nodes, n), id
	s.touched(id)
	return id
}

// Emit adds a node under a fresh name that starts with the given one.
func (s *Scope) Emit(name, op string, attrs registry.NodeAttrs, inputs []Value, controls ...ID) ID {
	return s.Add(&Node{Name: s.Fresh(name), Op: op, Attrs: attrs, Inputs: s.SpellAll(inputs, controls)})
}

// SpellAll returns the Inputs of a node with these edges.
func (s *Scope) SpellAll(inputs []Value, controls []ID) []string {
	texts := make([]string, 0, len(inputs)+len(controls))
	for _, v := range inputs {
		texts = append(texts, s.Spell(v))
	}
	for _, id := range controls {
		texts = append(texts, "^"+s.Name(id))
	}
	return texts
}

// Edit puts a copy in a node's place, which change may alter in all but its
// name. It must assign new slices, not write to the old. Use Become for a new
// op.
func (s *Scope) Edit(id ID, change func(*Node)) {
	s.own()
	n := *s.Node(id)
	change(&n)
	s.Body.Nodes[id] = &n
	s.touched(id)
}

// Become gives a node another op, attrs and edges. Its consumers keep the
// output at each index, whatever that is now called.
func (s *Scope) Become(id ID, op string, attrs registry.NodeAttrs, inputs []Value, controls ...ID) {
	texts := s.SpellAll(inputs, controls)
	change := func() { s.Edit(id, func(n *Node) { n.Op, n.Attrs, n.Inputs = op, attrs, texts }) }
	if s.InFunction() {
		s.respell(id, change, func(v Value) Value { return v })
	} else {
		change()
	}
}

// Redirect makes every consumer of a value, and the function's results, read
// another. The node of the other value is left as it is.
func (s *Scope) Redirect(from, to Value) {
	s.respell(from.Node, func() {}, func(v Value) Value {
		if v == from {
			return to
		}
		return v
	}, to.Node)
}

// respell reads the data edges from a node, calls change, and writes them anew.
func (s *Scope) respell(id ID, change func(), move func(Value) Value, except ...ID) {
	inputs := map[ID][]Value{}
	for _, use := range s.Uses(id) {
		switch {
		case use.Index == Control || inputs[use.Consumer] != nil:
		case use.Consumer == None:
			inputs[None] = s.Results()
		case !slices.Contains(except, use.Consumer):
			inputs[use.Consumer] = s.Inputs(use.Consumer)
		}
	}
	if inputs[None] != nil {
		s.forgetResults()
	}
	change()
	for _, consumer := range slices.Sorted(maps.Keys(inputs)) {
		values := inputs[consumer]
		if consumer == None {
			ret := maps.Clone(s.Body.Ret)
			for i, v := range values {
				if v.Node == id {
					ret[s.Body.Signature.Outputs[i].Name] = s.Spell(move(v))
				}
			}
			s.Body.Ret = ret
			continue
		}
		old := s.Node(consumer).Inputs
		controls := slices.DeleteFunc(slices.Clone(old), func(text string) bool { return !strings.HasPrefix(text, "^") })
		texts := make([]string, len(values), len(values)+len(controls))
		for i, v := range values {
			if v.Node == id || v.Node != None && len(values) != len(old)-len(controls) {
				texts[i] = s.Spell(move(v))
			} else {
				texts[i] = old[min(i, len(old)-1)]
			}
		}
		if texts = append(texts, controls...); !slices.Equal(texts, old) {
			s.Edit(consumer, func(n *Node) { n.Inputs = texts })
		}
	}
}

// SetRet replaces a function's ret.
func (s *Scope) SetRet(ret map[string]string) {
	s.forgetResults()
	s.Body.Ret = ret
}

// SetNodes replaces all nodes, and so ends every ID and Value of the scope.
func (s *Scope) SetNodes(nodes []*Node) {
	s.Body.Nodes, s.owned = nodes, true
	s.reset()
}

// Remove takes nodes out, and so ends every ID and Value of the scope.
func (s *Scope) Remove(drop func(ID) bool) {
	kept := make([]*Node, 0, s.Len())
	for id, n := range s.Body.Nodes {
		if !drop(ID(id)) {
			kept = append(kept, n)
		}
	}
	s.SetNodes(kept)
}

func (s *Scope) reset() { *s = Scope{Graph: s.Graph, Body: s.Body, owned: s.owned} }
