"""Keys and their vectors: the part of `KeyedVectors` that holds, loads and saves them."""

from __future__ import annotations

import codecs
import json
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordloom import _core
from wordloom.errors import Error, UnknownKeyError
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
    return _core.Model.load(os.fspath(name), limit)


class Table:
    """A matrix with a key for each row.

    Users may change the keys, the counts and the matrix in any way, so those are Python's own. The
    library's model never changes: `_model` makes a new one if they no longer agree with it.
    """

    def __init__(self, vector_size: int) -> None:
        """An empty table, for `add_vectors`."""
        self._use(_core.edited(None, [], [], np.zeros((0, vector_size), np.float32)))

    @classmethod
    def _of(cls, model: _core.Model) -> Self:
        table = cls.__new__(cls)
        table._use(model)
        return table

    def _use(self, model: _core.Model) -> None:
        self._last_model = model
        self._notes: dict[str, Any] = json.loads(model.notes or "{}")
        self._builds, self._respells = model.has_ngrams, model.respells
        self._is_lent = False  # Whether the matrix may have changed since the model was made.
        self._hold(model.values())
        for name in ("_keys", "_last_keys", "key_to_index", "_counts"):
            self.__dict__.pop(name, None)

    def _hold(self, values: Array) -> None:
        self._values = values
        self._read_only = values.view()
        self._read_only.flags.writeable = False
        self._rows = _core.Rows(values)

    @property
    def _model(self) -> _core.Model:
        words = None
        if "_keys" in self.__dict__ and self._keys != self._last_keys:
            words = self._spell_keys()
        if words is not None or self._is_lent:
            counts = [] if words is None else self._counts_by_row()
            self._last_model = _core.edited(self._last_model, words, counts, self._values)
            self._builds = self._last_model.has_ngrams
        if words is not None:
            self._last_keys = list(self._keys)
        return self._last_model

    def _spell_keys(self) -> list[str]:
        if not all(isinstance(key, KEY_TYPES) for key in self._keys):
            raise TypeError("a key must be a string or an integer")
        words = [str(key) for key in self._keys]
        if len(set(words)) < len(words):
            twice = Counter(words).most_common(1)[0][0]
            raise Error(f"two keys are both written as {twice!r}")
        self._notes["integers"] = [str(key) for key in self._keys if not isinstance(key, str)]
        return words

    def _counts_by_row(self) -> list[int]:
        counts = self._counts
        if len(counts) > len(self._keys):  # Rows were removed, so the others have moved.
            old = dict(zip(self._last_keys, counts, strict=False))
            counts[:] = [old.get(key, 0) for key in self._keys]
        counts += [0] * (len(self._keys) - len(counts))
        return counts

    @property
    def _config(self) -> dict[str, Any]:
        return dict(json.loads((self._last_model.run or ("{}", "{}"))[0]))

    @property
    def _summary(self) -> dict[str, Any]:
        return dict(json.loads((self._last_model.run or ("{}", "{}"))[1]))

    def _keys_of(self, words: Iterable[str]) -> list[Key]:
        integers = self._notes.get("integers")
        if integers is True:
            return [int(word) for word in words]
        spellings = set(integers or ())
        return [int(word) if word in spellings else word for word in words]

    @cached_property
    def _last_keys(self) -> list[Key]:
        return self._keys_of(self._last_model.words("utf8", "replace"))

    @cached_property
    def _keys(self) -> list[Key]:
        return list(self._last_keys)

    @cached_property
    def _counts(self) -> list[int]:
        return self._last_model.counts()

    @property
    def index_to_key(self) -> list[Key]:
        """The key of each row."""
        return self._keys

    @index_to_key.setter
    def index_to_key(self, keys: Iterable[Key]) -> None:
        self._keys = keys if isinstance(keys, list) else list(keys)
        self.__dict__.pop("key_to_index", None)

    @cached_property
    def key_to_index(self) -> dict[Key, int]:
        """The row of each key."""
        return {key: row for row, key in enumerate(self._keys)}

    @property
    def vectors(self) -> Array:
        """All rows. A change to them is a change to the model."""
        if not self._is_lent and self._last_model.run:
            self._hold(self._values.copy())  # The network must keep the values that it agrees with.
        self._is_lent = True
        return self._values

    @vectors.setter
    def vectors(self, values: ArrayLike) -> None:
        if np.ndim(values) != 2:
            raise Error(f"the vectors must be a matrix, not of the shape {np.shape(values)}")
        self._hold(np.ascontiguousarray(values, np.float32))
        self._is_lent = True

    @property
    def vector_size(self) -> int:
        """The length of a vector."""
        return int(self._values.shape[1])

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __contains__(self, key: Key) -> bool:
        return (self._builds and isinstance(key, str)) or self.has_index_for(key)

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
        """A key's row. Where no key is an integer, an integer is a row itself.

        A model that cut its own tokens from text spells a key in the same way, as in lower case.
        """
        row = self.key_to_index.get(key)
        if row is None and isinstance(key, (int, np.integer)) and not self._notes.get("integers"):
            row = int(key) if 0 <= key < len(self) else None
        if row is None and self._respells and isinstance(key, str):
            found = self._last_model.find(key)
            row = None if found is None else self.key_to_index.get(self._last_keys[found])
        row = default if row is None else row
        if row is None:
            raise UnknownKeyError(f"Key '{key}' not present")
        return row

    def has_index_for(self, key: Key) -> bool:
        """Whether the key has a row of its own."""
        return self.get_index(key, -1) >= 0

    def _term(self, key: Key | Array, as_unit: bool = False) -> int | Array:
        """A key's row; or the vector that is built for it, or that it is."""
        if isinstance(key, np.ndarray):
            return np.ascontiguousarray(key, np.float32)
        if not (self._builds and isinstance(key, str)) or self.has_index_for(key):
            return self.get_index(key)
        built = self._last_model.build(key)
        if built is None:
            warnings.warn(f"'{key}' has no known n-gram, so its vector is zeros", stacklevel=4)
        vector = np.array(built or [0] * self.vector_size, np.float32)
        return self._rows.mean([vector], (), False, as_unit)

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A key's vector, of length 1 if `norm`. With subwords, any string has one."""
        term = self._term(key)
        if isinstance(term, int) and not norm:
            row: Array = self._read_only[term]
            return row
        vector = self._rows.mean([term], (), False, norm)
        vector.flags.writeable = False
        return vector

    def get_normed_vectors(self) -> Array:
        """A copy of all rows, each of length 1."""
        return self._rows.units()

    def get_vecattr(self, key: Key, attr: str) -> int:
        """With "count", how often the corpus had the key; without counts, its rank from the end."""
        if attr != "count":
            raise KeyError(attr)
        row, counts = self.get_index(key), self._counts_by_row()
        return counts[row] if any(counts) else len(counts) - row

    def fill_norms(self, force: bool = False) -> None:
        """Does nothing: a search finds the lengths as it goes, so they are never out of date."""

    def add_vectors(self, keys: Sequence[Key], weights: ArrayLike, replace: bool = False) -> None:
        """Adds rows. A key that is there keeps its own, unless `replace` is set."""
        values = np.asarray(weights, np.float32).reshape(len(keys), self.vector_size)
        if not all(isinstance(key, KEY_TYPES) for key in keys):
            raise TypeError("a key must be a string or an integer")
        new = {}
        for key, row in zip(keys, values, strict=True):
            if key not in self.key_to_index:
                new[key] = row
            elif replace:
                self.vectors[self.key_to_index[key]] = row
        if not new:
            return
        self.vectors = np.vstack([self._values, *new.values()])
        self.key_to_index.update({key: row for row, key in enumerate(new, len(self._keys))})
        self._keys.extend(new)
        if not all(isinstance(key, str) for key in new):
            self._spell_keys()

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
        if codecs.lookup(encoding).name != "utf-8" or unicode_errors != "strict":
            table.index_to_key = list(words)
        if fvocab is not None:
            listed = dict(line.rsplit(maxsplit=1) for line in lines_of(fvocab) if line.strip())
            counts = [int(listed.get(word, 0)) for word in words]
            table._use(_core.edited(table._model, words, counts, table._values))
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
            lines = (f"{key} {self.get_vecattr(key, 'count')}\n" for key in self)
            with writing(fvocab) as path:
                Path(path).write_text("".join(lines), encoding="utf8")
