"""One call of the native trainer."""

import json
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordloom import _core
from wordloom.corpus import records_of
from wordloom.errors import Error
from wordloom.keyed_vectors import KeyedVectors
from wordloom.progress import Progress

History = dict[str, list[float]]


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """From {"model": {"window": 5}} to {"model.window": 5}."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def plain(value: Any) -> Any:
    """For JSON, which knows nothing of NumPy's numbers, sets or paths."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    return sorted(value) if isinstance(value, (set, frozenset)) else os.fspath(value)


def warn_if_untrustworthy(summary: Mapping[str, Any], reword: Callable[[str], str] = str) -> None:
    """Passes on a run's own verdict."""
    if "warning" in summary:
        message = f"do not trust these vectors, because {reword(summary['warning'])}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


@dataclass
class Job:
    """All that training.cpp reads."""

    settings: dict[str, Any]
    config: str = ""
    files: list[str] = field(default_factory=list)
    records: Iterator[object] | None = None
    are_texts: bool = False
    out: str = ""
    resume: bool = False
    overwrite: bool = False
    old: KeyedVectors | None = None
    keeps_vocabulary: bool = False
    spares_old_words: bool = True
    keeps_untrained: bool = False
    trains: bool = True
    reports: bool = False
    progress: bool | None = None
    on_epoch: Callable[[_core.Model, History], None] | None = None  # Also before the first.

    def __post_init__(self) -> None:
        self._line = Progress(self.progress)
        self.show = self._line.show
        self.start = None if self.old is None else self.old._model

    def read_from(self, corpus: Iterable[Any]) -> None:
        """Takes the corpus from an iterable, in place of any that a config names."""
        self.records, self.are_texts = records_of(corpus)
        self.settings["corpus.path"] = ""
        has_rules = self.config or self.old is not None or "training.start_from" in self.settings
        if not self.are_texts and not has_rules and "corpus.separator" not in self.settings:
            self.settings.setdefault("corpus.tokenizer", "whitespace")  # Queries keep their case.

    @property
    def changes(self) -> list[str]:
        """The settings, as `train --set` takes them."""
        return [f"{key}={json.dumps(one, default=plain)}" for key, one in self.settings.items()]

    def describe_keys(self, integers: list[str], numerals: list[str], size: int) -> str:
        """The model file's note of which words are integers."""
        if both := set(integers).intersection(numerals):
            key = min(both)
            raise Error(f"the corpus has both {key} and '{key}': use one type for such tokens")
        spellings = set(integers)
        for old in self.old or ():
            (spellings.discard if isinstance(old, str) else spellings.add)(str(old))
        return json.dumps({"integers": len(spellings) == size or sorted(spellings)})

    def run(self) -> tuple[_core.Model | None, History, str]:
        """The model, its history and its report; or nothing, if they went to a folder."""
        try:
            return _core.train(self)
        finally:
            self._line.clear()
