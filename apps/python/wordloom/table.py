"""Keys and their vectors: the part of `KeyedVectors` that holds them, and follows edits."""

from __future__ import annotations

import json
import threading
import warnings
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordloom import _core
from wordloom.errors import Error, UnknownKeyError

if TYPE_CHECKING:
    from typing_extensions import Self

Key = str | int | np.integer[Any]
Array = NDArray[np.float32]
KEY_TYPES = (str, int, np.integer)


def check_keys(keys: Iterable[object]) -> None:
    """Raises unless they are all strings or integers."""
    if not all(issubclass(kind, KEY_TYPES) for kind in set(map(type, keys))):
        raise TypeError("a key must be a string or an integer")


def typed_keys(words: list[str], integers: bool | list[str] | None) -> list[Key]:
    """With integers for the words that a model's notes list, or for all."""
    if integers is True:
        return list(map(int, words))
    spellings = set(integers or ())
    if not spellings:
        return list(words)
    return [int(word) if word in spellings else word for word in words]


class Table:
    """A matrix with a key for each row.

    Users may change the keys, the counts and the matrix in any way, so those are Python's own. The
    library's model never changes: `_model` makes a new one if they no longer agree with it. Each
    part is made when it is first needed, so that a large model opens, or trains on one more
    sentence, at once.
    """

    _source: _core.MappedFile  # Of a model that has not been read yet.
    _trainer: _core.Trainer | None = None  # It knows the last keys, and works on `_room`.
    _room: Array | None = None  # What `_values` is a view on, with any spare rows after them.
    _is_lent = False  # Whether the matrix may have changed since the model was made.
    _is_shared = False  # Whether a network or a pickle needs the matrix as it is.
    _has_new_counts = False
    _training_thread: int | None = None

    def __init__(
        self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: None = None
    ) -> None:
        """An empty table, for `add_vectors`, with room for `count` rows."""
        if np.dtype(dtype) != np.float32:
            warnings.warn("vectors are always float32", stacklevel=2)
        self._room = np.empty((count, vector_size), np.float32)
        self._last_model = _core.edited(None, [], [], self._room[:0])

    @classmethod
    def _of(cls, model: _core.Model) -> Self:
        table = cls.__new__(cls)
        table._last_model = model
        return table

    def _forget(self, *names: str) -> None:
        for name in names:
            self.__dict__.pop(name, None)

    @cached_property
    def _last_model(self) -> _core.Model:
        if self._trainer is None:
            return self._source.model()
        return self._trainer.model(self._values[: len(self._last_keys)])

    @cached_property
    def _notes(self) -> dict[str, Any]:
        return dict(json.loads(self._last_model.notes or "{}"))

    @cached_property
    def _values(self) -> Array:
        values = self._last_model.values()
        self._is_shared = self._is_shared or self._last_model.run is not None
        values.flags.writeable = not hasattr(self, "_source")
        return values

    @cached_property
    def _read_only(self) -> Array:
        view = self._values.view()
        view.flags.writeable = False
        return view

    @cached_property
    def _rows(self) -> _core.Rows:
        return _core.Rows(self._values)

    @cached_property
    def _builds(self) -> bool:
        return self._last_model.has_ngrams

    @cached_property
    def _pipeline(self) -> _core.Pipeline | None:
        return self._last_model.pipeline

    @cached_property
    def _respells(self) -> bool:
        return self._pipeline is not None and self._pipeline.respells

    @cached_property
    def _last_keys(self) -> list[Key]:
        return self._keys_of(self._last_model.words("utf8", "replace"))

    @cached_property
    def _keys(self) -> list[Key]:
        """The same list as `_last_keys`, until `index_to_key` hands it out."""
        return self._last_keys

    @cached_property
    def _counts(self) -> dict[Key, int]:
        """Empty if the vectors came without any."""
        counts = self._trainer.counts if self._trainer else self._last_model.counts()
        return dict(zip(self._last_keys, counts, strict=True)) if any(counts) else {}

    @cached_property
    def _attributes(self) -> dict[str, dict[Key, Any]]:
        return {name: dict(pairs) for name, pairs in self._notes.get("attributes", {}).items()}

    def _hold(self, values: Array) -> None:
        self._values, self._is_shared = values, False
        self._forget("_read_only", "_rows")

    def _keys_of(self, words: list[str]) -> list[Key]:
        return typed_keys(words, self._notes.get("integers"))

    def _has_new_words(self) -> bool:
        is_lent = "_keys" in self.__dict__ and self._keys is not self._last_keys
        return self._has_new_counts or (is_lent and self._keys != self._last_keys)

    @property
    def _model(self) -> _core.Model:
        if self._has_new_words():
            words, counts = self._spell_keys(), self._counts_by_row()
            self._last_model = _core.edited(self._last_model, words, counts, self._values)
            self._last_keys, self._trainer, self._has_new_counts = list(self._keys), None, False
            self._forget("_builds", "_counts")
            self._notes["has_edited_keys"] = True
        elif self._is_lent:
            self._last_model = _core.edited(self._last_model, None, [], self._values)
            self._forget("_builds")
        return self._last_model

    def _spell_keys(self) -> list[str]:
        check_keys(self._keys)
        words = list(map(str, self._keys))
        if len(set(words)) < len(words):
            twice = Counter(words).most_common(1)[0][0]
            raise Error(f"two keys are both written as {twice!r}")
        self._note_integers()
        return words

    def _note_integers(self) -> None:
        self._last_keys = self._last_keys  # They are read by the old notes.
        keys = () if set(map(type, self._keys)) == {str} else self._keys
        self._notes["integers"] = [str(key) for key in keys if not isinstance(key, str)]

    def _counts_by_row(self) -> list[int]:
        """A count follows its key. A key that took the place of one that is gone was renamed."""
        counts, keys = self._counts, set(self._keys)
        for old, new in zip(self._last_keys, self._keys, strict=False):
            if old not in keys and old in counts:
                counts.setdefault(new, counts[old])
        return [counts.get(key, 0) for key in self._keys]

    def _use_trainer(self, trainer: _core.Trainer, integers: bool | list[str]) -> None:
        """Takes the words and the vectors of a trainer, and keeps all else."""
        old_keys, self._notes["integers"] = self._keys, integers
        self._notes.pop("has_edited_keys", None)
        keys = self._keys_of(trainer.words)
        if keys != old_keys:
            self._forget("_keys", "key_to_index")
        elif old_keys is self._last_keys:
            keys = old_keys
        self._trainer, self._last_keys, self._has_new_counts = trainer, keys, False
        self._builds, self._pipeline = trainer.has_ngrams, trainer.pipeline
        self._forget("_source", "_last_model", "_counts", "_respells")
        self._room = trainer.take_vectors()
        self._let_go()

    def _let_go(self) -> bool:
        """Takes a new view on `_room`, and returns whether a user still holds the old matrix."""
        assert self._room is not None
        held = weakref.ref(self._values) if "_values" in self.__dict__ else lambda: None
        self._hold(np.asarray(self._room.data))  # Each row that is handed out refers to this.
        self._is_lent = False
        if (old := held()) is not None and isinstance(old.base, memoryview):
            old.flags.writeable = False  # An edit would no longer reach the model.
        return old is not None

    def _vectors_to_train(self) -> Array:
        """The matrix, to be changed in place. An array that a user holds keeps its values."""
        self._forget("_last_model")
        if self._let_go():
            self._room = self._values.copy()
            self._let_go()
        return self._values

    @property
    def _config(self) -> dict[str, Any]:
        return dict(json.loads((self._last_model.run or ("{}", "{}"))[0]))

    @property
    def _summary(self) -> dict[str, Any]:
        return dict(json.loads((self._last_model.run or ("{}", "{}"))[1]))

    @property
    def index_to_key(self) -> list[Key]:
        """The key of each row."""
        if self._keys is self._last_keys:
            self._keys = list(self._last_keys)
        return self._keys

    @index_to_key.setter
    def index_to_key(self, keys: Iterable[Key]) -> None:
        self._keys = keys if isinstance(keys, list) else list(keys)
        self._notes.pop("aliases", None)
        self._note_integers()
        self._forget("key_to_index")

    @cached_property
    def key_to_index(self) -> dict[Key, int]:
        """The row of each key."""
        rows = dict(zip(self._keys, range(len(self._keys)), strict=True))
        for key, row in self._notes.get("aliases", ()):
            rows[key] = row
            if row is None:
                del rows[key]
        return rows

    def _check_is_free(self) -> None:
        if self._training_thread not in (None, threading.get_ident()):
            raise Error("another thread is training this model, and would undo the change")

    def _editable(self) -> Array:
        values = self._values
        if self._is_shared or not values.flags.writeable:
            self._hold(values.copy())
        self._is_lent = True
        return self._values

    @property
    def vectors(self) -> Array:
        """All rows. A change to them is a change to the model."""
        return self._editable() if self._values.flags.writeable else self._values

    @vectors.setter
    def vectors(self, values: ArrayLike) -> None:
        if np.ndim(values) != 2:
            raise Error(f"the vectors must be a matrix, not of the shape {np.shape(values)}")
        self._check_is_free()
        if isinstance(values, np.ndarray) and values.dtype != np.float32 and not values.any():
            warnings.warn(
                "the array is copied as float32, so fill wv.vectors, not it", stacklevel=2
            )
        if values is not self._values:
            self._last_model, self._trainer, self._room = self._last_model, None, None
            self._hold(np.ascontiguousarray(values, np.float32))
        self._is_lent = True

    @cached_property
    def vectors_lockf(self) -> Array:
        """A factor on each word's learning rate, so that 0 locks it; or one for them all."""
        return np.array(self._notes.get("lockf", [1]), np.float32)

    @property
    def vectors_ngrams(self) -> Array:
        """The row of each n-gram, read-only."""
        rows = self._model.ngram_rows()
        rows.flags.writeable = False
        return rows

    @property
    def vectors_vocab_lockf(self) -> Array:
        """FastText's name for `vectors_lockf`."""
        return self.vectors_lockf

    @vectors_vocab_lockf.setter
    def vectors_vocab_lockf(self, factors: Array) -> None:
        self.vectors_lockf = factors

    def _word_rates(self, count: int) -> Array:
        """A factor for each of so many rows. Those that were added since are not locked."""
        given = np.asarray(self.vectors_lockf, np.float32).ravel()
        if not (np.isfinite(given) & (given >= 0)).all():
            raise Error("vectors_lockf must hold numbers from 0 up")
        rates = np.full(count, given[0] if len(given) == 1 else 1, np.float32)
        rates[: len(given)] = given[:count]
        return rates

    @property
    def vector_size(self) -> int:
        """The length of a vector."""
        return int(self._values.shape[1])

    @vector_size.setter
    def vector_size(self, size: int) -> None:
        if size != self.vector_size:
            raise Error("vector_size follows the vectors, so assign those first")

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __contains__(self, key: Key) -> bool:
        if key in self.key_to_index or (self._builds and isinstance(key, str)):
            return True
        return (self._respells or type(key) is not str) and self.has_index_for(key)

    def __getitem__(self, keys: Key | Iterable[Key]) -> Array:
        if isinstance(keys, KEY_TYPES):
            row = self.key_to_index.get(keys)
            return self.get_vector(keys) if row is None else self._read_only[row]
        terms = self._terms(keys)
        if set(map(type, terms)) == {int}:
            return self._values.take(terms, axis=0)
        return np.vstack([self._values[one] if type(one) is int else one for one in terms])

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def get_index(self, key: Key, default: int | None = None) -> int:
        """A key's row. Where no key is an integer, an integer is a row itself.

        A model that cut its own tokens from text spells a key in the same way, as in lower case.
        """
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if isinstance(key, (int, np.integer)) and not self._notes.get("integers"):
            row = int(key) if 0 <= key < len(self) else None
        elif self._respells and isinstance(key, str):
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
            return np.ascontiguousarray(key, np.float32) if key.ndim else self._term(key.tolist())
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if not (self._builds and isinstance(key, str)) or self.has_index_for(key):
            return self.get_index(key)
        built = self._last_model.build(key)
        if built is None:
            warnings.warn(f"'{key}' has no known n-gram, so its vector is zeros", stacklevel=4)
        vector = np.array(built or [0] * self.vector_size, np.float32)
        return self._rows.mean([vector], (), False, as_unit)

    def _terms(self, keys: Iterable[Any], as_units: bool = False) -> list[Any]:
        row_of = self.key_to_index.get
        return [
            row
            if type(key) is str and (row := row_of(key)) is not None
            else self._term(key, as_units)
            for key in keys
        ]

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A key's vector, of length 1 if `norm`. With subwords, any string has one."""
        term = self.key_to_index.get(key)
        found = self._term(key) if term is None else term
        if norm or isinstance(found, np.ndarray):
            return self._rows.vector(found, norm)
        row: Array = self._read_only[found]
        return row

    word_vec = get_vector
