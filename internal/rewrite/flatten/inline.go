package flatten

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// argument is what a function's arg stands for.
type argument struct {
	ir.Value
	// gated says that the value is there only where the gate is open.
	gated bool
}

// inline copies a function. None of it runs before gate has.
func (at *site) inline(b called, args []argument, results []registry.DataType, gate []ir.ID) (outcome, error) {
	if signature := b.Body.Signature; len(signature.Inputs) != len(args) || len(signature.Outputs) != len(results) {
		return outcome{}, fmt.Errorf("the function %s has %d args and %d results, and is called with %d and %d",
			signature.Name, len(signature.Inputs), len(signature.Outputs), len(args), len(results))
	}
	copies := make([]ir.ID, b.Len())
	for _, id := range b.nodes {
		n := b.Node(id)
		copied := &ir.Node{Name: at.Fresh(b.prefix + "/" + n.Name), Op: n.Op, Device: cmp.Or(n.Device, at.node.Device), Attrs: moved(n, b.prefix)}
		if at.opening() { // TensorFlow checks recorded shapes only in the main graph.
			copied.Attrs, at.origins[copied.Name] = attrvalue.Without(copied.Attrs, "_output_shapes"), Origin{b.Body.Name(), n}
		}
		copies[id] = at.Add(copied)
	}
	outside := func(v ir.Value) argument {
		if position, ok := v.Node.Arg(); ok {
			return args[position]
		}
		return argument{ir.Value{Node: copies[v.Node], Index: v.Index}, true}
	}
	nodes := func(ids []ir.ID) (copied []ir.ID) {
		for _, id := range ids {
			copied = append(copied, outside(ir.Value{Node: id}).Node)
		}
		return copied
	}
	for _, id := range b.nodes {
		var inputs []ir.Value
		controls, gated := nodes(b.controls[id]), slices.ContainsFunc(b.controls[id], ir.ID.IsNode)
		for _, v := range b.inputs[id] {
			inputs, gated = append(inputs, outside(v).Value), gated || outside(v).gated
		}
		// A call hands the gate on to its own nodes.
		if !gated || at.expansion(b.Node(id)) != nil {
			controls = append(controls, gate...)
		}
		at.Node(copies[id]).Inputs = at.SpellAll(inputs, controls) // No one else has the copy yet.
	}
	o, effects := outcome{done: nodes(b.done)}, nodes(b.effects)
	if len(b.results) > 1 {
		effects = at.bundled(effects, manyControls)
	}
	for i, v := range b.results {
		result, wait := outside(v), effects
		if !result.gated {
			wait = slices.Concat(effects, gate)
		}
		if len(wait) > 0 {
			result.Value = at.identity(results[i], result.Value, wait...)
		}
		o.values = append(o.values, result.Value)
	}
	return o, nil
}

// moved returns a node's attrs, fit for its new name. Colocation is dropped: it
// names nodes and args of the function, and decides no result.
func moved(n *ir.Node, prefix string) registry.NodeAttrs {
	a := n.Attrs
	if a.Get("_class").IsSet() {
		a = attrvalue.Without(a, "_class")
	}
	if frame := a.Get("frame_name"); frame.IsSet() {
		a = attrvalue.With(a, "frame_name", attrvalue.Text(prefix+"/"+frame.Text()))
	}
	if a.Get("shared_name").Text() == "" && (a.Get("use_node_name_sharing").Bool() || n.Op == "Variable" || n.Op == "VariableV2") {
		a = attrvalue.With(a, "shared_name", attrvalue.Text(n.Name))
	}
	return a
}

func arguments(values []ir.Value, gated bool) []argument {
	args := make([]argument, len(values))
	for i, v := range values {
		args[i] = argument{v, gated}
	}
	return args
}

func (at *site) call() (outcome, error) {
	at.gate = at.bundled(at.gate, 1)
	return at.inline(at.parts[0], arguments(at.inputs, false), at.out, at.gate)
}
