#!/usr/bin/env python3
"""Time each public call in gensim and in the Python package: python_calls.py WORDS [PATTERN].

The vectors are random, with 100 dimensions. Each figure is the best of several rounds, taken in turn.
"""

import itertools
import logging
import os
import pickle
import re
import sys
import tempfile
import time
import timeit
import warnings
from typing import Any

import gensim
import numpy as np
import wordloom

CALLS = """
v[a]
v[ten]
a in v
"absent" in v
len(v)
v.get_index(a)
v.get_vector(a, norm=True)
v.get_vecattr(a, "count")
v.set_vecattr(a, "kind", 1)
v.get_mean_vector(ten)
v.similarity(a, b)
v.distance(a, b)
v.n_similarity(ten, ten[::-2])
v.doesnt_match(ten)
v.rank_by_centrality(ten)
v.most_similar_to_given(a, ten)
v.distances(a, ten)
v.vectors_for_all(ten)
v.most_similar(a)
v.most_similar([a, b], [c])
v.most_similar(a, topn=None)
v.most_similar(a, topn=1000)
v.most_similar(a, restrict_vocab=500)
v.most_similar_cosmul([a, b], [c])
v.similar_by_vector(row)
v.relative_cosine_similarity(a, b)
v.distances(a)
v.cosine_similarities(row, values)
v.rank(a, b)
v.closer_than(a, b)
v.get_normed_vectors()
v.vectors_for_all(words)
v[a] = row
v.unit_normalize_all()
Vectors(100).add_vectors(words, values)
v.save("vectors")
Vectors.load("vectors")[a]
Vectors.load("vectors", mmap="r")
pickle.loads(pickle.dumps(v))[a]
v.save_word2vec_format("binary", binary=True)
Vectors.load_word2vec_format("binary", binary=True)[a]
v.save_word2vec_format("text")
Vectors.load_word2vec_format("text")[a]
v[f"new{next(numbers)}"] = row
models.Word2Vec(min_count=1).build_vocab(corpus)
models.Word2Vec(min_count=1).build_vocab_from_freq(counts)
model.train(corpus[:10], total_examples=10, epochs=1)
model.train(corpus, total_examples=len(corpus), epochs=1)
model.predict_output_word(ten)
model.save("model")
models.Word2Vec.load("model").wv[a]
model.build_vocab([[f"new{next(numbers)}", a]], update=True)
models.Phrases(corpus)
phrases.freeze()
list(phrases[corpus])
list(frozen[corpus])
list(models.word2vec.LineSentence("lines"))
list(models.word2vec.Text8Corpus("lines"))
library.utils.simple_preprocess("The quick brown fox doesn't jump over 2 lazy dogs. " * 5)
"""


def names_for(library: Any, size: int) -> dict[str, Any]:
    """What the calls use."""
    random = np.random.default_rng(1)
    words = [f"w{i}" for i in range(size)]
    values = random.standard_normal((size, 100), np.float32)
    # Each word once, and as many tokens again by Zipf's law.
    ids = random.permutation(np.r_[np.arange(size), (size ** random.random(size)).astype(int) - 1])
    corpus = [[words[i] for i in line] for line in ids.reshape(-1, 20)]
    library.utils.save_as_line_sentence(corpus, "lines")
    models = library.models
    v = models.KeyedVectors(100)
    v.add_vectors(words, values.copy())
    v.set_vecattr(words[0], "count", 1)
    model = models.Word2Vec(corpus, min_count=1, epochs=1, window=5, negative=5, workers=2)
    model.wv.vectors_lockf = np.ones(size, np.float32)
    phrases = models.Phrases(corpus)
    names: dict[str, Any] = {"a": words[7], "b": words[70], "c": words[700], "ten": words[100:110]}
    names |= {"row": values[3], "counts": dict.fromkeys(words, 5), "numbers": itertools.count()}
    names |= {"Vectors": models.KeyedVectors, "frozen": phrases.freeze(), "pickle": pickle}
    return names | {name: one for name, one in locals().items() if name != "names"}


def best_times(call: str, sides: list[dict[str, Any]]) -> list[tuple[float, float]]:
    """For each side, the seconds of the clock and of the processor."""
    rounds: list[list[tuple[float, float]]] = [[], []]
    started = time.monotonic()
    while len(rounds[0]) < 4 and time.monotonic() - started < 4:
        for side, (names, times) in enumerate(zip(sides, rounds, strict=True)):
            os.chdir(f"../{side}")
            timer = timeit.Timer(call, globals=names)
            wall = time.perf_counter()
            processor = time.process_time()
            count = int(0.02 / timer.timeit(1))
            if count > 0:
                wall, processor = time.perf_counter(), time.process_time()
                timer.timeit(count)
            seconds = (time.perf_counter() - wall, time.process_time() - processor)
            times.append((seconds[0] / max(count, 1), seconds[1] / max(count, 1)))
        time.sleep(0.15)  # OpenBLAS's threads spin after a call, and would take a core.
    return [min(times) for times in rounds]


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        sides = []
        for side, library in enumerate((wordloom, gensim)):
            os.mkdir(f"{folder}/{side}")
            os.chdir(f"{folder}/{side}")
            sides.append(names_for(library, int(sys.argv[1])))
        print("     ours µs    gensim µs   times faster, by clock and processor")
        for call in CALLS.strip().splitlines():
            if re.search(sys.argv[2] if len(sys.argv) > 2 else "", call):
                ours, theirs = best_times(call, sides)
                ratios = f"{theirs[0] / ours[0]:8.1f} {theirs[1] / ours[1]:8.1f}"
                print(f"{1e6 * ours[0]:12.1f} {1e6 * theirs[0]:12.1f} {ratios}  {call}", flush=True)


if __name__ == "__main__":
    main()
