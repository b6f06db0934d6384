"""One call of the native trainer."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from wordloom import _core
from wordloom.corpus import records_of
from wordloom.errors import Error
from wordloom.files import plain
from wordloom.keyed_vectors import KeyedVectors
from wordloom.progress import Progress
from wordloom.table import Key, typed_keys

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


def as_changes(settings: Mapping[str, Any]) -> list[str]:
    """The settings, as `train --set` takes them."""
    return [f"{key}={json.dumps(one, default=plain)}" for key, one in settings.items()]


def integer_keys(
    integers: Iterable[str], numerals: Iterable[str], old: Iterable[Key], size: int
) -> bool | list[str]:
    """Which of so many words are integers, or True for all. An old key keeps its type."""
    spellings = set(integers)
    if both := spellings.intersection(numerals):
        key = min(both)
        raise Error(f"the corpus has both {key} and '{key}': use one type for such tokens")
    for one in old:
        (spellings.discard if isinstance(one, str) else spellings.add)(str(one))
    return len(spellings) == size or sorted(spellings)


def warn_of(verdict: str) -> None:
    """Passes on a run's own verdict, if it has one."""
    if verdict:
        message = f"do not trust this model, because {verdict}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


@dataclass
class Job:
    """All that training.cpp reads."""

    settings: dict[str, Any]
    config: str = ""
    files: list[str] = field(default_factory=list)
    records: Iterator[object] | None = None
    are_texts: bool = False
    rows_of: Callable[[str | None, list[str]], Iterator[tuple[Any, ...]]] | None = None
    out: str = ""
    resume: bool = False
    overwrite: bool = False
    makes_report: bool = True
    old: KeyedVectors | None = None
    progress: bool | None = None
    on_epoch: Callable[[_core.Model, History], None] | None = None

    def __post_init__(self) -> None:
        self._line = Progress(self.progress)
        self.show = self._line.show
        self.start: _core.Model | None = None
        self.start_notes = ""
        if self.old is not None:
            self.start, self.start_notes = self.old._stored()

    def read_from(self, corpus: Iterable[Any]) -> None:
        """Takes the corpus from an iterable, in place of any that a config names."""
        self.records, self.are_texts = records_of(corpus)
        self.settings["corpus.path"] = ""
        has_rules = self.config or self.old is not None or "training.start_from" in self.settings
        if not self.are_texts and not has_rules and "corpus.separator" not in self.settings:
            self.settings.setdefault("corpus.tokenizer", "whitespace")  # Queries keep their case.

    @property
    def changes(self) -> list[str]:
        """The settings, as text."""
        return as_changes(self.settings)

    def describe_keys(
        self, integers: list[str], numerals: list[str], size: int, old: list[str], old_notes: str
    ) -> str:
        """The model file's notes. The last two are of the model that the run starts from."""
        notes = json.loads(old_notes or "{}")
        if any(factor != 1 for factor in notes.get("lockf", ())):
            raise Error(
                "this model has locked words, and only its own train keeps to vectors_lockf: use "
                "that, or unlock them and set training.freeze"
            )
        old_keys = typed_keys(old, notes.get("integers"))
        return json.dumps({"integers": integer_keys(integers, numerals, old_keys, size)})

    def run(self) -> tuple[_core.Model | None, History, str]:
        """The model, its history and its report; or nothing, if they went to a folder."""
        try:
            return _core.train(self)
        finally:
            self._line.clear()
