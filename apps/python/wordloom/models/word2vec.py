"""gensim's path to Word2Vec, and to the sentences of files."""

from wordloom.keyed_vectors import KeyedVectors
from wordloom.sentences import MAX_WORDS_IN_BATCH, LineSentence, PathLineSentences, Text8Corpus
from wordloom.word2vec import Word2Vec

FAST_VERSION = 1
"""Scripts check that this is above -1, which means that the trainer is compiled."""

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]
