"""The part of `KeyedVectors` that adds rows, gives them attributes, and reorders or scales them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordloom.errors import Error
from wordloom.table import KEY_TYPES, Array, Key, Table, check_keys


class EditableTable(Table):
    """A table with gensim's ways to change it."""

    def __setitem__(self, keys: Key | Sequence[Key], values: ArrayLike) -> None:
        self.add_vectors(keys, values, replace=True)

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """What `set_vecattr` gave a key, or 0. Its "count" is how often the corpus had it.

        Among vectors without counts, that is its rank from the end.
        """
        if attr == "count" and key in self._counts and key in self.key_to_index:
            return self._counts[key]
        row = self.get_index(key)
        if attr != "count":
            return self._attributes[attr].get(self._keys[row], 0)
        count = self._counts.get(self._keys[row])
        if count is None and self._counts and row < len(self._last_keys):
            count = self._counts_by_row()[row]
        return (count or 0) if self._counts else len(self) - row

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """Gives a key a value of that name, which is saved with it."""
        key = self._keys[self.get_index(key)]
        if attr != "count":
            self._attributes.setdefault(attr, {})[key] = val
        elif val < 0:
            raise Error("a count cannot be negative")
        else:
            self._counts[key], self._has_new_counts = int(val), True

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: object = None) -> None:
        """Gives each key a 0 for these attributes."""
        for attr in set(attrs or ()) - {"count"}:
            self._attributes.setdefault(attr, {})

    @property
    def expandos(self) -> Mapping[str, NDArray[Any]]:
        """Each attribute by row. It is read-only: use `set_vecattr`."""
        counts = self._counts_by_row() if self._counts else range(len(self), 0, -1)
        arrays = {"count": np.array(counts, np.int64)}
        for attr, values in self._attributes.items():
            arrays[attr] = np.array([values.get(key, 0) for key in self._keys])
        for array in arrays.values():
            array.flags.writeable = False
        return MappingProxyType(arrays)

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Adds one row, or replaces it, and returns its number."""
        self.add_vectors([key], vector, replace=True)
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Key | Iterable[Key],
        weights: ArrayLike,
        extras: Mapping[str, Sequence[Any]] | None = None,
        replace: bool = False,
    ) -> None:
        """Adds rows, with any attributes. A key that is there keeps its own, unless `replace`."""
        listed = [keys] if isinstance(keys, KEY_TYPES) else list(keys)
        check_keys(listed)
        self._check_is_free()
        values = np.asarray(weights, np.float32)
        if values.shape[-1:] != (self.vector_size,) and values.size > 0:
            raise Error(f"a vector needs {self.vector_size} values, not the shape {values.shape}")
        values = values.reshape(len(listed), self.vector_size)
        known, first = self.key_to_index, len(self)
        rows = dict(zip(listed, range(first, first + len(listed)), strict=True))
        old = rows.keys() & known.keys()
        for key in old:
            place = rows.pop(key) - first
            if replace:
                self._editable()[known[key]] = values[place]
        if len(rows) == len(listed):
            self._append(rows, values)
        elif rows:
            places = [row - first for row in rows.values()]
            self._append({key: row for row, key in enumerate(rows, first)}, values[places])
        for attr, column in (extras or {}).items():
            for key, value in zip(listed, column, strict=True):
                if replace or key not in old:
                    self.set_vecattr(key, attr, value)

    def _append(self, rows: dict[Key, int], values: Array) -> None:
        first, last = len(self), len(self) + len(rows)
        if len(self._keys) != first:
            raise Error(f"there are {len(self._keys)} keys for {first} vectors")
        room = self._room
        if room is None or len(room) < last or (first > 0 and self._values.base is not room):
            # Spare rows, so that adding one key at a time does not copy the matrix each time.
            self._room = room = np.empty((last + first // 2 + 16, self.vector_size), np.float32)
            room[:first] = self._values
        room[first:last] = values
        self._hold(room[:last])
        self._is_lent = True
        self.key_to_index.update(rows)
        self.index_to_key.extend(rows)
        if not self._notes.get("integers") and set(map(type, rows)) != {str}:
            self._note_integers()

    def _keep_rows(self, rows: Iterable[int]) -> None:
        order = list(rows)
        self.vectors, self.index_to_key = self._values[order], [self._keys[row] for row in order]

    def sort_by_descending_frequency(self) -> None:
        """Puts the rows in the order of their counts."""
        self._keep_rows(np.argsort(-self.expandos["count"], kind="stable").tolist())

    def get_normed_vectors(self) -> Array:
        """A copy of all rows, each of length 1."""
        return self._rows.units()

    @property
    def norms(self) -> Array:
        """The length of each row."""
        squares: Array = np.einsum("ij,ij->i", self._values, self._values)
        return np.sqrt(squares)

    @norms.setter
    def norms(self, _: object) -> None:
        self.fill_norms()

    def fill_norms(self, force: bool = False) -> None:
        """Does nothing: a search finds the lengths as it goes, so they are never out of date."""

    def unit_normalize_all(self) -> None:
        """Scales each vector to length 1."""
        self.vectors = self.get_normed_vectors()

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, the same as `unit_normalize_all`."""
        if replace:
            self.unit_normalize_all()
