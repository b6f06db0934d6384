"""What the library raises."""


class Error(ValueError, RuntimeError):
    """A wrong setting, corpus or file. It is of both kinds that gensim raises for those."""


class CutShortError(Error, EOFError):
    """A file of vectors ends too soon."""
