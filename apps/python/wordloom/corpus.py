"""From whatever a user passes as a corpus to an iterator of one kind of record."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any


def is_missing(record: object) -> bool:
    """Whether this is one of the ways in which pandas marks an empty cell."""
    is_nan = isinstance(record, float) and math.isnan(record)
    return record is None or is_nan or type(record).__name__ == "NAType"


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
