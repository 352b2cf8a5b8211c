# Ops that TensorFlow has deprecated, other than the families of handles.
format: 1

define:
  sum_over_pixels(x): Sum(x, list(0, 1, 2))

rules:
  - id: batch-linear-algebra
    doc: Renames a Batch* matrix op to the op that took over batches.
    rename:
      BatchCholesky: Cholesky
      BatchCholeskyGrad: CholeskyGrad
      BatchMatrixBandPart: MatrixBandPart
      BatchMatrixDeterminant: MatrixDeterminant
      BatchMatrixDiag: MatrixDiag
      BatchMatrixDiagPart: MatrixDiagPart
      BatchMatrixInverse: MatrixInverse
      BatchMatrixSetDiag: MatrixSetDiag
      BatchMatrixSolve: MatrixSolve
      BatchMatrixSolveLs: MatrixSolveLs
      BatchMatrixTriangularSolve: MatrixTriangularSolve
      BatchSelfAdjointEigV2: SelfAdjointEigV2
      BatchSvd: Svd

  - id: batch-fft
    doc: Renames a Batch* Fourier transform to the op that took over batches.
    rename:
      BatchFFT: FFT
      BatchFFT2D: FFT2D
      BatchFFT3D: FFT3D
      BatchIFFT: IFFT
      BatchIFFT2D: IFFT2D
      BatchIFFT3D: IFFT3D

  - id: self-adjoint-eig
    doc: Uses SelfAdjointEigV2, and stacks its eigenvalues on its eigenvectors.
    op: [SelfAdjointEig, BatchSelfAdjointEig]
    let:
      eig: "SelfAdjointEigV2{compute_v: true}(input)"
    outputs: ConcatV2(list(ExpandDims(eig.e, -2), eig.v), -2)

  - id: batch-norm-global
    doc: Spells out the normalization. Gamma counts only with scale_after_normalization.
    op: BatchNormWithGlobalNormalization
    let:
      inverse: Rsqrt(v + variance_epsilon)
    settles: rsqrt-infinity
    outputs: (t - m) * choose(scale_after_normalization, inverse * gamma, inverse) + beta

  - id: batch-norm-global-grad
    doc: Spells out the five gradients of the normalization.
    op: BatchNormWithGlobalNormalizationGrad
    let:
      inverse: Rsqrt(v + variance_epsilon)
      scale: choose(scale_after_normalization, inverse * gamma, inverse)
      total: sum_over_pixels(backprop)
      centred: sum_over_pixels(backprop * (t - m))
    settles: rsqrt-infinity
    outputs:
      - backprop * scale
      - -total * scale
      - centred * (scale * -0.5 / (v + variance_epsilon))
      - total
      - choose(scale_after_normalization, centred * inverse, ZerosLike(gamma))

  - id: top-k
    doc: Passes k to TopKV2 as an input.
    op: TopK
    become: TopKV2(input, k)

  - id: conv3d-backprop-input
    doc: Passes the input's shape to Conv3DBackpropInputV2.
    op: Conv3DBackpropInput
    become: Conv3DBackpropInputV2(Shape(input), filter, out_backprop)

  - id: conv3d-backprop-filter
    doc: Passes the filter's shape to Conv3DBackpropFilterV2.
    op: Conv3DBackpropFilter
    become: Conv3DBackpropFilterV2(input, Shape(filter), out_backprop)

  - id: tile-grad
    doc: Splits each axis into tiles, and sums over them.
    op: TileGrad
    let:
      split: Reshape(Transpose(Pack(list(multiples, Shape(input) / multiples)), list(1, 0)), list(-1))
    outputs: Sum(Reshape(input, split), Range(0, Size(split), 2))

  - id: adjust-contrast
    doc: Uses AdjustContrastv2 on floats, and then clips as the old op did.
    op: AdjustContrast
    settles: maximum-nan
    outputs: Maximum(Minimum(AdjustContrastv2(cast(images, float), contrast_factor), max_value), min_value)

  - id: placeholder-v2
    doc: Renames to Placeholder, where an empty shape means a scalar from producer 22 on.
    op: PlaceholderV2
    rename: Placeholder

  - id: quantize-and-dequantize
    doc: Passes the range to QuantizeAndDequantizeV2 as inputs.
    op: QuantizeAndDequantize
    when: source_stated
    become: QuantizeAndDequantizeV2(input, input_min, input_max)

  # This op needs a producer below 22, which therefore says nothing of the release that ran it.
  - id: quantize-and-dequantize-any-source
    doc: Does the same where nothing names the release that made the model.
    op: QuantizeAndDequantize
    when: '!source_stated'
    settles: [quantize-range, quantize-ties]
    become: QuantizeAndDequantizeV2(input, input_min, input_max)
    caveat: QuantizeAndDequantize gives the results of the target. Releases up to 1.8 took other steps, and up to 1.10 rounded halves up. Say with --from which release made the model.

  - id: random-poisson
    doc: Uses RandomPoissonV2, with the rate's dtype for the result.
    op: RandomPoisson
    become: "RandomPoissonV2{dtype: dtype}(shape, rate)"

  - id: audio-summary
    doc: Passes the sample rate to AudioSummaryV2 as an input.
    op: AudioSummary
    become: AudioSummaryV2(tag, tensor, sample_rate)

  - id: inv
    doc: Renames to Reciprocal for the releases that deprecate Inv.
    rename:
      Inv: Reciprocal
      InvGrad: ReciprocalGrad

  - id: reduction-indices
    doc: Flattens the axes of a reduction, which could have any rank below producer 21.
    op: [Sum, Mean, Prod, Max, Min, All, Any]
    # The kernel reads the graph's own producer here, in every release.
    trigger: producer < 21 && target >= 21 && rank(reduction_indices) != 0 && rank(reduction_indices) != 1
    become: Self(input, Reshape(reduction_indices, list(-1)))

  - id: no-random-crop
    op: RandomCrop
    refuse: RandomCrop draws its offsets in a way that no remaining op repeats, so a seeded graph would crop elsewhere.

  - id: no-word2vec
    op: [Skipgram, NegTrain]
    refuse: The word2vec ops read a corpus and train inside their kernels. They left TensorFlow without a successor.

  - id: no-matrix-exponential
    op: MatrixExponential
    refuse: The successor of MatrixExponential is Python code that builds a loop with another algorithm. Export the model again with tf.linalg.expm.

  - id: no-stateful-standard-normal
    op: StatefulStandardNormal
    refuse: StatefulStandardNormal keeps its algorithm in the state variable and its successor does not, so the checkpoint would have to change.

  - id: no-old
    op: Old
    refuse: Old exists only to test deprecation, and has no successor.
