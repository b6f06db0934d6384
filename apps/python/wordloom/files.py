"""Files by name, compressed if the name says so, as gensim has them."""

import bz2
import errno
import gzip
import lzma
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FileName = str | os.PathLike[str]
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def existing(name: FileName) -> str:
    """The name as a string, or the error that `open` would raise."""
    if not os.path.exists(os.fspath(name)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(name))
    return os.fspath(name)


def lines_of(name: FileName, encoding: str = "utf8") -> list[str]:
    """The lines of a small file, without their ends."""
    with COMPRESSED.get(Path(name).suffix, open)(name, "rt", encoding=encoding) as file:
        return [line.rstrip("\n").removeprefix("\ufeff") for line in file]


@contextmanager
def writing(name: FileName) -> Iterator[str]:
    """Gives a name to write to. The file appears whole or not at all."""
    path = Path(name)
    folder = existing(path.absolute().parent)
    if path.suffix not in COMPRESSED:
        yield str(path)
        return
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        plain, packed = Path(scratch, "plain"), Path(scratch, "packed")
        yield str(plain)
        with plain.open("rb") as source, COMPRESSED[path.suffix](packed, "wb") as target:
            shutil.copyfileobj(source, target)
        packed.replace(path)
