"""gensim's path to FastText, and to the models of the fastText program."""

import json

from wordloom.errors import Error
from wordloom.files import FileName
from wordloom.keyed_vectors import KeyedVectors
from wordloom.word2vec import FastText

__all__ = ["FastText", "FastTextKeyedVectors", "load_facebook_model", "load_facebook_vectors"]

FastTextKeyedVectors = KeyedVectors

# For each of gensim's arguments, fastText's name.
NAMES = {
    "vector_size": "dim",
    "window": "ws",
    "epochs": "epoch",
    "min_count": "minCount",
    "negative": "neg",
    "min_n": "minn",
    "max_n": "maxn",
    "sample": "t",
}
SKIP_GRAM, HIERARCHICAL_SOFTMAX = 2, 1


def load_facebook_vectors(path: FileName, encoding: str = "utf-8") -> KeyedVectors:
    """The vectors of a .bin file, which builds unseen words as fastText does."""
    return KeyedVectors.load_word2vec_format(path, encoding=encoding, unicode_errors="replace")


def load_facebook_model(path: FileName, encoding: str = "utf-8") -> FastText:
    """The same as a model, which can be trained further."""
    vectors = load_facebook_vectors(path, encoding)
    settings = json.loads(vectors._last_model.fasttext)
    if not settings:
        raise Error(f"{path} is no .bin model of fastText: open it with KeyedVectors.load")
    given = {name: settings[theirs] for name, theirs in NAMES.items()}
    given["sg"] = int(settings["model"] == SKIP_GRAM)
    given["hs"] = int(settings["loss"] == HIERARCHICAL_SOFTMAX)
    return FastText._around(vectors, given)
