# Fourier transforms of doubles, the inverse of the normal distribution, and greedy decoding.
format: 1

define:
  axes(): choose(contains(op, "3D"), 3, choose(contains(op, "2D"), 2, 1))
  # Pads or cuts the last axes to these sizes.
  fitted(x, sizes): resized(x, join(Shape(x)[:-axes()], sizes))
  resized(x, shape): "Slice(Pad(x, Pack{axis: 1}(list(0 * shape, Maximum(shape - Shape(x), 0)))), 0 * shape, shape)"
  half_sizes(): join(fft_length[:-1], fft_length[-1:] / 2 + Minimum(fft_length[-1:], 1))

  # The x from 0 up with a tail of q: Abramowitz and Stegun 26.2.23, and two steps of Halley's method.
  guess(t): t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
  refined(x, q): halley(x, (0.5 * Erfc(x * 0.7071067811865476) - q) * 2.5066282746310002 * Exp(0.5 * x * x))
  halley(x, u): x + u / (1 - 0.5 * x * u)
  from_tail(q): Select(q == 0, q + infinity, refined(refined(guess(Sqrt(-2 * Log(q))), q), q))
  quantile(p): Sign(p - 0.5) * from_tail(in_domain(Select(p < 0.5, p, 1 - p)))
  # Before 2.15 a number outside the domain gives an infinity.
  in_domain(q): choose(source_before("erfinv-domain"), Select(q < 0, ZerosLike(q), q), q)

rules:
  - id: real-fft-double
    doc: Takes half of a complex transform.
    op: [RFFT, RFFT2D, RFFT3D]
    when: Treal == double && Tcomplex == complex128
    let:
      real: fitted(input, fft_length)
      x: "Complex{Tout: complex128}(real, ZerosLike(real))"
    outputs: fitted(choose(axes() == 1, FFT(x), choose(axes() == 2, FFT2D(x), FFT3D(x))), half_sizes())

  - id: inverse-real-fft-double
    doc: Counts twice each frequency that has a mirror image, and takes the real part of a complex transform.
    op: [IRFFT, IRFFT2D, IRFFT3D]
    when: Treal == double && Tcomplex == complex128
    let:
      k: upto(half_sizes()[-1])
      weights: cast(1 + int(k > 0 && 2 * k < fft_length[-1]), double)
      x: 'fitted(fitted(input, half_sizes()) * Complex{Tout: complex128}(weights, 0 * weights), fft_length)'
    outputs: "Real{Tout: double}(choose(axes() == 1, IFFT(x), choose(axes() == 2, IFFT2D(x), IFFT3D(x))))"

  - id: inverse-normal
    doc: Solves for the value of Erfc, in double precision.
    op: [Erfinv, Ndtri]
    outputs: cast(choose(op == "Ndtri", quantile(cast(x, double)), quantile(cast(0.5 * x + 0.5, double)) * 0.7071067811865476), T)

  - id: ctc-greedy-blank
    doc: Decodes the best classes with the blank moved to the end, and numbers them back.
    op: CTCGreedyDecoder
    when: blank_index != -1
    let:
      classes: Shape(inputs)[2]
      blank: (blank_index + classes) % classes
      best: int(ArgMax(inputs, 2))
      moved: OneHot(either(best == blank, classes - 1, best - int(best > blank)), classes, cast(1, T), cast(0, T))
      decoded: "Self{blank_index: -1}(moved, sequence_length)"
    outputs:
      - decoded.decoded_indices
      - decoded.decoded_values + cast(decoded.decoded_values >= cast(blank, int64), int64)
      - decoded.decoded_shape
      - "Self{blank_index: -1}(inputs, sequence_length).log_probability"
