package flatten

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// body is a function as it is copied.
type body struct {
	*ir.Scope
	nodes    []ir.ID // those that run in a call
	inputs   map[ir.ID][]ir.Value
	controls map[ir.ID][]ir.ID
	results  []ir.Value
	// A call is over once done has run. Those of it in effects must run even if
	// only an output is wanted.
	done, effects []ir.ID
}

// function returns the body that a func attr names.
func (at *site) function(v registry.Value) (*body, error) {
	given := attrs{}
	for name, value := range attrvalue.Unwrap(v).GetFunc().GetAttr() {
		given[name] = attrvalue.Wrap(value)
	}
	return at.instance(v.FuncName(), given.list())
}

func (at *site) instance(name string, given registry.NodeAttrs) (*body, error) {
	f := at.Graph.Function(name)
	switch {
	case f == nil:
		return nil, fmt.Errorf("the library has no function %q", name)
	case slices.Contains(at.callers[at.id], name):
		return nil, fmt.Errorf("the function %s calls itself, so it cannot be inlined", name)
	case slices.ContainsFunc(slices.Concat(f.Body.Signature.Inputs, f.Body.Signature.Outputs), func(a registry.Arg) bool { return a.IsList() }):
		return nil, fmt.Errorf("the function %s has an arg that is a list, so it cannot be inlined", name)
	case len(f.Body.Signature.Attrs) > 0:
		return at.read(instantiate(f, given))
	}
	var err error
	if at.bodies[f.Body] == nil {
		at.bodies[f.Body], err = at.read(f)
	}
	return at.bodies[f.Body], err
}

// instantiate returns a copy of a function with values for its placeholders.
func instantiate(f *ir.Scope, given registry.NodeAttrs) *ir.Scope {
	instance := &ir.Scope{Graph: f.Graph, Body: new(*f.Body)}
	for id, n := range f.Body.Nodes {
		for _, a := range n.Attrs {
			if v := f.Body.Signature.AttrValue(given, a.Value.Placeholder()); v.IsSet() {
				instance.Edit(ir.ID(id), func(n *ir.Node) { n.Attrs = attrvalue.With(n.Attrs, a.Name, v) })
			}
		}
	}
	return instance
}

func (f *flattener) read(s *ir.Scope) (*body, error) {
	b := &body{Scope: s, inputs: map[ir.ID][]ir.Value{}, controls: map[ir.ID][]ir.ID{}, results: s.Results()}
	// A node inside a loop or branch of the function's own cannot be waited for.
	framed := s.HasFrames()
	f.framed = f.framed || framed
	returned := slices.Collect(maps.Values(s.Body.ControlRet))
	var effects []ir.ID
	for i, n := range s.Body.Nodes {
		id, listed, effect := ir.ID(i), slices.Contains(returned, n.Name), f.effects.Of(n)
		if effect {
			effects = append(effects, id)
		}
		if framed && !listed {
			continue
		}
		if effect {
			b.effects = append(b.effects, id)
		}
		if effect || !f.Frozen && (listed || f.effects.stateful(n)) {
			b.done = append(b.done, id)
		}
	}
	afterEffect := s.Downstream(effects)
	reach := s.ReachNames(slices.Collect(maps.Values(s.Body.Ret))...)
	reach.Add(b.done...)
	b.nodes = reach.IDs()
	broken := slices.Contains(b.results, ir.NoValue)
	for _, id := range b.nodes {
		b.inputs[id], b.controls[id] = s.Inputs(id), s.Controls(id)
		broken = broken || slices.Contains(b.inputs[id], ir.NoValue) || slices.Contains(b.controls[id], ir.None)
		if f.Frozen && !framed {
			b.controls[id] = slices.DeleteFunc(b.controls[id], func(from ir.ID) bool { return !afterEffect[from] })
		}
	}
	if broken {
		return nil, fmt.Errorf("the function %s reads a tensor that does not exist, or an output of an op that nothing defines", s.Body.Name())
	}
	return b, nil
}

// argument is what a function's arg stands for.
type argument struct {
	ir.Value
	// gated says that the value is there only where the gate is open.
	gated bool
}

// inline copies a function under a prefix. None of it runs before gate has.
func (at *site) inline(b *body, prefix string, args []argument, results []registry.DataType, gate []ir.ID) (outcome, error) {
	if signature := b.Body.Signature; len(signature.Inputs) != len(args) || len(signature.Outputs) != len(results) {
		return outcome{}, fmt.Errorf("the function %s has %d args and %d results, and is called with %d and %d",
			signature.Name, len(signature.Inputs), len(signature.Outputs), len(args), len(results))
	}
	callers := append(slices.Clip(at.callers[at.id]), b.Body.Name())
	copies := make([]ir.ID, b.Len())
	for _, id := range b.nodes {
		n := b.Node(id)
		copies[id] = at.Add(&ir.Node{
			Name: at.Fresh(prefix + "/" + n.Name), Op: n.Op, Device: cmp.Or(n.Device, at.node.Device), Inputs: n.Inputs, Attrs: moved(n, prefix),
		})
		if at.expansion(n) != nil {
			at.callers[copies[id]] = callers
		}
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
		if !gated || at.callers[copies[id]] != nil {
			controls = append(controls, gate...)
		}
		at.wire(copies[id], inputs, controls...)
	}
	o, effects := outcome{done: nodes(b.done)}, nodes(b.effects)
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
	var b *body
	var err error
	if Expands(at.node.Op) {
		b, err = at.function(at.node.Attrs.Get("f"))
	} else {
		b, err = at.instance(at.node.Op, at.node.Attrs)
	}
	if err != nil {
		return outcome{}, err
	}
	if len(at.gate) > 1 {
		at.gate = []ir.ID{at.after(at.gate, "NoOp", nil).Node}
	}
	return at.inline(b, at.node.Name, arguments(at.inputs, false), at.out, at.gate)
}
