"""gensim's path to the class of callbacks."""

from wordloom.word2vec import CallbackAny2Vec

__all__ = ["CallbackAny2Vec"]
