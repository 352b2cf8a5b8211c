package flatten

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// A list is a value: setting an item gives a new list, and any item may be set
// again, as a Keras RNN does at every step. A TensorArray is shared, and takes
// each index once. So the array is used as a store that only grows, and a list
// becomes three tensors.
type list struct {
	// slots has the index in the store of each item, or -1 if it is not set. It
	// takes the list's name, and waits for the writes that it refers to.
	slots ir.Value
	store ir.Value
	// shape is that of an item: -1, or a vector that may hold some.
	shape ir.Value
}

// carriers are the ops that pass a tensor on.
var carriers = []string{"Identity", "IdentityN", "StopGradient", "Enter", "Exit", "Switch", "Merge", "NextIteration"}

// family is the lists that flow into each other, and the nodes that touch them.
type family struct {
	*ir.Scope
	values map[ir.Value]bool
	inputs map[ir.ID][]ir.Value // has every member
	// foreign says what else a list comes from or goes to, or is "".
	foreign string
}

// Lists replaces each family of tensor lists that has a node which the target
// lacks, and returns the number of list ops that went. If a family has no
// faithful form, it changes nothing. It ends the scope's IDs.
func Lists(s *ir.Scope, lacks func(*ir.Node) bool) (replaced int, faults []Fault) {
	var families []*family
	seen, shapes, old := map[ir.ID]bool{}, map[ir.ID]registry.Value{}, ir.ID(s.Len())
	for id := range old {
		n := s.Node(id)
		op, ok := listOps[n.Op]
		if !ok || seen[id] || !lacks(n) {
			continue
		}
		f := familyOf(s, id, op)
		if families = append(families, f); f.foreign != "" {
			faults = append(faults, Fault{n, "its list cannot become a TensorArray, as " + f.foreign})
		} else if f.forks() {
			faults = append(faults, Fault{n, "its list cannot become a TensorArray, as two different lists are made from it"})
		}
		for member := range f.inputs {
			seen[member], shapes[member] = true, itemShape(s, member)
		}
	}
	if len(faults) > 0 {
		return 0, faults
	}
	for _, f := range families {
		replaced += f.replace(shapes)
	}
	dropUnusedFrom(s, old)
	return replaced, nil
}

func familyOf(s *ir.Scope, first ir.ID, op listOp) *family {
	f := &family{Scope: s, values: map[ir.Value]bool{}, inputs: map[ir.ID][]ir.Value{}}
	todo := []ir.Value{{Node: first}}
	if op.takes {
		todo = append(s.Inputs(first), ir.NoValue)[:1]
	}
	for i := 0; i < len(todo); i++ {
		v := todo[i]
		if f.values[v] {
			continue
		}
		f.values[v] = true
		in, out := f.join(v.Node, v.Index)
		if !slices.Contains(out, v) {
			f.meets(v.Node)
			break
		}
		if s.Exposed(v) {
			f.foreign = "a signature names it"
		}
		todo = append(append(todo, in...), out...)
		for _, use := range f.usesOf(v) {
			in, out := f.join(use.Consumer, use.Position)
			if !slices.Contains(in, v) {
				f.meets(use.Consumer)
			}
			todo = append(append(todo, in...), out...)
		}
	}
	return f
}

func (f *family) meets(id ir.ID) {
	switch n := f.Node(id); {
	case n == nil:
		f.foreign = "it is an arg or a result of a function"
	case n.Attrs.Get("element_dtype").DataType() == dtVariant:
		f.foreign = "it holds, or is held in, other lists or ragged tensors"
	default:
		f.foreign = "it passes through " + n.Op
	}
}

func (f *family) usesOf(v ir.Value) []ir.Use {
	return slices.DeleteFunc(f.Uses(v.Node), func(u ir.Use) bool { return u.Index != v.Index })
}

// join makes a node a member, and returns the lists that it takes and yields.
// The port matters only for IdentityN, which carries each on its own.
func (f *family) join(id ir.ID, port int) (in, out []ir.Value) {
	n := f.Node(id)
	if n == nil {
		return nil, nil
	}
	if f.inputs[id] == nil {
		f.inputs[id] = f.Inputs(id)
	}
	inputs := f.inputs[id]
	op, isListOp := listOps[n.Op]
	switch {
	case len(inputs) == 0 || len(inputs) != f.Graph.Form(n).Inputs.Len() || slices.Contains(inputs, ir.NoValue) || slices.Contains(f.Controls(id), ir.None):
	case n.Op == "TensorListConcatV2" && f.Fact(inputs[2]).Size() != 0: // Only a gradient has leading_dims.
	case isListOp && n.Attrs.Get("element_dtype").DataType() != dtVariant:
		if op.takes {
			in = inputs[:1]
		}
		if op.yields {
			out = []ir.Value{{Node: id}}
		}
	case n.Op == "IdentityN" && port < len(inputs):
		return inputs[port : port+1], []ir.Value{{Node: id, Index: port}}
	case n.Op == "Switch":
		return inputs[:1], []ir.Value{{Node: id}, {Node: id, Index: 1}}
	case slices.Contains(carriers, n.Op):
		return inputs, []ir.Value{{Node: id}}
	}
	return in, out
}

// forks reports whether one list may be written twice, to give two others. Both
// would then claim the next index of the store.
func (f *family) forks() bool {
	written := map[ir.Value]map[ir.ID]bool{} // by which nodes, at once or further on
	var mark func(id ir.ID, port int)
	mark = func(id ir.ID, port int) {
		in, _ := f.join(id, port)
		for _, v := range in {
			if written[v] == nil {
				written[v] = map[ir.ID]bool{}
				mark(v.Node, v.Index)
			}
			written[v][id] = true
		}
	}
	for _, id := range slices.Collect(maps.Keys(f.inputs)) {
		if listOps[f.Node(id).Op].writes {
			mark(id, 0)
		}
	}
	for v, by := range written {
		twice := slices.DeleteFunc(f.usesOf(v), func(u ir.Use) bool {
			return !by[u.Consumer] || f.Node(u.Consumer).Op == "IdentityN" && written[ir.Value{Node: u.Consumer, Index: u.Position}] == nil
		})
		if len(twice) > 1 || f.Node(v.Node).Attrs.Get("is_constant").Bool() {
			return true
		}
	}
	return false
}

func (f *family) replace(shapes map[ir.ID]registry.Value) (listOpCount int) {
	members := slices.Sorted(maps.Keys(f.inputs))
	holes := slices.ContainsFunc(members, func(id ir.ID) bool { return listOps[f.Node(id).Op].holes || grows(f.Node(id)) })
	// In a loop a list is read before it is made, so each part of it starts as a
	// node without edges.
	lists, emitters := map[ir.Value]list{}, map[ir.ID]*emitter{}
	for _, id := range members {
		e := &emitter{Scope: f.Scope, node: f.Node(id)}
		emitters[id] = e
		for port := range f.Graph.Form(e.node).Outputs.Len() {
			v := ir.Value{Node: id, Index: port}
			if first := lists[ir.Value{Node: id}]; e.node.Op == "Switch" && port == 1 {
				lists[v] = list{v, ir.Value{Node: first.store.Node, Index: 1}, ir.Value{Node: first.shape.Node, Index: 1}}
			} else if f.values[v] {
				lists[v] = list{v, twin(e, dtResource), twin(e, dtInt32)}
			}
		}
	}
	for _, id := range members {
		e := emitters[id]
		if op, ok := listOps[e.node.Op]; ok {
			listOpCount++
			(&listSite{emitter: e, inputs: f.inputs[id], holes: holes, itemShape: shapes[id]}).replace(id, op, lists)
		} else {
			f.carry(e, id, lists)
		}
	}
	return listOpCount
}

// twin adds a node that will carry a part of a list as e's node carries its slots.
func twin(e *emitter, t registry.DataType) ir.Value {
	op, a := "Identity", typed(t)
	if slices.Contains(carriers, e.node.Op) && e.node.Op != "IdentityN" {
		op = e.node.Op
		for _, name := range []string{"N", "frame_name", "is_constant", "parallel_iterations"} {
			if v := e.node.Attrs.Get(name); v.IsSet() {
				a[name] = v
			}
		}
		return e.op(op, a, e.Inputs(e.Find(e.node.Name))...)
	}
	return e.op(op, a, ir.Value{Node: e.Find(e.node.Name)})
}

func (f *family) carry(e *emitter, id ir.ID, lists map[ir.Value]list) {
	inputs, controls, t := f.inputs[id], f.Controls(id), attrvalue.Type(dtInt32)
	wire := func(to list, from []ir.Value) {
		stores, shapes := slices.Clone(from), slices.Clone(from)
		for i, v := range from {
			if l, ok := lists[v]; ok { // and else it is a Switch's predicate
				stores[i], shapes[i] = l.store, l.shape
			}
		}
		e.wire(to.store.Node, stores, controls...)
		e.wire(to.shape.Node, shapes, controls...)
	}
	if e.node.Op == "IdentityN" {
		types := e.node.Attrs.Get("T").DataTypes()
		for port := range inputs {
			if l, ok := lists[ir.Value{Node: id, Index: port}]; ok {
				wire(l, inputs[port:port+1])
				types[port] = dtInt32
			}
		}
		t = typeList(types)
	} else {
		wire(lists[ir.Value{Node: id}], inputs)
	}
	Retype(f.Scope, id, e.node.Op, t)
}

// Retype gives a node that passes a tensor on another T, and forgets what was
// recorded of the old one. The op must have the same outputs.
func Retype(s *ir.Scope, id ir.ID, op string, t registry.Value) {
	s.Edit(id, func(n *ir.Node) {
		a := attrvalue.Without(attrvalue.Without(attrvalue.With(n.Attrs, "T", t), "_output_shapes"), "_handle_data")
		*n = ir.Node{Name: n.Name, Op: op, Device: n.Device, Inputs: n.Inputs, Attrs: a}
	})
}
