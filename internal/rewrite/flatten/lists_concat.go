package flatten

import (
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// concatItems copies the items, whose lengths may differ, into an array of their
// own. One more item with no rows gives the result its shape if the list is
// empty.
func (at *listSite) concatItems() []ir.Value {
	count, dtype := at.length(), attrs{"dtype": attrvalue.Type(at.dtype)}
	array := at.op("TensorArrayV3", dtype, at.ints("Add", count, at.scalar(1)))
	at.holes = true
	sample := at.op("Squeeze", typed(at.dtype).with("squeeze_dims", firstAxis), at.stacked(at.vector(-1), 1))
	noRows := at.op("Gather", attrs{"Tparams": attrvalue.Type(at.dtype), "Tindices": attrvalue.Type(dtInt32)}, sample, at.upTo(count, count))
	flow := at.op("TensorArrayWriteV3", typed(at.dtype), array, count, noRows, at.flow())
	flow = at.identity(dtFloat, flow, at.copyItems(array, count))
	all := at.op("TensorArrayConcatV3", dtype, array, flow)
	lengths := at.op("Slice", typed(dtInt64).with("Index", attrvalue.Type(dtInt32)), ir.Value{Node: all.Node, Index: 1}, at.vector(0), at.asVector(count))
	return []ir.Value{all, lengths}
}

// copyItems adds a loop over the items, and returns its exit.
func (at *listSite) copyItems(array, count ir.Value) ir.ID {
	frame := attrvalue.Text(at.Fresh(at.node.Name + "/frame"))
	enter := func(t registry.DataType, v ir.Value, constant bool) ir.Value {
		return at.enter(t, v, attrs{"frame_name": frame, "is_constant": attrvalue.Bool(constant)})
	}
	start := enter(dtInt32, at.scalar(0), false)
	port, _ := at.Graph.Form(at.node).Inputs.At(1)
	inner := *at
	inner.list = list{enter(dtInt32, at.slots, true), enter(dtResource, at.store, true), enter(dtInt32, at.shape, true)}
	inner.inputs = []ir.Value{inner.slots, enter(port.Type, at.inputs[1], true)}
	array, count = enter(dtResource, array, true), enter(dtInt32, count, true)

	counter := at.merge(dtInt32, start, start)
	branch := at.ints("Switch", counter, at.op("LoopCond", nil, at.ints("Less", counter, count)))
	index := at.identity(dtInt32, ir.Value{Node: branch.Node, Index: 1})
	outer := at.gate
	at.gate = []ir.ID{index.Node}
	inner.slots = at.identity(dtInt32, inner.slots, index.Node)
	written := at.op("TensorArrayWriteV3", typed(at.dtype), array, index, inner.item(index, 1), at.flow())
	next := at.after([]ir.ID{written.Node}, "Add", typed(dtInt32), index, at.scalar(1))
	at.wire(counter.Node, []ir.Value{start, at.ints("NextIteration", next)})
	at.gate = outer
	return at.ints("Exit", branch).Node
}
