package infer

// variableOps hold state: variables, tables, queues and datasets. A variable has
// the shape that it declares, but never known values.
func variableOps() family {
	return family{
		"Variable":                     each(oldVariable),
		"VariableV2 TemporaryVariable": each(legacyShape),
		"Assign":                       each(like(1)),
		`AssignAdd AssignSub CountUpTo DestroyTemporaryVariable ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul
		ScatterSub ScatterUpdate ScatterNdAdd ScatterNdSub ScatterNdUpdate StridedSliceAssign ApplyAdadelta ApplyAdagrad
		ApplyAdam ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ApplyGradientDescent ApplyMomentum ApplyRMSProp
		SparseApplyAdagrad SparseApplyFtrl SparseApplyMomentum`: each(like(0)),

		"VarHandleOp": every(func(c *context) Fact {
			return handle(Fact{DType: c.attr("dtype").DataType(), Shape: c.shapeAttr("shape")})
		}),
		"ReadVariableOp":   each(heldBy(0)),
		"VariableShape":    every(func(c *context) Fact { return c.fitted(spelling(c.held(0))) }),
		"ResourceGather":   each(resourceGather),
		"ResourceGatherNd": each(func(c *context) Shape { return gatherNd(c.held(0), c.shape(1)) }),

		"HashTable HashTableV2 MutableHashTable MutableHashTableV2 AnonymousHashTable AnonymousMutableHashTable": every(
			func(c *context) Fact { return table(c, Shaped()) }),
		"MutableHashTableOfTensors MutableHashTableOfTensorsV2": every(
			func(c *context) Fact { return table(c, c.shapeAttr("value_shape")) }),
		"LookupTableFind LookupTableFindV2": each(func(c *context) Shape { return concat(c.shape(1), c.held(0)) }),

		"FIFOQueue FIFOQueueV2 PaddingFIFOQueue PaddingFIFOQueueV2 RandomShuffleQueue RandomShuffleQueueV2": every(queue),
		"QueueDequeue QueueDequeueV2":         dequeue(scalar),
		"QueueDequeueMany QueueDequeueManyV2": dequeue(func(c *context) Shape { return Shaped(c.size(1)) }),
		"QueueDequeueUpTo QueueDequeueUpToV2": dequeue(vector),
		"IteratorGetNext IteratorGetNextSync DatasetToSingleElement OptionalGetValue": several(
			func(c *context) []Shape { return Shapes(c.attr("output_shapes")) }),

		`IsVariableInitialized VarIsInitializedOp LookupTableSize LookupTableSizeV2 QueueSize QueueSizeV2
		AccumulatorNumAccumulated Iterator IteratorV2 OneShotIterator IteratorFromStringHandle IteratorFromStringHandleV2
		IteratorToStringHandle OptionalFromValue OptionalHasValue OptionalNone ReaderRead ReaderReadV2`: each(scalar),
	}
}

// oldVariable reads an empty shape as unknown, whatever the producer.
func oldVariable(c *context) Shape {
	if s := c.shapeAttr("shape"); s.Rank() > 0 {
		return s
	}
	return Shape{}
}

// handle returns the fact of a scalar resource or variant.
func handle(held ...Fact) Fact { return Fact{Shape: Shaped(), Handle: held} }

// sharedHandle is handle for ops whose first version gave a pair of strings.
func sharedHandle(c *context, held ...Fact) Fact {
	if typeOf(c.dtype).kind == String {
		return Fact{Shape: Shaped(2), Handle: held}
	}
	return handle(held...)
}

func heldBy(i int) func(*context) Shape { return func(c *context) Shape { return c.held(i) } }

func resourceGather(c *context) Shape {
	batch := c.number("batch_dims")
	return gather(Fact{Shape: c.held(0)}, c.in(1), batch, batch).Shape
}

// table holds the shape of the value that belongs to one scalar key.
func table(c *context, value Shape) Fact {
	return sharedHandle(c, Fact{DType: c.attr("value_dtype").DataType(), Shape: value})
}

func queue(c *context) Fact {
	var components []Fact
	for _, s := range Shapes(c.attr("shapes")) {
		components = append(components, Fact{Shape: s})
	}
	return sharedHandle(c, components...)
}

func dequeue(batch func(*context) Shape) inference {
	return func(c *context, out []Fact) {
		for i := range out {
			out[i].Shape = concat(batch(c), At(c.in(0).Handle, i).Shape)
		}
	}
}
