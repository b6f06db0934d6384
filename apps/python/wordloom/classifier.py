"""The classifier, as an estimator of scikit-learn's."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordloom import _core
from wordloom.corpus import cell_value, is_missing
from wordloom.errors import Error
from wordloom.files import File
from wordloom.job import History, Job, warn_of
from wordloom.keyed_vectors import KeyedVectors
from wordloom.run import with_start


def texts_of(texts: Iterable[Any]) -> list[Any]:
    """Each text as a string, or as a list of tokens."""
    if isinstance(texts, (str, bytes, Mapping)) or hasattr(texts, "columns"):
        raise TypeError("give a list of texts, or one column of a table, such as table['text']")
    if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,):
        texts = texts[:, 0]
    return [cell_value(text) for text in texts]


def labels_of(labels: Iterable[Any], count: int) -> list[Any]:
    """Each label as a plain value, and None where there is none."""
    given = labels.to_numpy() if hasattr(labels, "columns") else labels  # type: ignore[attr-defined]
    plain = [one.tolist() if isinstance(one, (np.generic, np.ndarray)) else one for one in given]
    if len(plain) != count:
        raise Error(f"there are {count} texts and {len(plain)} labels")
    plain = [one[0] if isinstance(one, (list, tuple)) and len(one) == 1 else one for one in plain]
    if any(isinstance(one, (list, tuple, set)) for one in plain):
        raise Error("a text has several labels, and a classifier takes one")
    plain = [one.strip() or None if isinstance(one, str) else one for one in plain]
    return [None if is_missing(one) else one for one in plain]


def label_name(label: Any) -> str:
    """As a table would have it."""
    return str(cell_value(label))


class Classifier:
    """Learns to give texts their labels.

    >>> model = wordloom.Classifier().fit(texts, labels)
    >>> model.predict(["a fine film"])

    `settings` are those of `train`, such as `{"model.pairs": False}`. Once it is fitted,
    `classes_` has the labels, `history_` each epoch's measures, and `vectors_` the words' rows.
    """

    _estimator_type = "classifier"

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        self.settings = settings

    def fit(self, X: Iterable[Any], y: Iterable[Any]) -> Classifier:
        """Trains on texts, which are strings or lists of tokens, and their labels."""
        texts = texts_of(X)
        labels = labels_of(y, len(texts))
        names = [label_name(label) for label in labels]
        typed = dict(zip(names, labels, strict=True))
        if len(set(labels)) != len(typed):
            raise Error("the labels mix types, as 1 and '1' would: use one type")
        changes, old = with_start(self.settings or {})
        job = Job({"corpus.label": "label"} | changes, old=old, makes_report=False)
        job.rows_of = lambda *_: zip(texts, names, strict=True)
        model, history, _ = job.run()
        assert model is not None
        self.history_: History = history
        vectors = KeyedVectors._of(model)
        vectors._notes["labels"] = [typed[name] for name in model.classifier().labels()]
        warn_of(vectors._summary.get("warning", ""))
        return self._take(vectors)

    def _take(self, vectors: KeyedVectors) -> Classifier:
        own = vectors._notes.get("labels") or vectors._model.classifier().labels()
        mixes_types = len({isinstance(label, str) for label in own}) > 1
        self._order = sorted(range(len(own)), key=lambda i: str(own[i]) if mixes_types else own[i])
        self.classes_ = np.array([own[i] for i in self._order], object if mixes_types else None)
        self.vectors_ = vectors
        return self

    @property
    def _native(self) -> _core.Classifier:
        if not hasattr(self, "vectors_"):
            raise Error("this classifier is not fitted yet: call fit first")
        return self.vectors_._model.classifier()

    def _shares(self, texts: Iterable[Any]) -> NDArray[np.float32]:
        rows = [(text,) for text in texts_of(texts)]
        return self._native.probabilities(lambda *_: iter(rows))

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float32]:
        """A row for each text, with the probability of each of `classes_`."""
        return self._shares(X)[:, self._order]

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Each text's likeliest label; of equals, the one that was commoner in training."""
        best = self._shares(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[np.argsort(self._order)[best]]
        return labels

    def score(self, X: Iterable[Any], y: Iterable[Any]) -> float:
        """The share of the labelled texts that get their label."""
        predicted = self.predict(X).tolist()
        pairs = zip(predicted, labels_of(y, len(predicted)), strict=True)
        names = [(label_name(one), label_name(label)) for one, label in pairs if label is not None]
        given, known = {name for _, name in names}, self._native.labels()
        if given.isdisjoint(known):
            raise Error(f"the labels are {sorted(given)[:10]}, and the model has {known[:10]}")
        return sum(one == name for one, name in names) / len(names)

    def telling_words(self, topn: int = 10) -> dict[Any, list[tuple[str, float]]]:
        """For each label, the words that make it likeliest when they are the whole text."""
        lists = self._native.telling_words(topn)
        return {one: lists[i] for one, i in zip(self.classes_.tolist(), self._order, strict=True)}

    def save(self, path: File) -> None:
        """Writes the model file, which `load` and the `vectors` command open."""
        _ = self._native
        self.vectors_.save(path)

    @classmethod
    def load(cls, path: File) -> Classifier:
        """Opens what `save` wrote, or an output folder of `train`."""
        return cls()._take(KeyedVectors.load(path))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """For scikit-learn."""
        return {"settings": self.settings}

    def set_params(self, **params: Any) -> Classifier:
        """For scikit-learn. Besides `settings`, a name may be one key, such as "model.pairs"."""
        self.settings = params.pop("settings", self.settings)
        if params:
            self.settings = {**(self.settings or {}), **params}
        return self

    def __sklearn_tags__(self) -> Any:
        tags = importlib.import_module("sklearn.utils")  # Only scikit-learn itself asks.
        return tags.Tags(
            "classifier",
            tags.TargetTags(required=True),
            classifier_tags=tags.ClassifierTags(),
            input_tags=tags.InputTags(one_d_array=True, two_d_array=False, string=True),
        )
