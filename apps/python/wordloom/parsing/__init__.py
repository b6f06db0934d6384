"""gensim's path to its filters for text."""

from wordloom.parsing.preprocessing import preprocess_string, remove_stopwords

__all__ = ["preprocess_string", "remove_stopwords"]
