"""What the examples in gensim's manual import."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from wordloom.files import lines_of
from wordloom.run import CONFIGS

common_texts = [line.split() for line in lines_of(CONFIGS / "corpora" / "common_texts.txt")]


def get_tmpfile(suffix: str) -> str:
    """A path of this name, in a new temporary folder."""
    return os.path.join(tempfile.mkdtemp(), suffix)


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """The same, in a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        yield os.path.join(folder, name)
