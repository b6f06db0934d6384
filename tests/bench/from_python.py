#!/usr/bin/env python3
"""Time the same calls in gensim and in the Python package: from_python.py CORPUS."""

import functools
import os
import statistics
import sys
import time
import timeit
from pathlib import Path

import gensim.models
import wordloom

EQUAL = {"sg": 1, "window": 5, "min_count": 5, "sample": 0.001, "epochs": 5, "alpha": 0.025}


def main() -> None:
    lines = (line.split() for line in Path(sys.argv[1]).read_text(encoding="utf8").splitlines())
    # gensim drops what follows a list's first 10,000 tokens.
    lists = [line[i : i + 10_000] for line in lines for i in range(0, len(line), 10_000)]
    models = []
    seconds = []
    for library in (wordloom, gensim.models):
        start = timeit.default_timer()
        models.append(library.Word2Vec(lists, workers=len(os.sched_getaffinity(0)), **EQUAL))
        seconds.append(timeit.default_timer() - start)
    ours, theirs = seconds
    print(f"from token lists: ours {ours:.1f} s; peer {theirs:.1f} s; {theirs / ours:.1f} times")

    words = models[1].wv.index_to_key[1000:1100]
    rounds: list[list[float]] = [[], []]
    for _ in range(5):
        for model, times in zip(models, rounds, strict=True):
            time.sleep(1)  # OpenBLAS's threads spin after a call, and would take a core.
            times += [
                timeit.timeit(functools.partial(model.wv.most_similar, w), number=1) for w in words
            ]
    ours, theirs = (1000 * statistics.median(times) for times in rounds)
    print(f"most_similar: ours {ours:.2f} ms; peer {theirs:.2f} ms; {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
