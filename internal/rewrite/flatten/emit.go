package flatten

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const (
	dtBool     = registry.DataType(tfpb.DataType_DT_BOOL)
	dtInt32    = registry.DataType(tfpb.DataType_DT_INT32)
	dtInt64    = registry.DataType(tfpb.DataType_DT_INT64)
	dtFloat    = registry.DataType(tfpb.DataType_DT_FLOAT)
	dtResource = registry.DataType(tfpb.DataType_DT_RESOURCE)
	dtVariant  = registry.DataType(tfpb.DataType_DT_VARIANT)
)

// attrs is a node's attrs while it is written down.
type attrs map[string]registry.Value

func typed(t registry.DataType) attrs { return attrs{"T": attrvalue.Type(t)} }

func (a attrs) with(name string, v registry.Value) attrs {
	a[name] = v
	return a
}

func (a attrs) list() (list registry.NodeAttrs) {
	for name, v := range a {
		list = append(list, registry.NodeAttr{Name: name, Value: v})
	}
	return attrvalue.Sorted(list)
}

func typeList(types []registry.DataType) registry.Value {
	list := new(tfpb.AttrValue_ListValue)
	for _, t := range types {
		list.Type = append(list.Type, tfpb.DataType(t))
	}
	return attrvalue.List(list)
}

// emitter adds the nodes that stand in for one, under its name.
type emitter struct {
	*ir.Scope
	node *ir.Node
	// gate is what a node without inputs waits for. That puts it in the right
	// loop, and keeps it from running in a branch that is not taken.
	gate  []ir.ID
	count int
}

func (e *emitter) after(controls []ir.ID, op string, a attrs, inputs ...ir.Value) ir.Value {
	e.count++
	name := e.Fresh(fmt.Sprintf("%s/%s_%d", shortened(e.node.Name), op, e.count))
	return ir.Value{Node: e.Add(&ir.Node{Name: name, Op: op, Device: e.node.Device, Attrs: a.list(), Inputs: e.SpellAll(inputs, controls)})}
}

func (e *emitter) op(op string, a attrs, inputs ...ir.Value) ir.Value {
	return e.after(nil, op, a, inputs...)
}

func (e *emitter) identity(t registry.DataType, v ir.Value, controls ...ir.ID) ir.Value {
	return e.after(controls, "Identity", typed(t), v)
}

// manyControls is the most control edges that are repeated on node after node.
const manyControls = 16

// bundled returns controls, or if there are more than most, a node that waits for all.
func (e *emitter) bundled(controls []ir.ID, most int) []ir.ID {
	if len(controls) <= most {
		return controls
	}
	return []ir.ID{e.after(controls, "NoOp", nil).Node}
}

// enter takes a value into a loop, after the gate. The control edges go to an
// Identity: Grappler takes any constant input of an Enter, even a control, for the
// first value of the counter, and may then drop the loop.
func (e *emitter) enter(t registry.DataType, v ir.Value, a attrs) ir.Value {
	if len(e.gate) > 0 {
		v = e.identity(t, v, e.gate...)
	}
	return e.op("Enter", a.with("T", attrvalue.Type(t)), v)
}

func (e *emitter) merge(t registry.DataType, inputs ...ir.Value) ir.Value {
	return e.op("Merge", typed(t).with("N", attrvalue.Int(int64(len(inputs)))), inputs...)
}

// split returns the outputs of a Switch. Each goes through an Identity, as a
// control edge from the Switch itself would be live on both sides.
func (e *emitter) split(t registry.DataType, v, predicate ir.Value) (ifFalse, ifTrue ir.Value) {
	id := e.op("Switch", typed(t), v, predicate).Node
	return e.identity(t, ir.Value{Node: id}), e.identity(t, ir.Value{Node: id, Index: 1})
}

// wire sets the edges of a node that was added before what it reads.
func (e *emitter) wire(id ir.ID, inputs []ir.Value, controls ...ir.ID) {
	texts := e.SpellAll(inputs, controls)
	e.Edit(id, func(n *ir.Node) { n.Inputs = texts })
}

func (e *emitter) constant(t *tfpb.TensorProto) ir.Value {
	return e.after(e.gate, "Const", attrs{"dtype": attrvalue.Type(registry.DataType(t.GetDtype())), "value": attrvalue.Tensor(t)})
}

// zero is 0, false or "".
func (e *emitter) zero(t registry.DataType) ir.Value {
	return e.constant(&tfpb.TensorProto{Dtype: tfpb.DataType(t), TensorShape: new(tfpb.TensorShapeProto)})
}

func (e *emitter) scalar(n int32) ir.Value {
	return e.constant(&tfpb.TensorProto{Dtype: tfpb.DataType_DT_INT32, TensorShape: new(tfpb.TensorShapeProto), IntVal: []int32{n}})
}

// vector is [n].
func (e *emitter) vector(n int32) ir.Value {
	shape := &tfpb.TensorShapeProto{Dim: []*tfpb.TensorShapeProto_Dim{{Size: 1}}}
	return e.constant(&tfpb.TensorProto{Dtype: tfpb.DataType_DT_INT32, TensorShape: shape, IntVal: []int32{n}})
}

// ints emits an op whose only attr is T, on int32.
func (e *emitter) ints(op string, inputs ...ir.Value) ir.Value {
	return e.op(op, typed(dtInt32), inputs...)
}

// passOn returns the op and attrs of a node that yields its inputs.
func passOn(types []registry.DataType) (string, registry.NodeAttrs) {
	switch len(types) {
	case 0:
		return "NoOp", nil
	case 1:
		return "Identity", typed(types[0]).list()
	}
	return "IdentityN", attrs{"T": typeList(types)}.list()
}

func portTypes(ports registry.Ports) []registry.DataType {
	types := make([]registry.DataType, ports.Len())
	for i := range types {
		port, _ := ports.At(i)
		types[i] = port.Type
	}
	return types
}
