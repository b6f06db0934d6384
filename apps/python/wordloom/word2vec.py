"""gensim's two model classes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from wordloom import _core, arguments
from wordloom.errors import Error
from wordloom.files import FileName
from wordloom.job import History, Job, flattened, warn_if_untrustworthy
from wordloom.keyed_vectors import KeyedVectors, Ranking
from wordloom.table import Key, open_model

if TYPE_CHECKING:
    from typing_extensions import Self


class CallbackAny2Vec:
    """Override any of these. An exception in one stops the training, and comes out as it is."""

    def on_train_begin(self, model: Word2Vec) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, model: Word2Vec) -> None:
        """Before each epoch."""

    def on_epoch_end(self, model: Word2Vec) -> None:
        """After each epoch, with `model.wv` as it then is."""

    def on_train_end(self, model: Word2Vec) -> None:
        """After the last."""


class Word2Vec:
    """CBOW or skip-gram, with gensim's arguments.

    An argument that is left out takes Wordloom's default, which may follow the size of the corpus.
    Once there is a vocabulary, the attribute of the same name has that value.

    Args:
        sentences: Any iterable of token lists or of strings. It is read once.
        corpus_file: In its place, a file with a sentence on each line and spaces between the tokens.
        vector_size: The length of a vector.
        alpha: The learning rate at the start, which falls to `min_alpha`.
        window: How many tokens on each side are a token's context.
        min_count: Rarer tokens are left out, as are those beyond `max_final_vocab`.
        sample: Tokens whose share of the corpus is well above this are thinned out.
        workers: The threads. With 1, `seed` decides the result.
        sg: 1 for skip-gram, and 0 for CBOW.
        hs: 1 for hierarchical softmax in place of `negative` negative samples.
        progress: Whether to show it. By default, only in a terminal or a notebook.
    """

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        vector_size: int = 100,
        alpha: float | None = None,
        window: int | None = None,
        min_count: int | None = None,
        *,
        sample: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
        min_alpha: float | None = None,
        sg: int | None = None,
        hs: int | None = None,
        negative: int | None = None,
        ns_exponent: float | None = None,
        epochs: int | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool | None = None,
        callbacks: Iterable[Any] = (),
        comment: object = None,
        progress: bool | None = None,
        **others: Any,
    ) -> None:
        arguments.check_others(others)
        self.vector_size, self.window, self.shrink_windows = vector_size, window, shrink_windows
        self.alpha, self.min_alpha, self.epochs = alpha, min_alpha, epochs
        self.min_count, self.max_final_vocab, self.sample = min_count, max_final_vocab, sample
        self.sg, self.hs, self.negative, self.ns_exponent = sg, hs, negative, ns_exponent
        self.seed, self.workers, self.comment, self.progress = seed, workers, comment, progress
        self.corpus_count = self.corpus_total_words = 0
        self.history: History = {}
        self._settings()
        self.wv = KeyedVectors(vector_size)
        if sentences is not None or corpus_file is not None:
            self._run(self._job(sentences, corpus_file), list(callbacks))

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}>"

    def _settings(self) -> dict[str, Any]:
        return arguments.to_settings(vars(self))

    def _job(
        self, corpus: Iterable[Any] | None, file: FileName | None, *, goes_on: bool = False
    ) -> Job:
        if (corpus is None) == (file is None):
            raise TypeError("give either an iterable of sentences or corpus_file")
        job = Job(self._settings(), old=self.wv if goes_on else None, progress=self.progress)
        job.keeps_untrained = True
        if corpus is not None:
            job.read_from(corpus)
        elif file is not None and os.path.exists(file):
            job.files = [os.fspath(file)]
            job.settings["corpus.format"] = "text"
            if not goes_on:
                job.settings["corpus.tokenizer"] = "whitespace"
        else:
            raise TypeError(f"corpus_file must name a file, and there is no {file!r}")
        return job

    def _adopt(self, model: _core.Model, history: History, *, takes_settings: bool) -> None:
        self.wv._use(model)
        self.history = history
        if takes_settings:
            vars(self).update(arguments.from_settings(flattened(self.wv._config)))
            summary = self.wv._summary
            self.corpus_count = summary.get("records", summary["sentences"])
            self.corpus_total_words = summary["token_counts"]["read"]

    def _run(self, job: Job, callbacks: list[Any]) -> None:
        failures = []

        def notify(event: str) -> None:
            for callback in callbacks:
                try:
                    getattr(callback, event, lambda _: None)(self)
                except Error as error:
                    failures.append(error)
                    raise

        def between_epochs(model: _core.Model, history: History) -> None:
            self._adopt(model, history, takes_settings=not job.keeps_vocabulary)
            notify("on_epoch_end" if history else "on_train_begin")
            if len(history.get("loss", ())) < self.wv._config["training"]["epochs"]:
                notify("on_epoch_begin")

        job.on_epoch = between_epochs if callbacks else None
        try:
            model, history, _ = job.run()
        except Error as error:
            if error not in failures:
                error.args = (arguments.in_gensim_words(str(error)),)
            raise
        assert model is not None
        self._adopt(model, history, takes_settings=not job.keeps_vocabulary)
        notify("on_train_end")
        warn_if_untrustworthy(self.wv._summary, arguments.in_gensim_words)

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        update: bool = False,
        **others: Any,
    ) -> None:
        """Counts the words, and starts their vectors. With `update`, adds to those that it has."""
        changes: dict[str, Any] = {
            name: others.pop(name) for name in ("min_count", "sample") if name in others
        }
        arguments.check_others(others)
        if update and not len(self.wv):
            raise Error("there is no vocabulary to update: first call build_vocab without update")
        job = self._job(corpus_iterable, corpus_file, goes_on=update)
        job.settings |= arguments.to_settings(changes)
        job.trains = False
        was_trained = "final_loss" in self.wv._summary or self.wv._notes.get("updated", False)
        self._run(job, [])
        self.wv._notes["updated"] = update and was_trained

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        *,
        callbacks: Iterable[Any] = (),
        **others: Any,
    ) -> tuple[int, int]:
        """Trains the vocabulary's words, and returns the known and all tokens, times the epochs.

        The two totals are not needed. After `build_vocab(update=True)`, an old word moves only as
        far as its evidence is new.
        """
        arguments.check_others(others)
        if not len(self.wv):
            raise Error("there is no vocabulary yet: call build_vocab before train")
        job = self._job(corpus_iterable, corpus_file, goes_on=True)
        changes = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        job.settings |= arguments.to_settings(changes)
        job.keeps_vocabulary = True
        job.spares_old_words = bool(self.wv._notes.get("updated"))
        self._run(job, list(callbacks))
        counts, passes = self.wv._summary["token_counts"], len(self.history["loss"])
        return counts["kept"] * passes, counts["read"] * passes

    def get_latest_training_loss(self) -> float:
        """The sum of the mean losses of the last training's epochs. `history` has each."""
        return sum(self.history.get("loss", ()))

    def predict_output_word(
        self, context_words_list: Iterable[Key], topn: int = 10
    ) -> Ranking | None:
        """The likeliest words among these, as `wv.predict` gives them; None if none is known."""
        known = [word for word in context_words_list if word in self.wv.key_to_index]
        return self.wv.predict(known, topn) if known else None

    def save(self, fname: FileName) -> None:
        """Writes a model file, which the `vectors` command opens too."""
        self.wv.save(fname)

    @classmethod
    def load(cls, fname: FileName, mmap: str | None = None) -> Self:
        """Opens what `save` wrote, or an output folder of `train`."""
        stored = open_model(fname)
        if stored.run is None:
            raise Error(f"{fname} holds only vectors: open it with KeyedVectors.load")
        model = cls()
        model._adopt(stored, {}, takes_settings=True)
        return model


class FastText(Word2Vec):
    """The same with subwords, so that an unseen word has a vector too.

    Args:
        min_n: The length of the shortest n-grams, in characters.
        max_n: That of the longest. Below `min_n`, there are no subwords.
        bucket: 0 for no subwords. Any other value is alike, since no two n-grams share a row.
    """

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        *,
        min_n: int | None = None,
        max_n: int | None = None,
        bucket: int | None = None,
        **others: Any,
    ) -> None:
        has_subwords = bucket != 0 and (max_n is None or max_n >= (min_n or 1))
        self.min_n, self.max_n = (min_n, max_n) if has_subwords else (None, 0)
        super().__init__(sentences, corpus_file, **others)

    def _settings(self) -> dict[str, Any]:
        # A model with a vocabulary has its lengths filled in, if it has subwords.
        if self.max_n == 0 or (self.max_n is None and len(getattr(self, "wv", ())) > 0):
            return arguments.to_settings(vars(self) | {"max_n": None})
        return super()._settings() | {"model.subwords": True}
