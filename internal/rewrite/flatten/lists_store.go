package flatten

import (
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

var firstAxis = attrvalue.List(&tfpb.AttrValue_ListValue{I: []int64{0}})

// create starts an empty list. An input has the shape of its items.
func (at *listSite) create(shapeInput int) {
	at.shape = at.givenShape(shapeInput)
	at.store = at.op("TensorArrayV3", attrs{
		"dtype": attrvalue.Type(at.dtype), "dynamic_size": attrvalue.Bool(true), "clear_after_read": attrvalue.Bool(false),
	}, at.scalar(0))
	at.slots = at.upTo(at.scalar(0), at.scalar(0))
}

func (at *listSite) givenShape(input int) ir.Value {
	v := at.inputs[input]
	if port, _ := at.Graph.Form(at.node).Inputs.At(input); port.Type != dtInt32 {
		return at.op("Cast", attrs{"SrcT": attrvalue.Type(port.Type), "DstT": attrvalue.Type(dtInt32)}, v)
	}
	return v
}

// flow is the input by which an op on the store waits for the list.
func (at *listSite) flow() ir.Value { return at.zero(dtFloat) }

// storeItem adds a tensor to the store, and returns its slot once it is there.
func (at *listSite) storeItem(item ir.Value) ir.Value {
	slot := at.op("TensorArraySizeV3", nil, at.store, at.flow())
	return at.identity(dtInt32, slot, at.op("TensorArrayWriteV3", typed(at.dtype), at.store, slot, item, at.flow()).Node)
}

// storeRows is storeItem for each row of a tensor.
func (at *listSite) storeRows(rows ir.Value) ir.Value {
	first := at.op("TensorArraySizeV3", nil, at.store, at.flow())
	slots := at.upTo(first, at.ints("Add", first, at.gatherInts(at.op("Shape", typed(at.dtype), rows), at.scalar(0))))
	return at.identity(dtInt32, slots, at.op("TensorArrayScatterV3", typed(at.dtype), at.store, slots, rows, at.flow()).Node)
}

// put sets the slots at some indices. Of a repeated index the last counts.
func (at *listSite) put(indices, slots ir.Value) {
	at.slots = at.op("DynamicStitch", typed(dtInt32).with("N", attrvalue.Int(2)), at.upTo(at.scalar(0), at.length()), indices, at.slots, slots)
}

func (at *listSite) resize(length ir.Value) {
	size := at.asVector(length)
	padded := at.concat(at.slots, at.ints("Fill", size, at.scalar(-1)))
	at.slots = at.op("Slice", typed(dtInt32).with("Index", attrvalue.Type(dtInt32)), padded, at.vector(0), size)
}

func (at *listSite) makeRoomFor(index ir.Value) {
	at.resize(at.ints("Maximum", at.length(), at.ints("Add", index, at.scalar(1))))
}

func (at *listSite) item(index ir.Value, shapeInput int) ir.Value {
	slot := at.slotsAt(index)
	if !at.holes && !at.knowsRank() {
		return at.op("TensorArrayReadV3", attrs{"dtype": attrvalue.Type(at.dtype)}, at.store, slot, at.flow())
	}
	// Unlike a read, a gather tells the shape to whatever imports the graph.
	var one ir.Value
	if slots := at.asVector(slot); at.holes {
		one = at.stacked(slots, shapeInput)
	} else {
		one = at.fetch(slots)
	}
	return at.op("Squeeze", typed(at.dtype).with("squeeze_dims", firstAxis), one)
}

func (at *listSite) knowsRank() bool {
	return !attrvalue.Unwrap(at.itemShape).GetShape().GetUnknownRank()
}

func (at *listSite) fetch(slots ir.Value) ir.Value {
	return at.op("TensorArrayGatherV3", attrs{"dtype": attrvalue.Type(at.dtype), "element_shape": at.itemShape}, at.store, slots, at.flow())
}

// stacked returns the items in some slots as one tensor. One that is not set is
// zeros, shaped as any that is. If none is, only the list and an input of the op
// can tell the shape, and the store has nothing to gather.
func (at *listSite) stacked(slots ir.Value, shapeInput int) ir.Value {
	isSet := at.ints("GreaterEqual", slots, at.scalar(0))
	if at.holes {
		slots = at.ints("Select", isSet, slots, at.ints("Fill", at.ints("Shape", slots), at.highest(at.slots)))
	}
	none, some := at.split(dtInt32, slots, at.ints("GreaterEqual", at.highest(slots), at.scalar(0)))
	items := at.fetch(some)
	if at.holes {
		items = at.op("Select", typed(at.dtype), isSet, items, at.op("ZerosLike", typed(at.dtype), items))
	}
	// What is not known is -1, so the maximum is what either knows.
	shape := at.ints("Maximum", at.shape, at.scalar(0))
	if shapeInput < len(at.inputs) {
		shape = at.ints("Maximum", shape, at.givenShape(shapeInput))
	}
	size := at.vector(-1)
	if at.knowsRank() {
		size = at.vector(int32(len(attrvalue.Unwrap(at.itemShape).GetShape().GetDim())))
		shape = at.ints("Maximum", shape, at.ints("Fill", size, at.scalar(0)))
	}
	zeros := at.op("Fill", typed(at.dtype), at.concat(at.ints("Shape", none), at.ints("Reshape", shape, size)), at.zero(at.dtype))
	return at.merge(at.dtype, items, zeros)
}

func (at *listSite) length() ir.Value { return at.ints("Size", at.slots) }

func (at *listSite) slotsAt(indices ir.Value) ir.Value { return at.gatherInts(at.slots, indices) }

func (e *emitter) gatherInts(from, indices ir.Value) ir.Value {
	return e.op("Gather", attrs{"Tparams": attrvalue.Type(dtInt32), "Tindices": attrvalue.Type(dtInt32)}, from, indices)
}

// highest is the maximum of a vector, and below zero for an empty one.
func (e *emitter) highest(v ir.Value) ir.Value {
	return e.ints("Max", e.concat(v, e.vector(-1)), e.scalar(0))
}

func (e *emitter) upTo(start, limit ir.Value) ir.Value {
	return e.op("Range", nil, start, limit, e.scalar(1))
}

func (e *emitter) asVector(v ir.Value) ir.Value { return e.ints("Reshape", v, e.vector(1)) }

func (e *emitter) concat(a, b ir.Value) ir.Value {
	return e.op("ConcatV2", typed(dtInt32).with("N", attrvalue.Int(2)), a, b, e.scalar(0))
}
