"""One line of progress, in a terminal or in a notebook."""

import shutil
import sys
import time
from collections.abc import Callable
from typing import Any


def in_notebook() -> bool:
    """Whether a Jupyter kernel runs this code."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    """Unless `wanted` decides, it shows only where someone is watching."""

    def __init__(self, wanted: bool | None) -> None:
        self._in_notebook = in_notebook()
        self._in_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._is_on = self._in_notebook or self._in_terminal if wanted is None else wanted
        self._cell: Any = None
        self._shown_at: float | None = None

    @property
    def listener(self) -> Callable[[str], None] | None:
        """What to give each line to, if anyone is watching."""
        return self.show if self._is_on else None

    def show(self, line: str) -> None:
        """Replaces the last line; in a log, adds one every few seconds."""
        if not self._is_on:
            return
        if self._in_notebook and self._cell is None:
            display = sys.modules["IPython.display"].display
            self._cell = display({"text/plain": line}, raw=True, display_id=True)
        elif self._in_notebook:
            self._cell.update({"text/plain": line}, raw=True)
        elif self._in_terminal:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif self._shown_at is None or time.monotonic() - self._shown_at > 5:
            print(line, file=sys.stderr, flush=True)
        else:
            return
        self._shown_at = time.monotonic()

    def clear(self) -> None:
        """Takes the line away."""
        if self._shown_at is not None and (self._in_notebook or self._in_terminal):
            self.show("")
