"""Files as gensim takes them: by name, compressed if the name says so, or already open."""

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
from typing import IO, Any

import numpy as np

from wordloom import _core

FileName = str | os.PathLike[str]
File = FileName | IO[bytes]
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def plain(value: Any) -> Any:
    """For JSON, which knows nothing of NumPy's numbers, sets or paths."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    return sorted(value) if isinstance(value, (set, frozenset)) else os.fspath(value)


def existing(name: FileName) -> str:
    """The name as a string, or the error that `open` would raise."""
    if not os.path.exists(os.fspath(name)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(name))
    return os.fspath(name)


def open_file(name: FileName, mode: str = "r", **options: Any) -> Any:
    """Like `open`, but a name that ends in .gz, .bz2 or .xz is compressed."""
    full_mode = mode if "b" in mode or "t" in mode else mode + "t"
    return COMPRESSED.get(Path(name).suffix, open)(name, full_mode, **options)


def lines_of(name: FileName, encoding: str = "utf8", errors: str = "strict") -> list[str]:
    """The lines of a small file, without their ends."""
    with open_file(name, encoding=encoding, errors=errors) as file:
        return [line.rstrip("\n").removeprefix("\ufeff") for line in file]


@contextmanager
def reading(file: File) -> Iterator[str]:
    """Gives a name to read from."""
    if isinstance(file, (str, os.PathLike)):
        yield existing(file)
        return
    with tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        yield copy.name


@contextmanager
def writing(file: File) -> Iterator[str]:
    """Gives a name to write to. A named file appears whole or not at all."""
    path = Path(file) if isinstance(file, (str, os.PathLike)) else None
    folder = None if path is None else existing(path.absolute().parent)
    if path is not None and path.suffix not in COMPRESSED:
        yield str(path)
        return
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        written = Path(scratch, "written")
        yield str(written)
        with written.open("rb") as source:
            if not isinstance(file, (str, os.PathLike)):
                shutil.copyfileobj(source, file)
                return
            packed = Path(scratch, Path(file).name)
            with open_file(packed, "wb") as target:
                shutil.copyfileobj(source, target)
        _core.copy_file(str(packed), os.fspath(file))
