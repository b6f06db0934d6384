"""What the benchmarks share: timing a process, running a trainer, and scoring its vectors."""

from __future__ import annotations

import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = ROOT / "build" / "bin"
DATA = Path(os.environ.get("WORDLOOM_DATA", ROOT)) / "data"
THREADS = len(os.sched_getaffinity(0))

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str

    def inner(self, name: str) -> Run:
        """With the time that a peer measured for one of its steps."""
        return Run(json.loads(self.output)["seconds"][name], self.mebibytes, self.output)

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.mebibytes:.0f} MiB"


def timed(*command: object) -> Run:
    """The whole process. GNU time gives its peak memory, without that of this one."""
    with tempfile.NamedTemporaryFile("r") as peak:
        words = ["time", "-f", "%M", "-o", peak.name, *map(str, command)]
        start = time.perf_counter()
        result = subprocess.run(words, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            sys.exit(result.stderr)
        return Run(seconds, int(peak.read()) / 1024, result.stdout)


def peer(name: str, *arguments: object) -> Run:
    return timed(sys.executable, HERE / f"{name}_peer.py", *arguments)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def report(name: str, ours: Run, theirs: Run, more: str = "") -> None:
    ratio = theirs.seconds / ours.seconds
    print(f"{name}: ours {ours}; peer {theirs}; {ratio:.1f} times{more}", flush=True)


class Harness:
    def __init__(self, corpus: Path, scratch: Path) -> None:
        self.given_corpus = corpus
        self.scratch = scratch
        self.out = scratch / "out"

    @property
    def corpus(self) -> Path:
        """Uncompressed, as gensim's fastest reader needs it."""
        plain = self.scratch / "corpus.txt"
        if self.given_corpus.suffix not in (".zip", ".gz"):
            return self.given_corpus
        if not plain.exists() and self.given_corpus.suffix == ".zip":
            with zipfile.ZipFile(self.given_corpus) as archive:
                plain.write_bytes(archive.read(archive.namelist()[0]))
        elif not plain.exists():
            plain.write_bytes(gzip.decompress(self.given_corpus.read_bytes()))
        return plain

    def train(self, *arguments: object, ranks: int = 1) -> Run:
        launcher = [*MPIRUN, "-n", ranks] if ranks > 1 else []
        options = ["--quiet", "--overwrite", "--out", self.out]
        return timed(*launcher, BIN / "train", *options, *arguments)

    def word2vec(self, *settings: str, corpus: Path | None = None, ranks: int = 1) -> Run:
        changes = [word for setting in settings for word in ("--set", setting)]
        return self.train("--corpus", corpus or self.corpus, *changes, ranks=ranks)

    def summary(self) -> Any:
        return json.loads((self.out / "run.json").read_text())

    def gensim(self, *arguments: object, corpus: Path | None = None) -> Run:
        vectors = self.scratch / "gensim.bin"
        return peer(
            "gensim", "train", corpus or self.corpus, vectors, "--threads", THREADS, *arguments
        )

    def scores(self, *files: Path) -> str:
        """Analogies and WordSim-353 as gensim scores them; for several files, their mean."""
        sets = ["--analogies", DATA / "eval/questions-words.txt"]
        sets += ["--pairs", DATA / "eval/wordsim353.tsv"]
        found = [json.loads(peer("gensim", "score", file, *sets).output) for file in files]
        analogies = statistics.mean(one["questions-words"]["accuracy"] for one in found)
        pairs = statistics.mean(one["wordsim353"]["spearman"] for one in found)
        return f"{analogies:.1%} and {pairs:.3f}"

    def measures(self, file: Path, *, is_english: bool = True) -> str:
        """All that the defaults are chosen by."""
        sets = ["--analogies", DATA / "eval/questions-words.txt", "--pairs"]
        sets += [DATA / "eval/wordsim353.tsv", DATA / "eval/simlex999.txt"]
        scored = peer("gensim", "score", file, "--neighbours", *(sets if is_english else []))
        found = json.loads(scored.output)
        text = f"rare {found['rare']:.0%}, forms {found['forms']:.0%}"
        if not is_english:
            return text
        return (
            "analogies {accuracy:.1%} ({semantic:.1%}, {syntactic:.1%}), ".format(
                **found["questions-words"]
            )
            + f"WordSim {found['wordsim353']['spearman']:.3f}, "
            + f"SimLex {found['simlex999']['spearman']:.3f}, {text}"
        )

    def over_seeds(self, name: str, theirs: Run, *settings: str) -> None:
        runs, files = [], []
        for seed in (1, 2, 3):
            runs.append(self.word2vec(*settings, f"training.seed={seed}"))
            files.append((self.out / "vectors.bin").rename(self.scratch / f"{seed}.bin"))
        gensim = self.scores(self.scratch / "gensim.bin")
        report(name, median(runs), theirs, f"; scores {self.scores(*files)} against {gensim}")
