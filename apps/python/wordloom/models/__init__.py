"""gensim's import paths."""

from wordloom.keyed_vectors import KeyedVectors
from wordloom.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from wordloom.models.phrases import Phrases
from wordloom.word2vec import FastText, Word2Vec

__all__ = [
    "FastText",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "callbacks",
    "fasttext",
    "keyedvectors",
    "phrases",
    "word2vec",
]
