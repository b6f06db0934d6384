"""gensim's iterables of the sentences in files."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

from wordloom.files import FileName, existing, open_file
from wordloom.utils import to_unicode

MAX_WORDS_IN_BATCH = 10_000


def in_pieces(tokens: Iterable[str], length: int) -> Iterator[list[str]]:
    """Lists of so many tokens, and then one of the rest."""
    rest = iter(tokens)
    while piece := list(itertools.islice(rest, length)):
        yield piece


class LineSentence:
    """The words of each line that has any, from a name or an open file. A long line is cut up."""

    def __init__(
        self,
        source: FileName | IO[Any],
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        if isinstance(self.source, (str, os.PathLike)):
            opened = open_file(self.source, "rb")
        else:
            self.source.seek(0)
            opened = nullcontext(self.source)
        with opened as file:
            for line in itertools.islice(file, self.limit):
                words = to_unicode(line).removeprefix("\ufeff").split()
                if len(words) > self.max_sentence_length:
                    yield from in_pieces(words, self.max_sentence_length)
                elif words:
                    yield words


class PathLineSentences:
    """The same for each file of a folder, in the order of their names. `limit` is for each."""

    def __init__(
        self,
        source: FileName,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit
        path = Path(existing(source))
        found = path.iterdir() if path.is_dir() else [path]
        self.input_files = sorted(str(one) for one in found if not one.is_dir())

    def __iter__(self) -> Iterator[list[str]]:
        for name in self.input_files:
            yield from LineSentence(name, self.max_sentence_length, self.limit)


class Text8Corpus:
    """A file's words, in sentences of one length, whatever its lines are."""

    def __init__(self, fname: FileName, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        self.fname, self.max_sentence_length = fname, max_sentence_length

    def _blocks(self) -> Iterator[list[str]]:
        with open_file(self.fname, encoding="utf-8-sig") as file:
            rest = ""
            while block := file.read(1 << 16):
                words = (rest + block).split()
                rest = "" if block[-1].isspace() else words.pop()
                yield words
            yield rest.split()

    def __iter__(self) -> Iterator[list[str]]:
        return in_pieces(itertools.chain.from_iterable(self._blocks()), self.max_sentence_length)
