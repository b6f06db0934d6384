"""The part of gensim's model classes that chooses the words."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from wordloom import _core, arguments
from wordloom.errors import Error
from wordloom.files import FileName
from wordloom.online import OnlineModel, WordRule
from wordloom.table import Key
from wordloom.utils import RULE_DISCARD, RULE_KEEP

TrimRule = Callable[[Any, int, int], int | None]


def counts_in(text: _core.Text) -> dict[Key, int]:
    """Of all its words, in the order in which they were first met."""
    integers = text.integers
    return {int(word) if word in integers else word: count for word, count in text.counts()}


class VocabularyModel(OnlineModel):
    """A model that can count a text, and take its words."""

    min_count: Any
    sample: float | None
    max_final_vocab: int | None
    max_vocab_size: int | None = None
    sorted_vocab = 1
    effective_min_count: int | None = None
    raw_vocab: Mapping[Key, int] = {}

    def _least_count(self, text: _core.Text) -> int:
        """What the limits on the size come to. Words of one count all stay, or all go."""
        least = 0
        # For max_final_vocab, the first word that is too many goes; for the other, the last stays.
        for size, beyond in ((self.max_final_vocab, 1), (self.max_vocab_size, 0)):
            counts = [count for _, count in text.counts()] if size is not None else []
            if size is not None and len(counts) > size:
                least = max(least, heapq.nlargest(int(size) + beyond, counts)[-1] + beyond)
        return least

    @staticmethod
    def _word_rule(text: _core.Text, least: int, trim_rule: TrimRule | None) -> WordRule | None:
        integers = text.integers

        def keeps(word: str, count: int, min_count: int) -> bool:
            needed = max(min_count, least)
            key = int(word) if word in integers else word
            verdict = trim_rule(key, count, needed) if trim_rule else None
            return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= needed)

        return keeps if trim_rule or least else None

    def _take_words(
        self,
        text: _core.Text,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        **others: Any,
    ) -> None:
        arguments.check_others(others)
        if update and not len(self.wv):
            raise Error("there is no vocabulary to update: first call build_vocab without update")
        self._forget_defaults()
        self.sample = self.sample if sample is None else sample
        self.corpus_count, self.corpus_total_words = text.records, text.tokens
        least = self._least_count(text)
        trainer = self._new_trainer(
            text,
            goes_on=update,
            adds_words=True,
            spares=update,
            changes=arguments.to_settings({"min_count": min_count}),
            keeps_word=self._word_rule(text, least, trim_rule),
        )
        was_trained = update and "first_text" not in self.wv._notes
        if not update:
            self.wv._forget("_attributes", "vectors_lockf")
            self.wv._notes, self._epochs_done = {}, 0
        self._use(trainer, text, goes_on=update)
        if update:
            self._made_for = None  # This trainer spares old words, and locks none.
        if was_trained:
            self.wv._notes |= {"updated": text.tokens, "update_text": text.fingerprint}
        else:
            self.wv._notes["first_text"] = None if update else text.fingerprint
        self.effective_min_count = max(min_count or self.min_count, least)
        self.raw_vocab = counts_in(text) if keep_raw_vocab else {}
        if not self.sorted_vocab and not update:
            rows = self.wv.key_to_index
            self.wv._keep_rows(rows[key] for key in counts_in(text) if key in rows)

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **others: Any,
    ) -> None:
        """Counts the words, and starts their vectors. With `update`, adds to those that it has.

        `trim_rule(word, count, min_count)` may keep or discard a word, whatever its count.
        """
        text = self._read(corpus_iterable, corpus_file, goes_on=bool(update))
        self._take_words(text, bool(update), keep_raw_vocab, trim_rule, **others)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """The same from counts."""
        counts = {key: int(count) for key, count in word_freq.items() if count >= 1}
        pipeline = self.wv._pipeline if update else None
        text = _core.Text.counted(list(counts), list(counts.values()), pipeline)
        self._take_words(text, bool(update), keep_raw_vocab, trim_rule)
        self.corpus_count = corpus_count or 0

    def reset_from(self, other_model: VocabularyModel) -> None:
        """Takes another model's words and counts, and starts their vectors afresh."""
        other = other_model.wv
        counts = dict(zip(other, other.expandos["count"].clip(1).tolist(), strict=True))
        self.build_vocab_from_freq(counts, False, other_model.corpus_count, lambda *_: RULE_KEEP)
        self.wv._keep_rows(self.wv.key_to_index[key] for key in other)

    def scan_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        progress_per: int = 10_000,
        workers: int | None = None,
    ) -> tuple[int, int]:
        """The first half of `build_vocab`: fills `raw_vocab`, and returns the tokens and sentences."""
        text = self._read(corpus_iterable, corpus_file, goes_on=len(self.wv) > 0)
        self.raw_vocab, self.corpus_count = counts_in(text), text.records
        return text.tokens, text.records

    def prepare_vocab(
        self, update: bool = False, keep_raw_vocab: bool = False, **others: Any
    ) -> dict[str, int]:
        """The second half: takes the words of `raw_vocab`, and says how many."""
        counts, records = self.raw_vocab, self.corpus_count
        pipeline = self.wv._pipeline if update else None
        text = _core.Text.counted(list(counts), list(counts.values()), pipeline)
        self._take_words(text, bool(update), keep_raw_vocab, **others)
        self.corpus_count = records
        kept = [count for key, count in counts.items() if key in self.wv.key_to_index]
        return {
            "drop_unique": len(counts) - len(kept),
            "retain_total": sum(kept),
            "num_retained_words": len(kept),
        }

    def prepare_weights(self, update: bool = False) -> None:
        """Does nothing, since `prepare_vocab` has started the vectors."""
