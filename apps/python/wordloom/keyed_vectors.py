"""Questions to vectors, under gensim's names and by its rules; and those that only Wordloom has."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordloom import _core, left_out, scores
from wordloom.corpus import records_of
from wordloom.errors import Error
from wordloom.files import FileName, existing
from wordloom.storage import StoredTable
from wordloom.table import KEY_TYPES, Array, Key

Term = Key | Array | tuple[Key | Array, float]
Terms = Key | Array | Iterable[Term] | None
Ranking = list[tuple[Key, float]]


class KeyedVectors(StoredTable):
    """Keys and their vectors. An unknown key is a KeyError."""

    def _is_vector(self, given: object) -> bool:
        """An array of integers is a list of keys, unless it cannot be one and can be a vector."""
        if not isinstance(given, np.ndarray) or given.ndim != 1:
            return False
        may_be_one = len(given) == self.vector_size and not self._notes.get("integers")
        return given.dtype.kind == "f" or (given.dtype.kind in "iub" and may_be_one)

    def _weighted(self, terms: Any, sign: float) -> list[tuple[Any, float]]:
        """Each key or vector of a query with its weight, which is `sign` unless it has its own."""
        if terms is None:
            return []
        if isinstance(terms, KEY_TYPES) or self._is_vector(terms):
            return [(terms, sign)]
        found = []
        for one in terms:
            if isinstance(one, (*KEY_TYPES, np.ndarray)):
                found += self._weighted(one, sign)
            else:
                found.append((one[0], one[1]))
        return found

    def _query(self, positive: Terms, negative: Terms) -> tuple[list[int | Array], list[float]]:
        terms = self._weighted(positive, 1) + self._weighted(negative, -1)
        if not terms:
            raise ValueError("a query needs at least one key")
        return [self._term(key, True) for key, _ in terms], [weight for _, weight in terms]

    def _known(self, keys: Iterable[Any]) -> list[Any]:
        rows = self.key_to_index
        return [key for key in keys if isinstance(key, np.ndarray) or key in rows or key in self]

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
        known = self._known(keys) if ignore_missing else list(keys)
        factors = [] if weights is None else np.asarray(weights, float).tolist()
        if weights is not None and (len(known) < len(keys) or len(factors) != len(keys)):
            pairs = zip(keys, factors, strict=True)
            factors = [factor for key, factor in pairs if self._known([key])]
        terms = self._terms(known, pre_normalize)
        return self._rows.mean(terms, factors, bool(pre_normalize), bool(post_normalize))

    def get_sentence_vector(self, sentence: Sequence[Key]) -> Array:
        """FastText's name for `get_mean_vector`."""
        return self.get_mean_vector(sentence)

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The keys nearest by cosine to the sum of `positive` less `negative`, without those.

        Only the first `restrict_vocab` rows answer, or else those from `clip_start` to `clip_end`.
        With `topn=None`, gives the cosine of each of those rows.
        """
        if topn is not None and topn < 1:
            return []
        terms, weights = self._query(positive, negative)
        first, last = (0, restrict_vocab) if restrict_vocab else (clip_start, clip_end or len(self))
        if topn is not None and indexer is None:
            return self._rows.nearest(
                terms, weights, min(topn, last), first, last, False, self._keys
            )
        direction = self._rows.mean(terms, weights, True, True)
        if topn is None:
            return self._rows.cosines(direction, last)[first:]
        return indexer.most_similar(direction, topn)

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The same by 3CosMul, which multiplies and divides the cosines in place of adding them."""
        if not self._weighted(positive, 1):
            raise ValueError("3CosMul needs a positive key")
        terms, weights = self._query(positive, negative)
        limit = restrict_vocab or len(self)
        if topn is not None:
            return self._rows.nearest(terms, weights, min(topn, limit), 0, limit, True, self._keys)
        above: Any = 1
        below: Any = 1
        for term, weight in zip(terms, weights, strict=True):
            shifted = (1 + self._rows.cosines(self._rows.vector(term, False), limit)) / 2
            above, below = (above * shifted, below) if weight > 0 else (above, below * shifted)
        return above / (below + 1e-6)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The keys nearest to a vector."""
        query = np.asarray(vector, np.float32)
        return self.most_similar(query, topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The keys nearest to one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The same."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """The cosine between two keys."""
        return np.float32(self._rows.similarity([self._term(w1), self._term(w2)], 1))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """1 less their cosine."""
        return 1 - self.similarity(w1, w2)

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """The cosine of a vector with each row of a matrix."""
        matrix = np.ascontiguousarray(vectors_all, np.float32)
        return _core.Rows(matrix).cosines(np.ascontiguousarray(vector_1, np.float32), len(matrix))

    def distances(self, word_or_vector: Key | Array, other_words: Iterable[Key] = ()) -> Array:
        """1 less the cosine with each of the other keys; or, without any, with every row."""
        query = self[word_or_vector] if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        others = list(other_words)
        cosines = self.cosine_similarities(query, self[others] if others else self._values)
        return np.subtract(1, cosines, out=cosines)

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        """The one of these keys that is nearest to the first."""
        keys = list(keys_list)
        return keys[self.cosine_similarities(self[key1], self[keys]).argmax()]

    def _closer_rows(self, key1: Key, key2: Key) -> list[int]:
        distances = self.distances(key1)
        is_closer = distances < distances[self.get_index(key2)]
        is_closer[self.get_index(key1)] = False
        return list(np.flatnonzero(is_closer).tolist())

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are nearer to the first than the second is."""
        return list(map(self._keys.__getitem__, self._closer_rows(key1, key2)))

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of the second key among the neighbours of the first, from 1."""
        return len(self._closer_rows(key1, key2)) + 1

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Their cosine, as a share of the sum of the first one's `topn` highest."""
        nearest = self.similar_by_key(wa, topn)
        if not nearest:
            raise ValueError("the first key has no neighbours")
        return float(self.similarity(wa, wb) / sum(cosine for _, cosine in nearest))

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> np.float32:
        """The cosine between the plain means of two lists. Unknown keys are left out."""
        if len(ws1) == 0 or len(ws2) == 0:
            raise ZeroDivisionError("an empty list has no mean")
        first, second = self._terms(self._known(ws1)), self._terms(self._known(ws2))
        return np.float32(self._rows.similarity(first + second, len(first)))

    def rank_by_centrality(
        self, words: Iterable[Key], use_norm: bool = True
    ) -> list[tuple[float, Key]]:
        """Each known key with its cosine to the mean direction of them all, the highest first."""
        known = self._known(words)
        if not known:
            raise ValueError("none of the words has a vector")
        if use_norm:
            fits = self._rows.fits(self._terms(known))
        else:
            fits = (self[known] @ self.get_mean_vector(known, None, False, True)).tolist()
        return sorted(zip(fits, known, strict=True), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The last of `rank_by_centrality`."""
        return self.rank_by_centrality(words)[-1][1]

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A new table of those of the keys that have a vector, or a row without `allow_inference`."""
        distinct = dict.fromkeys(keys)
        kept = self._known(distinct) if allow_inference else [*filter(self.has_index_for, distinct)]
        chosen = KeyedVectors(self.vector_size)
        if kept:
            chosen.vectors, chosen.index_to_key = self[kept], kept
        for key in filter(self.has_index_for, kept if copy_vecattrs else ()):
            for attr in ("count", *self._attributes):
                chosen.set_vecattr(key, attr, self.get_vecattr(key, attr))
        return chosen

    def evaluate_word_analogies(
        self,
        analogies: FileName,
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[scores.Section]]:
        """The share of right answers, and each section's right and wrong questions."""
        if similarity_function != "most_similar":
            warnings.warn(
                "as in gensim, the answers are always those of most_similar", stacklevel=2
            )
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
        keys = self._keys_of([word for word, _ in found])
        return list(zip(keys, (score for _, score in found), strict=True))

    def similar(self, query: str, topn: int = 10) -> Ranking:
        """What is nearest to a word, a sum of words or a sentence, as `vectors similar` gives it."""
        return self._ranking(*self._model.similar(query, min(topn, len(self))))

    def predict(
        self,
        keys: Key | Iterable[Key],
        topn: int | None = 10,
        among: Key | Iterable[Key] | None = None,
    ) -> Ranking:
        """What goes with these items or words, or follows them, as `vectors predict` gives it."""
        parts = [str(key) for key in ([keys] if isinstance(keys, KEY_TYPES) else keys)]
        if not parts:
            raise Error("a prediction needs at least one key")
        rows = None
        if among is not None:
            listed = [among] if isinstance(among, KEY_TYPES) else among
            rows = list({self.key_to_index.get(key, -1) for key in listed} - {-1})
        count = len(self) if topn is None else min(topn, len(self))
        return self._ranking(*self._model.predict(parts, count, rows))

    def generate(self, text: str, words: int = 30, temperature: float = 1, seed: int = 1) -> str:
        """Continues a text, by a language model."""
        drawn, _ = self._model.generate(text, words, seed, temperature)
        return " ".join([text, *(word for word, _ in drawn)]).strip()


left_out.add_to(KeyedVectors, left_out.OF_VECTORS)
