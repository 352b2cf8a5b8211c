package freeze

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// A loader runs the restore op and then the initializer. What those assign to
// variables becomes constants. What they do to any other resource that the
// outputs need, such as a table, is kept under one node.

// initializer is the name that tf.tables_initializer gives its op.
const initializer = "init_all_tables"

const dtResource = registry.DataType(tfpb.DataType_DT_RESOURCE)

// resource identifies a variable or table, which several nodes may share.
type resource struct{ container, name string }

func resourceOf(n *ir.Node) resource {
	if name := n.Attrs.Get("shared_name").Text(); name != "" {
		return resource{n.Attrs.Get("container").Text(), name}
	}
	return resource{n.Attrs.Get("container").Text(), n.Name}
}

// assignment is the value that loading gives a variable.
type assignment struct {
	// saved is the tensor of the checkpoint, where it is assigned as it is.
	saved *savedTensor
	// tensor is otherwise the name of the value in the graph.
	tensor string
	// fault is why the value cannot be frozen, or "".
	fault string
}

// source returns what a value is a copy of.
func (f *freezer) source(v ir.Value) ir.Value {
	for range f.Len() {
		n := f.Node(v.Node)
		if n == nil {
			break
		}
		inputs := f.Scope.Inputs(v.Node)
		switch {
		case n.Op == "IdentityN" && v.Index < len(inputs):
			v = inputs[v.Index]
		case len(inputs) > 0 && slices.Contains([]string{"Identity", "RefIdentity", "Switch", "RefSwitch", "Enter", "RefEnter"}, n.Op):
			v = inputs[0]
		default:
			return v
		}
	}
	return ir.NoValue
}

// handles returns the resources that a node is given.
func (f *freezer) handles(id ir.ID) (found []resource) {
	for position, v := range f.Scope.Inputs(id) {
		port, ok := f.Graph.Form(f.Node(id)).Inputs.At(position)
		if from := f.source(v); ok && (port.Type == dtResource || port.Arg.IsRef) && from != ir.NoValue {
			found = append(found, resourceOf(f.Node(from.Node)))
		}
	}
	return found
}

func (f *freezer) hasDataUse(id ir.ID) bool {
	return slices.ContainsFunc(f.Uses(id), func(u ir.Use) bool { return u.Index != ir.Control })
}

// disarm makes a node do nothing, and keeps its place in the order.
func (f *freezer) disarm(id ir.ID) {
	controls := slices.DeleteFunc(f.Controls(id), func(id ir.ID) bool { return !id.IsNode() })
	if inputs := f.Scope.Inputs(id); f.hasDataUse(id) { // an Assign, which yields its value
		f.Become(id, "Identity", registry.NodeAttrs{{Name: "T", Value: f.Node(id).Attrs.Get("T")}}, inputs[1:], controls...)
	} else {
		f.Become(id, "NoOp", nil, nil, controls...)
	}
}

// settleLoading leaves the nodes that the roots need, the initializer of their
// tables, and the values of their variables.
func (f *freezer) settleLoading() error {
	initOps := f.bindings.InitOps(f.model.Kind)
	needed, restoring, initializing := f.ReachNames(f.roots...), f.ReachNames(f.restoreOp()), f.ReachNames(initOps...)
	effects := flatten.NewEffects(f.Graph)
	var assigns, steps []ir.ID
	for i, n := range f.Body.Nodes {
		switch id := ir.ID(i); {
		case needed.Has(id) || !restoring.Has(id) && !initializing.Has(id) || slices.Contains(f.Scope.Inputs(id), ir.NoValue):
		case isRestore(n):
			f.restores[n.Name] = restoring.Has(id)
		case (n.Op == "Assign" || n.Op == "AssignVariableOp") && n.DataInputs() == 2:
			assigns = append(assigns, id)
		case effects.Of(n) && n.DataInputs() > 0 && !f.hasDataUse(id):
			steps = append(steps, id)
		}
	}
	// An initializer that ends by restoring has the checkpoint's values.
	restoresLast := initializing.HasName(f.restoreOp())
	for _, restored := range []bool{true, false} {
		for _, id := range assigns {
			if restoring.Has(id) == restored {
				if err := f.record(id, restoresLast && !restored); err != nil {
					return err
				}
			}
		}
	}
	for _, id := range assigns {
		f.disarm(id)
	}
	f.restoreByName()

	// A step that is given no resource may prepare anything.
	var kept []ir.ID
	for size := -1; size != len(needed.IDs()); {
		size = len(needed.IDs())
		resources := f.addValues(needed)
		kept = slices.DeleteFunc(slices.Clone(steps), func(id ir.ID) bool {
			handles := f.handles(id)
			return !slices.ContainsFunc(handles, func(r resource) bool { return resources[r] }) && (len(handles) > 0 || restoring.Has(id))
		})
		needed.Add(kept...)
	}
	if len(kept) > 0 {
		for _, id := range steps {
			if !needed.Has(id) {
				f.disarm(id)
			}
		}
		f.addInitializer(kept, restoring, initOps)
	}
	f.dropIdleControls()
	final := f.ReachNames(f.roots...)
	for size := -1; size != len(final.IDs()); f.addValues(final) {
		size = len(final.IDs())
	}
	final.DropRest()
	return nil
}

// restoreByName stands in for the Saver that Python makes for a .meta file that
// has none. It restores each variable from the tensor of the same name.
func (f *freezer) restoreByName() {
	if f.model.Kind != graph.MetaGraph || f.restoreOp() != "" {
		return
	}
	for _, n := range f.Body.Nodes {
		if r := resourceOf(n); isVariable(n) && f.values[r] == nil {
			f.values[r] = &assignment{saved: &savedTensor{key: n.Name, dtype: n.Attrs.Get("dtype").DataType()}}
		}
	}
}

// addValues adds what the variables in a set are computed from, and returns the
// resources that it had.
func (f *freezer) addValues(set *ir.Reach) map[resource]bool {
	resources := map[resource]bool{}
	for _, id := range set.IDs() {
		r := resourceOf(f.Node(id))
		if resources[r] = true; isVariable(f.Node(id)) && f.values[r] != nil {
			set.AddNames(f.values[r].tensor)
		}
	}
	return resources
}

// addInitializer keeps the model's own ops around the steps, as a step may be
// in a branch that is not always taken.
func (f *freezer) addInitializer(steps []ir.ID, restoring *ir.Reach, initOps []string) {
	own := f.ReachNames(initOps...)
	var restores, controls []ir.ID
	for _, name := range initOps {
		if id := f.Owner(name); id.IsNode() {
			controls = append(controls, id)
		}
	}
	for _, id := range steps {
		if restoring.Has(id) {
			restores = append(restores, id)
		}
		if !own.Has(id) {
			controls = append(controls, id)
		}
	}
	for _, id := range steps {
		if !restoring.Has(id) && len(restores) > 0 {
			f.Edit(id, func(n *ir.Node) { n.Inputs = slices.Concat(n.Inputs, f.SpellAll(nil, restores)) })
		}
	}
	if id := f.Find(initializer); own.Has(id) && f.Node(id).Op == "NoOp" {
		// It is a part of the model's initializer, and must now stand for all.
		part := f.Emit(initializer+"/tables", "NoOp", nil, nil, f.Controls(id)...)
		for _, use := range f.Uses(id) {
			f.Edit(use.Consumer, func(n *ir.Node) {
				n.Inputs = slices.Clone(n.Inputs)
				n.Inputs[slices.Index(n.Inputs, "^"+initializer)] = "^" + f.Name(part)
			})
		}
		f.Become(id, "NoOp", nil, nil, append(slices.DeleteFunc(controls, func(c ir.ID) bool { return c == id }), part)...)
		f.Initializer = initializer
	} else {
		f.Initializer = f.Name(f.Emit(initializer, "NoOp", nil, nil, controls...))
	}
	f.roots = append(f.roots, f.Initializer)
}

// record notes what an Assign gives its variable. A weak one counts only where
// there is no other.
func (f *freezer) record(id ir.ID, weak bool) (err error) {
	inputs := f.Scope.Inputs(id)
	variable, value := f.source(inputs[0]), f.source(inputs[1])
	if variable == ir.NoValue || value == ir.NoValue {
		return nil
	}
	r := resourceOf(f.Node(variable.Node))
	if earlier := f.values[r]; earlier != nil {
		if !weak {
			*earlier = assignment{fault: "loading the model assigns to this variable twice, so it has no one value to freeze"}
		}
		return nil
	}
	a := new(assignment)
	if f.values[r] = a; f.restores[f.Name(value.Node)] {
		if a.saved, err = f.savedTensor(value); a.saved != nil || err != nil {
			return err
		}
	}
	for _, id := range f.Reach(inputs[1].Node).IDs() {
		n := f.Node(id)
		if def := f.Graph.Form(n).Def; def != nil && def.IsStateful && !f.restores[n.Name] && !isVariable(n) && n.Op != "ReadVariableOp" {
			a.fault = "each load gives this variable a new value, from the " + n.Op + " " + n.Name
			return nil
		}
	}
	a.tensor = f.Spell(inputs[1])
	return nil
}
