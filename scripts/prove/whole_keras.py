"""Whole Keras 3 networks with random weights, for whole_models.py. Each is there as a SavedModel, and as TensorFlow freezes it."""
from typing import Any, Callable, Dict, Tuple

import numpy as np
import tensorflow as tf
from hints import Values
from whole_calls import Calls
from whole_record import MODELS, RANDOM, by_tensor, recorded

Network = Tuple[Any, Values]


def application(name: str, size: int) -> Network:
    net = getattr(tf.keras.applications, name)(weights=None, input_shape=(size, size, 3), classifier_activation=None)
    images = RANDOM.uniform(0, 255, (2, size, size, 3)).astype(np.float32)
    # Fresh weights hide whole blocks behind a scale of zero, and without real statistics the output hardly depends on the input.
    for weight in net.weights:
        if weight.name in ("gamma", "beta", "bias") or "layer_scale" in weight.path:
            weight.assign(weight + RANDOM.uniform(0, 0.3, weight.shape))
    for layer in net.layers:
        if isinstance(layer, tf.keras.layers.BatchNormalization):
            layer.momentum = 0.0
    net(images, training=True)
    return net, images


def unet() -> Network:
    layers = tf.keras.layers
    x = tf.keras.Input((16, 16, 3))
    y = layers.Conv2D(8, 3, padding="same", dilation_rate=2, activation="leaky_relu")(x)
    y = layers.GroupNormalization(2)(layers.Conv2D(8, 3, strides=2, padding="same", groups=2, activation="gelu")(y))
    larger = [layers.UpSampling2D(interpolation="bilinear"), layers.UpSampling2D(), layers.Conv2DTranspose(4, 3, 2, "same")]
    y = layers.SeparableConv2D(3, 3, activation="softmax")(layers.Concatenate()([layer(y) for layer in larger]))
    return tf.keras.Model(x, y), RANDOM.rand(2, 16, 16, 3).astype(np.float32)


def text(attention: bool) -> Network:
    layers = tf.keras.layers
    x = tf.keras.Input((12,), dtype="int32")
    y = layers.Embedding(50, 16, mask_zero=True)(x)
    if attention:
        y = layers.LayerNormalization()(y + layers.MultiHeadAttention(2, 8, dropout=0.1)(y, y, use_causal_mask=True))
        peaks = layers.GlobalMaxPooling1D()(layers.Conv1D(8, 3, activation="gelu")(y))
        y = layers.Concatenate()([layers.GlobalAveragePooling1D()(y), peaks])
    else:
        y = layers.GRU(8)(layers.Bidirectional(layers.LSTM(8, return_sequences=True))(y))
    words = RANDOM.randint(1, 50, [3, 12]).astype(np.int32)
    words[0, 8:] = 0
    return tf.keras.Model(x, layers.Dense(4)(y)), words


NETWORKS: Dict[str, Callable[[], Network]] = {
    "resnet50": lambda: application("ResNet50", 224),
    "efficientnet": lambda: application("EfficientNetB0", 224),
    "convnext": lambda: application("ConvNeXtTiny", 64),
    "mobilenet": lambda: application("MobileNetV3Small", 64),
    "unet": unet,
    "lstm": lambda: text(attention=False),
    "attention": lambda: text(attention=True),
}


def exporter(network: Callable[[], Network], frozen: bool) -> Callable[[], Calls]:
    def export() -> Calls:
        from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

        tf.keras.utils.set_random_seed(0)
        net, x = network()
        spec = tf.TensorSpec([None, *x.shape[1:]], x.dtype, "x")
        if not frozen:
            net.export("model", input_signature=[spec], verbose=False)
            return recorded(x=x)
        function = convert_variables_to_constants_v2(tf.function(lambda x: net(x)).get_concrete_function(spec))
        tf.io.write_graph(function.graph, ".", "model.pb", as_text=False)
        return by_tensor("model.pb", {"x:0": x}, {"Identity:0": net(x)})

    return export


for key, build in NETWORKS.items():
    MODELS[key], MODELS[key + "_frozen"] = exporter(build, frozen=False), exporter(build, frozen=True)
