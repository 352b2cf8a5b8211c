package infer

// nnOps are the layers and losses of neural networks, windows apart.
func nnOps() family {
	rows := func(c *context) Shape { return Shaped(c.dim(0, 0)) }
	matrix := func(c *context) Shape { return OfRank(2).refined(c.shape(0)) }
	return family{
		"BiasAdd BiasAddV1": each(biasAdd),
		"BiasAddGrad":       each(biasAddGrad),
		`BatchNormWithGlobalNormalization LRN LRNGrad Dequantize FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient
		FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantize QuantizeAndDequantizeV2
		QuantizeAndDequantizeV3 QuantizeAndDequantizeV4`: each(like(0)),
		"BatchNormWithGlobalNormalizationGrad": shapes(like(0), like(1), like(1), like(1), like(1)),
		// What the kernels keep for the gradient differs by release and device.
		"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3":             shapes(like(0), vector, vector),
		"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3": shapes(like(1), like(2), like(2)),
		"QuantizeV2": shapes(like(0), quantizedRange, quantizedRange),

		"SoftmaxCrossEntropyWithLogits": several(func(c *context) []Shape {
			s := OfRank(2).refined(broadcastInputs(c))
			return []Shape{Shaped(s.Dim(0)), s}
		}),
		"SparseSoftmaxCrossEntropyWithLogits": shapes(rows, matrix),

		"CTCLoss CTCLossV2": shapes(func(c *context) Shape { return Shaped(c.dim(0, 1)) }, like(0)),
		"CTCGreedyDecoder":  shapes(fixed(Unknown, 2), vector, fixed(2), func(c *context) Shape { return Shaped(c.dim(0, 1), 1) }),
		"CTCBeamSearchDecoder": named(map[string]func(*context) Shape{
			"decoded_indices": fixed(Unknown, 2), "decoded_values": vector, "decoded_shape": fixed(2),
			"log_probability": func(c *context) Shape { return Shaped(c.dim(0, 1), c.sizeAttr("top_paths")) },
		}),

		"BlockLSTM BlockLSTMV2":         each(func(c *context) Shape { return Shaped(c.dim(1, 0), c.dim(1, 1), c.dim(2, 1)) }),
		"BlockLSTMGrad BlockLSTMGradV2": shapes(like(1), like(2), like(3), like(4), like(5), like(6), like(7), like(8)),
		"LSTMBlockCell GRUBlockCell":    each(func(c *context) Shape { return Shaped(c.dim(0, 0), c.dim(1, 1)) }),
		"CudnnRNN CudnnRNNV2 CudnnRNNV3": shapes(
			func(c *context) Shape { return Shaped(c.dim(0, 0), c.dim(0, 1), Unknown) }, like(1)),

		"SpaceToBatchND": each(func(c *context) Shape { return blocks(c, c.spelled(1), 2, true) }).excluding(keeping(nonFinite | Negative)),
		"BatchToSpaceND": each(func(c *context) Shape { return blocks(c, c.spelled(1), 2, false) }).picking(),
		"SpaceToBatch":   each(func(c *context) Shape { return blocks(c, squareBlock(c), 1, true) }),
		"BatchToSpace":   each(func(c *context) Shape { return blocks(c, squareBlock(c), 1, false) }),
		"SpaceToDepth":   each(func(c *context) Shape { return depthBlocks(c, quotient, times) }).picking(),
		"DepthToSpace":   each(func(c *context) Shape { return depthBlocks(c, times, quotient) }).picking(),
	}
}

func times(a, b int64) int64 { return product(a, b) }

// biasAdd learns the channels from the bias. Up to 1.12, NCHW had them third
// from the end, which is the same axis only at rank 4.
func biasAdd(c *context) Shape {
	x := c.shape(0)
	if c.channelsFirst() && x.Rank() != 4 || x.Dim(c.channelAxis()) != Unknown {
		return x
	}
	return x.refined(x.with(c.channelAxis(), c.dim(1, 0)))
}

func biasAddGrad(c *context) Shape {
	if c.channelsFirst() && c.in(0).Rank() != 4 {
		return Shaped(Unknown)
	}
	return Shaped(c.dim(0, c.channelAxis()))
}

func quantizedRange(c *context) Shape {
	if axis := c.attr("axis"); axis.IsSet() && axis.Int() != -1 {
		return Shaped(c.dim(0, int(axis.Int())))
	}
	return Shaped()
}

func squareBlock(c *context) Shape { return Shaped(c.sizeAttr("block_size"), c.sizeAttr("block_size")) }

// blocks moves blocks of space into the batch, or back. The input at margins has
// what is padded before, or cropped after.
func blocks(c *context, block Shape, margins int, toBatch bool) Shape {
	x := c.shape(0)
	rest := x.from(len(block.Dims) + 1)
	if !block.Ranked || !rest.Ranked {
		return OfRank(x.Rank())
	}
	s := Shaped(quotient(x.Dim(0), block.Size()))
	if toBatch {
		s.Dims[0] = product(x.Dim(0), block.Size())
	}
	for i, n := range block.Dims {
		margin := sum(c.sizeAt(margins, 2*i), c.sizeAt(margins, 2*i+1))
		size := difference(product(x.Dim(i+1), n), margin)
		if toBatch {
			size = quotient(sum(x.Dim(i+1), margin), n)
		}
		s.Dims = append(s.Dims, size)
	}
	return concat(s, rest)
}

// depthBlocks trades height and width for channels, or back.
func depthBlocks(c *context, space, depth func(size, factor int64) int64) Shape {
	if c.vectorized() {
		return OfRank(5)
	}
	n := c.sizeAttr("block_size")
	s := OfRank(4).with(0, c.dim(0, 0)).with(c.channelAxis(), depth(c.dim(0, c.channelAxis()), product(n, n)))
	for i := range 2 {
		s.Dims[c.spatialAxis(i)] = space(c.dim(0, c.spatialAxis(i)), n)
	}
	return s
}
