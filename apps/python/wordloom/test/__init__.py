"""gensim's path to its toy corpus."""
