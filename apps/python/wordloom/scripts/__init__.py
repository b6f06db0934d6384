"""gensim's path to its converter."""
