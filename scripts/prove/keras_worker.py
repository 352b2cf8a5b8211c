"""The steps of keras_models.py that need TensorFlow: export FOLDER, or run FOLDER MODEL."""
import os
import sys

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
import numpy as np
import tensorflow as tf

from case import v1


def build(name):
    """Returns a model and an input for it."""
    import keras
    from keras import layers
    keras.utils.set_random_seed(1)
    random = np.random.RandomState(1)
    applications = {"resnet": "ResNet50", "efficientnet": "EfficientNetB0", "convnext": "ConvNeXtTiny", "mobilenet": "MobileNetV3Small"}
    if name in applications:
        model = getattr(keras.applications, applications[name])(weights=None, input_shape=(64, 64, 3), classes=10, classifier_activation=None)
        # Fresh weights shrink the signal, or hide whole blocks behind a scale of zero.
        for weight in model.weights:
            if weight.name in ("gamma", "beta", "bias", "moving_mean") or "layer_scale" in weight.path:
                weight.assign(weight + random.uniform(0, 0.3, weight.shape))
        return model, random.uniform(0, 255, [2, 64, 64, 3]).astype(np.float32)
    if name == "unet":
        x = keras.Input((16, 16, 3))
        y = layers.Conv2D(8, 3, padding="same", dilation_rate=2, activation="leaky_relu")(x)
        y = layers.GroupNormalization(2)(layers.Conv2D(8, 3, strides=2, padding="same", groups=2, activation="gelu")(y))
        y = layers.Concatenate()([layers.UpSampling2D(interpolation="bilinear")(y), layers.UpSampling2D()(y), layers.Conv2DTranspose(4, 3, 2, "same")(y)])
        return keras.Model(x, layers.SeparableConv2D(3, 3, activation="softmax")(y)), random.rand(2, 16, 16, 3).astype(np.float32)
    x = keras.Input((12,), dtype="int32")
    y = layers.Embedding(50, 16, mask_zero=True)(x)
    if name == "lstm":
        y = layers.GRU(8)(layers.Bidirectional(layers.LSTM(8, return_sequences=True))(y))
    else:
        y = layers.LayerNormalization()(y + layers.MultiHeadAttention(2, 8)(y, y, use_causal_mask=True))
        y = layers.Concatenate()([layers.GlobalAveragePooling1D()(y), layers.GlobalMaxPooling1D()(layers.Conv1D(8, 3, activation="gelu")(y))])
    words = random.randint(1, 50, [3, 12]).astype(np.int32)
    words[0, 8:] = 0
    return keras.Model(x, layers.Dense(4)(y)), words


def export(folder):
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
    model, x = build(os.path.basename(folder))
    spec = tf.TensorSpec([None] + list(x.shape[1:]), x.dtype, "x")
    model.export(os.path.join(folder, "saved"), input_signature=[spec], verbose=False)
    frozen = convert_variables_to_constants_v2(tf.function(lambda x: model(x)).get_concrete_function(spec))
    tf.io.write_graph(frozen.graph, folder, "frozen.pb", as_text=False)
    np.savez(os.path.join(folder, "io.npz"), x=x, y=model(x).numpy())


def run(folder, path):
    io = np.load(os.path.join(folder, "io.npz"))
    if os.path.isdir(path) and tf.__version__ >= "2":
        loaded = tf.saved_model.load(path)
        (y,) = loaded.signatures["serving_default"](x=tf.constant(io["x"])).values()
    else:
        with tf.Graph().as_default(), v1.Session() as session:
            feed, fetch = "x:0", "Identity:0"
            if os.path.isdir(path):
                signature = v1.saved_model.loader.load(session, ["serve"], path).signature_def["serving_default"]
                feed, fetch = signature.inputs["x"].name, list(signature.outputs.values())[0].name
            else:
                with open(path, "rb") as f:
                    tf.import_graph_def(v1.GraphDef.FromString(f.read()), name="")
            y = session.run(fetch, {feed: io["x"]})
    np.testing.assert_allclose(y, io["y"], rtol=1e-4, atol=1e-4 * np.abs(io["y"]).max())


if __name__ == "__main__":
    {"export": export, "run": run}[sys.argv[1]](*sys.argv[2:])
