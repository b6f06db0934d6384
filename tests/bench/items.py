#!/usr/bin/env python3
"""Score recommendations beside co-occurrence counts and gensim, on five splits of each set.

    items.py FOLDER [SETTING...]    with MovieLens's ratings.csv.gz and arules's groceries.csv in it

A split holds out a random fifth of the users or baskets. The figures are hit rates at 10. "old" is a
model without the last tenth of the training sessions, and "extended" is that one extended by them.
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
Session = list[list[str]]  # The items of each time.
Lists = dict[str, list[str]]


def ratings(path: Path) -> list[Session]:
    events: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    with gzip.open(path, "rt") as file:
        for row in csv.DictReader(file):
            events[row["userId"]][int(row["timestamp"])].append(row["movieId"])
    return [[films for _, films in sorted(history.items())] for history in events.values()]


def groceries(path: Path) -> list[Session]:
    return [[[item.strip() for item in line.split(",")]] for line in path.read_text().splitlines()]


def is_basket(session: Session) -> bool:
    return 2 * max(map(len, session)) > sum(map(len, session))


def hit_rate(lists: Lists, held_out: list[Session]) -> float:
    """As docs/items.md defines it, so that this also checks the figure of `vectors evaluate`."""
    hits = queries = 0.0
    for session in held_out:
        times = [set().union(*session)] if is_basket(session) else list(map(set, session))
        steps = [(a, b, 1 / len(a) / len(b)) for a, b in itertools.pairwise(times)]
        for tied in (one for one in times if len(one) > 1):
            steps.append((tied, tied, 1 / len(tied) / (len(tied) - 1 if is_basket(session) else 1)))
        for asked, answers, weight in steps:
            queries += weight * (len(asked) * len(answers) - len(asked & answers))
            hits += weight * sum(len(answers.intersection(lists.get(one, ()))) for one in asked)
    return hits / queries


def in_one_order(session: Session, draw: random.Random) -> list[str]:
    return [item for tied in session for item in draw.sample(tied, len(tied))]


def by_counts(sessions: list[Session], draw: random.Random) -> Lists:
    """The items met most often within 8 places, or in the same basket."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for session in sessions:
        items = in_one_order(session, draw)
        reach = len(items) if is_basket(session) else 8
        for place, item in enumerate(items):
            counts[item].update(items[max(place - reach, 0) : place + reach + 1])
    return {
        item: [other for other, _ in met.most_common(11) if other != item][:10]
        for item, met in counts.items()
    }


def by_gensim(sessions: list[Session], draw: random.Random) -> Lists:
    vectors = Word2Vec([in_one_order(session, draw) for session in sessions], sg=1).wv
    return {item: [one for one, _ in vectors.most_similar(item)] for item in vectors.index_to_key}


def ours(training: list[Session], held_out: list[Session], settings: list[str]) -> dict[str, float]:
    """From a log of events, with nothing set but its columns."""
    with tempfile.TemporaryDirectory() as folder:
        cut = len(training) * 9 // 10
        logs = {
            "all": training,
            "old": training[:cut],
            "extended": training[cut:],
            "held": held_out,
        }
        for name, sessions in logs.items():
            with Path(folder, f"{name}.csv").open("w", newline="") as file:
                rows = csv.writer(file)
                rows.writerow(["session", "time", "item"])
                for number, session in enumerate(sessions):
                    rows.writerows(
                        (number, t, item) for t, one in enumerate(session) for item in one
                    )

        def scores(name: str, *more: str) -> dict[str, float]:
            columns = ["corpus.group_by=session", "corpus.order_by=time"]
            train = [f"{BIN}/train", "--quiet", "--corpus", f"{name}.csv", "--out", name, "--set"]
            subprocess.check_output([*train, *columns, *settings, *more], cwd=folder)
            evaluate = [f"{BIN}/vectors", "evaluate", name, "--sessions", "held.csv", "--json"]
            score = json.loads(subprocess.check_output(evaluate, cwd=folder))["sessions"][0]
            return {way: score[way]["hit_rate"] for way in ("predict", "similar", "popularity")}

        found = scores("all") | {"old": scores("old")["predict"]}
        return found | {"extended": scores("extended", "training.start_from=old")["predict"]}


def main() -> None:
    folder = Path(sys.argv[1])
    for name, sessions in (
        ("ratings", ratings(folder / "ratings.csv.gz")),
        ("groceries", groceries(folder / "groceries.csv")),
    ):
        scores = []
        for seed in range(5):
            draw = random.Random(seed)
            shuffled = draw.sample(sessions, len(sessions))
            training, held_out = shuffled[len(sessions) // 5 :], shuffled[: len(sessions) // 5]
            score = ours(training, held_out, sys.argv[2:])
            score["counts"] = hit_rate(by_counts(training, draw), held_out)
            score["gensim"] = hit_rate(by_gensim(training, draw), held_out)
            scores.append(score)
        means = (f"{key} {statistics.mean(one[key] for one in scores):.2%}" for key in scores[0])
        least = min(one["predict"] / one["counts"] for one in scores)
        print(f"{name}: {', '.join(means)}; predict is at least {least:.3f} times the counts")


if __name__ == "__main__":
    main()
