package infer

import "strings"

// windowOps slide a window over an image or a volume.
func windowOps() family {
	conv2D := func(c *context) Shape { return convolution(c, 2, c.dim(1, -1)) }
	depthwise := func(c *context) Shape { return convolution(c, 2, product(c.dim(1, -2), c.dim(1, -1))) }
	pool2D := func(c *context) Shape { return pooling(c, 2, c.ints("ksize"), c.ints("strides")) }
	return family{
		"Conv2D":                each(conv2D),
		"Conv3D":                each(func(c *context) Shape { return convolution(c, 3, c.dim(1, -1)) }),
		"DepthwiseConv2dNative": each(depthwise),
		"QuantizedConv2D":       shapes(conv2D, scalar, scalar),
		"Conv":                  each(func(c *context) Shape { return OfRank(c.in(0).Rank()) }),
		"Dilation2D": each(func(c *context) Shape {
			return window{2, c.shape(1), c.ints("strides"), c.ints("rates")}.slide(c, c.dim(0, -1))
		}),

		"AvgPool MaxPool MaxPoolWithArgmax":   each(pool2D),
		"QuantizedAvgPool QuantizedMaxPool":   shapes(pool2D, scalar, scalar),
		"MaxPoolV2":                           each(func(c *context) Shape { return pooling(c, 2, c.spelled(1).Dims, c.spelled(2).Dims) }),
		"AvgPool3D MaxPool3D":                 each(func(c *context) Shape { return pooling(c, 3, c.ints("ksize"), c.ints("strides")) }),
		"FractionalAvgPool FractionalMaxPool": shapes(fixed(Unknown, Unknown, Unknown, Unknown), vector, vector),

		"ExtractImagePatches":  each(func(c *context) Shape { return patches(c, 2, c.ints("rates")) }),
		"ExtractVolumePatches": each(func(c *context) Shape { return patches(c, 3, nil) }),

		"Conv2DBackpropInput": each(conv2DBackpropInput),
		"AvgPoolGrad DepthwiseConv2dNativeBackpropInput FractionalAvgPoolGrad": each(sized(4, 0)),
		"AvgPool3DGrad Conv3DBackpropInputV2":                                  each(sized(5, 0)),
		"Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter":             each(sized(4, 1)),
		"Conv3DBackpropFilterV2":                                               each(sized(5, 1)),
		`Conv3DBackpropInput Dilation2DBackpropInput FractionalMaxPoolGrad MaxPool3DGrad MaxPoolGrad MaxPoolGradV2
		MaxPoolGradWithArgmax`: each(like(0)),
		"Conv3DBackpropFilter Dilation2DBackpropFilter MaxPool3DGradGrad MaxPoolGradGrad MaxPoolGradGradV2": each(like(1)),
	}
}

// sized is spelledBy for a result whose rank the op fixes.
func sized(rank, input int) func(*context) Shape {
	return func(c *context) Shape { return OfRank(rank).refined(c.spelled(input)) }
}

func (c *context) channelsFirst() bool { return strings.HasPrefix(c.text("data_format"), "NC") }

// vectorized reports the layout that splits the channels over two axes.
func (c *context) vectorized() bool { return c.text("data_format") == "NCHW_VECT_C" }

func (c *context) channelAxis() int {
	if c.channelsFirst() {
		return 1
	}
	return -1
}

// spatialAxis returns the axis of an image that has its i-th spatial dimension.
func (c *context) spatialAxis(i int) int {
	if c.channelsFirst() {
		return i + 2
	}
	return i + 1
}

// window is a box that moves over the spatial axes of input 0.
type window struct {
	spatial int
	// size has an entry for each spatial axis, and the others one for each axis.
	size               Shape
	strides, dilations []int64
}

// slide returns the shape with one element for each place of the window.
func (w window) slide(c *context, channels int64) Shape {
	if c.vectorized() {
		return Shape{}
	}
	s := OfRank(w.spatial+2).with(c.channelAxis(), channels)
	s.Dims[0] = c.dim(0, 0)
	for i := range w.spatial {
		axis, dilation := c.spatialAxis(i), int64(1)
		if len(w.dilations) > 0 {
			dilation = Shaped(w.dilations...).Dim(axis)
		}
		size, stride := c.dim(0, axis), Shaped(w.strides...).Dim(axis)
		reach := sum(product(difference(w.size.Dim(i), 1), dilation), 1)
		switch c.text("padding") {
		case "SAME":
			s.Dims[axis] = quotientUp(size, stride)
		case "EXPLICIT":
			pads := Shaped(c.ints("explicit_paddings")...)
			size = sum(size, pads.Dim(2*axis), pads.Dim(2*axis+1))
			fallthrough
		case "VALID":
			s.Dims[axis] = sum(quotient(difference(size, reach), stride), 1)
		}
	}
	return s
}

func convolution(c *context, spatial int, channels int64) Shape {
	return window{spatial, c.shape(1), c.ints("strides"), c.ints("dilations")}.slide(c, channels)
}

func pooling(c *context, spatial int, ksize, strides []int64) Shape {
	box := Shaped(ksize...)
	if !c.vectorized() && (box.Dim(c.channelAxis()) != 1 || Shaped(strides...).Dim(c.channelAxis()) != 1) {
		return OfRank(spatial + 2) // It may pool over the channels.
	}
	return window{spatial, box.from(c.spatialAxis(0)), strides, nil}.slide(c, c.dim(0, c.channelAxis()))
}

func patches(c *context, spatial int, rates []int64) Shape {
	box := Shaped(c.ints("ksizes")...).part(1, spatial+1)
	return window{spatial, box, c.ints("strides"), rates}.slide(c, product(box.Size(), c.dim(0, -1)))
}

// conv2DBackpropInput takes the whole shape, or only its height and width.
func conv2DBackpropInput(c *context) Shape {
	sizes := c.spelled(0)
	if sizes.Rank() != 2 {
		return OfRank(4).refined(sizes)
	}
	return OfRank(4).with(0, c.dim(2, 0)).with(c.spatialAxis(0), sizes.Dim(0)).with(c.spatialAxis(1), sizes.Dim(1))
}
