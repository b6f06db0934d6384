"""gensim's classes for joining words that belong together. The library counts and scores."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from wordloom import _core, pickles
from wordloom.corpus import records_of
from wordloom.errors import Error
from wordloom.files import File, open_file, plain, reading, writing
from wordloom.utils import to_unicode

Scorer = Callable[..., float]

NEGATIVE_INFINITY = -math.inf
ENGLISH_CONNECTOR_WORDS = frozenset(
    {"a", "an", "the", "and", "or"}
    | {"at", "by", "for", "from", "in", "of", "on", "to", "with", "without"}
)


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """word2vec's score."""
    counts = (worda_count, wordb_count, bigram_count, min_count, len_vocab, corpus_word_count)
    return _core.phrase_score(False, *counts) if worda_count * wordb_count else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information, from -1 to 1."""
    counts = (worda_count, wordb_count, bigram_count, min_count, len_vocab, corpus_word_count)
    return _core.phrase_score(True, *counts) if bigram_count >= min_count else -math.inf


SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}


class Joined:
    """A corpus with its phrases joined, each time that it is gone through."""

    def __init__(self, phrases: PhraseJoiner, corpus: Any) -> None:
        self.obj, self.corpus = phrases, corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj._join, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, place: int) -> Any:
        return self.obj[self.corpus[place]]


class PhraseJoiner:
    """What both forms can do."""

    threshold: float
    min_count: int
    delimiter: str
    connector_words: frozenset[str]
    scoring: Scorer | None

    def _candidates(self) -> Mapping[str, float]:
        """Holds every phrase, and perhaps much else."""
        raise NotImplementedError

    def _score(self, first: str, last: str, phrase: str) -> float:
        raise NotImplementedError

    def score_candidate(
        self, word_a: str, word_b: str, in_between: Sequence[str]
    ) -> tuple[str, float] | tuple[None, None]:
        """The phrase and its score, if that is above the threshold."""
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self._score(word_a, word_b, phrase) if phrase in self._candidates() else -math.inf
        return (phrase, score) if score > self.threshold else (None, None)

    def _join(self, sentence: Iterable[str], scores: dict[str, float] | None = None) -> list[str]:
        """From the left. Connector words may stand inside a phrase, but not at its ends."""
        connectors, delimiter, candidates = self.connector_words, self.delimiter, self._candidates()
        tokens: list[str] = []
        start, prefix = -1, ""  # Where a phrase could start, and its text so far.
        for word in sentence:
            if word in connectors:
                prefix += word + delimiter
            elif (
                start >= 0
                and (phrase := prefix + word) in candidates
                and (score := self._score(tokens[start], word, phrase)) > self.threshold
            ):
                tokens[start:], start = [phrase], -1
                if scores is not None:
                    scores[phrase] = score
                continue
            else:
                start, prefix = len(tokens), word + delimiter
            tokens.append(word)
        return tokens

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token or phrase, and the score of a phrase."""
        scores: dict[str, float] = {}
        return ((token, scores.get(token)) for token in self._join(sentence, scores))

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """A sentence with its phrases joined; or a corpus that gives such sentences."""
        if isinstance(sentence, str):
            raise TypeError("give a list of tokens, not a string")
        rest = iter(sentence)
        start = list(itertools.islice(rest, 1))
        whole = itertools.chain(start, rest) if rest is sentence else sentence
        return self._join(whole) if not start or isinstance(start[0], str) else Joined(self, whole)

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """The phrases in these sentences, and their scores."""
        scores: dict[str, float] = {}
        for sentence in sentences:
            self._join(sentence, scores)
        return scores

    def save(self, fname_or_handle: File, *_: Any, **__: Any) -> None:
        """Writes it as JSON."""
        name = next((name for name, one in SCORERS.items() if one is self.scoring), None)
        if name is None and isinstance(self, Phrases):
            raise Error("a file cannot hold your scoring function: save the result of freeze()")
        text = json.dumps(vars(self) | {"scoring": name}, default=plain)
        with writing(fname_or_handle) as path:
            _core.write_file(path, text.encode())

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Phrases | FrozenPhrases:
        """Opens either form, as `save` or gensim wrote it."""
        with reading(fname) as path:
            if pickles.is_pickle(path):
                fields = pickles.read(path, fields_of_pickle)
            else:
                with open_file(path, encoding="utf8") as file:
                    fields = json.load(file)
        kind = FrozenPhrases if "phrasegrams" in fields else Phrases
        model = cast("Phrases | FrozenPhrases", kind.__new__(kind))
        vars(model).update(fields, scoring=SCORERS.get(fields["scoring"]))
        model.connector_words = frozenset(model.connector_words)
        return model


def fields_of_pickle(stored: pickles.Stored) -> dict[str, Any]:
    """Before gensim 4, words were bytes, and a frozen phrase was a tuple of them."""
    state = stored.state
    delimiter = to_unicode(pickles.value_of(state["delimiter"]))
    table = "phrasegrams" if "phrasegrams" in state else "vocab"
    entries = {}
    for key, value in pickles.value_of(state[table]).items():
        parts = [
            to_unicode(pickles.value_of(one)) for one in (key if type(key) is tuple else [key])
        ]
        entries[delimiter.join(parts)] = pickles.value_of(
            value[1] if type(value) is tuple else value
        )
    connectors = pickles.value_of(state.get("connector_words", state.get("common_terms", ())))
    scoring = state.get("scoring", "default")
    return pickles.simple_fields(stored) | {
        table: entries,
        "delimiter": delimiter,
        "connector_words": [to_unicode(pickles.value_of(word)) for word in connectors],
        "scoring": "npmi" if "npmi" in getattr(scoring, "name", scoring) else "default",
    }


class Phrases(PhraseJoiner):
    """Counts words and pairs, and joins the pairs that score above `threshold`.

    Args:
        sentences: Any iterable of token lists. It is read once.
        min_count: A pair needs more than this, or for "npmi" as many.
        max_vocab_size: How many counts to keep, of words and pairs together.
        scoring: "default", "npmi", or a function with the arguments of `original_scorer`.
        connector_words: Words that may stand inside a phrase, as "of" in "bank_of_england".
    """

    scoring: Scorer
    corpus_word_count = 0
    max_vocab_size = 40_000_000

    def __init__(
        self,
        sentences: Iterable[Iterable[str]] | None = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        if min_count <= 0:
            raise Error("min_count must be at least 1")
        if isinstance(scoring, str) and scoring not in SCORERS:
            raise Error(f'scoring must be "default", "npmi" or a function, not {scoring!r}')
        if (scoring == "default" and threshold <= 0) or (scoring == "npmi" and abs(threshold) > 1):
            raise Error('threshold must be above 0, or for "npmi" from -1 to 1')
        self.scoring = SCORERS[scoring] if isinstance(scoring, str) else scoring
        self.min_count, self.threshold, self.delimiter = min_count, threshold, to_unicode(delimiter)
        self.connector_words = frozenset(connector_words)
        self.vocab: dict[str, int] = {}
        self.max_vocab_size = max_vocab_size
        if sentences is not None:
            self.add_vocab(sentences)

    def __repr__(self) -> str:
        return f"Phrases<{len(self.vocab)} vocab, min_count={self.min_count}, threshold={self.threshold}>"

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Counts these sentences too."""
        records, connectors = records_of(sentences)[0], list(self.connector_words)
        self.corpus_word_count += _core.count_phrases(
            records, connectors, self.delimiter, self.vocab
        )
        if len(self.vocab) > self.max_vocab_size:
            too_rare = sorted(self.vocab.values(), reverse=True)[self.max_vocab_size]
            self.vocab = {key: count for key, count in self.vocab.items() if count > too_rare}

    def _candidates(self) -> Mapping[str, float]:
        return self.vocab

    def _score(self, first: str, last: str, phrase: str) -> float:
        counts = self.vocab
        is_too_rare = counts[phrase] < self.min_count and self.scoring in (
            original_scorer,
            npmi_scorer,
        )
        if is_too_rare or first not in counts or last not in counts:
            return -math.inf
        return self.scoring(
            worda_count=counts[first],
            wordb_count=counts[last],
            bigram_count=counts[phrase],
            len_vocab=len(counts),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )

    def export_phrases(self) -> dict[str, float]:
        """Each phrase that it would join, and its score."""
        least = self.min_count if self.scoring in SCORERS.values() else 0
        found = {}
        for phrase in [phrase for phrase, count in self.vocab.items() if count >= least]:
            # Either word may be a phrase of an earlier pass, with the delimiter in it.
            parts, join = phrase.split(self.delimiter), self.delimiter.join
            scores = [
                self._score(join(parts[:end]), join(parts[start:]), phrase)
                for end, start in itertools.combinations_with_replacement(range(1, len(parts)), 2)
                if self.connector_words.issuperset(parts[end:start])
            ]
            if scores and max(scores) > self.threshold:
                found[phrase] = max(scores)
        return found

    def freeze(self) -> FrozenPhrases:
        """A smaller and faster form, which can count no more."""
        return FrozenPhrases(self)


class FrozenPhrases(PhraseJoiner):
    """Only the phrases of a `Phrases`, in `phrasegrams`."""

    def __init__(self, phrases_model: Phrases) -> None:
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.scoring = phrases_model.delimiter, phrases_model.scoring
        self.connector_words = phrases_model.connector_words
        self.phrasegrams = phrases_model.export_phrases()

    def __repr__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"

    def _candidates(self) -> Mapping[str, float]:
        return self.phrasegrams

    def _score(self, first: str, last: str, phrase: str) -> float:
        return self.phrasegrams[phrase]


Phraser = FrozenPhrases
