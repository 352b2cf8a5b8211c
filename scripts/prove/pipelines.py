"""The versions of tf.data ops."""

from typing import Any, Dict, List

import numpy as np
import tensorflow as tf
from case import Graph, case, v1
from hints import Op, Tensor, Values
from preprocessing import example

NEW = "2.22.0"


def spec(*shape: Values) -> Dict[str, Any]:
    return {"output_types": [tf.int64], "output_shapes": [shape]}


def long(value: Values) -> Tensor:
    return tf.constant(value, tf.int64)


def numbers(g: Graph, count: int) -> Tensor:
    return g.RangeDataset(start=long(0), stop=g.feed(count, np.int64), step=long(1), **spec())


def first_elements(g: Graph, dataset: Tensor, count: int = 1, iterator: Tensor = None, **types: Any) -> List[Tensor]:
    """Returns the elements in order, or up to count of them."""
    if iterator is None:
        iterator = g.Iterator(shared_name="", container="", **types)
    last, elements = g.MakeIterator(dataset=dataset, iterator=iterator), []
    for _ in range(count):
        with tf.control_dependencies([last]):
            (last,) = g.IteratorGetNext(iterator=iterator, **types)
        elements.append(last)
    return elements


def function_of_number(body: Op) -> Op:
    made = tf.function(body).get_concrete_function(tf.TensorSpec([], tf.int64))
    made.add_to_graph(v1.get_default_graph())
    return made


@case(NEW, ["2.1.4", "1.14.0"])
def dataset_versions(g: Graph) -> List[Tensor]:
    square = function_of_number(lambda n: n * n)
    upto = function_of_number(lambda n: g.RangeDataset(start=long(0), stop=n, step=long(1), **spec()))
    mapped = g.ParallelMapDatasetV2(
        input_dataset=numbers(g, 5), other_arguments=[], num_parallel_calls=long(-1), f=square, deterministic="true", **spec()
    )
    mixed = g.ParallelInterleaveDatasetV4(
        input_dataset=mapped,
        other_arguments=[],
        cycle_length=long(2),
        block_length=long(2),
        buffer_output_elements=long(-1),
        prefetch_input_elements=long(-1),
        num_parallel_calls=long(2),
        f=upto,
        **spec(),
    )
    tuned = g.FinalizeDataset(input_dataset=g.OptionsDataset(input_dataset=mixed, serialized_options="", **spec()), **spec())
    batches = g.ParallelBatchDataset(
        input_dataset=tuned, batch_size=long(7), num_parallel_calls=long(2), drop_remainder=False, **spec(None)
    )
    return first_elements(g, batches, 5, g.AnonymousIteratorV3(**spec(None)), **spec(None))


@case("1.14.0", ["1.10.1", "1.5.1"])
def dataset_first_versions(g: Graph) -> List[Tensor]:
    with open("records.bin", "wb") as f:
        f.write(b"abcdef")
    text: Dict[str, Any] = {"output_types": [tf.string], "output_shapes": [[]]}
    records = g.FixedLengthRecordDatasetV2(
        filenames="records.bin", header_bytes=long(1), record_bytes=long(2), footer_bytes=long(1), buffer_size=long(64), compression_type=""
    )
    mixed = tf.data.Dataset.range(4).interleave(tf.data.Dataset.range, 2, 1, num_parallel_calls=2)._variant_tensor
    batches = g.BatchDatasetV2(
        input_dataset=g.ModelDataset(input_dataset=mixed, **spec()), batch_size=long(4), drop_remainder=False, **spec(None)
    )
    padded = g.PaddedBatchDatasetV2(
        input_dataset=batches,
        batch_size=long(3),
        padded_shapes=[long([-1])],
        padding_values=[long(9)],
        drop_remainder=False,
        output_shapes=[[None, None]],
    )
    return first_elements(g, padded, **spec(None, None)) + first_elements(g, records, 2, **text)


@case(NEW, ["2.1.4"])
def dataset_of_examples(g: Graph) -> List[Tensor]:
    with tf.io.TFRecordWriter("examples.records") as f:
        f.write(example(size=[1, 2]))
    records = g.TFRecordDataset(filenames=["examples.records"], compression_type="", buffer_size=long(64))
    batches = g.BatchDatasetV2(
        input_dataset=records, batch_size=long(2), drop_remainder=False, output_types=[tf.string], output_shapes=[[None]]
    )
    sizes: Dict[str, Any] = {"output_types": [tf.float32], "output_shapes": [[None, 2]]}
    parsed = g.ParseExampleDatasetV2(
        input_dataset=batches,
        num_parallel_calls=long(1),
        dense_defaults=[tf.zeros([2])],
        sparse_keys=[],
        dense_keys=["size"],
        sparse_types=[],
        dense_shapes=[[2]],
        deterministic="false",
        **sizes,
    )
    return first_elements(g, parsed, **sizes)


def two_rows(g: Graph) -> Tensor:
    return g.TensorSliceDataset(components=[g.feed([[3, 1, 3], [1, 4, 5]], np.int64)], output_shapes=[[3]])


@case(NEW, ["1.14.0"])
def dataset_names_experimental(g: Graph) -> List[Tensor]:
    dataset = two_rows(g)
    for op in (g.UnbatchDataset, g.IgnoreErrorsDataset, g.UniqueDataset):
        dataset = op(input_dataset=dataset, **spec())
    return first_elements(g, dataset, 4, **spec()) + [g.DatasetCardinality(input_dataset=numbers(g, 3))]


@case("1.14.0", ["1.10.1"])
def dataset_names_plain(g: Graph) -> List[Tensor]:
    return first_elements(g, g.ExperimentalUnbatchDataset(input_dataset=two_rows(g), **spec()), 4, **spec())


@case(NEW, ["2.2.3", "1.15.5", "1.14.0"])
def dataset_stand_ins(g: Graph) -> List[Tensor]:
    cached = g.CacheDatasetV2(input_dataset=numbers(g, 9), filename="", cache=g.DummyMemoryCache(), **spec())
    seeds = {"seed": long(1), "seed2": long(2), "seed_generator": g.DummySeedGenerator()}
    shuffled = [
        g.ShuffleDatasetV3(input_dataset=cached, buffer_size=long(5), reshuffle_each_iteration=anew, **seeds, **spec())
        for anew in (True, False)
    ]
    twice = [g.RepeatDataset(input_dataset=dataset, count=long(2), **spec()) for dataset in shuffled]
    return [
        first_elements(g, g.BatchDatasetV2(input_dataset=dataset, batch_size=long(18), drop_remainder=False, **spec(None)), **spec(None))[0]
        for dataset in twice
    ]


@case(NEW, ["1.15.5", "1.14.0"])
def dataset_scan(g: Graph) -> List[Tensor]:
    step = tf.function(lambda total, n: (total + n, total)).get_concrete_function(*[tf.TensorSpec([], tf.int64)] * 2)
    step.add_to_graph(v1.get_default_graph())
    sums = g.ScanDataset(
        input_dataset=numbers(g, 4), initial_state=[long(1)], other_arguments=[], f=step, use_default_device=False, **spec()
    )
    return first_elements(g, sums, 4, **spec())
