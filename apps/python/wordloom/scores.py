"""gensim's two evaluations: its files, and the form of its results. The library does the scoring."""

import math
from typing import NamedTuple, TypedDict

import numpy as np

from wordloom.files import FileName, lines_of
from wordloom.table import Table

RatedPair = tuple[str, str, float]


class Section(TypedDict):
    """The questions of one kind, by how they were answered."""

    section: str
    correct: list[tuple[str, ...]]
    incorrect: list[tuple[str, ...]]


class Correlation(NamedTuple):
    """As SciPy gives one."""

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        """SciPy's other name for the statistic."""
        return self.statistic


def analogies(
    table: Table, name: FileName, restrict: int | None, ignores_case: bool, counts_unknown: bool
) -> tuple[float, list[Section]]:
    """The accuracy, and the sections with a total after them."""
    sections: list[Section] = []
    asked = []
    for number, line in enumerate(lines_of(name), 1):
        if line.startswith(": "):
            sections.append({"section": line[2:].strip(), "correct": [], "incorrect": []})
        elif not sections:
            raise ValueError(f"line {number} of {name} comes before any ': section' line")
        elif len(words := line.split()) == 4:
            asked.append((sections[-1], words))
    questions = [words for _, words in asked]
    verdicts = table._model.score_analogies(questions, restrict or len(table), bool(ignores_case))
    total: Section = {"section": "Total accuracy", "correct": [], "incorrect": []}
    for (section, words), is_right in zip(asked, verdicts, strict=True):
        shown = tuple(word.upper() if ignores_case else word for word in words)
        if is_right is not None or counts_unknown:
            for one in (section, total):
                (one["correct"] if is_right else one["incorrect"]).append(shown)
    answered = len(total["correct"]) + len(total["incorrect"])
    return len(total["correct"]) / max(answered, 1), [*sections, total]


def read_pairs(name: FileName, delimiter: str, encoding: str) -> list[RatedPair]:
    """The lines that hold two words and a rating. As in gensim, any other is passed over."""
    rated = []
    for line in lines_of(name, encoding):
        try:
            first, second, rating = line.split(delimiter)
            if not line.startswith("#"):
                rated.append((first, second, float(rating)))
        except ValueError:
            continue
    return rated


def p_value(correlation: float, pairs: int) -> float:
    """The chance of so strong a correlation between unrelated values, by Student's t."""
    if pairs < 3 or math.isnan(correlation):
        return math.nan
    square = min(correlation**2, 1.0)
    half = (pairs - 2) / 2
    # Each series is short where the other is long.
    if square * half < 2:
        return 1 - incomplete_beta(square, 0.5, half)
    return incomplete_beta(1 - square, half, 0.5)


def incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised function, by its power series."""
    if x <= 0 or x >= 1:
        return x
    steps = np.arange(min(int(100 / (1 - x)), 10**7))
    series = 1 + np.cumprod(x * (a + b + steps) / (a + 1 + steps)).sum()
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return float(series * math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a)


def pairs(
    table: Table,
    rated: list[RatedPair],
    restrict: int | None,
    ignores_case: bool,
    counts_unknown: bool,
) -> tuple[Correlation, Correlation, float]:
    """The two correlations, and the per cent of the pairs that have an unknown word."""
    pearson, spearman, known = table._model.score_pairs(
        rated, restrict or len(table), bool(ignores_case), bool(counts_unknown)
    )
    used = len(rated) if counts_unknown else known
    if used == 0:
        raise ValueError("the file has no pair of known words with a rating; check the delimiter")
    first, second = (Correlation(value, p_value(value, used)) for value in (pearson, spearman))
    return first, second, 100 * (len(rated) - known) / len(rated)
