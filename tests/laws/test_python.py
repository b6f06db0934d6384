"""The laws, for the Python package. tests/python/run.sh runs them against the installed wheel."""

import copy
import json
import os
import pickle
import random
import subprocess
import warnings

import numpy as np
import pytest
import wordloom

FIRST = int(os.environ.get("WORDLOOM_SEED", "1"))
LAYERS = [{"type": "Embedding", "output_dim": 6}, {"type": "Dense", "units": 6}]


def seeds(count):
    count = int(os.environ.get("WORDLOOM_SEEDS", count))
    return pytest.mark.parametrize("seed", range(FIRST, FIRST + count))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")


def texts(draw, stems=("walk", "cloud", "stone", "river")):
    endings = ["", "s", "ed", "ing", "er", "y"]
    return [
        " ".join(
            draw.choice([stem + draw.choice(endings)] * 5 + ["the", "New York"]) for _ in range(8)
        )
        for stem in draw.choices(stems, k=120)
    ]


def any_run(draw):
    kind = draw.choice(["cbow", "skip_gram", "glove", "bigram", "language_model"])
    settings = {"model.type": kind, "training.epochs": 3, "model.dimensions": 8}
    choices = [
        {"corpus.tokenizer": "whitespace"},
        {"corpus.phrases.threshold": 0.5},
        {"corpus.stop_words": ["the"]},
    ]
    if kind != "bigram":
        choices.append({"model.subwords": True})
    if kind in ("cbow", "skip_gram"):
        choices += [
            {"model.layers": LAYERS, "model.dimensions": None},
            {"model.output": "hierarchical_softmax"},
        ]
    for choice in choices:
        settings |= choice if draw.random() < 0.35 else {}
    return wordloom.train(texts(draw), settings)


def any_queries(draw, vectors):
    a, b, c = draw.sample(vectors.index_to_key, 3)
    return [a, "WALKS", "New York", "walkish", "zzz", f"{a} {b}", f"{a} - {b} + {c}"]


def attempt(question, *arguments):
    try:
        return question(*arguments)
    except wordloom.Error as error:
        return str(error)


def answers(vectors, queries):
    found = [vectors.index_to_key, vectors.vectors.tobytes(), vectors.embed(queries).tobytes()]
    found.append([vectors.get_vecattr(key, "count") for key in vectors.index_to_key])
    for question in (vectors.similar, vectors.most_similar, vectors.predict):
        found += [attempt(question, query) for query in queries]
    return found


def edit(draw, vectors):
    row = draw.randrange(len(vectors))
    values = np.float32([draw.gauss(0, 1) for _ in range(vectors.vector_size)])
    kind = draw.choice(
        ["add", "add a number", "set", "in place", "assign", "rename", "reverse", "cut"]
    )
    if kind == "add":
        vectors[f"<new{draw.random()}>"] = values
    elif kind == "add a number":
        vectors[draw.randrange(10**6)] = values
    elif kind == "set":
        vectors[vectors.index_to_key[row]] = values
    elif kind == "in place":
        vectors.vectors[row] = values
    elif kind == "assign":
        vectors.vectors = vectors.get_normed_vectors()
    elif kind == "rename":
        name = f"renamed{draw.random()}"
        vectors.key_to_index[name] = vectors.key_to_index.pop(vectors.index_to_key[row])
        vectors.index_to_key[row] = name
    elif kind == "reverse":
        vectors.index_to_key = vectors.index_to_key[::-1]
    else:
        vectors.vectors, vectors.index_to_key = vectors.vectors[:-1], vectors.index_to_key[:-1]
    return kind


@seeds(40)
def test_round_trips_change_nothing(seed):
    draw = random.Random(seed)
    vectors = any_run(draw).vectors
    queries = any_queries(draw, vectors)
    can_predict = "alone cannot" not in str(attempt(vectors.predict, queries[0]))
    edits = []
    for _ in range(4):
        edits.append(edit(draw, vectors))
        vectors.save("model")
        expected = answers(vectors, queries)
        for again in (
            wordloom.load("model"),
            pickle.loads(pickle.dumps(vectors)),
            copy.deepcopy(vectors),
        ):
            assert answers(again, queries) == expected, edits
        assert can_predict == ("alone cannot" not in str(attempt(vectors.predict, queries[0])))


@seeds(20)
def test_the_network_follows_an_edit(seed):
    draw = random.Random(seed)
    vectors = any_run(draw).vectors
    config = wordloom.Run(vectors, {}).config["model"]
    if config["type"] in ("glove", "bigram"):
        return
    before = vectors.predict("walks")
    vectors["walks"] = vectors["stone"] * 2
    assert vectors.predict("walks") != before


@seeds(20)
def test_what_a_user_holds_keeps_its_bytes(seed):
    draw = random.Random(seed)
    run = any_run(draw)
    queries = any_queries(draw, run.vectors)
    expected = answers(run.vectors, queries)
    later = wordloom.train(
        texts(draw, ["walk", "brook"]), {"training.start_from": run, "training.epochs": 2}
    )
    edit(draw, later.vectors)
    edit(draw, copy.deepcopy(run.vectors))
    assert answers(run.vectors, queries) == expected
    held = run.vectors.vectors
    run.vectors.vectors = held * 2
    run.vectors["<pad>"] = np.ones(run.vectors.vector_size)
    assert held.tobytes() == expected[1]


def command(*words, queries):
    done = subprocess.run(
        ["wordloom", "vectors", *words, "--json"],
        input="\n".join(queries),
        capture_output=True,
        text=True,
        check=False,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def as_ranking(printed, name, score):
    if "error" in printed:
        return printed["error"]
    return [(one["word"], pytest.approx(one[score], abs=1e-6)) for one in printed[name]]


@seeds(15)
def test_python_and_the_commands_agree(seed):
    draw = random.Random(seed)
    run = any_run(draw)
    vectors, queries = run.vectors, any_queries(draw, run.vectors)
    run.save("model")
    for query, printed in zip(queries, command("similar", "model", queries=queries), strict=True):
        expected = as_ranking(printed, "neighbours", "similarity")
        assert attempt(vectors.similar, query) == expected
        # gensim's methods take one key, and keep a prepared corpus's tokens exactly.
        is_prepared = run.config["corpus"]["tokenizer"] == "whitespace"
        if " " not in query and "error" not in printed and not is_prepared:
            assert vectors.most_similar(query) == expected
    for query, printed in zip(queries, command("predict", "model", queries=queries), strict=False):
        assert attempt(vectors.predict, query) == as_ranking(printed, "predictions", "probability")
    command("embed", "model", "--corpus", "-", "--out", "texts.npy", queries=queries)
    np.testing.assert_array_equal(vectors.embed(queries), np.load("texts.npy"))
