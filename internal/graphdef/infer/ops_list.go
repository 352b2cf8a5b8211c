package infer

// listOps are tensor lists, and the tensor arrays that came before them. A
// handle holds the element shape with which it was made, to which the kernels
// hold all that is put in.
func listOps() family {
	passed := func(c *context) Fact { return handle(c.in(0).Handle...) }
	element := func(input int) func(*context) Shape {
		return func(c *context) Shape { return c.held(0).refined(c.spelled(input)) }
	}
	arrayElement := func(c *context) Shape { return c.held(0).refined(c.shapeAttr("element_shape")) }
	return family{
		"EmptyTensorList TensorListReserve":     newList(0),
		"TensorListFromTensor":                  newList(1),
		"TensorListScatter TensorListScatterV2": newList(2),
		"TensorListSetItem TensorListPushBack TensorListResize TensorListScatterIntoExistingList": every(passed),

		"TensorListGetItem": each(element(2)),
		"TensorListPopBack": func(c *context, out []Fact) {
			shapes(scalar, element(1))(c, out)
			out[0] = passed(c)
		},
		"TensorListStack":    each(func(c *context) Shape { return concat(Shaped(c.sizeAttr("num_elements")), element(1)(c)) }),
		"TensorListGather":   each(func(c *context) Shape { return concat(Shaped(c.in(1).Size()), element(2)(c)) }),
		"TensorListConcat":   shapes(func(c *context) Shape { return arrayElement(c).with(0, Unknown) }, vector),
		"TensorListConcatV2": shapes(func(c *context) Shape { return element(1)(c).with(0, Unknown) }, vector),

		"TensorArray TensorArrayV2 TensorArrayV3": func(c *context, out []Fact) {
			shapes(anyShape, scalar)(c, out)
			// The kernel and the shape function disagree on the handle's own shape.
			out[0].Handle = []Fact{{DType: c.attr("dtype").DataType(), Shape: c.shapeAttr("element_shape")}}
		},
		"TensorArrayRead TensorArrayReadV2 TensorArrayReadV3": each(heldBy(0)),
		"TensorArrayGather TensorArrayGatherV2 TensorArrayGatherV3": each(func(c *context) Shape {
			return concat(Shaped(c.dim(1, 0)), arrayElement(c))
		}),
		"TensorArrayPack": each(func(c *context) Shape { return concat(Shaped(Unknown), arrayElement(c)) }),
		"TensorArrayConcat TensorArrayConcatV2 TensorArrayConcatV3": shapes(func(c *context) Shape {
			return concat(Shaped(Unknown), c.held(0).from(1).refined(c.shapeAttr("element_shape_except0")))
		}, vector),
		`TensorArrayWrite TensorArrayWriteV2 TensorArrayWriteV3 TensorArrayScatter TensorArrayScatterV2 TensorArrayScatterV3
		TensorArraySplit TensorArraySplitV2 TensorArraySplitV3 TensorArrayUnpack EmptyTensorMap TensorMapErase
		TensorMapHasKey TensorMapInsert TensorListSplit`: each(scalar),
		"TensorArraySize TensorArraySizeV2 TensorArraySizeV3 TensorListLength TensorMapSize": each(scalar).counting(),
		"StackPush StackPushV2": each(like(1)),
	}
}

// newList makes a list whose element shape an input spells.
func newList(input int) inference {
	return every(func(c *context) Fact {
		return handle(Fact{DType: c.attr("element_dtype").DataType(), Shape: c.spelled(input)})
	})
}
