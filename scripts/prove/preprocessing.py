"""Strings, examples and image files."""

import struct
import zlib
from typing import Any, List

import numpy as np
import tensorflow as tf
from case import Graph, case, v1
from hints import DType, Tensor, Values

NEW = "2.22.0"
WORDS = [b"", b"Zebra @[`{ az", "Grüße €\U0001f600".encode(), b"\xff\x80A\x00b", b""]


def strings(g: Graph, values: Values) -> Tensor:
    return g.feed(values, object)


@case(NEW, ["1.14.0", "1.10.1"])
def string_ngrams(g: Graph) -> List[Tensor]:
    def ngrams(
        widths: Values,
        pad: int,
        short: bool = False,
        data: Values = (b"a", b"", b"c", b"d", b"e", b"f", b"g"),
        splits: Values = (0, 4, 4, 5, 7),
        dtype: DType = np.int64,
    ) -> Tensor:
        return g.StringNGrams(
            data=strings(g, data),
            data_splits=g.feed(splits, dtype),
            separator="|",
            ngram_widths=widths,
            left_pad="<",
            right_pad=">",
            pad_width=pad,
            preserve_short_sequences=short,
        )

    results = [
        ngrams([2], 0),
        ngrams([3, 1, 2], -1),
        ngrams([4], 1, dtype=np.int32),
        ngrams([5, 6], 1, True),
        ngrams([3], 0, True),
        ngrams([2], 4),
        ngrams([2], -1, data=[], splits=[0, 0]),
        ngrams([9], 0),
        ngrams([], 1, True),
    ]
    return [tensor for result in results for tensor in result]


@case("1.15.5", ["1.14.0", "1.10.1"])
def unsorted_segment_join(g: Graph) -> List[Tensor]:
    def join(inputs: Values, ids: Values, count: int) -> Tensor:
        return g.UnsortedSegmentJoin(inputs=strings(g, inputs), segment_ids=g.feed(ids, np.int64), num_segments=count, separator=", ")

    return [
        join([b"", b"a", b"b", b"", b"c", b"d"], [2, 2, 0, 2, 2, 0], 4),
        join([[b"a", b""], [b"c", b"d"]], [1, 1], 2),
        join([[b"a", b"b"], [b"c", b"d"]], [[1, 0], [0, 0]], 2),
        join([], [], 2),
        join([b"x"] * 20 + [b"y"] * 20, [0, 1] * 20, 2),
    ]


@case(NEW, ["1.11.0", "1.10.1"])
def string_length_and_case(g: Graph) -> List[Tensor]:
    inputs = [strings(g, values) for values in (WORDS, b"One", [[b""], [b""]], [])]
    return [
        t
        for x in inputs
        for t in (g.StringLength(input=x), g.StringLength(input=x, unit="UTF8_CHAR"), g.StringLower(input=x), g.StringUpper(input=x))
    ]


def example(**features: Values) -> bytes:
    made = tf.train.Example()
    for key, values in features.items():
        feature = made.features.feature[key]
        (feature.bytes_list if isinstance(values[0], bytes) else feature.float_list).value.extend(values)
    return made.SerializeToString(deterministic=True)


@case(NEW, ["1.15.5", "1.10.1"])
def parse_example_any_rank(g: Graph) -> List[Tensor]:
    def parse(serialized: Values, shape: Values, ragged: int) -> List[Tensor]:
        result = g.ParseExampleV2(
            serialized=g.feed(serialized, object, shape),
            names=tf.constant([], tf.string),
            sparse_keys=["tags"],
            dense_keys=["size", "steps"],
            ragged_keys=tf.constant(["notes"] * ragged, tf.string),
            dense_defaults=[tf.constant([7.0, 8.0]), tf.constant(-1.0)],
            num_sparse=1,
            sparse_types=[tf.string],
            ragged_value_types=[tf.float32] * ragged,
            ragged_split_types=[tf.int32] * ragged,
            dense_shapes=[[2], [None, 1]],
        )
        return [tensor for part in result for tensor in part]

    full, bare = example(size=[1, 2], steps=[1, 2, 3], tags=[b"a", b"b"], notes=[4, 5]), example()
    return (
        parse(full, None, 0)
        + parse(bare, [], 0)
        + parse([bare, full], None, 0)
        + parse([], None, 0)
        + parse([full, bare, full], [None], 1)
        + parse(full, None, 1)
        + parse(bare, [], 1)
    )


def bmp(pixels: Values, top_down: bool = False) -> bytes:
    height, width, depth = pixels.shape
    rows = b"".join(row.tobytes().ljust((width * depth + 3) // 4 * 4, b"\0") for row in pixels)
    return b"BM" + struct.pack("<IIIIiiHH24x", 54 + len(rows), 0, 54, 40, width, -height if top_down else height, 1, 8 * depth) + rows


def png(pixels: Values) -> bytes:
    def chunk(kind: bytes, data: Values) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, depth = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, {1: 0, 3: 2, 4: 6}[depth], 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)))
        + chunk(b"IEND", b"")
    )


def gif(*colours: int) -> bytes:
    """Returns an animation of one pixel."""
    frames = b"".join(b",\0\0\0\0\1\0\1\0\0\2\2" + (b"L\1" if colour else b"D\1") + b"\0" for colour in colours)
    return b"GIF89a\1\0\1\0\x80\0\0" + bytes([10, 20, 30, 250, 240, 230]) + frames + b";"


@case(NEW, ["2.3.4", "1.14.0", "1.10.1"])
def decode_image(g: Graph) -> List[Tensor]:
    def pixels(depth: int, dtype: DType = np.uint8) -> Values:
        return g.random.randint(0, np.iinfo(dtype).max, [2, 3, depth]).astype(dtype)

    def decode(contents: bytes, **attrs: Any) -> Tensor:
        return g.DecodeImage(contents=strings(g, contents), **attrs)

    with tf.Graph().as_default(), v1.Session() as session:
        jpeg = session.run(tf.io.encode_jpeg(pixels(3)))
    files = [jpeg, png(pixels(3)), png(pixels(1, np.uint16)), gif(1, 0), bmp(pixels(3))]
    return [decode(contents, dtype=dtype) for dtype in (tf.uint8, tf.uint16, tf.float32) for contents in files] + [
        decode(gif(1, 0), channels=3, expand_animations=False),
        decode(jpeg, channels=1),
        decode(png(pixels(4)), channels=3, expand_animations=False),
        decode(bmp(pixels(4), top_down=True)),
        decode(bmp(pixels(1))),
        decode(bmp(pixels(1)), channels=4),
        decode(bmp(pixels(4)), channels=3),
        decode(bmp(pixels(3)), channels=4),
    ]


@case(NEW, ["1.15.5", "1.12.3"])
def parse_sequence_example(g: Graph) -> List[Tensor]:
    full = tf.train.SequenceExample()
    full.context.feature["tags"].bytes_list.value.append(b"a")
    for step in ([1, 2], [3, 4]):
        for key in ("points", "extra", "loose"):
            full.feature_lists.feature_list[key].feature.add().int64_list.value.extend(step)
    bare = tf.train.SequenceExample()
    bare.feature_lists.feature_list["points"].feature.add().int64_list.value.extend([5, 6])
    records = [record.SerializeToString(deterministic=True) for record in (full, bare)]
    context = {"tags": tf.io.VarLenFeature(tf.string), "age": tf.io.FixedLenFeature([], tf.float32, 7.0)}
    lists = {
        "points": tf.io.FixedLenSequenceFeature([2], tf.int64),
        "extra": tf.io.FixedLenSequenceFeature([2], tf.int64, allow_missing=True),
        "loose": tf.io.VarLenFeature(tf.int64),
    }
    for serialized in (g.feed(records, object, [None]), g.feed(records[0], object), g.feed(records[1], object, [])):
        tf.io.parse_sequence_example(serialized, context, lists)
    return [t for op in v1.get_default_graph().get_operations() if op.type == "ParseSequenceExampleV2" for t in op.outputs]
