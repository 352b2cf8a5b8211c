"""Exports four Keras models with random weights, each with an input and its output.

Usage, in TensorFlow 2.16 or later: export_keras.py FOLDER
"""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf


def lstm() -> keras.Model:
    ids = keras.Input((None,), dtype="int32")
    x = keras.layers.Embedding(100, 16, mask_zero=True)(ids)
    x = keras.layers.Bidirectional(keras.layers.LSTM(24, return_sequences=True))(x)
    return keras.Model(ids, keras.layers.Dense(5)(keras.layers.LSTM(12)(x)))


def attention() -> keras.Model:
    ids = keras.Input((12,), dtype="int32")
    x = keras.layers.Embedding(100, 32)(ids)
    for _ in range(2):
        x = keras.layers.LayerNormalization()(x + keras.layers.MultiHeadAttention(4, 8, dropout=0.1)(x, x, use_causal_mask=True))
        x = keras.layers.LayerNormalization()(x + keras.layers.Dense(32)(keras.layers.Dense(64, activation="gelu")(x)))
    return keras.Model(ids, keras.layers.Dense(5)(keras.layers.GlobalAveragePooling1D()(x)))


def calibrated(model: keras.Model, images: np.ndarray) -> keras.Model:
    """Gives batch norm real statistics. Without them the output hardly depends on the input."""
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(images, training=True)
    return model


def main(folder: Path) -> None:
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    images = random.uniform(0, 255, (2, 224, 224, 3)).astype(np.float32)
    ids = random.integers(0, 100, (3, 12), dtype=np.int32)
    ids[0, 8:] = 0
    for name, model, x in [
        ("resnet50", calibrated(keras.applications.ResNet50(weights=None, classifier_activation=None), images), images),
        ("efficientnet-b0", calibrated(keras.applications.EfficientNetB0(weights=None, classifier_activation=None), images), images),
        ("lstm", lstm(), ids),
        ("attention", attention(), ids),
    ]:
        model.export(folder / name, verbose=False)
        (y,) = tf.saved_model.load(str(folder / name)).signatures["serving_default"](tf.constant(x)).values()
        np.savez(folder / (name + ".npz"), in0=x, out0=y)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
