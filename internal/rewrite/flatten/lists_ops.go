package flatten

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// listOp is how one op of tensor lists is replaced.
type listOp struct {
	// takes and yields say that the first input, and the first output, is a list.
	takes, yields bool
	// writes says that it adds to the store of the list that it takes, and holes
	// that it can leave items unset.
	writes, holes bool
	// build changes the site's list, and returns the output that is not one.
	build func(*listSite) []ir.Value
}

var listOps = map[string]listOp{
	"EmptyTensorList":                   {yields: true, build: (*listSite).empty},
	"TensorListReserve":                 {yields: true, holes: true, build: (*listSite).reserve},
	"TensorListFromTensor":              {yields: true, build: (*listSite).fromTensor},
	"TensorListScatter":                 {yields: true, holes: true, build: (*listSite).scatterNew},
	"TensorListScatterV2":               {yields: true, holes: true, build: (*listSite).scatterNew},
	"TensorListScatterIntoExistingList": {takes: true, yields: true, writes: true, holes: true, build: (*listSite).scatterInto},
	"TensorListSetItem":                 {takes: true, yields: true, writes: true, build: (*listSite).setItem},
	"TensorListPushBack":                {takes: true, yields: true, writes: true, build: (*listSite).pushBack},
	"TensorListPopBack":                 {takes: true, yields: true, build: (*listSite).popBack},
	"TensorListResize":                  {takes: true, yields: true, holes: true, build: (*listSite).resizeOp},
	"TensorListGetItem":                 {takes: true, build: (*listSite).getItem},
	"TensorListStack":                   {takes: true, build: (*listSite).stack},
	"TensorListGather":                  {takes: true, build: (*listSite).gather},
	"TensorListConcatV2":                {takes: true, build: (*listSite).concatItems},
	"TensorListLength":                  {takes: true, build: (*listSite).lengthOp},
	"TensorListElementShape":            {takes: true, build: (*listSite).elementShape},
}

func grows(n *ir.Node) bool { return n.Attrs.Get("resize_if_index_out_of_bounds").Bool() }

// itemShape returns what is certain of the items that a node makes or stacks.
func itemShape(s *ir.Scope, id ir.ID) registry.Value {
	var shape infer.Shape
	switch s.Node(id).Op {
	case "TensorListStack", "TensorListGather":
		if shape = s.Fact(ir.Value{Node: id}).Shape; len(shape.Dims) > 0 {
			shape.Dims = shape.Dims[1:]
		}
	case "TensorListGetItem":
		shape = s.Fact(ir.Value{Node: id}).Shape
	case "TensorListPopBack":
		shape = s.Fact(ir.Value{Node: id, Index: 1}).Shape
	}
	return ShapeValue(shape)
}

// ShapeValue returns a shape as an attr holds it.
func ShapeValue(shape infer.Shape) registry.Value {
	pb := &tfpb.TensorShapeProto{UnknownRank: !shape.Ranked}
	for _, size := range shape.Dims {
		pb.Dim = append(pb.Dim, &tfpb.TensorShapeProto_Dim{Size: size})
	}
	return attrvalue.Shape(pb)
}

// listSite is a list op that is being replaced.
type listSite struct {
	*emitter
	list
	inputs    []ir.Value
	dtype     registry.DataType
	holes     bool // whether the family may have items that are not set
	itemShape registry.Value
}

func (at *listSite) replace(id ir.ID, op listOp, lists map[ir.Value]list) {
	at.dtype, at.inputs = at.node.Attrs.Get("element_dtype").DataType(), slices.Clone(at.inputs)
	form := at.Graph.Form(at.node)
	in, out := portTypes(form.Inputs), portTypes(form.Outputs)
	if op.takes {
		at.list, in[0] = lists[at.inputs[0]], dtInt32
	}
	at.inputs[0] = at.identity(in[0], at.inputs[0], at.Controls(id)...)
	at.slots, at.gate = at.inputs[0], []ir.ID{at.inputs[0].Node}
	values := op.build(at)
	if op.yields {
		values, out[0] = append([]ir.Value{at.slots}, values...), dtInt32
		made := lists[ir.Value{Node: id}]
		at.wire(made.store.Node, []ir.Value{at.store}, id)
		at.wire(made.shape.Node, []ir.Value{at.shape}, id)
	}
	becomes, a := passOn(out)
	at.Become(id, becomes, a, values)
}

func (at *listSite) empty() []ir.Value {
	at.create(0)
	return nil
}

func (at *listSite) reserve() []ir.Value {
	at.create(0)
	at.resize(at.inputs[1])
	return nil
}

func (at *listSite) fromTensor() []ir.Value {
	at.create(1)
	at.slots = at.storeRows(at.inputs[0])
	return nil
}

func (at *listSite) scatterNew() []ir.Value {
	at.create(2)
	if len(at.inputs) > 3 {
		at.resize(at.ints("Maximum", at.inputs[3], at.scalar(0)))
	}
	at.scatter(at.inputs[0], at.inputs[1])
	return nil
}

func (at *listSite) scatterInto() []ir.Value {
	at.scatter(at.inputs[1], at.inputs[2])
	return nil
}

func (at *listSite) scatter(rows, indices ir.Value) {
	stored := at.storeRows(rows)
	at.makeRoomFor(at.highest(indices))
	at.put(indices, stored)
}

func (at *listSite) setItem() []ir.Value {
	index, stored := at.inputs[1], at.storeItem(at.inputs[2])
	if grows(at.node) {
		at.makeRoomFor(index)
	} else { // An index out of range stays an error.
		index = at.identity(dtInt32, index, at.slotsAt(index).Node)
	}
	at.put(index, stored)
	return nil
}

func (at *listSite) pushBack() []ir.Value {
	at.slots = at.concat(at.slots, at.asVector(at.storeItem(at.inputs[1])))
	return nil
}

func (at *listSite) popBack() []ir.Value {
	last := at.ints("Sub", at.length(), at.scalar(1))
	item := at.item(last, 1)
	at.resize(last)
	return []ir.Value{item}
}

func (at *listSite) resizeOp() []ir.Value {
	at.resize(at.inputs[1])
	return nil
}

func (at *listSite) getItem() []ir.Value { return []ir.Value{at.item(at.inputs[1], 2)} }

func (at *listSite) stack() []ir.Value { return []ir.Value{at.stacked(at.slots, 1)} }

func (at *listSite) gather() []ir.Value { return []ir.Value{at.stacked(at.slotsAt(at.inputs[1]), 2)} }

func (at *listSite) lengthOp() []ir.Value { return []ir.Value{at.length()} }

func (at *listSite) elementShape() []ir.Value {
	return []ir.Value{at.after(at.gate, "Cast", attrs{"SrcT": attrvalue.Type(dtInt32), "DstT": at.node.Attrs.Get("shape_type")}, at.shape)}
}
