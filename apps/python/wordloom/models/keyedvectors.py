"""gensim's path to KeyedVectors."""

import numpy as np

from wordloom.keyed_vectors import KeyedVectors

REAL = np.float32
Word2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format

__all__ = ["REAL", "KeyedVectors", "Word2VecKeyedVectors", "load_word2vec_format"]
