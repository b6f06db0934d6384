"""The usual text classifiers: classifier_peer.py svm|fasttext TRAIN TEST prints JSON.

The tables have the columns label and text. Only the training is timed.
"""

import csv
import gzip
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

Rows = list[tuple[str, str]]


def read(path: str) -> Rows:
    csv.field_size_limit(1 << 30)
    with gzip.open(path, "rt", encoding="utf8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def svm(training: Rows, test: Rows) -> dict[str, float]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    start = time.perf_counter()
    model.fit(*zip(*training, strict=True))
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "accuracy": model.score(*zip(*test, strict=True))}


def fasttext(training: Rows, test: Rows) -> dict[str, float]:
    """With the settings that its manual arrives at. It neither cleans nor shuffles its text."""
    random.Random(1).shuffle(training)
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in (("training", training), ("test", test)):
            lines = (
                f"__label__{label} " + re.sub(r"\W+", " ", text.lower()) for text, label in rows
            )
            Path(folder, name).write_text("\n".join(lines) + "\n", encoding="utf8")
        command = ["fasttext", "supervised", "-input", "training", "-output", "model", "-lr", "1"]
        command += [
            "-epoch",
            "25",
            "-wordNgrams",
            "2",
            "-thread",
            str(len(os.sched_getaffinity(0))),
        ]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        said = subprocess.check_output(["fasttext", "predict", "model.bin", "test"], cwd=folder)
        size = Path(folder, "model.bin").stat().st_size
    answers = zip(said.decode().split(), test, strict=True)
    right = sum(answer == f"__label__{label}" for answer, (_, label) in answers)
    return {"seconds": seconds, "accuracy": right / len(test), "bytes": size}


if __name__ == "__main__":
    method = {"svm": svm, "fasttext": fasttext}[sys.argv[1]]
    print(json.dumps(method(read(sys.argv[2]), read(sys.argv[3]))))
