"""Time Wordloom beside Keras and gensim, one after the other, and print each ratio.

Outside data is read from $WORDLOOM_DATA/data, or else from data/, where ./run data puts it.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = ROOT / "build" / "bin"
DATA = Path(os.environ.get("WORDLOOM_DATA", ROOT)) / "data"
THREADS = len(os.sched_getaffinity(0))

# The settings under which both trainers are compared. Both have 100 dimensions and 5 negatives.
EQUAL = ["model.window=5", "vocabulary.min_count=5"]
EQUAL += ["training.subsample=0.001", "training.epochs=5"]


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


class Bench:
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
            plain.write_bytes(subprocess.check_output(["gzip", "-dc", self.given_corpus]))
        return plain

    def train(self, *arguments: object) -> Run:
        return timed(BIN / "train", "--quiet", "--overwrite", "--out", self.out, *arguments)

    def word2vec(self, *settings: str, corpus: Path | None = None) -> Run:
        changes = [word for setting in settings for word in ("--set", setting)]
        return self.train("--corpus", corpus or self.corpus, *changes)

    def gensim(self, *arguments: object) -> Run:
        vectors = self.scratch / "gensim.bin"
        return peer("gensim", "train", self.corpus, vectors, "--threads", THREADS, *arguments)

    def scores(self, *files: Path) -> str:
        """Analogies and WordSim-353 as gensim scores them; for several files, their mean."""
        sets = ["--analogies", DATA / "eval/questions-words.txt"]
        sets += ["--pairs", DATA / "eval/wordsim353.tsv"]
        found = [json.loads(peer("gensim", "score", file, *sets).output) for file in files]
        analogies = statistics.mean(one["questions-words"]["accuracy"] for one in found)
        pairs = statistics.mean(one["wordsim353"]["spearman"] for one in found)
        return f"{analogies:.1%} and {pairs:.3f}"

    def over_seeds(self, name: str, theirs: Run, *settings: str) -> None:
        runs, files = [], []
        for seed in (1, 2, 3):
            runs.append(self.word2vec(*settings, f"training.seed={seed}"))
            files.append((self.out / "vectors.bin").rename(self.scratch / f"{seed}.bin"))
        gensim = self.scores(self.scratch / "gensim.bin")
        report(name, median(runs), theirs, f"; scores {self.scores(*files)} against {gensim}")

    def micro(self) -> None:
        flags = ["repetitions=5", "enable_random_interleaving", "display_aggregates_only"]
        flags += ["min_time=0.2"]
        subprocess.run(
            [BIN / "bench_micro", *(f"--benchmark_{flag}" for flag in flags)], check=True
        )

    def toys(self) -> None:
        for name in ("royal_family", "cats_dogs"):
            ours = median([self.train("--config", ROOT / f"configs/{name}.json") for _ in range(9)])
            report(name, ours, peer("keras", name))

    def sherlock(self) -> None:
        config = ROOT / "configs/sherlock_bigram.json"
        ours = self.train("--config", config, "--corpus", DATA / "tutorials/sherlock.txt")
        run = json.loads((self.out / "run.json").read_text())
        for name, flags in (("dense", []), ("sparse", ["--sparse"])):
            theirs = peer("keras", "sherlock", run["examples"], run["validation_examples"], *flags)
            theirs.seconds = json.loads(theirs.output)["seconds"]
            report(f"sherlock, {name} Keras", ours, theirs)

    def sequences(self) -> None:
        """One training step, as each side times it. The two take turns, three times."""
        for kind in ("gru", "transformer"):
            for steps in (64, 256):
                ours, theirs = [], []
                for _ in range(3):
                    ours.append(timed(BIN / "bench_sequences", kind, steps).inner("step"))
                    theirs.append(peer("keras", kind, steps).inner("step"))
                report(f"{kind}, {steps} steps", median(ours), median(theirs))

    def skip_gram(self) -> None:
        theirs = self.gensim("--alpha", 0.025)
        self.over_seeds("skip-gram", theirs, *EQUAL, "training.learning_rate=0.025")
        self.over_seeds("deterministic", theirs, *EQUAL, "training.deterministic=true")
        ours = self.word2vec()
        report("defaults", ours, theirs, f"; scores {self.scores(self.out / 'vectors.bin')}")

    def cbow(self) -> None:
        theirs = self.gensim("--model", "cbow", "--alpha", 0.05)
        self.over_seeds("CBOW", theirs, *EQUAL, "model.type=cbow", "training.learning_rate=0.05")

    def variants(self) -> None:
        """One epoch each, because gensim takes so long."""
        once = [*EQUAL, "training.learning_rate=0.025", "training.epochs=1"]
        ours = self.word2vec(*once, "model.dimensions=300")
        report("300 dimensions", ours, self.gensim("--epochs", 1, "--dim", 300))
        ours = self.word2vec(*once, "model.output=hierarchical_softmax")
        report("hierarchical softmax", ours, self.gensim("--epochs", 1, "--hs"))

    def files(self) -> None:
        """Our whole process against gensim's own timing of the one call."""
        tiny = ["vocabulary.max_size=2", "model.dimensions=1", "training.epochs=1"]
        ours = median([self.word2vec(*tiny) for _ in range(5)])
        theirs = peer("gensim", "scan", self.corpus)
        report("counting words", ours, theirs.inner("vocabulary"))

        self.word2vec(*EQUAL, "training.epochs=1")
        binary, text = self.out / "vectors.bin", self.scratch / "vectors.txt"
        timed(BIN / "vectors", "convert", binary, text, "--overwrite")
        for file in (text, binary):
            ours = median([timed(BIN / "vectors", "info", file) for _ in range(5)])
            report(f"loading {file.name}", ours, peer("gensim", "score", file).inner("load"))
        questions = ["--analogies", DATA / "eval/questions-words.txt"]
        ours = timed(BIN / "vectors", "evaluate", binary, *questions, "--restrict", 30_000)
        theirs = peer("gensim", "score", binary, *questions)
        report("analogies", ours, theirs.inner("questions-words"))

    def scaling(self) -> None:
        """One epoch on the same tokens, laid out in other ways."""
        once = [*EQUAL, "training.epochs=1"]
        text = self.corpus.read_bytes()
        words = text.split()
        fives = (b" ".join(words[i : i + 5]) for i in range(0, len(words), 5))
        layouts = {"as given": text, "5 tokens a line": b"\n".join(fives)}
        layouts |= {"one line": b" ".join(words), "ten times over": (text + b"\n") * 10}
        file = self.scratch / "layout.txt"
        for name, content in layouts.items():
            file.write_bytes(content)
            same_words = f"vocabulary.min_count={50 if name == 'ten times over' else 5}"
            print(f"{name}: {self.word2vec(*once, same_words, corpus=file)}", flush=True)


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        part.__name__: part
        for part in (
            *(Bench.micro, Bench.toys, Bench.sherlock, Bench.sequences),
            *(Bench.skip_gram, Bench.cbow, Bench.variants, Bench.files, Bench.scaling),
        )
    }
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--corpus", type=Path, default=DATA / "bench/text8.zip")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    chosen = arguments.parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}, only {', '.join(parts)}")
    if set(chosen) - {"micro", "toys", "sherlock", "sequences"} and not arguments.corpus.exists():
        parser.error(f"{arguments.corpus} is missing: fetch it with ./run data, or give --corpus")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.corpus, Path(scratch))
        for name in chosen:
            parts[name](bench)


if __name__ == "__main__":
    main()
