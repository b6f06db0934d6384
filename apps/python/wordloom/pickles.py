"""Reads what gensim saved. A pickle is a program, so each class that it names becomes plain data."""

from __future__ import annotations

import os
import pickle
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordloom.errors import Error
from wordloom.files import open_file

if TYPE_CHECKING:
    from typing_extensions import Self

KNOWN = re.compile(
    r"""gensim\.models\.(deprecated\.)?(word2vec|keyedvectors|fasttext|phrases)\.(
        (Word2Vec|FastText|Euclidean)?(KeyedVectors|Vocab|Trainables)? | CompatVocab
        | Phrases | FrozenPhrases | Phraser | original_scorer | npmi_scorer)
    | gensim\.(utils | models\.deprecated\.old_saveload)\.call_on_class_only
    | numpy\.(ndarray | dtype | int32 | int64 | uint32 | float32 | float64)
    | numpy\._?core\.(multiarray\.(_reconstruct | scalar) | numeric\._frombuffer)
    | numpy\.random\.(_pickle\.)?__(RandomState|randomstate|bit_generator)_ctor
    | numpy\.random\.(_mt19937\.MT19937 | mtrand\.RandomState)
    | numpy\.random\.bit_generator\.(SeedSequence | __pyx_unpickle_SeedSequence)
    | (builtins|__builtin__)\.(hash | int | long | set | frozenset)
    | collections\.defaultdict | _codecs\.encode""",
    re.VERBOSE,
)


class Stored:
    """What the pickle would have called, with what, and what it would then have set."""

    name = ""

    def __new__(cls, *arguments: Any) -> Self:
        self = super().__new__(cls)
        self.arguments, self.state, self.items = arguments, {}, {}
        return self

    arguments: tuple[Any, ...]
    state: Any
    items: dict[Any, Any]

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items[key] = value


class Reader(pickle.Unpickler):
    """Imports nothing, and calls nothing."""

    def find_class(self, module: str, name: str) -> Any:
        """A class that only stores."""
        if not KNOWN.fullmatch(f"{module}.{name}"):
            raise Error(
                f"this pickle names {f'{module}.{name}'!r}, which is no part of gensim's Word2Vec, "
                "FastText, KeyedVectors or Phrases. If you trust it, load it with gensim, and "
                "write it with wv.save_word2vec_format"
            )
        return type("Stored", (Stored,), {"name": name})


def array_of(data: Any, kind: Stored, shape: Any = -1, order: Any = "C") -> NDArray[Any]:
    """From bytes, so that it can hold no object."""
    if not re.fullmatch(r"[biufU]\d+", kind.arguments[0]):
        raise Error(f"this pickle has an array of the type {kind.arguments[0]!r}")
    data = value_of(data)
    code = kind.state[1] + kind.arguments[0]
    values = np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, code)
    return values.reshape(shape, order=order)


VALUES: dict[str, Callable[[Stored], Any]] = {
    "_reconstruct": lambda one: array_of(
        one.state[4], one.state[2], one.state[1], "F" if one.state[3] else "C"
    ),
    "_frombuffer": lambda one: array_of(*one.arguments),
    "scalar": lambda one: array_of(one.arguments[1], one.arguments[0]).item(),
    "encode": lambda one: one.arguments[0],
    "defaultdict": lambda one: one.items,
    "set": lambda one: one.arguments[0],
    "frozenset": lambda one: one.arguments[0],
}


def value_of(stored: Any) -> Any:
    """The array, number or collection that it stands for."""
    is_known = isinstance(stored, Stored) and stored.name in VALUES
    return VALUES[stored.name](stored) if is_known else stored


def is_pickle(path: str) -> bool:
    """Whether it starts as one. A model file may too, but has JSON after eight bytes."""
    try:
        with open_file(path, "rb") as file:
            start = file.read(9)
    except (OSError, EOFError):
        return False
    return start[:1] == b"\x80" and start[1:2] in b"\2\3\4\5" and start[8:] != b"{"


def read(path: str, convert: Callable[[Stored], Any]) -> Any:
    """Gives the pickle's object to `convert`."""
    try:
        with open_file(path, "rb") as file:
            return convert(Reader(file, encoding="latin1").load())
    except Error as error:
        raise Error(f"{path}: {error}") from None
    except (
        pickle.PickleError,
        EOFError,
        LookupError,
        TypeError,
        AttributeError,
        ValueError,
    ) as cause:
        raise Error(f"{path} is cut short, or is not what gensim saves of this kind") from cause


def simple_fields(stored: Stored) -> dict[str, Any]:
    """Those that are numbers or strings."""
    fields = {name: value_of(value) for name, value in stored.state.items()}
    return {name: value for name, value in fields.items() if isinstance(value, (int, float, str))}


@dataclass
class StoredModel:
    """The vectors of a model, and its arguments if it has more than vectors."""

    keys: list[Any]
    counts: list[int]
    rows: NDArray[np.float32]
    ngram_lengths: tuple[int, int] | None = None  # If so, the rows are words' and then buckets'.
    attributes: dict[str, dict[Any, Any]] = field(default_factory=dict)
    arguments: dict[str, Any] | None = None
    lockf: NDArray[np.float32] | list[int] = field(default_factory=lambda: [1])
    output_rows: NDArray[np.float32] | None = None  # Those of negative sampling.


def read_rows(stored: Stored, prefix: str, *names: str) -> NDArray[np.float32]:
    """The first of these that it has. A large array lies beside the pickle, after `prefix`."""
    for name in names:
        if name in stored.state.get("__numpys", ()):
            is_packed = os.path.exists(f"{prefix}.{name}.npz")
            found = np.load(f"{prefix}.{name}.{'npz' if is_packed else 'npy'}")
            return np.ascontiguousarray(found["val"] if is_packed else found, np.float32)
        if stored.state.get(name) is not None:
            return np.array(value_of(stored.state[name]), np.float32, order="C")
    raise KeyError(names[0])


def read_vectors(stored: Stored, prefix: str) -> StoredModel:
    """From a KeyedVectors of any version."""
    state = stored.state
    rows = partial(read_rows, stored, prefix)
    listed = next(state[n] for n in ("index_to_key", "index2word", "index2entity") if state.get(n))
    keys = [value_of(key) for key in value_of(listed) if key is not None]
    columns = {
        name: value_of(one)
        for name, one in state.get("expandos", {}).items()
        if name not in ("code", "point", "sample_int")
    }
    attributes = {
        name: dict(zip(keys, one.tolist(), strict=False)) for name, one in columns.items()
    }
    counts = attributes.pop("count", {}) or {
        key: value_of(entry.state.get("count")) for key, entry in state.get("vocab", {}).items()
    }
    by_row = [int(counts.get(key) or 0) for key in keys]
    if state.get("compatible_hash") and state.get("bucket"):
        table = np.vstack([rows("vectors_vocab"), rows("vectors_ngrams")])
        return StoredModel(keys, by_row, table, (state["min_n"], state["max_n"]), attributes)
    if state.get("bucket", state.get("max_n")):
        warnings.warn("this old FastText model is opened without its n-grams", stacklevel=2)
    table = rows("vectors", "syn0", "vectors_vocab")[: len(keys)]
    return StoredModel(keys, by_row, table, None, attributes)


def read_model(path: str, with_output_rows: bool) -> StoredModel:
    """From a Word2Vec, a FastText or a KeyedVectors."""

    def convert(stored: Stored) -> StoredModel:
        vectors = stored.state.get("wv")
        if vectors is None:
            return read_vectors(stored, path)
        model = read_vectors(vectors, f"{path}.wv")
        # Before gensim 4, a part of the arguments had an object of its own.
        parts = [vectors, stored.state.get("vocabulary", stored), stored]
        model.arguments = {name: one for part in parts for name, one in simple_fields(part).items()}
        with suppress(KeyError):
            model.lockf = read_rows(vectors, f"{path}.wv", "vectors_vocab_lockf", "vectors_lockf")
        if with_output_rows and model.arguments.get("negative") and not model.arguments.get("hs"):
            holder = stored.state.get("trainables", stored)
            prefix = path if holder is stored else f"{path}.trainables"
            with suppress(KeyError):
                model.output_rows = read_rows(holder, prefix, "syn1neg")
        return model

    model: StoredModel = read(path, convert)
    return model
