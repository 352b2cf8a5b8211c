"""A seeded generator of small models with state, for whole_models.py.

A model adds up a few parts, each of which keeps one kind of state. It is saved in one of the containers, and is meant
for one of migrate's flags. The right values are those of the saved model, loaded as its container's users load it.
"""
import random
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional

import numpy as np
import tensorflow as tf
from hints import Tensor, Values
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.ops import lookup_ops
from whole_calls import SIGNATURE, Calls
from whole_record import RANDOM, WORDS, by_signature, noise, record, source, v1

# A part yields a float for each word.
Part = Callable[[Tensor, Tensor], Tensor]
KEYS = ["a", "b", "c d"]


class Parts:
    """Each method whose name has no underscore in front makes a part. Those of TensorFlow 1's graphs build in the default one."""

    def __init__(self, choices: random.Random, eager: bool) -> None:
        self.choices, self.eager, self.count = choices, eager, 0
        self.held: List[Any] = []  # for the module to track
        self.training: List[Callable[[], Any]] = []  # run before saving, so that no value is its initial one
        self.main: List[Tensor] = []  # run by the main op
        self.locals: List[Any] = []

    def _name(self) -> str:
        self.count += 1
        return self.choices.choice(["v%d", "layer/w%d"]) % self.count

    def _variable(self, value: Values, **options: Any) -> Any:
        start = np.full_like(value, value.flat[0])
        if self.eager:
            v = tf.Variable(start, **options)
        else:
            v = v1.get_variable(self._name(), initializer=start, use_resource=self.choices.random() < 0.5, trainable=False)
        self.held.append(v)
        self.training.append(lambda: v.assign(value))
        return v

    def _local(self, value: Tensor) -> Any:
        v = v1.Variable(value, trainable=False, collections=[v1.GraphKeys.LOCAL_VARIABLES], use_resource=self.choices.random() < 0.5)
        self.locals.append(v)
        return v

    def _lookup(self, table: Any) -> Part:
        self.held.append(table)
        return lambda words, x: tf.reduce_sum(tf.reshape(tf.cast(table.lookup(words), tf.float32), [4, -1]), 1)

    def _filled(self, table: Any, *row: int) -> Part:
        values = noise(3, *row)
        self.training.append(lambda: table.insert(KEYS, values))
        return self._lookup(table)

    def _words(self) -> str:
        self.count += 1
        return source("words%d.txt" % self.count, self.choices.choice([b"a\nb\nc d\n", b"c d\r\nb\r\nzebra"]))

    def _from_file(self, path: Any) -> Any:
        return tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1)

    def _pairs(self) -> Any:
        return tf.lookup.KeyValueTensorInitializer(KEYS, noise(3))

    def variable(self) -> Part:
        v = self._variable((noise(4) * 9).astype(self.choices.choice([np.float32, np.float64, np.int64, np.int32])))
        return lambda words, x: x * tf.cast(v, tf.float32)

    def scalar(self) -> Part:
        v = self._variable(noise(1).reshape([]))
        return lambda words, x: x * v

    def strings(self) -> Part:
        v = self._variable(np.array([b"b", b"", b"c d", b"x" * 200], object))
        return lambda words, x: tf.cast(tf.equal(words, v), tf.float32)

    def embedding(self) -> Part:
        v = self._variable(noise(70, 2))
        return lambda words, x: tf.nn.embedding_lookup(v, [3, 69, 0, 3])[:, 1]

    def branch(self) -> Part:
        a, b = self._variable(noise(4)), self._variable(noise(4))
        return lambda words, x: tf.cond(x[0] > 0, lambda: x * a, lambda: x + b)

    def loop(self) -> Part:
        v = self._variable(noise(4))
        return lambda words, x: tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, tf.tanh(t + v)), [0, x])[1]

    def counter(self) -> Part:
        v = self._variable(noise(4))
        return lambda words, x: tf.identity(v.assign_add(x))

    def table(self) -> Part:
        return self._lookup(tf.lookup.StaticHashTable(self._pairs(), -1.0))

    def vocabulary(self) -> Part:
        return self._lookup(tf.lookup.StaticHashTable(self._from_file(self._words()), 7))

    def columns(self) -> Part:
        path = source("columns.txt", b"0.5\ta\n-2e1\tc d\n")
        return self._lookup(tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(path, tf.string, 1, tf.float32, 0), 3.0))

    def buckets(self) -> Part:
        return self._lookup(tf.lookup.StaticVocabularyTable(self._from_file(self._words()), 5))

    def vocabulary_twice(self) -> Part:
        path = self._words()
        first, second = (self._lookup(tf.lookup.StaticHashTable(self._from_file(path), default)) for default in (5, 9))
        return lambda words, x: first(words, x) * second(words, x)

    def vocabulary_by_path(self) -> Part:
        """A path that is a tensor is no asset."""
        return self._lookup(tf.lookup.StaticHashTable(self._from_file(tf.constant(self._words())), 7))

    def mutable(self) -> Part:
        return self._filled(self._mutable(-1.0))

    def _mutable(self, default: Any) -> Any:
        return lookup_ops.MutableHashTable(tf.string, tf.float32, default, name=self._name())

    def vectors(self) -> Part:
        return self._filled(self._mutable([-1.0, 2.0]), 2)

    def dense(self) -> Part:
        row, name = self.choices.choice([(), (2,)]), self._name()
        table = tf.lookup.experimental.DenseHashTable(tf.string, tf.float32, np.ones(row, np.float32), "", "$", 8, name)
        return self._filled(table, *row)

    def memory(self) -> Part:
        """Each call leaves its input in a table."""
        table = self._mutable(0.0)
        self.held.append(table)

        def part(words: Tensor, x: Tensor) -> Tensor:
            before = table.lookup(words)
            with tf.control_dependencies([before]):
                inserted = table.insert(words, x + before)
            with tf.control_dependencies([inserted] if inserted is not None else []):
                return tf.identity(before)

        return part


class GraphParts(Parts):
    def partitioned(self) -> Part:
        axis, resource = self.choices.randrange(2), self.choices.random() < 0.5
        v = v1.get_variable(self._name(), [5, 4], partitioner=v1.fixed_size_partitioner(3, axis), use_resource=resource)
        return lambda words, x: x * tf.reduce_sum(tf.convert_to_tensor(v) * noise(5, 1), 0)

    def local(self) -> Part:
        v = self._local(tf.constant(noise(4)) * 2)
        return lambda words, x: x * v

    def local_from_saved(self) -> Part:
        v = self._local(self._variable(noise(4)).read_value() + 1)
        return lambda words, x: x * v

    def local_from_asset(self) -> Part:
        path = tf.constant(source("number.txt", b"2.5"))
        v1.add_to_collection(v1.GraphKeys.ASSET_FILEPATHS, path)
        v = self._local(tf.strings.to_number(tf.io.read_file(path)))
        return lambda words, x: x * v

    def table_from_saved(self) -> Part:
        values = self._variable(noise(3)).read_value()
        return self._lookup(tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(KEYS, values), -1.0))

    def ref_table(self) -> Part:
        handle = tf.raw_ops.HashTable(key_dtype=tf.string, value_dtype=tf.float32)
        v1.add_to_collection(v1.GraphKeys.TABLE_INITIALIZERS, tf.raw_ops.InitializeTable(table_handle=handle, keys=KEYS, values=noise(3)))
        return lambda words, x: tf.raw_ops.LookupTableFind(table_handle=handle, keys=words, default_value=-1.0)

    def on_server(self) -> Part:
        """Distributed training leaves its jobs in a .meta file."""
        v = self._variable(noise(4))
        v1.add_to_collection("on_server", v.op.name)
        return lambda words, x: x * v

    def main_adds(self) -> Part:
        v = self._variable(noise(4))
        self.main.append(tf.identity(self.choices.choice([v1.assign_add, v1.assign_sub])(v, noise(4))))
        return lambda words, x: x * v

    def main_sets(self) -> Part:
        v = self._variable(noise(4))
        self.main.append(v1.assign(v, noise(4)))
        return lambda words, x: x * v

    def main_doubles(self) -> Part:
        v = self._variable(noise(4))
        self.main.append(v1.assign(v, v * 2) if self.choices.randrange(2) == 0 else v1.scatter_mul(v, [1], [2.0]))
        return lambda words, x: x * v

    def main_inserts(self) -> Part:
        table = self._mutable(-1.0)
        self.main.append(table.insert(["zebra", "a"], noise(2)))
        return self._filled(table)

    def main_enqueues(self) -> Part:
        queue = v1.FIFOQueue(4, tf.float32, [4], shared_name=self._name().replace("/", "_"))
        self.main.append(queue.enqueue_many(noise(3, 4)))
        return lambda words, x: x * queue.dequeue()


class ModuleParts(Parts):
    def file(self) -> Part:
        asset = tf.saved_model.Asset(source("number.txt", b"2.5"))
        self.held.append(asset)
        return lambda words, x: x * tf.strings.to_number(tf.io.read_file(asset))

    def anonymous(self) -> Part:
        return self._lookup(tf.lookup.StaticHashTable(self._pairs(), -1.0, experimental_is_anonymous=True))

    def anonymous_mutable(self) -> Part:
        return self._filled(tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, -1.0, experimental_is_anonymous=True))

    def anonymous_dense(self) -> Part:
        return self._filled(tf.lookup.experimental.DenseHashTable(tf.string, tf.float32, -1.0, "", "$", 8, experimental_is_anonymous=True))

    def from_dataset(self) -> Part:
        pairs = tf.data.Dataset.from_tensor_slices((KEYS, noise(3)))
        self.held.append(pairs)
        return self._lookup(tf.lookup.StaticHashTable(tf.data.experimental.DatasetInitializer(pairs), -1.0))

    def string_lookup(self) -> Part:
        layer = tf.keras.layers.StringLookup(vocabulary=self.choices.choice([KEYS, self._words()]))
        self.held.append(layer)
        return lambda words, x: tf.cast(layer(words), tf.float32)


def both(words: Tensor, x: Tensor) -> Tensor:
    """Makes an output need each input."""
    return x * tf.cast(tf.equal(words, "a"), tf.float32)


def pick(parts: Parts, left_out: Callable[[str], bool]) -> List[str]:
    names = [name for name in dir(type(parts)) if not name.startswith("_") and not left_out(name)]
    return parts.choices.sample(names, parts.choices.randint(2, 4))


def flags_for(mode: str, output: str, signature: Optional[str]) -> List[str]:
    if mode == "signature" and signature:
        return ["--signature", signature]
    outputs = [] if signature else ["--outputs", output]
    return {"freeze": ["--freeze", *outputs], "as": ["--as", "saved-model", *outputs]}.get(mode, ["--outputs", output])


def module(choices: random.Random, mode: str, fed: Dict[str, Values]) -> Calls:
    """A SavedModel of TensorFlow 2. The last part is only for a second signature."""
    parts, version = ModuleParts(choices, eager=True), tuple(int(part) for part in tf.__version__.split(".")[:2])
    recent = ("anonymous", "from_dataset", "string_lookup")
    names = pick(parts, lambda name: version < (2, 9) and name.startswith(recent) or version > (2, 15) and name == "string_lookup")
    *served, spare = (getattr(parts, name)() for name in names)
    for step in parts.training:
        step()
    m, specs = tf.Module(), [tf.TensorSpec([4], tf.string, "words"), tf.TensorSpec([4], tf.float32, "x")]
    m.held = parts.held

    def serve(words: Tensor, x: Tensor) -> Dict[str, Tensor]:
        return {"y": sum(part(words, x) for part in served) + both(words, x)}

    m.serve = tf.function(serve, input_signature=specs, autograph=False)
    m.other = tf.function(lambda words, x: {"z": spare(words, x)}, input_signature=specs, autograph=False)
    key = choices.choice([SIGNATURE, SIGNATURE, "default"])
    again = choices.random() < 0.2
    tf.saved_model.save(m, "first" if again else "model", {key: m.serve, "other": m.other})
    if again:
        names.append("saved_again")
        first = tf.saved_model.load("first")
        tf.saved_model.save(first, "model", dict(first.signatures))
    loaded = tf.saved_model.load("model")
    record(fed, *(loaded.signatures[key](**{k: tf.constant(v) for k, v in fed.items()}) for _ in range(2)))
    calls = by_signature(key)
    flags = flags_for(mode, calls.outputs["y"], key)
    if mode == "as" and choices.random() < 0.3:
        flags += ["--outputs", "y=" + calls.outputs["y"], "--feed", ",".join(k + "=" + t for k, t in calls.inputs.items())]
    return calls._replace(flags=flags, parts=["module", *names], in_serving=not any(name.startswith("anonymous") for name in names))


class Graph:
    """A graph of TensorFlow 1 in a Session, ready to be saved."""

    def __init__(self, choices: random.Random, container: str, mode: str, fed: Dict[str, Values]) -> None:
        self.choices, self.mode, self.fed = choices, mode, fed
        self.parts = GraphParts(choices, eager=False)
        self.names = pick(self.parts, lambda name: not self.holds(container, name))
        self.inputs = {"words": v1.placeholder(tf.string, [4], "words"), "x": v1.placeholder(tf.float32, [4], "x")}
        self.from_queue = container == "meta" and mode == "as" and choices.random() < 0.3
        if self.from_queue:
            self.inputs = dict(zip(self.inputs, v1.FIFOQueue(2, [tf.string, tf.float32], [[4], [4]]).dequeue()))
        *served, spare = (getattr(self.parts, name)()(*self.inputs.values()) for name in self.names)
        self.y, self.z = tf.identity(sum(served) + both(*self.inputs.values()), "y"), tf.identity(spare, "z")
        if v1.trainable_variables():
            v1.train.MomentumOptimizer(0.1, 0.9).minimize(sum(tf.reduce_sum(v) for v in v1.trainable_variables()))
        self.session = v1.Session()
        self.session.run(v1.global_variables_initializer())
        for step in self.parts.training:
            self.session.run(step())

    @staticmethod
    def holds(container: str, name: str) -> bool:
        saved = ("mutable", "vectors", "dense", "memory")
        if name.startswith("main_") or name == "on_server":
            return container == ("meta" if name == "on_server" else "saved")
        if container == "frozen":
            return not name.startswith(("local", "counter", "loop", "branch", "embedding", "partitioned", *saved))
        return not (container in ("hub", "meta_by_name") and name in saved or container == "graph" and name.startswith("local"))

    def calls(self, path: str, **fields: Any) -> Calls:
        inputs = {key: tensor.name for key, tensor in self.inputs.items()}
        return Calls(path, inputs, {"y": "y:0"}, parts=self.names, **fields)

    def record(self, session: Any) -> None:
        feeds = {tensor.name: self.fed[key] for key, tensor in self.inputs.items()}
        record(self.fed, *({"y": session.run("y:0", feeds)} for _ in range(2)))

    def saved_model(self, hub: bool) -> Calls:
        init = None if hub else self.choices.choice(["main_op", "legacy_init_op"] + ([] if self.parts.main else [None]))
        setup = tf.group(v1.local_variables_initializer(), v1.tables_initializer(), *self.parts.main)
        key, builder = "default" if hub else self.choices.choice([SIGNATURE, "default"]), v1.saved_model.Builder("model")
        outputs = {key: {"y": self.y}, "other": {"z": self.z}}
        signatures = {name: v1.saved_model.predict_signature_def(self.inputs, fetched) for name, fetched in outputs.items()}
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(self.session, ["serve"], signatures, assets, **({init: setup} if init else {}))
        builder.save()
        saved = saved_model_pb2.SavedModel.FromString(Path("model/saved_model.pb").read_bytes())
        if hub:
            saved.meta_graphs[0].ClearField("saver_def")
            saved.meta_graphs[0].meta_info_def.ClearField("tags")
            Path("model/tfhub_module.pb").write_bytes(b"\x08\x03")
        if self.choices.random() < 0.4:
            saved.meta_graphs.add().CopyFrom(saved.meta_graphs[0])
            saved.meta_graphs[1].meta_info_def.tags[:] = ["train"]
        Path("model/saved_model.pb").write_bytes(saved.SerializeToString())
        tags = [] if hub else ["serve"]
        with tf.Graph().as_default(), v1.Session() as session:
            v1.saved_model.loader.load(session, tags, "model")
            if not init:
                session.run([v1.local_variables_initializer(), v1.tables_initializer()])
            self.record(session)
        self.names.insert(0, "hub" if hub else "saved with " + str(init))
        return self.calls("model", signature=key, tags=tags, in_serving=bool(init), flags=flags_for(self.mode, "y", key))

    def checkpointed(self, container: str) -> Calls:
        """A .meta file, or the GraphDef that freeze_graph would be given."""
        version = self.choices.choice([v1.train.SaverDef.V2, v1.train.SaverDef.V2, v1.train.SaverDef.V1])
        listed = v1.global_variables() + v1.get_collection(v1.GraphKeys.SAVEABLE_OBJECTS)
        renamed = container == "meta" and not {"partitioned", "mutable", "vectors", "dense", "memory"} & set(self.names)
        keys = {"old/" + v.op.name: v for v in listed} if renamed and self.choices.random() < 0.5 else None
        saver = v1.train.Saver(keys, sharded=self.choices.random() < 0.3, write_version=version, allow_empty=True)
        prefix = saver.save(self.session, "./model", write_meta_graph=False, write_state=False) or ""
        init = [v1.local_variables_initializer().name, v1.tables_initializer().name]
        meta = v1.train.export_meta_graph(saver_def=saver.as_saver_def() if container != "meta_by_name" and prefix else None)
        for node in meta.graph_def.node:
            if node.name in v1.get_collection("on_server") and self.mode in ("as", "freeze"):
                node.device = "/job:ps/task:0"
        path = "model.pb" if container == "graph" else "model.meta"
        Path(path).write_bytes((meta.graph_def if container == "graph" else meta).SerializeToString())
        self.session.run(init)
        self.record(self.session)
        flags = flags_for(self.mode, "y", None)
        if self.mode == "as":
            flags += ["--feed", ",".join(key + "=" + tensor.name for key, tensor in self.inputs.items())]
        if container == "graph" and prefix and self.mode in ("as", "freeze"):
            flags += ["--checkpoint", prefix]
        self.names.insert(0, "%s V%d" % (container, version))
        return self.calls(path, checkpoint=prefix, setup=init[1:] if container == "graph" else [], flags=flags)

    def frozen(self) -> Calls:
        init = v1.tables_initializer(self.choices.choice(["init_all_tables", "setup"]))
        graph = v1.graph_util.convert_variables_to_constants(self.session, self.session.graph_def, ["y", "z", init.name])
        Path("model.pb").write_bytes(graph.SerializeToString())
        self.session.run(init)
        self.record(self.session)
        self.names.insert(0, "frozen")
        has_tables = any(name.startswith(("table", "vocabulary", "columns", "buckets", "ref_table")) for name in self.names[1:-1])
        return self.calls("model.pb", setup=[init.name] if has_tables else [], flags=flags_for(self.mode, "y", None))


def generate(seed: int) -> Calls:
    choices = random.Random(seed)
    RANDOM.seed(seed)
    mode, fed = choices.choice(["signature", "outputs", "freeze", "freeze", "as", "as"]), {"words": WORDS, "x": noise(4)}
    if tf.executing_eagerly() and choices.random() < 0.7:
        return module(choices, mode, fed)
    container = choices.choice(["saved", "saved", "saved", "hub", "meta", "meta", "meta_by_name", "graph", "frozen"])
    if choices.random() < 0.7:
        v1.disable_control_flow_v2()
    with tf.Graph().as_default():
        v1.set_random_seed(seed)
        graph = Graph(choices, container, mode, fed)
        if container in ("saved", "hub"):
            return graph.saved_model(container == "hub")
        return graph.frozen() if container == "frozen" else graph.checkpointed(container)
