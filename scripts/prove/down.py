"""New graphs, for old releases."""
import itertools

import numpy as np
import tensorflow as tf

from case import case, v1

NEW = "2.18.0"
ONE = ["1.14.0", "1.10.0", "1.5.1", "1.3.0"]
ALL = ["2.8.1", "2.4.3"] + ONE
AWKWARD = [-np.inf, -2.5, -0.0, 0.0, 1e-3, 3.0, np.inf, np.nan]


@case(NEW, ONE)
def select(g):
    def pick(condition, t, e, **options):
        return g.SelectV2(condition=g.feed(g.values(*condition) > 0), t=g.noise(*t, **options), e=g.noise(*e, **options))

    words = g.SelectV2(condition=g.feed([True, False]), t=g.feed([[b"a"], [b"b"]], object), e=g.feed(b"z", object))
    flags = g.SelectV2(condition=g.feed([[True], [False]]), t=g.feed([True, False]), e=False)
    return [pick([3], [3, 3], [3, 3]), pick([], [2], []), pick([2, 1, 4], [3, 1], [1]), pick([0, 2], [1], [2]), pick([], [], []),
            pick([2, 1], [4], [], dtype=np.int64), pick([2], [3, 1], [], dtype=np.float16), pick([2, 1, 2, 1, 2], [3, 1, 2, 1], [2], dtype=np.float64), words, flags,
            g.SelectV2(condition=g.known(2, 2) > 0, t=g.known(2, 2), e=g.known(2, 2))]


@case(NEW, ONE)
def broadcast_to(g):
    return [g.BroadcastTo(input=g.noise(*dims), shape=g.feed(shape, dtype))
            for dims, shape, dtype in (([3], [2, 3], np.int32), ([], [2, 2], np.int64), ([2, 1], [3, 2, 4], np.int32), ([1], [0], np.int32), ([2], [2], np.int32), ([], [], np.int32))]


@case(NEW, ["2.4.3", "1.14.0", "1.10.0"])
def broadcast_above_rank_five(g):
    return [g.SelectV2(condition=g.known(2, 1, 2, 1, 2, 1) > 0, t=g.known(2, 1, 2, 1, 2, 1), e=0.0), g.BroadcastTo(input=g.noise(1, 2, 1), shape=[2] * 6),
            g.BatchMatMulV2(x=g.noise(2, 1, 2, 1, 2, 3), y=g.noise(2, 2, 2, 3, 2))]


@case(NEW, ["2.4.3", "1.14.0", "1.5.1"])
def triangular_solve(g):
    return [g.MatrixTriangularSolve(matrix=g.noise(1, 3, 3) + 4 * tf.eye(3), rhs=g.noise(2, 3, 4))]


@case(NEW, ONE)
def comparisons(g):
    def digits(*dims):
        return g.feed(g.random.randint(0, 2, dims), np.int32)

    pairs = [(digits(2, 3), 1), (digits(2, 1), digits(3)), (digits(2), digits(3)), (digits(), digits()), (digits(0, 2), digits(2)), (digits(2, 2), digits(0))]
    return [op(x=x, y=y, incompatible_shape_error=False) for x, y in pairs for op in (g.Equal, g.NotEqual)]


@case(NEW, ["1.14.0", "1.5.1"])
def parse_example(g):
    example = tf.train.Example()
    example.features.feature["size"].float_list.value.extend([1, 2])
    example.features.feature["tags"].bytes_list.value.extend([b"a", b"b", b"c"])
    features = {"size": tf.io.FixedLenFeature([2], tf.float32), "age": tf.io.FixedLenFeature([], tf.int64, 7), "tags": tf.io.VarLenFeature(tf.string)}
    parsed = tf.io.parse_example(g.feed([example.SerializeToString(deterministic=True)] * 2, object, [None]), features)
    return [parsed["size"], parsed["age"], parsed["tags"].indices, parsed["tags"].values]


@case(NEW, ALL)
def batch_matmul(g):
    outputs = [g.BatchMatMulV2(x=g.noise(*x), y=g.noise(*y), adj_x=adj_x, adj_y=adj_y, grad_x=True)
               for x, y, adj_x, adj_y in (([2, 1, 3, 4], [5, 4, 2], False, False), ([4, 3], [2, 5, 4], True, True), ([2, 3], [3, 2], False, False), ([0, 2, 3], [1, 3, 2], False, False))]
    z = tf.complex(g.noise(2, 3, 3), g.noise(2, 3, 3))
    return outputs + [g.BatchMatMulV2(x=g.noise(2, 5, 3, 4), y=g.known(4, 2)), g.BatchMatMulV2(x=z, y=z[:1], adj_y=True),
                      g.BatchMatMulV3(x=g.feed([[[100, -100]]], np.int8), y=g.feed([[100], [-100]], np.int8), Tout=tf.int32),
                      g.BatchMatMulV3(x=g.noise(2, 2, 3), y=g.noise(1, 3, 2), Tout=tf.float32)]


@case(NEW, ONE)
def einsum(g):
    equations = [("bqhd,bkhd->bhqk", [2, 3, 2, 4], [2, 5, 2, 4]), ("abc,cde->abde", [2, 3, 4], [4, 2, 2]), ("i,j->ij", [3], [2]), ("i,i->", [3], [3]),
                 ("ab,cd->da", [2, 3], [4, 5]), (",a->a", [], [2]), ("...b,bc->...c", [2, 3, 4], [4, 2]), ("...b,bc->...c", [4], [4, 2]),
                 ("...ij,...jk->...ik", [2, 1, 3, 4], [5, 4, 2]), ("a...b,b...->...a", [2, 3, 1, 4], [4, 5]), ("iij,jk->ki", [3, 3, 2], [2, 4]),
                 ("ab,bc->ac", [0, 2], [2, 3]), ("ab,bc->ac", [2, 0], [0, 3]), ("ijk->kji", [2, 3, 4]), ("ii->", [3, 3]), ("iii->i", [2, 2, 2]), ("...ab->b...", [2, 3, 4]), ("a->a", [2])]
    return [g.Einsum(inputs=[g.noise(*dims) for dims in shapes], equation=equation) for equation, *shapes in equations] + [
        g.Einsum(inputs=[g.noise(2, 3, dtype=dtype), g.noise(3, 2, dtype=dtype)], equation="ab,bc->ca") for dtype in (np.float64, np.float16, np.int32)]


@case(NEW, ["2.4.3", "1.15.5", "1.14.0"])
def einsum_inflating(g):
    return [g.Einsum(inputs=[g.noise(2)], equation="i->ii"), g.Einsum(inputs=[g.noise(3, 2, 4)], equation="...ab->ba...b")] + [
        g.Einsum(inputs=[g.noise(rows, 4), g.noise(4, 3)], equation="ab,bc->aaca") for rows in (0, 2)]


@case(NEW, ALL)
def activations(g):
    x = g.feed(AWKWARD, np.float32)
    finite = g.noise(6)
    return [g.LeakyRelu(features=x, alpha=alpha) for alpha in (0.2, 1.0, 0.0, -0.5, 2.5)] + [
        g.LeakyRelu(features=tf.cast(finite, dtype), alpha=alpha) for dtype in (tf.float16, tf.float64) for alpha in (0.3, 3.0)] + [
        g.Selu(features=finite), g.AddV2(x=x, y=1.0), g.ClipByValue(t=finite, clip_value_min=-0.5, clip_value_max=g.feed(0.25, np.float32))]


@case("1.14.0", ["2.19.1", "2.4.3", "1.14.0", "1.10.0"])
def leaky_relu_of_old_kernel(g):
    return [g.LeakyRelu(features=g.noise(6), alpha=alpha) for alpha in (2.5, 0.5, -1.0)]


@case(NEW, ONE)
def safe_arithmetic(g):
    x, y = g.feed([[0.0], [2.0], [np.inf]], np.float32), g.feed([0.0, 3.0, 0.5], np.float32)
    return [getattr(g, op)(x=x, y=y) for op in ("DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py")]


@case(NEW, ALL)
def softmax(g):
    inputs = [g.noise(2, 3, 4) * 50, g.noise(5), g.known(2, 3), g.noise(2, 0, 3), g.noise(2, 2, 3, dtype=np.float16), g.noise(1, 2, 3, dtype=np.float64),
              g.feed([[[0, -np.inf, 1]]], np.float32)]
    return [op(logits=x) for x in inputs for op in (g.Softmax, g.LogSoftmax)]


def batch_norm(g, dims, op="FusedBatchNormV3", dtype=np.float32, empty=False, ranked=False, **attrs):
    channels = dims[1 if attrs.get("data_format", "").startswith("NC") else -1]
    mean, variance = (g.noise(0), g.noise(0)) if empty else (g.noise(channels), tf.abs(g.noise(channels)))
    return list(getattr(g, op)(x=g.noise(*dims, dtype=dtype, shape=dims if ranked else None), scale=g.noise(channels), offset=g.noise(channels), mean=mean, variance=variance, epsilon=0.01, **attrs))


@case(NEW, ALL)
def fused_batch_norm(g):
    return [batch_norm(g, dims, is_training=training, **options)[0] for training in (False, True) for dims, options in (
        ([2, 3, 3, 4], {}), ([2, 3, 3, 4], {"exponential_avg_factor": 0.25}), ([2, 4, 3, 3], {"data_format": "NCHW"}),
        ([2, 2, 3, 3, 4], {"data_format": "NDHWC"}), ([2, 4, 2, 3, 3], {"data_format": "NCDHW"}), ([2, 3, 3, 4], {"dtype": np.float16}),
        ([2, 3, 3, 4], {"op": "FusedBatchNormV2"}), ([2, 3, 3, 4], {"op": "FusedBatchNorm", "exponential_avg_factor": 0.5}))]


@case(NEW, ["1.14.0", "1.10.0", "1.5.1"])
def fused_batch_norm_statistics(g):
    return (batch_norm(g, [2, 3, 3, 4], is_training=False)[:3] + batch_norm(g, [2, 3, 3, 4], is_training=True, empty=True)[:5]
            + batch_norm(g, [2, 3, 3, 4], is_training=True, exponential_avg_factor=0.25)[:5] + batch_norm(g, [1, 1, 1, 4], is_training=True)[:3])


@case("1.14.0", ["1.10.0", "1.3.0"], producer=0)
def fused_batch_norm_frozen(g):
    return batch_norm(g, [2, 3, 3, 4], is_training=False)[:1] + batch_norm(
        g, [2, 3, 3, 4], ranked=True, is_training=True, empty=True)[:3] + batch_norm(g, [2, 3, 3, 4], ranked=True, is_training=False)[:1]


@case(NEW, ["1.14.0"], refused_on=["1.10.0"])
def fused_batch_norm_sixth_output(g):
    return [tf.reduce_sum(tf.zeros_like(batch_norm(g, [2, 3, 3, 4], ranked=True, is_training=False)[5]))]


@case(NEW, ALL)
def explicit_padding(g):
    pads = dict(padding="EXPLICIT", explicit_paddings=[0, 0, 1, 2, 0, 1, 0, 0])
    x = g.known(2, 5, 6, 3)
    return [g.Conv2D(input=x, filter=g.known(3, 2, 3, 4), strides=[1, 2, 1, 1], **pads),
            g.DepthwiseConv2dNative(input=x, filter=g.known(3, 2, 3, 2), strides=[1, 2, 2, 1], **pads),
            g.MaxPool(input=-tf.abs(x) - 1, ksize=[1, 3, 2, 1], strides=[1, 2, 1, 1], **pads),
            g.Conv2DBackpropInput(input_sizes=[2, 5, 6, 3], filter=g.known(3, 2, 3, 4), out_backprop=g.known(2, 3, 6, 4), strides=[1, 2, 1, 1], **pads)]


@case(NEW, ALL)
def grouped_convolution(g):
    def convolve(x, *kernel, padding="SAME", **attrs):
        return g.Conv2D(input=x, filter=g.known(*kernel), strides=[1, 2, 2, 1], padding=padding, **attrs)

    known, unknown = tf.nn.relu(g.known(2, 5, 5, 6)), g.noise(2, 5, 5, 6)
    return [convolve(x, *kernel) for x in (known, unknown) for kernel in ([3, 3, 2, 9], [2, 2, 1, 12], [3, 3, 6, 2])] + [
        convolve(known, 3, 3, 3, 4, padding="EXPLICIT", explicit_paddings=[0, 0, 1, 0, 2, 1, 0, 0]),
        g.Conv2D(input=known, filter=g.known(2, 2, 3, 4), strides=[1, 1, 1, 1], padding="VALID", dilations=[1, 2, 1, 1])]


@case(NEW, ALL)
def dilated_convolution(g):
    x = g.known(1, 9, 10, 2)
    return [g.Conv2D(input=x, filter=g.known(3, 2, 2, 3), strides=[1, 1, 1, 1], padding=padding, dilations=[1, 2, 3, 1]) for padding in ("SAME", "VALID")]


@case(NEW, ALL)
def bias_channels_first(g):
    return [g.BiasAdd(value=g.noise(*dims), bias=g.noise(3), data_format="NCHW") for dims in ([2, 3, 3, 3], [3, 3, 3], [2, 3], [2, 3, 3, 3, 3])]


@case(NEW, ALL)
def resize_half_pixel(g):
    return [op(images=g.feed(g.random.randint(0, 255, [2, 5, 7, 2]), dtype), size=g.feed(size, np.int32), half_pixel_centers=True)
            for op in (g.ResizeBilinear, g.ResizeNearestNeighbor) for size, dtype in (([11, 14], np.float32), ([2, 3], np.uint8), ([5, 1], np.float64))]


@case(NEW, ["1.10.0", "1.5.1"])
def resize_on_pixel_borders(g):
    """In each of these, a pixel's centre falls on the border between two of the image."""
    row = g.feed(np.arange(30).reshape(1, 1, 30, 1), np.float32)
    sizes = [(2, 41), (6, 37), (14, 23), (26, 11), (10, 3), (30, 7), (18, 39), (22, 33), (12, 35), (20, 21), (28, 15), (4, 27)]
    return [g.ResizeNearestNeighbor(images=row[:, :, :width], size=[1, out], half_pixel_centers=True) for width, out in sizes]


@case(NEW, ["1.14.0"], refused_on=["1.10.0"])
def resize_bicubic_half_pixel(g):
    return [g.ResizeBicubic(images=g.noise(1, 4, 4, 1), size=[7, 5], half_pixel_centers=True)]


BANDS = [0, [0, 0], 1, -2, [-1, 1], [1, 2], [-2, -1]]
ALIGNMENTS = [("V2", {})] + [("V3", {"align": align}) for align in ("LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT")]


@case(NEW, ["1.14.0", "1.5.1"])
def matrix_diagonals(g):
    outputs, matrices = [], [g.noise(2, 3, 5), g.feed(g.random.randint(1, 9, [4, 3]), np.int32)]
    for (version, align), k, x in itertools.product(ALIGNMENTS, BANDS, matrices):
        zero, padding = tf.constant(0, x.dtype), tf.constant(-7, x.dtype)
        part = getattr(g, "MatrixDiagPart" + version)(input=x, k=k, padding_value=padding, **align)
        rows, columns = g.feeds[x.name].shape[-2:]
        outputs += [part, getattr(g, "MatrixSetDiag" + version)(input=x, diagonal=part + part, k=k, **align)]
        outputs += [getattr(g, "MatrixDiag" + version)(diagonal=part, k=k, num_rows=r, num_cols=c, padding_value=p, **align)
                    for r, c, p in ((-1, -1, zero), (rows, columns, padding), (7, -1, padding))[: 3 if version == "V2" else 2]]
    return outputs


@case(NEW, ["2.4.3"], refused_on=["1.14.0"])
def matrix_diagonal_chosen_at_run_time(g):
    return [g.MatrixDiagPartV3(input=g.noise(3, 3), k=g.feed(1, np.int32), padding_value=0.0)]


def boxes(g, scores):
    corners = g.random.rand(len(scores), 2)
    return dict(boxes=g.feed(np.concatenate([corners, corners + 0.4], 1), np.float32), scores=g.feed(scores, np.float32))


def suppressions(g, scores):
    outputs = []
    for limit, threshold in ((30, 0.5), (3, -np.inf), (5, 2.0)):
        common = dict(max_output_size=limit, iou_threshold=0.3, score_threshold=threshold, **boxes(g, scores))
        outputs += [g.NonMaxSuppressionV3(**common)]
        for pad in (False, True):
            outputs += list(g.NonMaxSuppressionV4(pad_to_max_output_size=pad, **common))
            outputs += list(g.NonMaxSuppressionV5(pad_to_max_output_size=pad, soft_nms_sigma=0.0, **common))
    return [tf.identity(t) for t in outputs]


@case(NEW, ["2.4.3", "1.14.0", "1.10.0", "1.5.1"])
def non_max_suppression(g):
    return suppressions(g, np.append(g.random.rand(24) * 2 - 1, 0.5))


@case(NEW, ["2.4.3", "1.14.0", "1.10.0", "1.5.1"])
def non_max_suppression_with_ties(g):
    return suppressions(g, g.random.randint(0, 4, 40) / 3)


def overlap_at_threshold(g, thresholds):
    common = dict(boxes=g.feed([[0, 0, 1, 1], [0, 0, 1, 0.5], [2, 2, 3, 3]], np.float32), scores=[0.9, 0.8, 0.7], max_output_size=3)
    return [t for iou in thresholds for t in (
        g.NonMaxSuppressionV2(iou_threshold=iou, **common), g.NonMaxSuppressionV3(iou_threshold=iou, score_threshold=0.0, **common),
        g.NonMaxSuppressionV5(iou_threshold=iou, score_threshold=0.0, soft_nms_sigma=0.0, **common)[0])]


@case(NEW, ["2.8.1", "2.6.0", "2.4.3", "1.14.0", "1.5.1"])
def suppression_threshold(g):
    return overlap_at_threshold(g, [0.5, 0.0, 1.0])


@case("2.4.3", ["2.19.1"])
def suppression_threshold_of_2_4(g):
    return overlap_at_threshold(g, [0.5, 1.0])


@case(NEW, ["1.3.0", "1.1.0"], flags=["--accept", "untested-release"])
def non_max_suppression_first_output(g):
    return [g.NonMaxSuppressionV4(max_output_size=9, iou_threshold=0.4, score_threshold=0.2, **boxes(g, g.random.rand(20)))[0]]


@case(NEW, ["2.4.3"], refused_on=["1.14.0"], flags=["--accept", "nms-soft-same-boxes"])
def soft_suppression(g):
    return list(g.NonMaxSuppressionV5(max_output_size=9, iou_threshold=1.0, score_threshold=0.1, soft_nms_sigma=0.5, **boxes(g, g.random.rand(9))))[2:]


@case(NEW, ALL + ["1.1.0"], flags=["--accept", "untested-release"])
def gather(g):
    x = g.noise(2, 3, 4, 5)
    return [g.GatherV2(params=x, indices=g.feed(g.random.randint(0, 2, dims), dtype), axis=axis, batch_dims=batch_dims)
            for dims, dtype, axis, batch_dims in (([3], np.int32, 0, 0), ([], np.int64, -1, 0), ([2, 2], np.int32, g.feed(2, np.int64), 0), ([2, 4], np.int32, 1, 1),
                                                  ([2, 3, 2], np.int64, 3, 2), ([2, 2, 2], np.int32, -2, 1), ([2, 3], np.int32, 2, 2), ([2, 3, 2], np.int32, 2, -1), ([2, 0], np.int32, 1, 1))]


@case(NEW, ALL[:-1])
def variables(g):
    handle = g.VarHandleOp(dtype=tf.float32, shape=[2, 3, 2], shared_name="v", debug_name="weights")
    g.setup += [g.AssignVariableOp(resource=handle, value=g.noise(2, 3, 2), validate_shape=True), g.DisableCopyOnRead(resource=handle)]
    return [g.ResourceGather(resource=handle, indices=[[2, 0], [1, 1]], dtype=tf.float32, batch_dims=1)]


@case(NEW, ["2.8.1", "1.14.0", "1.5.1"])
def index_types(g):
    x = g.noise(3, 4)
    return [g.Fill(dims=g.feed([2, 3], np.int64), value=2.0), g.MatrixBandPart(input=x, num_lower=tf.constant(0), num_upper=tf.constant(1)),
            *g.TopKV2(input=x, k=tf.constant(2, tf.int64), index_type=tf.int64), g.GatherNd(params=x, indices=[[1, 2]], bad_indices_policy="DEFAULT")]


@case(NEW, ["1.1.0"], flags=["--accept", "untested-release"])
def index_types_of_first_releases(g):
    x = g.feed([[0, 2, 1], [np.nan, 0, 0]], np.float32)
    return [g.ArgMax(input=g.noise(3, 4), dimension=1, output_type=tf.int32), g.Where(input=x)]


@case(NEW, ONE)
def pass_through(g):
    x = g.noise(2, 3)
    return [g.EnsureShape(input=x, shape=[None, 3]), g.Snapshot(input=x), g.GuaranteeConst(input=x), g.DeepCopy(x=x), g.CheckNumericsV2(tensor=x, message="x")]


@case(NEW, ["2.4.3", "1.14.0", "1.10.0"])
def bfloat16(g):
    x = tf.cast(g.noise(1, 2, 2, 3), tf.bfloat16)
    y = g.FusedBatchNormV3(x=x, scale=[1.0, 2, 4], offset=[0.0] * 3, mean=[0.0] * 3, variance=[1.0] * 3, epsilon=0.0, is_training=False)[0]
    return [tf.cast(y, tf.float32)]


@case("1.10.0", ["2.19.1", "1.14.0"])
def bfloat16_of_old_kernel(g):
    return [tf.cast(tf.cast(g.noise(9), tf.bfloat16), tf.float32)]


@case(NEW, ["1.14.0", "1.10.0"])
def max_pool_with_argmax(g):
    return list(g.MaxPoolWithArgmax(input=g.noise(2, 4, 5, 3), ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME"))


@case(NEW, ["1.14.0", "1.5.1"])
def scatter_and_segments(g):
    x = g.noise(3, 4)
    return [g.TensorScatterAdd(tensor=x, indices=[[0], [0]], updates=x[1:]), g.TensorScatterSub(tensor=x, indices=np.array([[2, 1]], np.int64), updates=[5.0]),
            g.SparseSegmentMean(data=x, indices=[0, 2], segment_ids=np.array([0, 0], np.int64))]


@case(NEW, ["2.4.3", "1.14.0", "1.10.0"])
def switch_case(g):
    x = g.known(3)
    return [tf.switch_case(g.feed(1, np.int32, []), [lambda: x, lambda: x * 2])]


@case("1.5.1", ["1.5.1", "2.19.1"])
def quantize_and_dequantize_of_old_kernel(g):
    return [g.QuantizeAndDequantizeV2(input=g.noise(9), input_min=-1.0, input_max=1.0)]


@case(NEW, ["2.4.3", "1.14.0", "1.5.1"])
def quantize_and_dequantize_v4(g):
    return [g.QuantizeAndDequantizeV4(input=g.noise(9), input_min=-1.0, input_max=2.0, range_given=given, num_bits=4) for given in (False, True)]


@case(NEW, ["1.14.0", "1.10.0"])
def regular_expressions(g):
    words = g.feed([b"s3://a", b"aXbX"], object)
    return [g.StaticRegexFullMatch(input=words, pattern="^s3://.*"), g.StaticRegexReplace(input=words, pattern="X", rewrite="-", replace_global=False)]


@case(NEW, ["2.8.1", "2.4.3", "1.14.0", "1.10.0"])
def functions(g):
    spec = tf.TensorSpec([2, 3])

    @tf.function(input_signature=[spec], autograph=False)
    def inner(x):
        return tf.raw_ops.LeakyRelu(features=tf.einsum("ab,cb->ac", x, x), alpha=0.1), tf.where(x > 0, x, 2.0)

    @tf.function(input_signature=[spec], autograph=False)
    def outer(x):
        square, picked = inner(x)
        return tf.reduce_sum(square) + picked, tf.math.top_k(x, 2, index_type=tf.int64).indices

    return list(outer(g.known(2, 3)))


@case(NEW, ["1.14.0", "1.10.0"])
def functions_without_default_attrs(g):
    g.strip_defaults = True
    stack = tf.function(lambda x: tf.reshape(x, tf.stack([tf.shape(x)[0] * 3, 1])) * 2, autograph=False)
    return [stack(g.noise(2, 3, shape=[None, 3]))]


@case(NEW, ["2.8.1", "2.4.3", "1.14.0"])
def compiled_function(g):
    convolve = tf.function(lambda x, kernel: tf.nn.conv2d(x, kernel, 1, "SAME"), jit_compile=True, autograph=False)
    return [convolve(g.known(1, 4, 4, 4), g.known(2, 2, 2, 6))]


@case(NEW, ["2.4.3", "1.14.0", "1.10.0"])
def functional_control_flow(g):
    x = g.known(2, 3)
    _, looped = tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, tf.where(t > 0, t * 0.5, x[0]) + 0.1), [0, x])
    return [looped, tf.cond(g.feed(True, shape=[]), lambda: tf.nn.leaky_relu(x), lambda: x + x)]


@case(NEW, ONE)
def dataflow_control_flow(g):
    x = g.known(2, 3)
    v1.disable_control_flow_v2()
    try:
        def body(i, t):
            return i + 1, tf.reshape(tf.where(t > 0, tf.nn.leaky_relu(x, 0.3), tf.einsum("ab,b->a", t, x[0])[:, None]), [2, 3])

        branches = [v1.cond(g.feed(taken, shape=[]), lambda: tf.nn.leaky_relu(x, 3.0), lambda: tf.where(x > 0, x, 0.0)) for taken in (True, False)]
        return [v1.while_loop(lambda i, _: i < 3, body, [0, x])[1]] + branches
    finally:
        v1.enable_control_flow_v2()
