from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordloom.job import Job

version: str

_Floats: TypeAlias = NDArray[np.float32]
_Answer: TypeAlias = tuple[list[tuple[str, float]], list[str]]
_Terms: TypeAlias = list[int | _Floats]
_Show: TypeAlias = Callable[[str], None] | None
_Key = TypeVar("_Key")

class Rows:
    def __init__(self, values: _Floats, /) -> None: ...
    def mean(
        self, terms: _Terms, weights: Sequence[float], as_units: bool, to_unit: bool, /
    ) -> _Floats: ...
    def vector(self, term: int | _Floats, to_unit: bool, /) -> _Floats: ...
    def similarity(self, terms: _Terms, first_count: int, /) -> float: ...
    def nearest(
        self,
        terms: _Terms,
        weights: Sequence[float],
        count: int,
        first: int,
        last: int,
        multiplies: bool,
        keys: list[_Key],
        /,
    ) -> list[tuple[_Key, float]]: ...
    def cosines(self, vector: _Floats, limit: int, /) -> _Floats: ...
    def fits(self, terms: _Terms, /) -> list[float]: ...
    def units(self) -> _Floats: ...

def edited(
    old: Model | None, words: Sequence[str] | None, counts: Sequence[int], values: _Floats
) -> Model: ...
def copy_file(source: str, target: str, /) -> None: ...
def write_file(path: str, data: bytes, /) -> None: ...

class Pipeline:
    respells: bool

class MappedFile:
    notes: str
    @staticmethod
    def open(path: str, /) -> MappedFile | None: ...
    def model(self) -> Model: ...

class Model:
    notes: str
    run: tuple[str, str] | None
    has_ngrams: bool
    pipeline: Pipeline | None
    fasttext: str
    @staticmethod
    def from_hashed_table(
        words: Sequence[str], counts: Sequence[int], table: _Floats, shortest: int, longest: int, /
    ) -> Model: ...
    @staticmethod
    def from_bytes(data: NDArray[np.uint8], /) -> Model: ...
    @staticmethod
    def load(path: str, limit: int | None) -> Model: ...
    def write(self, sink: Callable[[memoryview], object], notes: str, /) -> None: ...
    def save(self, path: str, notes: str, /) -> None: ...
    def save_word2vec(self, path: str, binary: bool, has_header: bool, /) -> str: ...
    def words(self, encoding: str, errors: str, /) -> list[str]: ...
    def values(self) -> NDArray[np.float32]: ...
    def counts(self) -> list[int]: ...
    def output_rows(self) -> _Floats: ...
    def with_output_rows(self, rows: _Floats, /) -> Model: ...
    def find(self, word: str, /) -> int | None: ...
    def build(self, word: str, /) -> list[float] | None: ...
    def similar(self, query: str, count: int, /) -> _Answer: ...
    def embed(self, records: Iterator[object], are_texts: bool, /) -> NDArray[np.float32]: ...
    def predict(self, parts: Sequence[str], count: int, among: Sequence[int] | None) -> _Answer: ...
    def generate(self, text: str, count: int, seed: int, temperature: float, /) -> _Answer: ...
    def score_analogies(
        self, questions: Sequence[Sequence[str]], restrict: int, ignores_case: bool, /
    ) -> list[bool | None]: ...
    def score_pairs(
        self,
        pairs: Sequence[tuple[str, str, float]],
        restrict: int,
        ignores_case: bool,
        counts_unknown: bool,
        /,
    ) -> tuple[float, float, int]: ...
    def score_sessions(
        self, files: Sequence[str], records: Iterator[object] | None, are_texts: bool
    ) -> str: ...

def train(job: Job, /) -> tuple[Model | None, dict[str, list[float]], str]: ...

class Text:
    integers: set[str]
    numerals: set[str]
    tokens: int
    records: int
    fingerprint: int
    @staticmethod
    def read(
        records: Iterator[object] | None,
        are_texts: bool,
        files: Sequence[str],
        pipeline: Pipeline | None,
        show: _Show,
    ) -> Text: ...
    @staticmethod
    def counted(
        keys: Sequence[object], counts: Sequence[int], pipeline: Pipeline | None
    ) -> Text: ...
    def counts(self) -> list[tuple[str, int]]: ...

class Trainer:
    config: str
    words: list[str]
    counts: list[int]
    has_ngrams: bool
    pipeline: Pipeline
    def __init__(
        self,
        text: Text,
        changes: Sequence[str],
        start: Model | None,
        keeps_vocabulary: bool,
        spares_old_words: bool,
        word_rates: Sequence[float],
        keeps_word: Callable[[str, int, int], bool] | None,
    ) -> None: ...
    def take_vectors(self) -> _Floats: ...
    def train(
        self,
        text: Text,
        epochs: tuple[int, int, int, int],
        rates: tuple[float, float],
        threads: int | None,
        vectors: _Floats,
        show: _Show,
    ) -> tuple[list[tuple[float, int]], int]: ...
    def judge(self, vectors: _Floats, /) -> str: ...
    def forget_text(self) -> None: ...
    def model(self, vectors: _Floats, /) -> Model: ...

def count_phrases(
    records: Iterator[object], connectors: Sequence[str], delimiter: str, counts: dict[str, int], /
) -> int: ...
def phrase_score(
    is_npmi: bool, first: int, second: int, both: int, min_count: int, distinct: int, tokens: int, /
) -> float: ...
