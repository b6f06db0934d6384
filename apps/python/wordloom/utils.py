"""gensim's small helpers for text."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from wordloom.files import FileName, open_file

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
"""What a `trim_rule` returns."""

LETTERS = re.compile(r"[^\W\d]+")

open = open_file


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """A string as it is, or bytes decoded."""
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """A string, or bytes in any encoding, as UTF-8."""
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def deaccent(text: str | bytes) -> str:
    """Without the marks on its letters: "café" gives "cafe"."""
    apart = unicodedata.normalize("NFD", to_unicode(text))
    if apart.isascii():
        return apart
    kept = [character for character in apart if unicodedata.category(character) != "Mn"]
    return unicodedata.normalize("NFC", "".join(kept))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """The runs of letters and underscores."""
    decoded = to_unicode(text, encoding, errors)
    if lowercase or to_lower or lower:
        decoded = decoded.lower()
    return iter(LETTERS.findall(deaccent(decoded) if deacc else decoded))


simple_tokenize = tokenize


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """The tokens in lower case, without those of other lengths or that start with "_"."""
    tokens = tokenize(doc, True, deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: FileName) -> None:
    """Writes a file for `corpus_file` or `LineSentence`."""
    with open_file(filename, "w", encoding="utf8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in corpus)


class RepeatCorpus:
    """The first `reps` documents of a corpus that starts again at its end."""

    def __init__(self, corpus: Iterable[Any], reps: int) -> None:
        self.corpus, self.reps = corpus, reps

    def __iter__(self) -> Iterator[Any]:
        return itertools.islice(itertools.cycle(self.corpus), self.reps)
