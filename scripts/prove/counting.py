"""Counts, scatters and ragged tensors."""

from typing import Any, Dict, List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import DType, Tensor, Values

NEW = "2.22.0"
OLD = ["1.15.5", "1.10.1"]
NOTHING = np.zeros([0])


def ints(g: Graph, values: Values, dtype: DType = np.int32) -> Tensor:
    return g.feed(values, dtype)


def longs(g: Graph, values: Values) -> Tensor:
    return g.feed(values, np.int64)


@case(NEW, OLD + ["1.5.1"])
def bincount(g: Graph) -> List[Tensor]:
    def dense(
        values: Values, size: int, weights: Values = NOTHING, dtype: DType = np.float32, index: DType = np.int32, binary: bool = False
    ) -> Tensor:
        return g.DenseBincount(
            input=ints(g, values, index), size=ints(g, size, index), weights=g.feed(weights, dtype), binary_output=binary
        )

    def ragged(splits: Values, values: Values, weights: Values = NOTHING, binary: bool = False) -> Tensor:
        return g.RaggedBincount(
            splits=longs(g, splits), values=longs(g, values), size=longs(g, 3), weights=g.feed(weights, np.float64), binary_output=binary
        )

    def sparse(indices: Values, values: Values, shape: Values, weights: Values = NOTHING) -> Tensor:
        return g.SparseBincount(
            indices=longs(g, indices), values=ints(g, values), dense_shape=longs(g, shape), size=3, weights=g.feed(weights, np.int32)
        )

    return [
        dense([1, 1, 4, 9], 5),
        dense(2, 3),
        dense([[0, 2, 2], [3, 1, 2**40]], 3, [[1, 2, 3], [4, np.inf, np.nan]], index=np.int64),
        dense([[0, 0], [1, 7]], 2, [[0, 0], [-1, 1]], np.int64, binary=True),
        dense(NOTHING, 2),
        dense(np.zeros([2, 0]), 2),
        dense(np.zeros([0, 2]), 2),
        dense([[1]], 0),
        ragged([0, 0, 3, 3, 4, 4], [2, 2, 5, 0], [0.5, 1, 2, 4]),
        ragged([0, 2], [1, 1], binary=True),
        ragged([0], []),
        sparse([[2, 0], [0, 1], [2, 2], [1, 0]], [1, 7, 1, -1], [4, 3], [2, 3, 4, 5]),
        sparse([[0], [4]], [2, 2], [5]),
        sparse([[1, 0, 1]], [0], [2, 2, 2]),
        sparse(np.zeros([0, 2]), [], [2, 2]),
    ]


@case(NEW, OLD)
def count_sparse_output(g: Graph) -> List[Tensor]:
    def dense(values: Values, weights: Values = NOTHING, binary: bool = False, **lengths: Values) -> Tensor:
        return g.DenseCountSparseOutput(values=ints(g, values), weights=g.feed(weights, np.float32), binary_output=binary, **lengths)

    results = [
        dense([5, 1, 5, 0]),
        dense([[3, 3, 9], [2, 0, 7]], [[1, -1, 2], [3, 4, 5]], maxlength=8),
        dense([1, 1], binary=True, minlength=4),
        dense([]),
        dense([4], maxlength=0),
        g.RaggedCountSparseOutput(
            splits=longs(g, [0, 0, 3, 4]), values=longs(g, [2**40, 1, 1, 0]), weights=longs(g, []), binary_output=False
        ),
    ]
    results += [
        g.SparseCountSparseOutput(
            indices=longs(g, indices), values=ints(g, [4, 2]), dense_shape=longs(g, shape), weights=ints(g, [7, 8]), binary_output=False
        )
        for indices, shape in (([[2, 0], [0, 1]], [4, 2]), ([[0], [3]], [4]))
    ]
    return [tensor for result in results for tensor in result]


@case("1.15.5", ["1.10.1"])
def search_sorted(g: Graph) -> List[Tensor]:
    rows, sought = (
        g.feed([[-np.inf, 1, 1, 3], [0, 0, 0, np.inf]], np.float32),
        g.feed([[1, np.nan, -np.inf, 9], [-0.0, np.inf, -1, 2]], np.float32),
    )
    return [
        op(sorted_inputs=a, values=b, out_type=out)
        for op in (g.LowerBound, g.UpperBound)
        for a, b, out in (
            (rows, sought, tf.int32),
            (ints(g, [[1, 5]]), ints(g, [[5, 0, 6]]), tf.int64),
            (g.noise(1, 0), g.noise(1, 2), tf.int32),
        )
    ]


@case("2.4.4", ["2.22.0", "1.10.1"], flags=["--device", "cpu"])
def boosted_trees_bucketize(g: Graph) -> List[Tensor]:
    values = g.feed([-np.inf, -1, 0, 0.5, 2, 3, np.inf, np.nan], np.float32)
    boundaries = [g.feed(b, np.float32) for b in ([0, 0, 2], [], [-np.inf, 1, np.inf], [1])]
    return g.BoostedTreesBucketize(float_values=[values, values, values, g.noise(0)], bucket_boundaries=boundaries)


@case(NEW, ["1.14.0", "1.10.1"])
def ragged_to_dense(g: Graph) -> List[Tensor]:
    def dense(shape: Values, values: Values, default: Values, types: Any, *partitions: Values) -> Tensor:
        return g.RaggedTensorToTensor(
            shape=longs(g, shape),
            values=values,
            default_value=default,
            row_partition_types=types,
            row_partition_tensors=[longs(g, p) for p in partitions],
        )

    words, splits, ids = g.feed([b"a", b"b", b"c", b"d"], object), ["ROW_SPLITS"], ["FIRST_DIM_SIZE", "VALUE_ROWIDS"]
    return [
        dense(-1, words, b"?", splits, [0, 0, 3, 4, 4]),
        dense([2, 5], words, b"", splits, [0, 1, 2, 4]),
        dense([5, 2], words, b"", ids, 3, [0, 0, 0, 1]),
        dense([-1, -1, 1, 2], g.noise(4, 2), g.feed([np.nan, 1], np.float32), splits * 2, [0, 2, 2, 3], [0, 1, 1, 4]),
        dense(-1, g.noise(3, 2, 2), g.noise(2, 1), ids + ["VALUE_ROWIDS"], 3, [0, 0, 2], [0, 0, 1]),
        dense([1, -1], g.feed([True, False, True]), False, splits, [0, 1, 3]),
        dense(-1, g.noise(0), 1.0, splits, [0]),
        dense([-1, 2], g.noise(0), 1.0, ids, 2, []),
    ]


@case(NEW, ["1.10.1"])
def ragged_range_and_gather(g: Graph) -> List[Tensor]:
    def gather(indices: Values, rank: int, *splits: Values) -> List[Tensor]:
        result = g.RaggedGather(
            params_nested_splits=[longs(g, s) for s in splits],
            params_dense_values=g.noise(5, 2),
            indices=ints(g, indices),
            OUTPUT_RAGGED_RANK=rank,
        )
        return result[0] + [result[1]]

    def sparse(values: Values, *splits: Values) -> Tensor:
        return g.RaggedTensorToSparse(rt_nested_splits=[ints(g, s) for s in splits], rt_dense_values=values)

    results = [
        g.RaggedRange(starts=ints(g, [2, 5, 8, 0, -3]), limits=ints(g, [3, 5, 1, -4, 4]), deltas=ints(g, [1, 2, -3, 1, 3])),
        g.RaggedRange(starts=longs(g, 2**40), limits=longs(g, 2**40 + 3), deltas=longs(g, 2), Tsplits=tf.int32),
        g.RaggedRange(starts=0, limits=ints(g, []), deltas=1),
        gather([2, 0, 1, 2], 1, [0, 2, 2, 5]),
        gather([[1, 0], [1, 1]], 3, [0, 1, 3], [0, 2, 2, 5]),
        gather([], 1, [0, 5]),
        gather(1, 1, [0, 1, 3], [0, 2, 2, 5]),
        sparse(g.noise(3), [0, 0, 2, 3]),
        sparse(g.noise(3, 2, 3), [0, 2, 2, 3], [0, 1, 1, 3]),
        sparse(g.noise(0), [0, 0]),
    ]
    return [tensor for result in results for tensor in result]


@case(NEW, ["2.4.4", "1.15.5"])
def ragged_fill_empty_rows(g: Graph) -> List[Tensor]:
    results = [
        g.RaggedFillEmptyRows(value_rowids=longs(g, rows), values=g.noise(len(rows)), nrows=longs(g, count), default_value=-1.0)
        for rows, count in (([1, 1, 3], 5), ([2, 0, 2], 3), ([], 2), ([], 0))
    ]
    return [tensor for result in results for tensor in result] + list(
        g.RaggedFillEmptyRowsGrad(reverse_index_map=longs(g, [1, 3]), grad_values=g.noise(4))
    )


@case(NEW, ["1.10.1", "1.5.1"])
def tensor_scatter_update(g: Graph) -> List[Tensor]:
    def sliced(x: Tensor, begin: Values, end: Values, strides: Values, value: Values, **masks: int) -> Tensor:
        return g.TensorStridedSliceUpdate(input=x, begin=begin, end=end, strides=strides, value=value, **masks)

    return [
        g.TensorScatterUpdate(tensor=g.noise(4, 2), indices=ints(g, [[3], [0], [3]]), updates=g.noise(3, 2)),
        g.TensorScatterUpdate(tensor=g.feed([[b"a", b"b"]], object), indices=longs(g, [[[0, 1]]]), updates=g.feed([[b"z"]], object)),
        g.TensorScatterUpdate(tensor=g.noise(2), indices=ints(g, np.zeros([0, 1])), updates=g.noise(0)),
        sliced(g.noise(4, 3), [3, 1], [0, 2], [-2, 1], g.noise(2), shrink_axis_mask=2),
        sliced(g.noise(2, 3), [0, 1], [0, 0], [1, 1], g.noise(), ellipsis_mask=1, end_mask=2),
    ]


@case(NEW, OLD)
def tensor_scatter_extreme(g: Graph) -> List[Tensor]:
    old, new = g.feed([-np.inf, np.inf, 1, 2, np.nan, -np.inf, np.inf], np.float32), g.feed([-np.inf, np.inf, 5, 0, 3, 1], np.float32)
    return [
        op(tensor=tensor, indices=ints(g, indices), updates=updates)
        for op in (g.TensorScatterMax, g.TensorScatterMin)
        for tensor, indices, updates in (
            (old, [[0], [1], [2], [2], [2], [4]], new),
            (longs(g, [[1, 9], [4, 4]]), [[1], [1]], longs(g, [[3, 7], [5, 6]])),
        )
    ]


@case(NEW, ["2.4.4", "1.10.1"])
def gather_nd(g: Graph) -> List[Tensor]:
    variable = g.VarHandleOp(dtype=tf.float32, shape=[3, 2], shared_name="table")
    g.setup.append(g.AssignVariableOp(resource=variable, value=g.noise(3, 2)))
    ignoring = [
        g.GatherNd(params=params, indices=longs(g, indices), bad_indices_policy="IGNORE")
        for params, indices in (
            (g.noise(2, 3, 2), [[1, 2], [0, 3], [-1, 0], [2**32, 0]]),
            (g.feed([b"a"], object), [[0], [1]]),
            (g.feed([True]), [5]),
        )
    ]
    return ignoring + [g.ResourceGatherNd(resource=variable, indices=ints(g, [[2], [0]]), dtype=tf.float32)]


@case(NEW, ["2.4.4", "1.10.1"])
def sparse_segment_gradients(g: Graph) -> List[Tensor]:
    def arguments(indices: Values, segments: Values) -> Dict[str, Tensor]:
        return {"grad": g.noise(4, 2, 2), "indices": ints(g, indices), "segment_ids": ints(g, segments)}

    outputs = []
    for indices, segments in (([5, 1, 5, 0], [0, 0, 0, 2]), ([], [])):
        outputs.append(g.SparseSegmentSumGrad(output_dim0=7, **arguments(indices, segments)))
        for op in (g.SparseSegmentSumGradV2, g.SparseSegmentMeanGradV2, g.SparseSegmentSqrtNGradV2):
            outputs.extend(op(dense_output_dim0=7, **arguments(indices, segments)))
    return outputs


@case(NEW, ["1.15.5"])
def ragged_row_from_variant(g: Graph) -> List[Tensor]:
    rows = g.RaggedTensorToVariant(
        rt_nested_splits=[tf.constant([0, 2, 2, 3], tf.int64)], rt_dense_values=g.known(3, 2), batched_input=True
    )
    ranks = {"input_ragged_rank": 0, "output_ragged_rank": 0}
    return [g.RaggedTensorFromVariant(encoded_ragged=tf.reshape(rows[i], []), Tvalues=tf.float32, **ranks)[1] for i in range(3)]
