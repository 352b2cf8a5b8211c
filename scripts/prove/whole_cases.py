"""The models of whole_models.py, and its steps that need TensorFlow.

It reads a JSON list of requests, {"build": NAME, "folder": ...} or {"run": MODEL, "folder": ...}, and prints a list of
what went wrong with each. A model is a function that writes it to the working directory, and returns how to call it.
"""
import json
import os
import sys
from pathlib import Path
from typing import Any, Callable, Dict, List, NamedTuple

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
sys.path.append(str(Path(__file__).resolve().parents[2] / "internal/verify/tfrun"))
import numpy as np  # noqa: E402
import runner  # noqa: E402
import tensorflow as tf  # noqa: E402
from hints import Tensor, Values  # noqa: E402
from runner import v1  # noqa: E402
from tensorflow.core.protobuf import saved_model_pb2  # noqa: E402

RANDOM = np.random.RandomState(0)
SIGNATURE = "serving_default"


class Calls(NamedTuple):
    """Values by the keys of a SavedModel's signature, or else by tensor. "y:0/x:0" is a gradient, built after loading."""

    model: str
    inputs: Dict[str, Values]
    outputs: Dict[str, Values]


MODELS: Dict[str, Callable[[], Calls]] = {}


def model(build: Callable[[], Calls]) -> Callable[[], Calls]:
    MODELS[build.__name__] = build
    return build


def noise(*dims: int) -> Values:
    return RANDOM.standard_normal(dims).astype(np.float32)


def recorded(**inputs: Values) -> Calls:
    """Calls the SavedModel that was just written."""
    loaded = tf.saved_model.load("model")  # Its variables live only as long as it does.
    outputs = loaded.signatures[SIGNATURE](**{key: tf.constant(value) for key, value in inputs.items()})
    return Calls("model", inputs, {key: value.numpy() for key, value in outputs.items()})


@model
def training_signature() -> Calls:
    m = tf.Module()
    m.w = tf.Variable(noise(3, 2))
    serve = tf.function(lambda x: {"y": tf.tanh(x @ m.w)}, input_signature=[tf.TensorSpec([None, 3])])
    m.train = tf.function(lambda seed: m.w.assign(tf.random.experimental.stateless_shuffle(m.w, seed)))
    tf.saved_model.save(m, "model", {SIGNATURE: serve, "train": m.train.get_concrete_function(tf.TensorSpec([2], tf.int32))})
    return recorded(x=noise(4, 3))


@model
def recurrent() -> Calls:
    x = tf.keras.Input((None, 3), name="x")
    tf.keras.Model(x, tf.keras.layers.Dense(2)(tf.keras.layers.GRU(4)(x))).export("model", verbose=False)
    return recorded(x=noise(2, 5, 3))


@model
def vocabulary() -> Calls:
    Path("words.txt").write_text("a\nb\nc d\n")
    m = tf.Module()
    m.ids = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1), 3)
    m.rows = tf.Variable(noise(4, 2))
    serve = tf.function(lambda words: {"y": tf.gather(m.rows, m.ids.lookup(words))}, input_signature=[tf.TensorSpec([None], tf.string)])
    tf.saved_model.save(m, "model", serve)
    os.remove("words.txt")
    return recorded(words=np.array([b"c d", b"zebra", b"a"], object))


@model
def custom_gradient() -> Calls:
    m = tf.Module()
    m.w = tf.Variable(noise(3, 3))
    m.serve = tf.function(lambda x: {"y": tf.nn.silu(x @ m.w)}, input_signature=[tf.TensorSpec([None, 3])])
    tf.saved_model.save(m, "model", m.serve)
    return recorded(x=noise(2, 3))


@model
def keras3_saved() -> Calls:
    """tf.saved_model.save, in place of Keras 3's export."""
    x = tf.keras.Input((3,), name="x")
    net = tf.keras.Model(x, tf.keras.layers.Dense(2)(tf.keras.layers.LayerNormalization()(tf.keras.layers.Dense(4)(x))))
    tf.saved_model.save(net, "model", tf.function(lambda x: {"y": net(x)}, input_signature=[tf.TensorSpec([None, 3])]))
    return recorded(x=noise(2, 3))


@model
def keras2_trained() -> Calls:
    x = tf.keras.Input((3,), name="x")
    net = tf.keras.Model(x, tf.keras.layers.Dense(2)(x))
    net.compile("adam", "mse")
    net.fit(noise(8, 3), noise(8, 2), verbose=0)
    net.save("model")
    return recorded(x=noise(2, 3))


def placeholder(*dims: int) -> Tensor:
    return v1.placeholder(tf.float32, dims, name="x")


@model
def loop_to_train() -> Calls:
    """LeakyRelu becomes several nodes, in a branch in a loop."""
    v1.disable_control_flow_v2()
    with tf.Graph().as_default(), v1.Session() as session:
        x, fed = placeholder(2, 3), noise(2, 3)

        def step(i: Tensor, t: Tensor) -> List[Tensor]:
            return [i + 1, tf.cond(i > 0, lambda: tf.nn.leaky_relu(t * 1.5), lambda: tf.nn.leaky_relu(-t, 0.4))]

        y = tf.identity(tf.while_loop(lambda i, _: i < 3, step, [0, x])[1], name="y")
        v1.train.export_meta_graph("model.meta")
        outputs = session.run({"y:0": y, "y:0/x:0": tf.gradients(y, x)[0]}, {x: fed})
    v1.enable_control_flow_v2()
    return Calls("model.meta", {"x:0": fed}, outputs)


@model
def batch_norm_gradient() -> Calls:
    """A MetaGraph records shapes, and those of FusedBatchNormGrad changed."""
    with tf.Graph().as_default(), v1.Session() as session:
        x, fed = placeholder(2, 2, 2, 3), noise(2, 2, 2, 3)
        normal = tf.nn.fused_batch_norm(x, noise(3), noise(3), noise(3), np.abs(noise(3)), is_training=False)[0]
        y = tf.identity(tf.gradients(tf.square(normal), x)[0], name="y")
        v1.train.export_meta_graph("model.meta")
        return Calls("model.meta", {"x:0": fed}, {"y:0": session.run(y, {x: fed})})


def damaged(compute: Callable[[Tensor], Tensor], damage: Callable[[Any], Any] = lambda graph: graph) -> Calls:
    """Records a sound graph's first run, and writes what TensorFlow's own freezer and a further tool make of it."""
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x, fed = placeholder(4, 3), noise(4, 3)
        y = tf.identity(compute(x), name="y")
        session.run(v1.global_variables_initializer())
        frozen = v1.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
        Path("model.pb").write_bytes(damage(frozen).SerializeToString())
        return Calls("model.pb", {"x:0": fed}, {"y:0": session.run(y, {x: fed})})


@model
def frozen_moving_average() -> Calls:
    """Batch norm as it was once written: the averages are updated in one branch."""

    def compute(x: Tensor) -> Tensor:
        mean, count, last = tf.Variable(noise(3)), tf.Variable(2.0), tf.Variable(noise(3))

        def train() -> Tensor:
            with tf.control_dependencies([tf.assign(last, x[0])]):
                return x - tf.assign_sub(mean, 0.1 * tf.reduce_mean(x, 0)) / tf.assign_add(count, 1.0)

        other = tf.Variable(noise(3))
        return tf.cond(tf.size(x) > 0, train, lambda: x) + tf.cond(tf.size(x) < 0, lambda: x + tf.assign(other, x[1]), lambda: x * other)

    return damaged(compute)


@model
def frozen_resources() -> Calls:
    """The freezer knew only ReadVariableOp, and only outside loops and branches."""

    def compute(x: Tensor) -> Tensor:
        rows, w = (tf.get_variable(name, initializer=noise(3, 3), use_resource=True) for name in ("rows", "w"))
        x += tf.nn.embedding_lookup(rows, [2, 0, 1, 1])
        x = tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, tf.tanh(tf.matmul(t, w)) + rows.sparse_read(i)), [0, x])[1]
        return tf.cond(tf.size(x) > 0, lambda: tf.matmul(x, w), lambda: x)

    return damaged(compute)


@model
def stripped_identities() -> Calls:
    """remove_training_nodes takes out the Identity that holds a constant in its branch."""

    def strip(graph: Any) -> Any:
        pivots = {node.name: node.input[0] for node in graph.node if node.name.endswith(("switch_t", "switch_f"))}
        for node in graph.node:
            node.input[:] = [pivots.get(name.lstrip("^"), name) for name in node.input]
        return v1.graph_util.extract_sub_graph(graph, ["y"])

    return damaged(lambda x: sum(tf.cond(sign * x[0, 0] > 0, lambda: x * 2, lambda: tf.ones([4, 3])) for sign in (1, -1)), strip)


@model
def lost_colocation() -> Calls:
    def compute(x: Tensor) -> Tensor:
        with tf.colocate_with(tf.constant(0, name="anchor")):
            return tf.matmul(x, noise(3, 2))

    def strip(graph: Any) -> Any:
        return v1.GraphDef(node=[node for node in graph.node if node.name != "anchor"])

    return damaged(compute, strip)


def build(name: str) -> None:
    calls = MODELS[name]()

    def packed(values: Dict[str, Values]) -> Dict[str, Any]:
        return {key: runner.pack(value, tf.as_dtype(value.dtype)) for key, value in values.items()}

    Path("calls.json").write_text(json.dumps(Calls(calls.model, packed(calls.inputs), packed(calls.outputs))._asdict()))


def in_session(path: str, calls: Calls) -> List[Values]:
    kind = "saved_model" if os.path.isdir(path) else "meta_graph" if path.endswith(".meta") else "graph_def"
    loaded = runner.SessionModel(path, kind)
    feeds, fetches = calls.inputs, list(calls.outputs)
    if os.path.isdir(calls.model):
        saved = runner.parse(saved_model_pb2.SavedModel(), calls.model + "/saved_model.pb", text=False)
        signature = saved.meta_graphs[0].signature_def[SIGNATURE]
        feeds = {signature.inputs[key].name: value for key, value in feeds.items()}
        fetches = [signature.outputs[key].name for key in fetches]
    with loaded.graph.as_default():
        tensor = loaded.graph.get_tensor_by_name
        fetches = [tf.gradients(*map(tensor, name.split("/")))[0].name if ":0/" in name else name for name in fetches]
    report = Path(path + ".json")
    initializer = report.exists() and json.loads(report.read_text()).get("frozen", {}).get("initializer")
    return loaded.run(feeds, fetches, [initializer] if initializer else [])


def fault(path: str) -> str:
    """Returns how a model fails or differs, under any loader that the release has for it."""
    name, *sides = Calls(**json.loads(Path("calls.json").read_text()))
    calls = Calls(name, *({key: runner.unpack(value) for key, value in side.items()} for side in sides))
    try:
        results = [in_session(path, calls)]
        if os.path.isdir(path) and tf.__version__.startswith("2."):
            results.append(runner.PythonModel(path, ["serve"]).call(SIGNATURE, calls.inputs, list(calls.outputs)))
        for outputs in results:
            for got, want in zip(outputs, calls.outputs.values()):
                np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-6, equal_nan=False)
    except Exception as e:  # Whatever TensorFlow raises is the verdict.
        return type(e).__name__ + ": " + " ".join(str(e).split())[:400]
    return ""


def main() -> None:
    faults = []
    for request in json.load(sys.stdin):
        os.makedirs(request["folder"], exist_ok=True)
        os.chdir(request["folder"])
        if "build" in request:
            build(request["build"])
        else:
            faults.append(fault(request["run"]))
    print("\n" + json.dumps(faults))


if __name__ == "__main__":
    main()
