"""What the library raises."""


class Error(ValueError, RuntimeError):
    """A wrong setting, corpus or file. It is of both kinds that gensim raises for those."""


class UnknownKeyError(Error, KeyError):
    """A word or an item has no vector."""

    __str__ = Error.__str__


class CutShortError(Error, EOFError):
    """A file ends too soon."""


class DivergedError(Error):
    """The loss ran away, so the learning rate is too high."""


class LeftOutError(Error, AttributeError):
    """Something of gensim's that this library, or this model, does not have."""
