"""Time Wordloom beside Keras and gensim, one after the other, and print each ratio.

Outside data is read from $WORDLOOM_DATA/data, or else from data/, where ./run data puts it.
"""

from __future__ import annotations

import argparse
import functools
import gzip
import itertools
import json
import random
import statistics
import string
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import (
    BIN,
    DATA,
    HERE,
    ROOT,
    THREADS,
    Harness,
    median,
    peer,
    report,
    timed,
)

# The settings under which both trainers are compared. Both have 100 dimensions.
EQUAL = ["model.type=skip_gram", "model.window=5", "model.negatives=5", "model.vectors=input"]
EQUAL += ["vocabulary.min_count=5", "training.subsample=0.001", "training.epochs=5"]
EQUAL += ["training.learning_rate=0.025"]


class Bench(Harness):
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
        run = self.summary()
        for name, flags in (("dense", []), ("sparse", ["--sparse"])):
            theirs = peer("keras", "sherlock", run["examples"], run["validation_examples"], *flags)
            theirs.seconds = json.loads(theirs.output)["seconds"]
            report(f"sherlock, {name} Keras", ours, theirs)

    def sequences(self) -> None:
        """One training step, as each side times it. The two take turns, three times."""
        for kind in ("gru", "lstm", "conv", "transformer"):
            for steps, width in ((32, 32), (64, 128), (256, 128), (64, 384)):
                ours, theirs = [], []
                for _ in range(3):
                    ours.append(timed(BIN / "bench_sequences", kind, steps, width).inner("step"))
                    theirs.append(peer("keras", kind, steps, "--width", width).inner("step"))
                report(f"{kind}, {steps} steps of {width}", median(ours), median(theirs))

    def skip_gram(self) -> None:
        theirs = self.gensim("--alpha", 0.025)
        self.over_seeds("skip-gram", theirs, *EQUAL)
        self.over_seeds("deterministic", theirs, *EQUAL, "training.deterministic=true")
        print(f"gensim's: {self.measures(self.scratch / 'gensim.bin')}", flush=True)

    def cbow(self) -> None:
        theirs = self.gensim("--model", "cbow", "--alpha", 0.05)
        self.over_seeds("CBOW", theirs, *EQUAL, "model.type=cbow", "training.learning_rate=0.05")
        print(f"gensim's: {self.measures(self.scratch / 'gensim.bin')}", flush=True)

    def like_ours(self) -> list[object]:
        """gensim's arguments for the settings of our last run of CBOW."""
        config = self.summary()["config"]
        model, training = config["model"], config["training"]
        return [
            *("--model", "cbow", "--sum", "--window", model["window"]),
            *("--negative", model["negatives"], "--ns-exponent", model["noise_exponent"]),
            *("--sample", training["subsample"], "--epochs", training["epochs"]),
            *("--alpha", training["learning_rate"]),
            *("--min-count", config["vocabulary"]["min_count"]),
        ]

    def defaults(self) -> None:
        """Against gensim at its best: given the settings that ours chose."""
        ours = self.word2vec()
        theirs = self.gensim(*self.like_ours())
        report("defaults", ours, theirs, f"; {self.measures(self.out / 'vectors.bin')}")
        print(f"gensim's: {self.measures(self.scratch / 'gensim.bin')}", flush=True)

    def variants(self) -> None:
        """One epoch each, because gensim takes so long."""
        once = [*EQUAL, "training.epochs=1"]
        ours = self.word2vec(*once, "model.dimensions=300")
        report("300 dimensions", ours, self.gensim("--epochs", 1, "--dim", 300))
        ours = self.word2vec("model.dimensions=300", "training.epochs=2")
        report(
            "the defaults at 300, two epochs", ours, self.gensim(*self.like_ours(), "--dim", 300)
        )
        ours = self.word2vec(*once, "model.output=hierarchical_softmax", "model.negatives=null")
        report("hierarchical softmax", ours, self.gensim("--epochs", 1, "--hs"))

    def subwords(self) -> None:
        model = self.scratch / "fasttext"
        files = ["-input", self.corpus, "-output", model]
        theirs = timed("fasttext", "skipgram", *files, "-thread", THREADS, "-verbose", 0)
        size = model.with_suffix(".bin").stat().st_size
        print(f"fastText: {size / 1e6:.0f} MB, {self.measures(model.with_suffix('.vec'))}")
        for name, arguments in (
            ("fastText's settings", ["--config", ROOT / "configs/fasttext.json"]),
            ("subwords", ["--set", "model.subwords=true"]),
        ):
            ours = self.train("--corpus", self.corpus, *arguments)
            size = (self.out / "model.safetensors").stat().st_size
            more = f"; {size / 1e6:.0f} MB, {self.measures(self.out / 'vectors.bin')}"
            report(name, ours, theirs, more)
        print(f"the word that was meant is among the ten nearest: {self.slips_mended():.0%}")

    def slips_mended(self) -> float:
        """With one random slip in each long word among the 5,000 most frequent."""
        listed = timed(BIN / "vectors", "convert", self.out, "-", "--to", "glove").output
        words = [line.split(" ", 1)[0] for line in listed.splitlines()]
        known, draw, meant = set(words), random.Random(1), {}
        for word in (word for word in words[:5000] if len(word) >= 7):
            at, letter = draw.randrange(len(word) - 1), draw.choice(string.ascii_lowercase)
            pair = word[at : at + 2]
            middle = draw.choice([pair[1], letter + pair, letter + pair[1], pair[::-1]])
            if (typed := word[:at] + middle + word[at + 2 :]) not in known:
                meant[typed] = word
        answers = json.loads(timed(BIN / "vectors", "similar", self.out, *meant, "--json").output)
        return statistics.mean(
            meant[answer["query"]] in (one["word"] for one in answer["neighbours"])
            for answer in answers
        )

    def bulk(self) -> None:
        """Our whole process, against the work alone in Python."""
        self.word2vec(*EQUAL, "training.epochs=1")
        theirs = peer("gensim", "bulk", self.out / "vectors.bin", self.corpus)
        for name, arguments in (
            ("embed", ["--corpus", self.corpus, "--out", self.scratch / "texts.npy"]),
            ("similar", ["--all", "--out", self.scratch / "neighbours.tsv"]),
        ):
            report(name, timed(BIN / "vectors", name, self.out, *arguments), theirs.inner(name))

    def threads(self) -> None:
        """The defaults on 1, 2, 4 and more threads, beside one epoch of gensim at those settings."""
        for threads in (2**power for power in range(THREADS.bit_length())):
            ours = self.word2vec(f"training.threads={threads}")
            theirs = self.gensim(*self.like_ours(), "--epochs", 1, "--threads", threads)
            print(f"{threads} threads: ours {ours}; an epoch of gensim {theirs.inner('train')}")

    def cluster(self) -> None:
        """Ranks of one thread each, over TCP on this machine, against one thread."""
        alone = self.word2vec(*EQUAL, "training.threads=1")
        print(f"one thread: {self.scores(self.out / 'vectors.bin')}", flush=True)
        for ranks in (2, 8):
            together = self.word2vec(*EQUAL, "training.threads=1", ranks=ranks)
            run = self.summary()
            each = run["bytes_sent"] / (run["tokens"] * run["config"]["training"]["epochs"])
            more = f"; {run['merge_seconds']:.1f} s merging, {each:.0f} bytes a token"
            more += f"; scores {self.scores(self.out / 'vectors.bin')}"
            report(f"{ranks} ranks, against one thread", together, alone, more)

    def sweep(self) -> None:
        """The defaults, and changes to them, on the start of the corpus and in other languages."""
        corpora = []
        lines = self.corpus.read_bytes().splitlines()
        for size in (20_000, 200_000, 1_000_000):
            words = (word for line in lines for word in (*line.split(), b"\n"))
            corpora.append(self.scratch / f"{size} tokens")
            corpora[-1].write_bytes(b" ".join(itertools.islice(words, size)))
        english = len(corpora)
        for packed in sorted(DATA.glob("languages/*.txt.gz")):
            corpora.append(self.scratch / packed.stem)
            corpora[-1].write_bytes(gzip.decompress(packed.read_bytes()))

        for number, corpus in enumerate(corpora):
            measures = functools.partial(self.measures, is_english=number < english)
            self.gensim(corpus=corpus)
            print(f"{corpus.name}\n  gensim: {measures(self.scratch / 'gensim.bin')}")
            self.word2vec(corpus=corpus)
            print(f"  defaults: {measures(self.out / 'vectors.bin')}", flush=True)
            config = self.summary()["config"]
            epochs, least = config["training"]["epochs"], config["vocabulary"]["min_count"]
            changes = [f"training.epochs={epochs // 2}", f"training.epochs={epochs * 2}"]
            changes += [f"vocabulary.min_count={least * 2}", "model.noise_exponent=0.75"]
            for change in (*changes, "model.vectors=input", "model.type=skip_gram"):
                self.word2vec(change, corpus=corpus)
                print(f"  {change}: {measures(self.out / 'vectors.bin')}", flush=True)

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

    def items(self) -> None:
        print(timed(sys.executable, HERE / "items.py", DATA / "items").output, end="", flush=True)

    def classifier(self) -> None:
        """Our whole process, over five seeds, against each peer's training alone."""
        for training in sorted(DATA.glob("labelled/*_train.csv.gz")):
            test = training.with_name(training.name.replace("_train", "_test"))
            runs, accuracies = [], []
            for seed in range(1, 6):
                runs.append(
                    self.word2vec("model.type=classifier", f"training.seed={seed}", corpus=training)
                )
                scored = timed(BIN / "vectors", "evaluate", self.out, "--corpus", test, "--json")
                accuracies.append(json.loads(scored.output)["accuracy"])
            size = (self.out / "model.safetensors").stat().st_size
            print(f"{training.name}: {statistics.mean(accuracies):.2%}, {size / 1e6:.1f} MB")
            for name in ("svm", "fasttext"):
                theirs = peer("classifier", name, training, test)
                found = json.loads(theirs.output)
                theirs.seconds = found["seconds"]
                more = f"; {found['accuracy']:.2%}, {found.get('bytes', 0) / 1e6:.0f} MB"
                report(f"  {name}", median(runs), theirs, more)

    def python(self) -> None:
        wheel = timed(ROOT / "run", "wheel", f"3.{sys.version_info.minor}").output.strip()
        place = self.scratch / "python"
        timed(sys.executable, "-m", "pip", "install", "--no-deps", "--target", place, wheel)
        script: list[object] = [sys.executable, HERE / "from_python.py", self.corpus]
        calls: list[list[object]] = [
            [sys.executable, HERE / "python_calls.py", size] for size in ("1000", "1000000")
        ]
        for one in (script, *calls):
            print(timed("env", f"PYTHONPATH={place}", *one).output, end="", flush=True)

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
            *(Bench.skip_gram, Bench.cbow, Bench.defaults, Bench.variants),
            *(Bench.threads, Bench.cluster),
            *(Bench.sweep, Bench.classifier),
            *(Bench.subwords, Bench.bulk, Bench.files, Bench.items, Bench.python, Bench.scaling),
        )
    }
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--corpus", type=Path, default=DATA / "bench/text8.zip")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    chosen = arguments.parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}, only {', '.join(parts)}")
    if (
        set(chosen) - {"micro", "toys", "sherlock", "sequences", "items", "classifier"}
        and not arguments.corpus.exists()
    ):
        parser.error(f"{arguments.corpus} is missing: fetch it with ./run data, or give --corpus")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.corpus, Path(scratch))
        for name in chosen:
            parts[name](bench)


if __name__ == "__main__":
    main()
