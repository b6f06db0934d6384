"""Fast word2vec, with gensim's names.

>>> model = wordloom.Word2Vec(sentences, vector_size=100, sg=1)
>>> model.wv.most_similar(positive=["king", "woman"], negative=["man"])

`train` gives all else that the `train` command can do.
"""

from wordloom import left_out, matutils, models, parsing, utils
from wordloom._core import version as __version__
from wordloom.classifier import Classifier
from wordloom.errors import CutShortError, DivergedError, Error, LeftOutError, UnknownKeyError
from wordloom.keyed_vectors import KeyedVectors
from wordloom.run import CONFIGS, Run, load, train
from wordloom.test import utils as _test_utils  # noqa: F401
from wordloom.word2vec import CallbackAny2Vec, FastText, Word2Vec

__all__ = [
    "CONFIGS",
    "CallbackAny2Vec",
    "Classifier",
    "CutShortError",
    "DivergedError",
    "Error",
    "FastText",
    "KeyedVectors",
    "LeftOutError",
    "Run",
    "UnknownKeyError",
    "Word2Vec",
    "__version__",
    "load",
    "matutils",
    "models",
    "parsing",
    "train",
    "utils",
]

left_out.add_modules()
