"""gensim's filters for text, with Wordloom's own English stop list, and without a stemmer."""

import re
import string
from collections.abc import Callable, Collection, Iterable

from wordloom import _core
from wordloom.errors import LeftOutError
from wordloom.utils import to_unicode

STOPWORDS = frozenset(_core.english_stop_words())


def replacing(pattern: str, replacement: str) -> Callable[[str | bytes], str]:
    """A filter that replaces each match."""
    compiled = re.compile(pattern)
    return lambda text: compiled.sub(replacement, to_unicode(text))


strip_tags = replacing(r"<[^>]+>", "")
strip_numeric = replacing(r"[0-9]+", "")
strip_punctuation = replacing(f"[{re.escape(string.punctuation)}]+", " ")
strip_non_alphanum = replacing(r"\W", " ")
strip_multiple_whitespaces = replacing(r"\s+", " ")
split_alphanum = replacing(r"(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])", " ")


def remove_stopwords(s: str | bytes, stopwords: Collection[str] | None = None) -> str:
    """The words that are not in the list, in exactly their case."""
    left_out = STOPWORDS if stopwords is None else stopwords
    return " ".join(word for word in to_unicode(s).split() if word not in left_out)


def strip_short(s: str | bytes, minsize: int = 3) -> str:
    """The words of at least so many characters."""
    return " ".join(word for word in to_unicode(s).split() if len(word) >= minsize)


def preprocess_string(
    s: str | bytes, filters: Iterable[Callable[[str], str]] | None = None
) -> list[str]:
    """The words that are left after each filter in turn."""
    if filters is None:
        raise LeftOutError(
            "Wordloom has no stemmer, as gensim's default has: give a list of filters"
        )
    text = to_unicode(s)
    for apply in filters:
        text = apply(text)
    return text.split()
