"""Converts the models of the benchmark, or with --testdata those of the tests.

Usage: PYTHON scripts/lite/convert.py FOLDER [--testdata], with TensorFlow in PYTHON.

The weights are random, and scaled on sample data so that every layer's values stay in a useful range.
"""

from __future__ import annotations

import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers


def dense() -> Any:
    x = keras.Input((32,), name="features")
    return keras.Model(x, layers.Dense(4)(layers.Dense(32, activation="relu", bias_initializer="random_normal")(x)))


def transformer() -> Any:
    x = given = keras.Input((64, 128))
    for _ in range(4):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 32)(x, x))
        x = layers.LayerNormalization()(x + layers.Dense(128)(layers.Dense(512, activation="gelu")(x)))
    return keras.Model(given, layers.Dense(10)(layers.GlobalAveragePooling1D()(x)))


def mobilenet() -> Any:
    model = keras.applications.MobileNetV2(weights=None, classifier_activation=None)
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(samples(model, 4), training=True)
    return model


def samples(model: Any, count: int) -> Any:
    return np.random.default_rng(0).uniform(-1, 1, (count, *model.input_shape[1:])).astype(np.float32)


def convert(model: Any, name: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as saved:
        model.export(saved, verbose=False)
        for kind in "dynamic", "int8":
            converter = tf.lite.TFLiteConverter.from_saved_model(saved)
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            if kind == "int8":
                converter.representative_dataset = lambda: ([sample[None]] for sample in samples(model, 8))
            (folder / f"{name}-{kind}.tflite").write_bytes(converter.convert())


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    keras.utils.set_random_seed(0)
    for make in (dense,) if "--testdata" in sys.argv else (mobilenet, transformer):
        convert(make(), make.__name__, folder)
    if "--testdata" in sys.argv:
        with zipfile.ZipFile(folder / "dense-dynamic.tflite", "a") as labels:
            labels.writestr(zipfile.ZipInfo("labels.txt"), "north\neast\nsouth\nwest\n")


if __name__ == "__main__":
    main()
