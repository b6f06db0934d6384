"""gensim's arguments, as settings."""

import os
import re
from collections.abc import Mapping
from typing import Any

from wordloom.errors import Error

SETTINGS = {
    "vector_size": "model.dimensions",
    "window": "model.window",
    "shrink_windows": "model.shrink_windows",
    "negative": "model.negatives",
    "ns_exponent": "model.noise_exponent",
    "min_n": "model.min_ngram",
    "max_n": "model.max_ngram",
    "min_count": "vocabulary.min_count",
    "sample": "training.subsample",
    "epochs": "training.epochs",
    "alpha": "training.learning_rate",
    "min_alpha": "training.final_learning_rate",
    "seed": "training.seed",
    "workers": "training.threads",
}

# The one value that can be honoured, and what to do in place of any other.
FIXED: dict[str, tuple[object, str]] = {
    "cbow_mean": (1, "CBOW always averages its context, so leave it out"),
    "null_word": (0, "add such a word afterwards, with wv.add_vector"),
    "word_ngrams": (1, "for a model without subwords, use Word2Vec"),
    "word_count": (0, "use start_alpha for a lower first rate"),
    "dry_run": (False, "build the vocabulary of a second model"),
}
RENAMED = {"size": "vector_size", "iter": "epochs", "sentences": "corpus_iterable"}
# These tune gensim's queues and logs, or ask for what is always done.
WITHOUT_EFFECT = {"compute_loss", "progress_per", "queue_factor", "report_delay"}
BY_SIZE = {"epochs", "sample", "min_count"}
# A change to one of these needs a new trainer. The others may change from one epoch to the next.
FOR_SET_UP = {*SETTINGS, "sg", "hs", "cbow_mean"} - {"epochs", "alpha", "min_alpha", "workers"}


def check_others(arguments: Mapping[str, Any]) -> None:
    """Raises for any argument that would have changed gensim's result."""
    for name, value in arguments.items():
        if name in RENAMED:
            raise TypeError(f"there is no argument {name}: use {RENAMED[name]}")
        if name in FIXED and value != FIXED[name][0]:
            raise Error(f"{name}={value!r} cannot be honoured: {FIXED[name][1]}")
        if name not in FIXED and name not in WITHOUT_EFFECT:
            raise TypeError(f"there is no argument {name}; for other settings, use wordloom.train")


def threads_for(workers: int | None) -> int | None:
    """With -1, one for each core."""
    cores = len(os.sched_getaffinity(0))
    if workers is not None and (workers != int(workers) or workers == 0 or workers < -1):
        raise Error(f"workers must be a whole number from 1, or -1 for all cores, not {workers}")
    return None if workers is None else cores if workers < 0 else min(int(workers), cores)


def to_settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for the arguments that are not None."""
    given = {name: value for name, value in arguments.items() if value is not None}
    check_others({"cbow_mean": given.get("sg") or given.get("cbow_mean", 1)})
    if "workers" in given:
        given["workers"] = threads_for(given["workers"])
    if given.get("sample", 0) >= 1:
        # gensim's other form: the count above which a word is thinned out.
        share = given["sample"] * (3 + 5**0.5) / 2 / max(given.get("corpus_total_words", 0), 1)
        given["sample"] = share if share < 1 else 0
    settings = {key: given[name] for name, key in SETTINGS.items() if name in given}
    if "sg" in given:
        settings["model.type"] = "skip_gram" if given["sg"] else "cbow"
    if not given.get("hs") and given.get("negative") == 0:
        raise Error("with hs=0 and negative=0 nothing is trained: set one of them above 0")
    if "hs" in given:
        settings["model.output"] = "hierarchical_softmax" if given["hs"] else "negative_sampling"
    if given.get("hs"):
        settings.pop("model.negatives", None)
        settings.pop("model.noise_exponent", None)
    if given.get("min_count") == 0:
        settings["vocabulary.min_count"] = 1
    if given.get("shrink_windows") in (0, 1):
        settings["model.shrink_windows"] = bool(given["shrink_windows"])
    return settings


def from_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The other way round, for a resolved config."""
    arguments = {name: settings.get(key) for name, key in SETTINGS.items()}
    del arguments["workers"]  # It follows the machine and the corpus of each call.
    arguments["sg"] = {"skip_gram": 1, "cbow": 0}.get(settings["model.type"])
    outputs = {"hierarchical_softmax": 1, "negative_sampling": 0}
    arguments["hs"] = outputs.get(settings.get("model.output", ""))
    if arguments["hs"]:
        arguments["negative"] = 0
    return arguments


def in_gensim_words(message: str) -> str:
    """A message of the library, with the arguments' names for the settings'."""
    names = {key: name for name, key in SETTINGS.items()}
    return re.sub(r"\b[a-z]+\.[a-z_]+", lambda key: names.get(key[0], key[0]), message)
