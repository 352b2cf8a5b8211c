"""The steps of benchmark.py that need TensorFlow 2 with Keras 3.

Usage: benchmark_models.py export resnet50|bert|layers|small FOLDER
       benchmark_models.py load FOLDER          prints the seconds that loading took, on the clock and of CPU
       benchmark_models.py freeze FOLDER FILE

The weights are random, since their values cost nothing.
"""

import sys
import time
from typing import Any

import tensorflow as tf


def bert() -> Any:
    """The encoder and pooler of BERT-base, which have 109 million weights."""
    layers = tf.keras.layers
    words, segments, mask = (tf.keras.Input((128,), dtype="int32", name=name) for name in ("words", "segments", "mask"))
    places = tf.keras.ops.cumsum(mask, axis=1)
    x = layers.Embedding(30522, 768)(words) + layers.Embedding(2, 768)(segments) + layers.Embedding(512, 768)(places)
    x = layers.LayerNormalization(epsilon=1e-12)(x)
    for _ in range(12):
        attended = layers.MultiHeadAttention(12, 64, dropout=0.1)(x, x, attention_mask=mask[:, None, :])
        x = layers.LayerNormalization(epsilon=1e-12)(x + layers.Dropout(0.1)(attended))
        fed = layers.Dense(768)(layers.Dense(3072, activation="gelu")(x))
        x = layers.LayerNormalization(epsilon=1e-12)(x + layers.Dropout(0.1)(fed))
    return tf.keras.Model([words, segments, mask], [x, layers.Dense(768, activation="tanh")(x[:, 0])])


def dense(count: int, width: int, folder: str) -> None:
    model = tf.Module()
    model.weights = [tf.Variable(tf.random.normal([width, width], stddev=1 / 32)) for _ in range(count)]

    def serve(x: Any) -> Any:
        for w in model.weights:
            x = tf.tanh(x @ w)
        return x

    tf.saved_model.save(model, folder, tf.function(serve, input_signature=[tf.TensorSpec([None, width], name="x")]))


def export(name: str, folder: str) -> None:
    if name in ("resnet50", "bert"):
        (bert() if name == "bert" else tf.keras.applications.ResNet50(weights=None)).export(folder, verbose=False)
    else:
        dense(*{"layers": (128, 1024), "small": (8, 32)}[name], folder)


def load(folder: str) -> None:
    start, cpu = time.perf_counter(), time.process_time()
    tf.saved_model.load(folder)
    print(time.perf_counter() - start, time.process_time() - cpu)


def freeze(folder: str, path: str) -> None:
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    model = tf.saved_model.load(folder)
    frozen = convert_variables_to_constants_v2(model.signatures["serving_default"])
    tf.io.write_graph(frozen.graph.as_graph_def(), ".", path, as_text=False)


if __name__ == "__main__":
    steps: dict[str, Any] = {step.__name__: step for step in (export, load, freeze)}
    steps[sys.argv[1]](*sys.argv[2:])
