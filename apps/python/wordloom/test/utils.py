"""What the examples in gensim's manual import."""

import importlib.util
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from wordloom.errors import LeftOutError
from wordloom.files import lines_of
from wordloom.run import CONFIGS

common_texts = [line.split() for line in lines_of(CONFIGS / "corpora" / "common_texts.txt")]


def datapath(fname: str) -> str:
    """The path of one of the files that come with gensim, if that is installed."""
    gensim = importlib.util.find_spec("gensim")
    if gensim is None or gensim.origin is None:
        raise LeftOutError(f"{fname} comes with gensim: install that, or name a file of your own")
    return os.path.join(os.path.dirname(gensim.origin), "test", "test_data", fname)


def get_tmpfile(suffix: str) -> str:
    """A path of this name, in a new temporary folder."""
    return os.path.join(tempfile.mkdtemp(), suffix)


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """The same, in a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        yield os.path.join(folder, name)
