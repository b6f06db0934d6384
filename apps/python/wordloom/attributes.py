"""An object's attributes, in the notes of a model file, where nothing can be a pickle."""

import ast
import json
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np


def packed_value(value: Any) -> tuple[str, Any]:
    """How it is stored, and as what. Raises TypeError if it would not come back as it is."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return value.dtype.str, value.tolist()
    with suppress(TypeError, ValueError):
        if repr(json.loads(json.dumps(value))) == repr(value):
            return "json", value
    with suppress(SyntaxError, ValueError):
        if ast.literal_eval(repr(value)) == value:
            return "literal", repr(value)
    raise TypeError


def packed(attributes: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
    """With a warning for each that is left out."""
    kept = {}
    for name, value in attributes.items():
        try:
            kept[name] = packed_value(value)
        except TypeError:
            warnings.warn(f"{name} is no plain value or array, and is not saved", stacklevel=4)
    return kept


def unpacked(stored: Mapping[str, tuple[str, Any]]) -> dict[str, Any]:
    """The other way round."""
    values = {}
    for name, (kind, value) in stored.items():
        if kind == "json":
            values[name] = value
        else:
            values[name] = ast.literal_eval(value) if kind == "literal" else np.array(value, kind)
    return values
