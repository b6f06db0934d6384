"""All that the `train` command does, as a function."""

import csv
import html
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from wordloom import _core
from wordloom.corpus import rows_of
from wordloom.files import FileName, existing
from wordloom.job import History, Job, flattened, warn_of
from wordloom.keyed_vectors import KeyedVectors

CONFIGS = Path(__file__).with_name("configs")
"""The folder of the example configs."""


@dataclass(eq=False)
class Run:
    """A trained model, and how its training went. A notebook shows it as its report."""

    vectors: KeyedVectors
    history: History = field(repr=False)
    """The loss, and any other measure, of each epoch."""
    report: str = field(default="", repr=False)
    """The page that `train` writes as report.html."""

    @property
    def config(self) -> dict[str, Any]:
        """Every setting, with the defaults filled in."""
        return self.vectors._config

    @property
    def summary(self) -> dict[str, Any]:
        """The sizes and the last measures, as in run.json."""
        return self.vectors._summary

    def save(self, path: FileName) -> None:
        """Writes the model file, which `load` and the `vectors` command open."""
        self.vectors.save(path)

    def _repr_html_(self) -> str | None:
        frame = '<iframe sandbox="allow-scripts" width="100%" height="900" style="border: 0"'
        return f'{frame} srcdoc="{html.escape(self.report)}"></iframe>' if self.report else None


def find_config(name: FileName) -> str:
    """The file itself if it exists, or else the example that is called so, such as royal_family."""
    path = Path(name)
    example = CONFIGS / f"{path.name.removesuffix('.json')}.json"
    is_example = path.parent in (Path(), Path("configs")) and example.is_file()
    return str(example if is_example and not path.is_file() else path)


def load(path: FileName) -> KeyedVectors:
    """Opens an output folder, a model file, or vectors in any format that `vectors` reads."""
    return KeyedVectors.load(path)


def read_folder(folder: Path) -> Run:
    """The run whose results are in this folder."""
    with (folder / "history.csv").open() as file:
        rows = list(csv.DictReader(file))
    history = {key: [float(row[key] or "nan") for row in rows] for key in rows[0] if key != "epoch"}
    return Run(load(folder), history, (folder / "report.html").read_text(encoding="utf8"))


def with_start(settings: Mapping[str, Any]) -> tuple[dict[str, Any], KeyedVectors | None]:
    """The settings by their dotted keys; and, apart, any vectors in memory to start from."""
    changes = flattened(settings)
    old = changes.get("training.start_from")
    old = old.vectors if isinstance(old, Run) else old if isinstance(old, KeyedVectors) else None
    if old is not None:
        del changes["training.start_from"]
    elif changes.get("training.start_from"):
        existing(changes["training.start_from"])
    return changes, old


def train(
    corpus: Any = None,
    settings: Mapping[str, Any] | None = None,
    *,
    config: FileName | None = None,
    out: FileName | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_epoch: Callable[[Run], object] | None = None,
    progress: bool | None = None,
) -> Run:
    """Trains a model. Nothing is written to disk unless `out` is given.

    Args:
        corpus: The name of a file or a folder; a list of `Path`s; a pandas DataFrame, which takes
            the settings of a CSV file; or any iterable of token lists or of strings. Without it, the
            config names the corpus.
        settings: Changes to the config, such as `{"model.window": 5}`. The value of
            `training.start_from` may also be an earlier `Run`, or vectors.
        config: A config file, or the name of an example such as `royal_family`.
        out: A folder for the results and for checkpoints, as with `train --out`.
        resume: Go on from the checkpoint in `out`.
        overwrite: Replace an earlier result in `out`, which is otherwise kept.
        on_epoch: Is given the run so far, after each epoch.
        progress: Whether to show it. By default, only in a terminal or a notebook.
    """
    if (resume or overwrite) and not out:
        raise ValueError("resume and overwrite need out, the folder of the run")
    if not isinstance(settings, Mapping | None):
        raise TypeError("settings is a dict, such as {'model.window': 5}; for a file, use config=")
    changes, old = with_start(settings or {})

    def after_epoch(model: _core.Model, history: History) -> None:
        if on_epoch:
            on_epoch(Run(KeyedVectors._of(model), history))

    job = Job(changes, existing(find_config(config)) if config else "", old=old, progress=progress)
    job.out, job.resume, job.overwrite = os.fspath(out or ""), bool(resume), bool(overwrite)
    job.on_epoch = after_epoch if on_epoch else None
    if isinstance(corpus, (str, os.PathLike)):
        job.files = [existing(corpus)]
    elif isinstance(corpus, (list, tuple)) and corpus and isinstance(corpus[0], os.PathLike):
        job.files = [existing(path) for path in corpus]
    elif hasattr(corpus, "columns"):
        job.rows_of = partial(rows_of, corpus)
        job.settings["corpus.path"] = ""
    elif corpus is not None:
        job.read_from(corpus)
    model, history, report = job.run()
    run = Run(KeyedVectors._of(model), history, report) if model else read_folder(Path(job.out))
    warn_of(run.summary.get("warning", ""))
    return run
