"""gensim's two model classes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wordloom import _core, arguments, attributes, left_out
from wordloom.errors import Error, LeftOutError
from wordloom.files import File, FileName
from wordloom.job import flattened
from wordloom.keyed_vectors import KeyedVectors, Ranking
from wordloom.table import Array, Key
from wordloom.vocabulary import TrimRule, VocabularyModel

if TYPE_CHECKING:
    from typing_extensions import Self


class CallbackAny2Vec:
    """Override any of these. An exception in one stops the training, and comes out as it is."""

    def on_train_begin(self, model: Word2Vec) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, model: Word2Vec) -> None:
        """Before each epoch."""

    def on_epoch_end(self, model: Word2Vec) -> None:
        """After each epoch. The next one goes on from the model as this leaves it."""

    def on_train_end(self, model: Word2Vec) -> None:
        """After the last."""


class Word2Vec(VocabularyModel):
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
        workers: The threads, or -1 for one a core. With 1, `seed` decides the result.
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
        max_vocab_size: int | None = None,
        sample: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
        min_alpha: float | None = None,
        sg: int | None = None,
        hs: int | None = None,
        negative: int | None = None,
        ns_exponent: float | None = None,
        cbow_mean: int = 1,
        hashfxn: object = hash,
        epochs: int | None = None,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: object = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool | None = None,
        *,
        progress: bool | None = None,
        **others: Any,
    ) -> None:
        arguments.check_others(others | {"null_word": null_word})
        if hs and negative:
            message = f"hs=1 trains the tree alone, so negative={negative} is taken as 0"
            warnings.warn(message, stacklevel=2)
        self.vector_size, self.window, self.shrink_windows = vector_size, window, shrink_windows
        self.alpha, self.min_alpha, self.epochs = alpha, min_alpha, epochs
        self.min_count, self.sample, self.sorted_vocab = min_count, sample, sorted_vocab
        self.max_final_vocab, self.max_vocab_size = max_final_vocab, max_vocab_size
        self.sg, self.cbow_mean, self.ns_exponent = sg, cbow_mean, ns_exponent
        self.hs, self.negative = hs, 0 if hs else negative
        self.seed, self.workers, self.comment, self.progress = seed, workers, comment, progress
        self.batch_words, self.compute_loss = batch_words, compute_loss
        self.corpus_count = self.corpus_total_words = 0
        self.history = {}
        self.wv = KeyedVectors(vector_size)
        self._settings()
        if sentences is not None or corpus_file is not None:
            text = self._read(sentences, corpus_file, goes_on=False)
            self._take_words(text, trim_rule=trim_rule)
            self._train(text, list(callbacks or ()))
        elif trim_rule is not None:
            raise Error("trim_rule is not kept with the model: give it to build_vocab")

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}>"

    @property
    def layer1_size(self) -> int:
        """gensim's other name for `vector_size`."""
        return self.vector_size

    def _output_rows(self, of_tree: bool) -> Array:
        if bool(self.hs) != of_tree:
            raise LeftOutError(f"with hs={self.hs}, use {'syn1' if self.hs else 'syn1neg'}")
        if self.wv._trainer is None and self.wv._last_model.run is None:
            raise LeftOutError("these vectors came without their output rows: train them first")
        return self._network().output_rows()

    def _output_table(self, of_tree: bool) -> Array:
        rows = self._output_rows(of_tree)
        # A tree has a node less than it has words, but gensim's table does not.
        table = np.pad(rows, ((0, len(self.wv) - len(rows)), (0, 0))) if of_tree else rows
        table.flags.writeable = False
        return table

    def _set_output_table(self, values: ArrayLike, of_tree: bool) -> None:
        if np.shape(values) != self.wv._values.shape:
            raise Error(f"the output rows need the shape {self.wv._values.shape}")
        model = self._network()
        rows = np.ascontiguousarray(values, np.float32)[: len(self._output_rows(of_tree))]
        self.wv._last_model, self.wv._trainer = model.with_output_rows(rows), None

    @property
    def syn1neg(self) -> Array:
        """The output row of each word. It is read-only, but can be assigned as a whole."""
        return self._output_table(False)

    @syn1neg.setter
    def syn1neg(self, values: ArrayLike) -> None:
        self._set_output_table(values, False)

    @property
    def syn1(self) -> Array:
        """The same for the nodes of the tree, with `hs=1`."""
        return self._output_table(True)

    @syn1.setter
    def syn1(self, values: ArrayLike) -> None:
        self._set_output_table(values, True)

    def predict_output_word(
        self, context_words_list: Iterable[Key], topn: int = 10
    ) -> Ranking | None:
        """The likeliest words among these, as `wv.predict` gives them; None if none is known."""
        rows = [self.wv.get_index(word, -1) for word in context_words_list]
        known = [self.wv._keys[row] for row in rows if row >= 0]
        if known and self.wv._model.run and "has_edited_keys" in self.wv._notes:
            self._network()
        return self.wv.predict(known, topn) if known else None

    def score(self, sentences: Iterable[Any], *_: Any, **__: Any) -> Array:
        """The log-likelihood of each sentence, from its whole windows. It needs `hs=1`."""
        if not self.hs or (self.wv._trainer is None and self.wv._last_model.run is None):
            raise Error("only a model that was trained here with hs=1 can score sentences")
        changes = {"training.subsample": 0, "model.shrink_windows": False}
        trainer = self._new_trainer(_core.Text.counted([], [], self.wv._pipeline), changes=changes)
        vectors, scores = trainer.take_vectors(), []
        for sentence in sentences:
            text = self._read([sentence], None, goes_on=True)
            losses, _known = trainer.train(text, (0, 1, 1, 0), (0, 0), 1, vectors, None)
            scores.append(-sum(total for total, _examples in losses))
        return np.array(scores, np.float32)

    def estimate_memory(self, vocab_size: int | None = None, report: Any = None) -> dict[str, int]:
        """The bytes of the two tables, without any n-grams."""
        size = 4 * (vocab_size or len(self.wv)) * self.vector_size
        return {"vectors": size, "syn1" if self.hs else "syn1neg": size, "total": 2 * size}

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scales each vector to length 1."""
        self.wv.init_sims(replace)

    def save(
        self,
        fname: File | None = None,
        separately: object = None,
        sep_limit: int = 0,
        ignore: object = (),
        pickle_protocol: int = 0,
        fname_or_handle: File | None = None,
    ) -> None:
        """Writes one model file, which the `vectors` command opens too. It needs no options."""
        file = fname_or_handle if fname is None else fname
        if file is None:
            raise TypeError("save needs a file")
        passing = ("wv", "raw_vocab", "progress", "_made_for")
        kept = {name: value for name, value in vars(self).items() if name not in passing}
        self.wv._save(file, arguments=attributes.packed(kept))

    @classmethod
    def _around(cls, vectors: KeyedVectors, given: dict[str, Any]) -> Self:
        model = cls.__new__(cls)
        Word2Vec.__init__(model)
        model.wv = vectors
        vars(model).update({name: one for name, one in given.items() if name != "wv"})
        model.negative = 0 if model.hs else model.negative
        model.cbow_mean = 1
        return model

    @left_out.OnlyOnClass
    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Opens what `save` wrote, an output folder of `train`, or a model that gensim saved."""
        vectors = KeyedVectors._open(fname, mmap=mmap, whole=True)
        stored = vectors._notes.pop("arguments", None)
        given = None if stored is None else attributes.unpacked(stored)
        if given is None and vectors._last_model.run is None:
            raise LeftOutError(
                f"{fname} holds only vectors: open it with KeyedVectors.load, or, if it is "
                "fastText's own model, with load_facebook_model"
            )
        if given is None:
            summary = vectors._summary
            given = arguments.from_settings(flattened(vectors._config))
            given["corpus_count"] = summary.get("records", summary["sentences"])
            given["corpus_total_words"] = summary["token_counts"]["read"]
        model = cls._around(vectors, given)
        if (rows := vars(vectors).pop("_gensim_output_rows", None)) is not None:
            text = _core.Text.counted([], [], None)
            trainer = model._new_trainer(text, changes={"model.vectors": "input"})
            model._use(trainer, text, goes_on=True)
            model.syn1neg = rows[: len(vectors)]
        return model


class FastText(Word2Vec):
    """The same with subwords, so that an unseen word has a vector too.

    Args:
        min_n: The length of the shortest n-grams, in characters.
        max_n: That of the longest. Below `min_n`, there are no subwords.
        bucket: 0 for no subwords. Any other value is alike, since no two n-grams share a row.
    """

    min_n: int | None = None
    max_n: int | None = None

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: FileName | None = None,
        sg: int | None = None,
        hs: int | None = None,
        vector_size: int = 100,
        *,
        min_n: int | None = None,
        max_n: int | None = None,
        bucket: int | None = None,
        **others: Any,
    ) -> None:
        has_subwords = bucket != 0 and (max_n is None or max_n >= (min_n or 1))
        self.min_n, self.max_n = (min_n, max_n) if has_subwords else (None, 0)
        super().__init__(sentences, corpus_file, vector_size, sg=sg, hs=hs, **others)

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        # A model with a vocabulary has its lengths filled in, if it has subwords.
        if self.max_n != 0 and (self.max_n is not None or not len(self.wv)):
            return settings | {"model.subwords": True}
        return {key: value for key, value in settings.items() if not key.endswith("_ngram")}


left_out.add_to(Word2Vec, left_out.OF_MODELS)
