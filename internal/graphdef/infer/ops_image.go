package infer

// imageOps resize, decode and detect.
func imageOps() family {
	resized := func(size int) func(*context) Shape {
		return func(c *context) Shape { return Shaped(c.dim(0, 0), c.sizeAt(size, 0), c.sizeAt(size, 1), c.dim(0, 3)) }
	}
	return family{
		"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighborGrad ScaleAndTranslate ExtractGlimpse ExtractGlimpseV2": each(resized(1)),
		"ResizeNearestNeighbor":                                 each(resized(1)).picking(),
		"ImageProjectiveTransformV2 ImageProjectiveTransformV3": each(resized(2)),
		"ResizeBicubicGrad ResizeBilinearGrad ScaleAndTranslateGrad": each(func(c *context) Shape {
			return Shaped(c.dim(0, 0), c.dim(1, 1), c.dim(1, 2), c.dim(0, 3))
		}),
		"CropAndResize":          each(func(c *context) Shape { return Shaped(c.dim(1, 0), c.sizeAt(3, 0), c.sizeAt(3, 1), c.dim(0, 3)) }),
		"CropAndResizeGradImage": each(sized(4, 3)),
		"CropAndResizeGradBoxes": each(func(c *context) Shape { return Shaped(c.dim(2, 0), 4) }),
		`AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes DrawBoundingBoxesV2 HSVToRGB
		RGBToHSV`: each(like(0)),

		"DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng": each(decodedImage),
		"DecodeGif":        each(fixed(Unknown, Unknown, Unknown, 3)),
		"DecodeImage":      each(anyImage),
		"EncodeJpeg":       each(scalar),
		"EncodePng":        each(func(c *context) Shape { return c.in(0).batch(3) }),
		"ExtractJpegShape": each(fixed(3)).counting(),

		"NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionWithOverlaps": each(vector).counting(),
		"NonMaxSuppressionV4": shapes(selectedBoxes, scalar).counting(),
		"NonMaxSuppressionV5": shapes(selectedBoxes, selectedBoxes, scalar).counting(),
		"CombinedNonMaxSuppression": several(func(c *context) []Shape {
			s := Shaped(c.dim(0, 0), c.size(3))
			if c.flag("pad_per_class") {
				s.Dims[1] = smaller(c.size(3), product(c.size(2), c.dim(1, 2)))
			}
			return []Shape{s.then(4), s, s, s.batch(1)}
		}),
	}
}

func decodedImage(c *context) Shape {
	if channels := c.sizeAttr("channels"); channels > 0 {
		return Shaped(Unknown, Unknown, channels)
	}
	return OfRank(3)
}

// anyImage has a fourth axis for the frames of a GIF, unless told otherwise.
func anyImage(c *context) Shape {
	if c.flag("expand_animations") {
		return Shape{}
	}
	return OfRank(3)
}

func selectedBoxes(c *context) Shape {
	if c.flag("pad_to_max_output_size") {
		return Shaped(c.size(2))
	}
	return Shaped(Unknown)
}
