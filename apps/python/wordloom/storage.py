"""The part of `KeyedVectors` that loads and saves."""

from __future__ import annotations

import codecs
import io
import json
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordloom import _core, attributes, pickles
from wordloom.editing import EditableTable
from wordloom.errors import Error
from wordloom.files import File, FileName, lines_of, plain, reading, writing
from wordloom.table import Array, Table

if TYPE_CHECKING:
    from typing_extensions import Self


class StoredTable(EditableTable):
    """A table that can go to a file, and come from one."""

    _gensim_output_rows: Array | None = None

    def _stored(self, **more: Any) -> tuple[_core.Model, str]:
        """The model, and the notes that hold whatever the library has no place for."""
        model = self._model
        known = self._notes | more
        if "_attributes" in self.__dict__:
            known["attributes"] = {name: [*one.items()] for name, one in self._attributes.items()}
        if "vectors_lockf" in self.__dict__:
            factors = np.ravel(self.vectors_lockf)
            known["lockf"] = [1] if (factors == 1).all() else factors
        own = {name: one for name, one in vars(self).items() if not hasattr(type(self), name)}
        known["own"] = attributes.packed(
            {n: one for n, one in own.items() if not n.startswith("_")}
        )
        if "key_to_index" in self.__dict__:
            known["aliases"] = self._aliases()
        return model, json.dumps(known, default=plain)

    def _aliases(self) -> list[tuple[Any, int | None]]:
        """Where `key_to_index` is not simply the inverse of `index_to_key`."""
        rows = self.key_to_index
        if list(rows) == self._keys and list(rows.values()) == list(range(len(rows))):
            return []
        if outside := [key for key, row in rows.items() if not 0 <= row < len(self)]:
            raise Error(f"key_to_index gives {outside[0]!r} a row that is not there")
        hidden: list[tuple[Any, int | None]] = [(key, None) for key in self if key not in rows]
        return hidden + [(key, row) for key, row in rows.items() if self._keys[row] != key]

    def __getstate__(self) -> bytes | int:
        if not len(self):
            return self.vector_size
        (model, notes), file = self._stored(), io.BytesIO()
        model.write(file.write, notes)
        return file.getvalue()

    def __setstate__(self, state: bytes | int) -> None:
        if isinstance(state, int):
            Table.__init__(self, state)
        else:
            self._last_model = _core.Model.from_bytes(np.frombuffer(state, np.uint8))
            self._is_shared = True
            self._with_own_attributes()

    def _with_own_attributes(self) -> Self:
        vars(self).update(attributes.unpacked(self._notes.pop("own", {})))
        return self

    def _save(self, file: File, **more: Any) -> None:
        if not len(self):
            raise Error("there are no vectors to save yet")
        model, notes = self._stored(**more)
        with writing(file) as path:
            model.save(path, notes)

    def save(
        self,
        fname_or_handle: File,
        separately: object = None,
        sep_limit: int = 0,
        ignore: object = (),
        pickle_protocol: int = 0,
    ) -> None:
        """Writes one model file, which the `vectors` command opens too. It needs no options."""
        self._save(fname_or_handle)

    @classmethod
    def _open(
        cls, file: File, limit: int | None = None, mmap: str | None = None, *, whole: bool = False
    ) -> Self:
        """Any file of vectors; the content tells its format. `whole` is for a model's class."""
        if mmap not in (None, "r", "c"):
            raise Error(
                f'a model file is never changed in place, so mmap={mmap!r} cannot be: use "r"'
            )
        with reading(file) as path:
            if os.path.isfile(path) and pickles.is_pickle(path):
                return cls._from_pickle(pickles.read_model(path, whole))
            if mmap == "r" and (mapped := _core.MappedFile.open(path)):
                table = cls.__new__(cls)
                table._source = mapped
                table._notes = json.loads(mapped.notes or "{}")
                return table._with_own_attributes()
            return cls._of(_core.Model.load(path, limit))._with_own_attributes()

    @classmethod
    def _from_pickle(cls, stored: pickles.StoredModel) -> Self:
        words = list(map(str, stored.keys))
        if stored.ngram_lengths is None:
            model = _core.edited(None, words, stored.counts, stored.rows)
        else:
            lengths = stored.ngram_lengths
            model = _core.Model.from_hashed_table(words, stored.counts, stored.rows, *lengths)
        table = cls._of(model)
        table._notes["integers"] = [str(key) for key in stored.keys if not isinstance(key, str)]
        table._notes["arguments"] = stored.arguments and attributes.packed(stored.arguments)
        table._notes["lockf"] = stored.lockf
        table._attributes, table._gensim_output_rows = stored.attributes, stored.output_rows
        return table

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Opens what `save` or `train` wrote, what gensim saved, or any other format.

        With `mmap="r"`, a model file is read only as it is needed, and its vectors are read-only.
        """
        return cls._open(fname, mmap=mmap)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: File,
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
            warnings.warn("vectors are always float32", stacklevel=2)
        if limit is not None and limit < 0:
            raise Error("limit cannot be negative")
        table = cls._open(fname, limit or None)
        words = table._keys_of(table._last_model.words(encoding, unicode_errors))
        if codecs.lookup(encoding).name == "utf-8" and unicode_errors == "strict":
            table._last_keys = words
        else:
            table.index_to_key = words
        for line in lines_of(fvocab, encoding, unicode_errors) if fvocab is not None else ():
            word, _, count = line.strip().rpartition(" ")
            if word in table.key_to_index:
                table.set_vecattr(word, "count", int(count))
        return table

    def intersect_word2vec_format(
        self,
        fname: File,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Takes the file's vectors for the keys that are here, and gives them this `vectors_lockf`."""
        other = self.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if other.vector_size != self.vector_size:
            raise Error(f"{fname} has vectors of size {other.vector_size}, not {self.vector_size}")
        theirs = [other.key_to_index.get(str(key), -1) for key in self._keys]
        rows = np.flatnonzero(np.array(theirs) >= 0)
        self._editable()[rows] = other._values[np.array(theirs)[rows]]
        self.vectors_lockf = self._word_rates(len(self))
        self.vectors_lockf[rows] = lockf

    def save_word2vec_format(
        self,
        fname: File,
        fvocab: FileName | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Writes the vectors for other programs, in the order of the rows; the counts to `fvocab`."""
        if binary and not write_header:
            raise Error("a binary file needs its header; for GloVe's format, use binary=False")
        if total_vec not in (None, len(self)) or prefix or append or sort_attr != "count":
            raise Error("to join, rename or sort vectors, put them in a new KeyedVectors first")
        with writing(fname) as path:
            if notice := self._model.save_word2vec(path, bool(binary), bool(write_header)):
                warnings.warn(notice, stacklevel=2)
        if fvocab is not None:
            lines = map("{} {}\n".format, self._keys, self.expandos["count"])
            with writing(fvocab) as path:
                Path(path).write_text("".join(lines), encoding="utf8")
