#!/usr/bin/env python3
"""Write sequence_layers.json: what Keras's layers give, forwards and backwards, in float64."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

keras.config.set_floatx("float64")
keras.config.set_dtype_policy("float64")

RANDOM = np.random.default_rng(0)
SEQUENCE = (4, 5, 4)
OTHER = (4, 5, 3)
STATE = (4, 3)
# Whole, padded after, padded before, and with a hole.
MASK = [[1, 1, 1, 1, 1], [1, 1, 1, 0, 0], [0, 0, 1, 1, 1], [1, 0, 1, 1, 0]]


def drawn(shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Odd multiples of 1/64, which are exact in float32 and never zero."""
    return (2 * RANDOM.integers(-32, 32, shape) + 1) / 64


def case(
    kind: str, shapes: list[tuple[int, ...]], masked: bool = False, **settings: Any
) -> dict[str, Any]:
    values = [drawn(shape) for shape in shapes]
    if masked:
        values = [x * np.array(MASK)[..., None] if x.ndim == 3 else x for x in values]
    inputs = [tf.Variable(x) for x in values]
    made_with = {key: value for key, value in settings.items() if key != "use_causal_mask"}
    layer = getattr(keras.layers, kind)(**made_with, **({"axes": -1} if kind == "Dot" else {}))

    def apply() -> Any:
        xs = [tf.convert_to_tensor(x) for x in inputs]
        xs = [keras.layers.Masking()(x) if masked and x.ndim == 3 else x for x in xs]
        if kind == "MultiHeadAttention":
            causal = settings.get("use_causal_mask", False)
            y = layer(xs[0], xs[min(1, len(xs) - 1)], xs[-1], use_causal_mask=causal)
            # What Keras leaves in a masked step depends on its code path, and means nothing.
            return y * np.array(MASK)[..., None] if masked else y
        if kind in ("GRU", "LSTM"):
            mask = tf.constant(MASK) == 1 if masked else None
            return layer(xs[0], initial_state=xs[1:] or None, mask=mask)
        return layer(xs if len(xs) > 1 else xs[0])

    upstream = drawn(tuple(apply().shape))
    names = [w.path.split("/", 1)[1].replace(f"{kind.lower()}_cell/", "") for w in layer.weights]
    for weight in layer.weights:
        weight.assign(drawn(tuple(weight.shape)))
    with tf.GradientTape() as tape:
        output = apply()
        total = tf.reduce_sum(output * upstream)
    gradients = tape.gradient(total, [weight.value for weight in layer.weights])

    def listed(tensor: Any) -> Any:
        return np.round(tf.convert_to_tensor(tensor).numpy(), 7).tolist()

    return {
        "layer": {"type": kind, **settings},
        "masked": masked,
        "inputs": [listed(x) for x in values],
        "weights": dict(zip(names, map(listed, layer.weights), strict=True)),
        "upstream": listed(upstream),
        "output": listed(output),
        "gradients": dict(zip(names, map(listed, gradients), strict=True)),
    }


def main() -> None:
    cases = [
        case("LayerNormalization", [SEQUENCE]),
        case("LayerNormalization", [STATE], epsilon=0.1, center=False),
        case("Dot", [SEQUENCE, (4, 2, 4)]),
        case("Dot", [STATE, STATE]),
        case("GlobalAveragePooling1D", [SEQUENCE], masked=True),
        case("Activation", [STATE], activation="gelu"),
        case("GRU", [SEQUENCE], units=3, reset_after=False, return_sequences=True),
        case("LSTM", [SEQUENCE], units=3, activation="relu", use_bias=False),
    ]
    for kind, states in (("GRU", [STATE]), ("LSTM", [STATE, STATE])):
        cases += [
            case(kind, [SEQUENCE], units=3),
            case(kind, [SEQUENCE], masked=True, units=3),
            case(kind, [SEQUENCE, *states], masked=True, units=3, return_sequences=True),
            case(kind, [SEQUENCE], masked=True, units=3, return_sequences=True, go_backwards=True),
        ]
    heads: dict[str, Any] = {"num_heads": 2, "key_dim": 3}
    cases += [
        case("MultiHeadAttention", [SEQUENCE], **heads),
        case("MultiHeadAttention", [SEQUENCE], **heads, use_causal_mask=True, use_bias=False),
        case("MultiHeadAttention", [(4, 2, 4), OTHER, SEQUENCE], **heads, value_dim=2),
        case("MultiHeadAttention", [SEQUENCE, OTHER], masked=True, **heads),
        case("MultiHeadAttention", [SEQUENCE], masked=True, **heads, use_causal_mask=True),
    ]
    lines = ",\n".join(json.dumps(one, separators=(",", ":")) for one in cases)
    text = f'{{"keras":"{keras.__version__}","cases":[\n{lines}\n]}}\n'
    Path(__file__).with_name("sequence_layers.json").write_text(text)


if __name__ == "__main__":
    main()
