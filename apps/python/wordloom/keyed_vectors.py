"""Questions to vectors, under gensim's names and by its rules; and those that only Wordloom has."""

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from wordloom import scores
from wordloom.corpus import records_of
from wordloom.files import FileName, existing
from wordloom.table import KEY_TYPES, Array, Key, Table

Term = Key | Array | tuple[Key | Array, float]
Terms = Key | Array | Iterable[Term] | None
Ranking = list[tuple[Key, float]]


def weighted(terms: Terms, sign: float) -> list[tuple[Any, float]]:
    """Each key or vector of a query with its weight, which is `sign` unless it brings its own."""
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    listed: Any = [terms] if is_vector or isinstance(terms, KEY_TYPES) else terms
    is_bare = (*KEY_TYPES, np.ndarray)
    return [(one, sign) if isinstance(one, is_bare) else (one[0], one[1]) for one in listed]


class KeyedVectors(Table):
    """Keys and their vectors. An unknown key is a KeyError."""

    def get_mean_vector(
        self,
        keys: Sequence[Key | Array] | Array,
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of keys' vectors, each at length 1 if `pre_normalize`, and of arrays."""
        if len(keys) == 0:
            raise ValueError("a mean needs at least one key")
        factors = [1.0] * len(keys) if weights is None else np.asarray(weights, float).tolist()
        known = [
            (self._term(key, pre_normalize), factor)
            for key, factor in zip(keys, factors, strict=True)
            if not ignore_missing or isinstance(key, np.ndarray) or key in self
        ]
        terms, factors = [term for term, _ in known], [factor for _, factor in known]
        return self._rows.mean(terms, factors, bool(pre_normalize), bool(post_normalize))

    def _query(self, positive: Terms, negative: Terms) -> tuple[list[int | Array], list[float]]:
        terms = weighted(positive, 1) + weighted(negative, -1)
        if not terms:
            raise ValueError("a query needs at least one key")
        return [self._term(key, True) for key, _ in terms], [weight for _, weight in terms]

    @overload
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Ranking: ...

    @overload
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        *,
        topn: None,
        restrict_vocab: int | None = None,
    ) -> Array: ...

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Ranking | Array:
        """The keys nearest by cosine to the sum of `positive` less `negative`, without those.

        Only the first `restrict_vocab` rows answer. With `topn=None`, gives every row's cosine.
        """
        if topn is not None and topn < 1:
            return []
        terms, weights = self._query(positive, negative)
        limit = restrict_vocab or len(self)
        if topn is None:
            return self._rows.cosines(self._rows.mean(terms, weights, True, True), limit)
        return self._rows.nearest(terms, weights, min(topn, limit), limit, False, self._keys)

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Ranking:
        """The same by 3CosMul, which multiplies and divides the cosines in place of adding them."""
        if not weighted(positive, 1):
            raise ValueError("3CosMul needs a positive key")
        terms, weights = self._query(positive, negative)
        limit = restrict_vocab or len(self)
        return self._rows.nearest(terms, weights, min(topn, limit), limit, True, self._keys)

    def similar_by_vector(
        self, vector: Array, topn: int = 10, restrict_vocab: int | None = None
    ) -> Ranking:
        """The keys nearest to a vector."""
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int = 10, restrict_vocab: int | None = None
    ) -> Ranking:
        """The keys nearest to one key."""
        return self.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)

    similar_by_key = similar_by_word

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """The cosine between two keys."""
        return np.float32(self._rows.similarity([self._term(w1), self._term(w2)], 1))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """1 less their cosine."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> np.float32:
        """The cosine between the plain means of two lists. Unknown keys are left out."""
        if len(ws1) == 0 or len(ws2) == 0:
            raise ZeroDivisionError("an empty list has no mean")
        first, second = ([self._term(key) for key in keys if key in self] for keys in (ws1, ws2))
        return np.float32(self._rows.similarity(first + second, len(first)))

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The key furthest from the mean direction of them all. Unknown keys are left out."""
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("none of the words has a vector")
        fits = self._rows.fits([self._term(word) for word in known])
        return min(zip(fits, known, strict=True))[1]

    def evaluate_word_analogies(
        self,
        analogies: FileName,
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[float, list[scores.Section]]:
        """The share of right answers, and each section's right and wrong questions."""
        return scores.analogies(self, analogies, restrict_vocab, case_insensitive, dummy4unknown)

    def evaluate_word_pairs(
        self,
        pairs: FileName,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[scores.Correlation, scores.Correlation, float]:
        """Pearson's and Spearman's correlation with the ratings, and the per cent left unknown."""
        rated = scores.read_pairs(pairs, delimiter, encoding)
        return scores.pairs(self, rated, restrict_vocab, case_insensitive, dummy4unknown)

    def evaluate_sessions(self, sessions: FileName | Iterable[Any]) -> dict[str, Any]:
        """Scores recommendations, as `vectors evaluate --sessions` does, on a file or on lists."""
        if isinstance(sessions, (str, os.PathLike)):
            text = self._model.score_sessions([existing(sessions)], None, False)
        else:
            text = self._model.score_sessions([], *records_of(sessions))
        return dict(json.loads(text))

    def embed(self, texts: str | Iterable[Any]) -> Array:
        """A row for each text or token list, as `vectors embed` gives; for one string, its vector.

        A text without a known word gets zeros.
        """
        if isinstance(texts, str):
            return np.asarray(self.embed([texts])[0])
        return self._model.embed(*records_of(texts))

    def _ranking(self, found: list[tuple[str, float]], unknown: list[str]) -> Ranking:
        if unknown:
            warnings.warn(f"the model does not know {', '.join(unknown)}", stacklevel=3)
        keys = self._keys_of(word for word, _ in found)
        return list(zip(keys, (score for _, score in found), strict=True))

    def similar(self, query: str, topn: int = 10) -> Ranking:
        """What is nearest to a word, a sum of words or a sentence, as `vectors similar` gives it."""
        return self._ranking(*self._model.similar(query, min(topn, len(self))))

    def predict(
        self, keys: Key | Iterable[Key], topn: int = 10, among: Iterable[Key] | None = None
    ) -> Ranking:
        """What goes with these items or words, or follows them, as `vectors predict` gives it."""
        parts = [str(key) for key in ([keys] if isinstance(keys, KEY_TYPES) else keys)]
        rows = None if among is None else {self.key_to_index.get(key, -1) for key in among} - {-1}
        return self._ranking(
            *self._model.predict(parts, topn, None if rows is None else list(rows))
        )

    def generate(self, text: str, words: int = 30, temperature: float = 1, seed: int = 1) -> str:
        """Continues a text, by a language model."""
        drawn, _ = self._model.generate(text, words, seed, temperature)
        return " ".join([text, *(word for word, _ in drawn)]).strip()
