"""From whatever a user passes as a corpus to an iterator of one kind of record."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from wordloom.errors import Error


def is_missing(record: object) -> bool:
    """Whether this is one of the ways in which pandas marks an empty cell."""
    is_nan = isinstance(record, (float, np.floating)) and math.isnan(record)
    return record is None or is_nan or type(record).__name__ in ("NAType", "NaTType")


def records_of(corpus: Iterable[Any]) -> tuple[Iterator[object], bool]:
    """The records, and whether they are strings. The corpus is gone through only once."""
    if isinstance(corpus, (str, bytes)):
        raise TypeError(
            "a corpus is an iterable of token lists or of strings, not one string: "
            "write [text] for a text, or corpus_file=path for a file"
        )
    if hasattr(corpus, "columns") or isinstance(corpus, Mapping):
        raise TypeError("give one column of the table, such as table['text']")
    rest = iter(corpus)
    start = []
    for record in rest:
        start.append(record)
        if not is_missing(record):
            break
    are_texts = bool(start) and isinstance(start[-1], str)
    empty = "" if are_texts else ()
    usual = str if are_texts else list
    records = itertools.chain(start, rest)
    return (
        empty if type(one) is not usual and is_missing(one) else one for one in records
    ), are_texts


def cell_value(cell: Any) -> Any:
    """A string, an integer or a list of those. One empty cell turns a column of ids into floats."""
    if isinstance(cell, (str, np.integer)) or type(cell) is int:
        return cell
    if isinstance(cell, (list, tuple, np.ndarray, set, frozenset)):
        listed = sorted(cell) if isinstance(cell, (set, frozenset)) else cell
        return [cell_value(one) for one in listed if not is_missing(one)]
    if is_missing(cell):
        return ""
    if isinstance(cell, (float, np.floating)) and float(cell).is_integer():
        return int(cell)
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def column_named(names: list[Any], wanted: str) -> Any:
    """As in a CSV file: by its name in any letter case, or by its number from 1."""
    spelled = [str(name).strip() for name in names]
    found = [name for name, one in zip(names, spelled, strict=True) if one == wanted]
    found = found or [
        n for n, one in zip(names, spelled, strict=True) if one.lower() == wanted.lower()
    ]
    if not found and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    if len(found) != 1:
        how_many = "more than one" if found else "no"
        raise Error(f'the table has {how_many} column "{wanted}"; it has {", ".join(spelled)}')
    return found[0]


def rows_of(table: Any, column: str | None, keys: list[str]) -> Iterator[tuple[Any, ...]]:
    """For each row of a DataFrame, its cell in the column and then those in the keys."""
    names = list(table.columns)
    key_names = [column_named(names, key) for key in keys]
    others = [name for name in names if name not in key_names]
    if column is None and keys and "text" in others:
        column = "text"
    if column is None and len(others) != 1:
        raise Error(f"set corpus.column to one of the table's: {', '.join(map(str, others))}")
    chosen = others[0] if column is None else column_named(names, column)
    for name in (chosen, *key_names[:1]):
        values = np.asarray(table[name])
        is_float = values.dtype.kind == "f"
        if is_float and (np.abs(values) > 2 ** (np.finfo(values.dtype).nmant + 1)).any():
            raise Error(f'the floats of the column "{name}" are rounded ids: read it as strings')
    return zip(*(map(cell_value, table[name]) for name in (chosen, *key_names)), strict=True)
