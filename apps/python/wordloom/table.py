"""Keys and their vectors: the part of `KeyedVectors` that holds, loads and saves them."""

from __future__ import annotations

import codecs
import json
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordloom import _core
from wordloom.errors import CutShortError, Error
from wordloom.files import FileName, existing, lines_of, writing

if TYPE_CHECKING:
    from typing_extensions import Self

Key = str | int | np.integer[Any]
Array = NDArray[np.float32]
KEY_TYPES = (str, int, np.integer)


def open_model(name: FileName, limit: int | None = None) -> _core.Model:
    """Any file of vectors; the content tells its format."""
    if os.path.isfile(existing(name)):
        with open(name, "rb") as file:
            start = file.read(100)
        if start.startswith(b"\x80") and b"gensim" in start:
            raise Error(
                f"{name} is gensim's own pickle: load it there, and write it with "
                "wv.save_word2vec_format"
            )
    try:
        return _core.Model.load(os.fspath(name), limit)
    except Error as error:
        if "but it ends after" in str(error) or "cut short" in str(error):
            raise CutShortError(*error.args) from None
        raise


class Table:
    """A matrix with a key for each row."""

    def __init__(self, vector_size: int) -> None:
        """An empty table, for `add_vectors`."""
        self._fill([], np.zeros((0, vector_size), np.float32), [])

    @classmethod
    def _of(cls, model: _core.Model) -> Self:
        table = cls.__new__(cls)
        table._use(model)
        return table

    def _use(self, model: _core.Model) -> None:
        self._model = model
        self._values = model.values()
        self._notes = self._stored("python")
        self.__dict__.pop("index_to_key", None)
        self.__dict__.pop("key_to_index", None)
        self.__dict__.pop("_counts", None)

    def _fill(self, keys: Sequence[Key], values: Array, counts: list[int]) -> None:
        if not all(isinstance(key, KEY_TYPES) for key in keys):
            raise TypeError("a key must be a string or an integer")
        words = [str(key) for key in keys]
        if len(set(words)) < len(set(keys)):
            raise Error("an integer and its string cannot both be keys")
        notes = {"integers": [str(key) for key in keys if not isinstance(key, str)]}
        self._use(_core.Model.from_arrays(words, counts, values, {"python": json.dumps(notes)}))

    def _stored(self, name: str) -> dict[str, Any]:
        stored: dict[str, Any] = json.loads(self._model.metadata().get(name, "{}"))
        return stored

    def _keys_of(self, words: Iterable[str]) -> list[Key]:
        integers = self._notes.get("integers")
        if integers is True:
            return [int(word) for word in words]
        spellings = set(integers or ())
        return [int(word) if word in spellings else word for word in words]

    @cached_property
    def index_to_key(self) -> list[Key]:
        """The key of each row."""
        return self._keys_of(self._model.words("utf8", "replace"))

    @cached_property
    def key_to_index(self) -> dict[Key, int]:
        """The row of each key."""
        return {key: row for row, key in enumerate(self.index_to_key)}

    @cached_property
    def _counts(self) -> list[int]:
        counts = self._model.counts()
        return counts if any(counts) else list(range(len(counts), 0, -1))

    @property
    def vectors(self) -> Array:
        """All rows. It is the model's own memory, and keeps that alive."""
        return self._values

    @vectors.setter
    def vectors(self, values: ArrayLike) -> None:
        if np.shape(values) != self._values.shape:
            raise Error(f"the vectors must keep the shape {self._values.shape}; see add_vectors")
        self._values[...] = values
        self._model.forget_lengths()

    @property
    def vector_size(self) -> int:
        """The length of a vector."""
        return int(self._values.shape[1])

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.index_to_key)

    def __contains__(self, key: Key) -> bool:
        return self.has_index_for(key) or (isinstance(key, str) and self._model.has_ngrams())

    def __getitem__(self, keys: Key | Iterable[Key]) -> Array:
        if isinstance(keys, KEY_TYPES):
            return self.get_vector(keys)
        return np.vstack([self.get_vector(key) for key in keys])

    def __setitem__(self, keys: Key | Sequence[Key], values: ArrayLike) -> None:
        self.add_vectors([keys] if isinstance(keys, KEY_TYPES) else keys, values, replace=True)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __getstate__(self) -> bytes | int:
        return self._model.to_bytes(json.dumps(self._notes)) if len(self) else self.vector_size

    def __setstate__(self, state: bytes | int) -> None:
        if isinstance(state, int):
            Table.__init__(self, state)
        else:
            self._use(_core.Model.from_bytes(state))

    def get_index(self, key: Key, default: int | None = None) -> int:
        """A key's row. Where no key is an integer, an integer is a row itself."""
        row = self.key_to_index.get(key)
        if row is None and isinstance(key, (int, np.integer)) and not self._notes.get("integers"):
            row = int(key) if 0 <= key < len(self) else None
        row = default if row is None else row
        if row is None:
            raise KeyError(f"Key '{key}' not present")
        return row

    def has_index_for(self, key: Key) -> bool:
        """Whether the key has a row of its own."""
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A key's vector, of length 1 if `norm`. With subwords, any string has one."""
        if self.has_index_for(key) or key not in self:
            vector: Array = self._values[self.get_index(key)]
        elif built := self._model.build(str(key)):
            vector = np.array(built, np.float32)
        else:
            warnings.warn(f"'{key}' has no known n-gram, so its vector is zeros", stacklevel=3)
            vector = np.zeros(self.vector_size, np.float32)
        vector = unit(vector) if norm else vector
        vector.flags.writeable = False
        return vector

    def get_normed_vectors(self) -> Array:
        """A copy of all rows, each of length 1."""
        return unit(self._values)

    def get_vecattr(self, key: Key, attr: str) -> int:
        """With "count", how often the corpus had the key; without counts, its rank from the end."""
        if attr != "count":
            raise KeyError(attr)
        return self._counts[self.get_index(key)]

    def fill_norms(self, force: bool = False) -> None:
        """Call this after changing `vectors` in place, since searches remember their lengths."""
        self._model.forget_lengths()

    def add_vectors(self, keys: Sequence[Key], weights: ArrayLike, replace: bool = False) -> None:
        """Adds rows. After a new key only vectors are left, without a network or subwords."""
        values = np.asarray(weights, np.float32).reshape(len(keys), self.vector_size)
        new = {}
        for key, row in zip(keys, values, strict=True):
            if key not in self.key_to_index:
                new[key] = row
            elif replace:
                self._values[self.key_to_index[key]] = row
        self._model.forget_lengths()
        if new:
            counts = self._model.counts() + [0] * len(new)
            self._fill([*self, *new], np.vstack([self._values, *new.values()]), counts)

    def save(self, fname_or_handle: FileName) -> None:
        """Writes a model file, which the `vectors` command opens too."""
        if not len(self):
            raise Error("there are no vectors to save yet")
        with writing(fname_or_handle) as path:
            self._model.save(path, json.dumps(self._notes))

    @classmethod
    def load(cls, fname: FileName, mmap: str | None = None) -> Self:
        """Opens what `save` or `train` wrote, or any other format. It is read, whatever `mmap` is."""
        return cls._of(open_model(fname))

    @classmethod
    def load_word2vec_format(
        cls,
        fname: FileName,
        fvocab: FileName | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Opens word2vec or GloVe vectors. `binary` and `no_header` are told from the content."""
        if np.dtype(datatype) != np.float32:
            raise Error("datatype must be float32; convert afterwards, with vectors.astype")
        if limit is not None and limit < 0:
            raise Error("limit cannot be negative")
        table = cls._of(open_model(fname, limit or None))
        words = table._model.words(encoding, unicode_errors)
        if fvocab is not None:
            listed = dict(line.rsplit(maxsplit=1) for line in lines_of(fvocab) if line.strip())
            table._fill(words, table.vectors, [int(listed.get(word, 0)) for word in words])
        elif codecs.lookup(encoding).name != "utf-8" or unicode_errors != "strict":
            table._fill(words, table.vectors, table._model.counts())
        return table

    def save_word2vec_format(
        self,
        fname: FileName,
        fvocab: FileName | None = None,
        binary: bool = False,
        *,
        write_header: bool = True,
    ) -> None:
        """Writes the vectors for other programs, and their counts to `fvocab`."""
        if binary and not write_header:
            raise Error("a binary file needs its header; for GloVe's format, use binary=False")
        with writing(fname) as path:
            if notice := self._model.save_word2vec(path, bool(binary), bool(write_header)):
                warnings.warn(notice, stacklevel=2)
        if fvocab is not None:
            lines = (f"{key} {count}\n" for key, count in zip(self, self._counts, strict=True))
            with writing(fvocab) as path:
                Path(path).write_text("".join(lines), encoding="utf8")


def unit(values: Array) -> Array:
    """A vector, or each row, at length 1. Zeros stay zeros."""
    lengths = np.linalg.norm(values, axis=-1, keepdims=True)
    result: Array = values / np.maximum(lengths, np.finfo(np.float32).tiny)
    return result
