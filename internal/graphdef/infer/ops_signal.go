package infer

// signalOps are Fourier transforms and audio features.
func signalOps() family {
	return family{
		"FFT FFT2D FFT3D IFFT IFFT2D IFFT3D": each(like(0)),

		"RFFT":    realFFT(1, true),
		"RFFT2D":  realFFT(2, true),
		"RFFT3D":  realFFT(3, true),
		"IRFFT":   realFFT(1, false),
		"IRFFT2D": realFFT(2, false),
		"IRFFT3D": realFFT(3, false),

		"AudioSpectrogram": each(func(c *context) Shape { return Shaped(c.dim(0, 1), Unknown, Unknown) }),
		"Mfcc":             each(func(c *context) Shape { return Shaped(c.dim(0, 0), c.dim(0, 1), c.sizeAttr("dct_coefficient_count")) }),
		"DecodeWav":        shapes(fixed(Unknown, Unknown), scalar),
		"EncodeWav":        each(scalar),
	}
}

// realFFT transforms the last few axes to the lengths at input 1. A real signal's
// spectrum is symmetric, so only half of its last axis is kept.
func realFFT(axes int, forward bool) inference {
	return each(func(c *context) Shape {
		lengths := OfRank(axes)
		for i := range axes {
			lengths.Dims[i] = c.sizeAt(1, i)
		}
		if last := &lengths.Dims[axes-1]; forward && *last != 0 {
			*last = sum(quotient(*last, 2), 1)
		}
		return concat(c.in(0).batch(axes), lengths)
	})
}
