"""Builds each graph of a JSON file in Keras, and prints its output, its loss and one step of SGD."""

import json
import os
import sys
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import keras
import numpy as np
from keras import layers


class PositionEmbedding(layers.Layer):
    def __init__(self, sequence_length, **options):
        super().__init__(**options)
        self.length = sequence_length

    def build(self, shape):
        self.table = self.add_weight((self.length, shape[-1]), name="embeddings")

    def call(self, x):
        return x + self.table[: keras.ops.shape(x)[1]]


class ZerosWhereMasked(layers.Layer):
    """What Keras's attention leaves in a masked step depends on the padding. Ours gives zeros."""

    def __init__(self):
        super().__init__()
        self.supports_masking = True

    def call(self, x, mask=None):
        return x if mask is None else x * keras.ops.cast(mask, x.dtype)[..., None]


class Copy(ZerosWhereMasked):
    """Keras's attention takes the masks off its inputs, which other layers may still need."""

    def call(self, x):
        return x + 0


class TransformerBlock(layers.Layer):
    def __init__(self, settings):
        super().__init__()
        self.settings, self.supports_masking = settings, True
        heads, epsilon = settings["num_heads"], settings["layer_norm_epsilon"]
        self.attention = layers.MultiHeadAttention(heads, 4 // heads)
        self.zeros = ZerosWhereMasked()
        self.attention_norm = layers.LayerNormalization(epsilon=epsilon)
        self.intermediate = layers.Dense(settings["intermediate_dim"], settings["activation"])
        self.narrow = layers.Dense(4)
        self.output_norm = layers.LayerNormalization(epsilon=epsilon)

    def call(self, x, mask=None):
        def attend(y):
            return self.zeros(
                self.attention(y + 0, y + 0, value_mask=mask, query_mask=mask), mask=mask
            )

        parts = [attend, lambda y: self.narrow(self.intermediate(y))]
        for part, norm in zip(parts, [self.attention_norm, self.output_norm]):
            x = x + part(norm(x)) if self.settings["normalize_first"] else norm(x + part(x))
        return x


def layer_from(settings, is_padded=True):
    own = {"type", "name", "scalar_bias", "use_causal_mask", "stepwise"}
    kind, options = settings["type"], {key: one for key, one in settings.items() if key not in own}
    if kind == "Embedding":
        return layers.Embedding(
            options["input_dim"] + 1, options["output_dim"], mask_zero=is_padded
        )
    if kind == "Bidirectional":
        return layers.Bidirectional(layer_from(options["layer"]), options["merge_mode"])
    special = {
        "TransformerBlock": lambda: TransformerBlock(options),
        "PositionEmbedding": lambda: PositionEmbedding(**options),
        "LastStep": lambda: layers.Lambda(lambda x: x[:, -1]),
        "Divide": lambda: layers.Lambda(lambda both: both[0] / both[1]),
        "Masking": layers.Masking if is_padded else layers.Identity,
        "RaggedAverage": layers.GlobalAveragePooling1D,
        "Dot": lambda: layers.Dot(-1),
    }
    return special.get(kind, lambda: getattr(layers, kind)(**options))()


INNER = {
    "forward": "forward_layer",
    "backward": "backward_layer",
    "query": "query_dense",
    "key": "key_dense",
    "value": "value_dense",
    "attention_output": "output_dense",
    "output": "narrow",
}


def variable_of(made, name):
    first, *inner, last = name.split("/")
    layer = made[first]
    for part in inner:
        layer = layer if part == "embedding" else getattr(layer, INNER.get(part, part))
    return next(one for one in layer.weights if one.name == last), isinstance(
        layer, layers.Embedding
    )


def array(listed):
    return np.float32(listed["values"]).reshape(listed["shape"])


def run(case):
    graph = case["graph"]
    settings = {one["name"]: one for one in graph["layers"]}
    made = {name: layer_from(one, case["is_padded"]) for name, one in settings.items()}
    inputs = [keras.Input([None if n < 0 else n for n in shape]) for shape in graph["inputs"]]
    values = list(inputs)
    for step in graph["steps"]:
        given, layer = [values[i] for i in step["inputs"]], made[step["layer"]]
        if isinstance(layer, layers.MultiHeadAttention):
            is_causal = settings[step["layer"]]["use_causal_mask"]
            values.append(
                ZerosWhereMasked()(layer(*[Copy()(x) for x in given], use_causal_mask=is_causal))
            )
        else:
            values.append(layer(given if len(given) > 1 else given[0]))
    # Keras wants each input to be used, and its padding is the id 0.
    used = sorted({i for step in graph["steps"] for i in step["inputs"] if i < len(inputs)})
    model = keras.Model([inputs[i] for i in used], values[graph["outputs"][0]])
    x = [array(case["inputs"][i]) + (i < 2) for i in used]
    for name, listed in case["weights"].items():
        variable, has_padding = variable_of(made, name)
        variable.assign(np.pad(array(listed), ((1, 0), (0, 0))) if has_padding else array(listed))

    output = model(x).numpy()
    model.compile(keras.optimizers.SGD(0.1), "sparse_categorical_crossentropy", run_eagerly=True)
    loss = model.train_on_batch(x, array(case["targets"]))
    changes = {}
    for name, listed in case["weights"].items():
        variable, has_padding = variable_of(made, name)
        change = (variable.numpy()[int(has_padding) :] - array(listed)).ravel()
        changes[name] = round(float(change @ np.cos(np.arange(len(change)))), 7)
    shown = [round(float(value), 7) for value in output.ravel()]
    return {"seed": case["seed"], "output": shown, "loss": float(loss), "changes": changes}


if __name__ == "__main__":
    results = [json.dumps(run(case)) for case in json.loads(Path(sys.argv[1]).read_text())]
    print("[\n" + ",\n".join(results) + "\n]")
