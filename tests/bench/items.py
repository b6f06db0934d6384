#!/usr/bin/env python3
"""Score recommendations beside co-occurrence counts and gensim, on five splits of each set.

    items.py FOLDER     with MovieLens's ratings.csv.gz and arules's groceries.csv in it

A split holds out a random fifth of the users or baskets. The figures are hit rates at 10.
"""

from __future__ import annotations

import csv
import gzip
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from gensim.models import Word2Vec

BIN = Path(__file__).resolve().parents[2] / "build" / "bin"
Sessions = list[list[str]]
Lists = dict[str, list[str]]


def ratings(path: Path) -> Sessions:
    events = defaultdict(list)
    with gzip.open(path, "rt") as file:
        for row in csv.DictReader(file):
            events[row["userId"]].append((int(row["timestamp"]), int(row["movieId"])))
    return [[str(film) for _, film in sorted(history)] for history in events.values()]


def groceries(path: Path) -> Sessions:
    return [[item.strip() for item in line.split(",")] for line in path.read_text().splitlines()]


def split(sessions: Sessions, seed: int) -> tuple[Sessions, Sessions]:
    shuffled = random.Random(seed).sample(sessions, len(sessions))
    return shuffled[len(sessions) // 5 :], shuffled[: len(sessions) // 5]


def hit_rate(lists: Lists, held_out: Sessions, is_ordered: bool) -> float:
    if is_ordered:
        pairs = [pair for one in held_out for pair in itertools.pairwise(one) if pair[0] != pair[1]]
        return statistics.mean(answer in lists.get(item, ()) for item, answer in pairs)
    baskets = [set(one) for one in held_out if len(set(one)) > 1]
    return statistics.mean(
        sum(len(one.intersection(lists.get(item, ()))) for item in one) / len(one) / (len(one) - 1)
        for one in baskets
    )


def by_counts(sessions: Sessions, is_ordered: bool) -> Lists:
    """The items met most often within 8 places, or in the same basket."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for session in sessions:
        for place, item in enumerate(session):
            counts[item].update(session[max(place - 8, 0) : place + 9] if is_ordered else session)
    return {
        item: [other for other, _ in met.most_common(11) if other != item][:10]
        for item, met in counts.items()
    }


def by_gensim(sessions: Sessions) -> Lists:
    vectors = Word2Vec(sessions, sg=1).wv
    return {item: [one for one, _ in vectors.most_similar(item)] for item in vectors.index_to_key}


def ours(training: Sessions, held_out: Sessions, is_ordered: bool, *more: str) -> dict[str, float]:
    """From a log of events, with nothing set but its columns."""
    with tempfile.TemporaryDirectory() as folder:
        for name, sessions in (("training", training), ("held_out", held_out)):
            with Path(folder, f"{name}.csv").open("w", newline="") as file:
                events = ((i, *event) for i, one in enumerate(sessions) for event in enumerate(one))
                csv.writer(file).writerows([("session", "time", "item"), *events])
        settings = ["corpus.column=item", "corpus.group_by=session", *more]
        settings += ["corpus.order_by=time"] if is_ordered else []
        train = [f"{BIN}/train", "--quiet", "--corpus", "training.csv", "--out", "out", "--set"]
        subprocess.run([*train, *settings], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        evaluate = [f"{BIN}/vectors", "evaluate", "out", "--sessions", "held_out.csv", "--json"]
        score = json.loads(subprocess.check_output(evaluate, cwd=folder))["sessions"][0]
    return {name: score[name]["hit_rate"] for name in ("predict", "similar", "popularity")}


def main() -> None:
    folder = Path(sys.argv[1])
    for name, sessions, is_ordered in (
        ("ratings", ratings(folder / "ratings.csv.gz"), True),
        ("groceries", groceries(folder / "groceries.csv"), False),
    ):
        scores = []
        for seed in range(5):
            training, held_out = split(sessions, seed)
            score = ours(training, held_out, is_ordered)
            score["counts"] = hit_rate(by_counts(training, is_ordered), held_out, is_ordered)
            score["gensim"] = hit_rate(by_gensim(training), held_out, is_ordered)
            scores.append(score)
        means = (f"{key} {statistics.mean(one[key] for one in scores):.2%}" for key in scores[0])
        least = min(one["predict"] / one["counts"] for one in scores)
        print(f"{name}: {', '.join(means)}; predict is at least {least:.3f} times the counts")


if __name__ == "__main__":
    main()
