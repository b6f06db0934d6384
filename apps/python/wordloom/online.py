"""The part of gensim's model classes that trains, a text at a time."""

from __future__ import annotations

import json
import math
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from wordloom import _core, arguments
from wordloom.corpus import records_of
from wordloom.errors import Error
from wordloom.files import FileName
from wordloom.job import History, as_changes, flattened, integer_keys, warn_of
from wordloom.keyed_vectors import KeyedVectors
from wordloom.progress import Progress

WordRule = Callable[[str, int, int], bool]
LEAST_TOKENS_FOR_THREADS = 10_000  # Fewer are trained sooner than a thread starts.


@contextmanager
def gensim_words() -> Iterator[None]:
    """Rewords the library's errors."""
    try:
        yield
    except Error as error:
        error.args = (arguments.in_gensim_words(str(error)),)
        raise


class OnlineModel:
    """Its vectors hold a trainer, which is set up again only if it no longer fits them or this."""

    wv: KeyedVectors
    alpha: Any
    min_alpha: Any
    epochs: Any
    workers: int | None
    progress: bool | None
    corpus_count: Any
    corpus_total_words: Any
    history: History
    running_training_loss = 0.0
    train_count = 0
    total_train_time = 0.0
    _epochs_done = 0
    _by_size: dict[str, Any] = {}  # noqa: RUF012 - It is replaced, never changed.
    _made_for: object = None  # What the trainer was set up with.

    def _settings(self) -> dict[str, Any]:
        settings = arguments.to_settings(vars(self))
        if len(self.wv):
            settings["model.dimensions"] = self.wv.vector_size
        return settings

    def _read(
        self, corpus: Iterable[Any] | None, file: FileName | None, *, goes_on: bool
    ) -> _core.Text:
        if (corpus is None) == (file is None):
            raise TypeError("give either an iterable of sentences or corpus_file")
        if file is not None and not os.path.exists(file):
            raise TypeError(f"corpus_file must name a file, and there is no {file!r}")
        records, are_texts = (None, False) if corpus is None else records_of(corpus)
        files = [] if file is None else [os.fspath(file)]
        line = Progress(self.progress)
        try:
            pipeline = self.wv._pipeline if goes_on else None
            return _core.Text.read(records, are_texts, files, pipeline, line.listener)
        finally:
            line.clear()

    def _needs(self, text: _core.Text, spares: bool) -> object:
        """All that a trainer is set up with. Sparing depends on the text and on its epochs."""
        fixed = {name: getattr(self, name, None) for name in arguments.FOR_SET_UP}
        lockf = np.asarray(self.wv.vectors_lockf).tobytes()
        return fixed, lockf, spares and (text.fingerprint, self.epochs)

    def _new_trainer(
        self,
        text: _core.Text,
        *,
        goes_on: bool = True,
        adds_words: bool = False,
        spares: bool = False,
        changes: Mapping[str, Any] | None = None,
        keeps_word: WordRule | None = None,
    ) -> _core.Trainer:
        settings = as_changes(self._settings() | dict(changes or {}))
        start = self.wv._model if goes_on else None
        rates = self.wv._word_rates(0 if adds_words else len(self.wv))
        factors = [] if (rates == 1).all() else rates.tolist()
        with gensim_words():
            return _core.Trainer(text, settings, start, not adds_words, spares, factors, keeps_word)

    def _use(self, trainer: _core.Trainer, text: _core.Text, *, goes_on: bool) -> None:
        """Fills in each argument that was left out, too."""
        words = trainer.words
        integers, old = text.integers, self.wv if goes_on else ()
        if integers or (goes_on and self.wv._notes.get("integers")):
            known = integer_keys(integers.intersection(words), text.numerals, old, len(words))
        else:
            known = []
        self.wv._use_trainer(trainer, known)
        self._fill_in(arguments.from_settings(flattened(json.loads(trainer.config))))
        self._made_for = self._needs(text, False)

    def _fill_in(self, values: Mapping[str, Any]) -> None:
        filled = {name: one for name, one in values.items() if vars(self).get(name) is None}
        vars(self).update(filled)
        self._by_size = self._by_size | {
            name: filled[name] for name in arguments.BY_SIZE & {*filled}
        }

    def _forget_defaults(self) -> None:
        """Those that followed the size of an earlier corpus, unless the user has changed them."""
        vars(self).update(
            {name: None for name, one in self._by_size.items() if vars(self)[name] == one}
        )
        self._by_size = {}

    def _trainer_for(self, text: _core.Text, spares: bool = False) -> _core.Trainer:
        if not len(self.wv):
            raise Error("there is no vocabulary yet: call build_vocab first")
        trainer = self.wv._trainer
        if (
            trainer is None
            or self.wv._has_new_words()
            or self._made_for != self._needs(text, spares)
        ):
            trainer = self._new_trainer(text, spares=spares)
            self._use(trainer, text, goes_on=True)
            self._made_for = self._needs(text, spares)
        return trainer

    def _network(self) -> _core.Model:
        """The model, with a network that has exactly its keys."""
        if self.wv._trainer is None or self.wv._has_new_words():
            self._trainer_for(_core.Text.counted([], [], self.wv._pipeline))
        return self.wv._model

    def _is_spared(self, text: _core.Text) -> bool:
        """An update lasts until as much text has been trained as it had, and then for that text."""
        notes = self.wv._notes
        if text.fingerprint == notes.get("update_text") or notes.get("updated", 0) > 0:
            notes["updated"] = max(notes.get("updated", 0) - text.tokens, 0)
            return True
        return False

    def _train_epochs(self, text: _core.Text, first: int, last: int, spares: bool) -> int:
        """Returns the number of the text's tokens that are in the vocabulary."""
        trainer = self._trainer_for(text, spares)
        rates = (float(self.alpha), float(self.min_alpha))
        if not all(0 <= rate < math.inf for rate in rates):
            raise Error(f"alpha and min_alpha must be numbers from 0 up, not {rates}")
        is_short = text.tokens < LEAST_TOKENS_FOR_THREADS
        threads = 1 if is_short else arguments.threads_for(self.workers)
        epochs = (first, last, max(self.epochs, last), self._epochs_done)
        vectors, line = self.wv._vectors_to_train(), Progress(self.progress)
        try:
            with gensim_words():
                losses, known = trainer.train(text, epochs, rates, threads, vectors, line.listener)
        finally:
            self.wv._forget("_last_model")  # Another thread may have made one meanwhile.
            line.clear()
        for total, examples in losses:
            self.history["loss"].append(total / examples if examples else math.nan)
            self.running_training_loss += total / max(examples, 1)
        return known

    def _train(self, text: _core.Text, callbacks: list[Any]) -> tuple[int, int]:
        def notify(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event, lambda _: None)(self)

        self.wv._check_is_free()
        started, spares = time.monotonic(), self._is_spared(text)
        self._trainer_for(text, spares)
        if not isinstance(self.epochs, (int, np.integer)) or self.epochs < 1:
            raise Error(f"epochs must be a whole number from 1, not {self.epochs}")
        self.history, self.running_training_loss = {"loss": []}, 0.0
        notify("on_train_begin")
        # A callback may change anything, so with one, each epoch is a call of its own.
        done, step, known = 0, 1 if callbacks else int(self.epochs), 0
        self.wv._training_thread = threading.get_ident()
        try:
            while done < self.epochs:
                notify("on_epoch_begin")
                known += self._train_epochs(text, done, done + step, spares) * step
                done += step
                if done >= self.epochs and text.fingerprint == self.wv._notes.pop(
                    "first_text", None
                ):
                    self._judge()
                notify("on_epoch_end")
        finally:
            self._epochs_done += done
            self.wv._training_thread = None
            if self.wv._trainer is not None and text.tokens >= LEAST_TOKENS_FOR_THREADS:
                self.wv._trainer.forget_text()
        self.train_count += 1
        self.total_train_time += time.monotonic() - started
        notify("on_train_end")
        return known, text.tokens * done

    def _judge(self) -> None:
        assert self.wv._trainer is not None
        with gensim_words():
            verdict = self.wv._trainer.judge(self.wv._vectors_to_train())
        warn_of(arguments.in_gensim_words(verdict))

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        **others: Any,
    ) -> tuple[int, int]:
        """Trains the vocabulary's words, and returns the known and all tokens, times the epochs.

        The two totals are not needed. After `build_vocab(update=True)`, an old word moves only as
        far as its evidence is new.
        """
        arguments.check_others(others | {"word_count": word_count})
        if not len(self.wv):
            raise Error("there is no vocabulary yet: call build_vocab before train")
        text = self._read(corpus_iterable, corpus_file, goes_on=True)
        if text.tokens == 0 and isinstance(corpus_iterable, Iterator):
            raise Error("the iterator has no sentences left: give a list, or a new iterator")
        given = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        vars(self).update({name: one for name, one in given.items() if one is not None})
        known, read = self._train(text, list(callbacks))
        if known == 0 and text.tokens >= LEAST_TOKENS_FOR_THREADS:
            warnings.warn("no word of this text is in the vocabulary", RuntimeWarning, stacklevel=2)
        return known, read

    def get_latest_training_loss(self) -> float:
        """The sum of the mean losses of the last training's epochs. `history` has each."""
        return self.running_training_loss
