"""Writes the checkpoints in this folder. Run it here, in TensorFlow 2.

Element i of every tensor is i, or for strings "s" repeated i times.
"""

import math

import tensorflow as tf


def counting(shape: list[int], dtype: tf.DType) -> tf.Tensor:
    numbers = range(math.prod(shape))
    flat = tf.constant(["s" * i for i in numbers]) if dtype == tf.string else tf.cast(list(numbers), dtype)
    return tf.reshape(flat, shape)


def save(prefix: str, rows: list[tuple[str, str, tf.Tensor]]) -> None:
    names, slices, tensors = (list(column) for column in zip(*rows))
    tf.raw_ops.SaveV2(prefix=prefix, tensor_names=names, shape_and_slices=slices, tensors=tensors)


plain = [
    ("float", "", counting([2, 3], tf.float32)),
    ("scalar", "", counting([], tf.int64)),
    ("empty", "", counting([0, 3], tf.float32)),
    ("half", "", counting([3], tf.float16)),
    ("bool", "", counting([2], tf.bool)),
    ("strings", "", counting([2, 2], tf.string)),
]
save("plain", plain)

grid, words, long = counting([4, 6], tf.int32), counting([2, 3], tf.string), counting([200], tf.uint8)
first = [
    ("grid", "4 6 0,1:-", grid[:1]),
    ("grid", "4 6 1,3:4,2", grid[1:, 4:]),
    ("words", "2 3 -:0,1", words[:, :1]),
    ("long", "200 130,70", long[130:]),
]
save("first", first)
second = [
    ("grid", "4 6 1,3:0,4", grid[1:, :4]),
    ("words", "2 3 -:1,2", words[:, 1:]),
    ("long", "200 0,130", long[:130]),
]
save("second", second)
tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=["first", "second"], destination_prefix="sliced")

save("variant", [("lists", "", tf.stack([tf.raw_ops.OptionalFromValue(components=[grid])] * 2))])

names, slices, tensors = (list(column) for column in zip(*plain))
tf.raw_ops.Save(filename="v1.ckpt", tensor_names=names, data=tensors)
for i, rows in enumerate([first, second]):
    names, slices, tensors = (list(column) for column in zip(*rows))
    tf.raw_ops.SaveSlices(filename=f"v1-sliced-0000{i}-of-00002", tensor_names=names, shapes_and_slices=slices, data=tensors)
