"""Training, through gensim's classes and through `train`."""

import json
import os
import pickle
import subprocess
from pathlib import Path

import gensim.models
import numpy as np
import pandas as pd
import pytest
import wordloom
from wordloom import FastText, Word2Vec

SMALL = {"vector_size": 16, "min_count": 1, "epochs": 5, "sample": 0}


def knows_topics(vectors):
    return all(one[0] == "a" for one, _ in vectors.most_similar("a1", topn=9))


def command(*words):
    return json.loads(subprocess.check_output(["wordloom", "vectors", *words, "--json"]))


@pytest.mark.parametrize("more", [{}, {"sg": 1}, {"hs": 1, "negative": 0}, {"sg": 1, "hs": 1}])
def test_one_script_runs_on_both(sentences, more):
    later = [[word.replace("a3", "new") for word in one] for one in sentences[:400]]
    results = []
    for library in (gensim.models, wordloom):
        model = library.Word2Vec(**SMALL, window=3, workers=1, **more)
        model.build_vocab(sentences)
        model.train(sentences, total_examples=model.corpus_count, epochs=model.epochs)
        assert knows_topics(model.wv)
        model.save("m.model")
        model = library.Word2Vec.load("m.model")
        model.build_vocab(later, update=True)
        assert "new" in model.wv
        done = model.train(later, total_examples=model.corpus_count, epochs=20)
        assert model.wv.most_similar("new")[0][0][0] == "a"
        counts = {key: model.wv.get_vecattr(key, "count") for key in model.wv.index_to_key}
        results.append((counts, done, model.corpus_count, model.corpus_total_words, model.window))
    assert results[0] == results[1]


@pytest.mark.parametrize("update", [True, False])
@pytest.mark.parametrize("more", [{}, {"sg": 1}, {"hs": 1, "negative": 0}])
@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_more_training_keeps_the_bytes_of_the_words_that_it_lacks(sentences, kind, more, update):
    model = kind(sentences, **SMALL, **more)
    before = {key: model.wv[key].tobytes() for key in model.wv if key[0] != "a"}
    moved = model.wv["a1"].copy()
    later = [[word.replace("a3", "new") for word in one] for one in sentences[::4]]
    if update:
        model.build_vocab(later, update=True)
    model.train(later, epochs=3)
    model.save("m")
    for vectors in (model.wv, kind.load("m").wv):
        assert {key: vectors[key].tobytes() for key in before} == before
        assert (vectors["a1"] != moved).any()


def test_every_form_of_a_corpus_gives_the_same_vectors(sentences):
    lines = [" ".join(one) for one in sentences]
    Path("text").write_text("\n".join(lines))
    expected = Word2Vec(sentences, **SMALL).wv.vectors
    forms = [iter(sentences), np.array(sentences), pd.Series([None, *sentences]), lines]
    forms += [pd.Series([*lines, None]), pd.Series([None, *lines], dtype="string")]
    for form in forms:
        np.testing.assert_array_equal(Word2Vec(form, **SMALL).wv.vectors, expected)
    np.testing.assert_array_equal(Word2Vec(corpus_file="text", **SMALL).wv.vectors, expected)
    in_steps = Word2Vec(**SMALL)
    in_steps.build_vocab(sentences)
    in_steps.train(sentences)
    np.testing.assert_allclose(in_steps.wv.vectors, expected, atol=1e-6)
    assert os.listdir() == ["text"]


def test_tokens_stay_as_they_are():
    keys = ["New York", "new york", "007", 7, -(10**30), "é\n"]
    model = Word2Vec([keys, [np.int64(7), "007"], ["alone"]] * 5, min_count=1)
    model.save("m")
    for vectors in (model.wv, pickle.loads(pickle.dumps(model)).wv, wordloom.load("m")):
        assert set(vectors.index_to_key) == {*keys, "alone"}
        assert {key for key, _ in vectors.predict("007", 5)} == set(keys) - {"007"}
        assert 0 not in vectors and not vectors["alone"].any()
    assert command("similar", "m", "New York")["query"] == "New York"
    model.build_vocab([[8, "x"]], update=True)
    assert {7, 8, "x", "007"} <= set(model.wv.index_to_key)


@pytest.mark.parametrize(
    ("corpus", "more", "kind", "cause"),
    [
        ("one string", {}, TypeError, "not one string"),
        (pd.DataFrame({"text": ["a b"]}), {}, TypeError, "column"),
        ([["a", "b"], "a b"], {}, TypeError, "list of tokens"),
        (["a b", ["a", "b"]], {}, TypeError, "began with a string"),
        ([["a", 1.5]], {}, TypeError, "not float"),
        ([1, 2], {}, TypeError, "iterable"),
        ([["\ud800", "a"]], {}, UnicodeError, "surrogate"),
        ([[1, "1"]], {}, ValueError, "both"),
        ([], {}, RuntimeError, "no tokens"),
        ([["a", "b"]], {"min_count": 5}, RuntimeError, "^min_count 5"),
        ([["a", "b"]], {"window": 0}, ValueError, "^window"),
        ([["a", "b"]], {"alpha": float("nan")}, ValueError, "^alpha"),
        ([["a", "b"]], {"size": 5}, TypeError, "vector_size"),
        ([["a", "b"]], {"cbow_mean": 0}, ValueError, "averages"),
        ([["a", "b"]], {"workers": 0}, ValueError, "-1 for all cores"),
        ([["a", "b"]], {"corpus_file": "f"}, TypeError, "either"),
    ],
)
def test_mistakes_name_their_cause(corpus, more, kind, cause):
    with pytest.raises(kind, match=cause):
        Word2Vec(corpus, **more)


def test_fasttext_builds_unseen_words(sentences):
    long = [[word[0] * 5 + word[1] for word in one] for one in sentences]
    FastText(long, min_n=3, max_n=5, bucket=1000, **SMALL).save("m")
    model = FastText.load("m")
    model.train(long, epochs=1)
    assert "aaaaax" in model.wv and "aaaaax" not in model.wv.key_to_index
    assert model.wv.most_similar("aaaaax")[0][0][0] == "a"
    assert "aaaaax" not in FastText(long, max_n=0, **SMALL).wv


def test_callbacks_see_each_epoch(sentences):
    events = []

    class Log(wordloom.CallbackAny2Vec):
        def on_epoch_begin(self, model):
            events.append(model.wv["a1"].copy())

        def on_epoch_end(self, model):
            events.append(model.get_latest_training_loss())

    model = Word2Vec(sentences, callbacks=[Log()], compute_loss=True, **SMALL)
    assert events[1::2] == pytest.approx(np.cumsum(model.history["loss"]))
    assert len({row.tobytes() for row in events[::2]}) == 5
    np.testing.assert_array_equal(model.wv.vectors, Word2Vec(sentences, **SMALL).wv.vectors)


def test_train_equals_the_commands(sentences):
    table = pd.DataFrame(
        {"id": range(1200), "review": [" ".join(one).upper() for one in sentences]}
    )
    table.to_csv("r.csv")
    run = wordloom.train("r.csv", {"corpus.column": "review", "model": {"subwords": True}})
    assert os.listdir() == ["r.csv"]
    assert run.config["model"]["subwords"] and run.summary["final_loss"] == run.history["loss"][-1]
    assert "<iframe" in pickle.loads(pickle.dumps(run))._repr_html_()
    run.save("m")
    command("embed", "m", "--corpus", "r.csv", "--column", "review", "--out", "e.npy")
    np.testing.assert_array_equal(run.vectors.embed(table["review"]), np.load("e.npy"))
    assert run.vectors.embed([]).shape == (0, 100) and not run.vectors.embed(["", None]).any()
    listed = command("predict", "m", "a1", "a2")["predictions"]
    assert run.vectors.predict("A1 a2") == [
        (one["word"], pytest.approx(one["probability"])) for one in listed
    ]
    more = wordloom.train([["a1", "e1"]] * 50, {"training.start_from": run})
    assert len(more.vectors) == 41


def test_items_from_a_data_frame():
    events = pd.read_csv(wordloom.CONFIGS / "corpora/shop.csv")
    shop = wordloom.train(events, {"corpus.group_by": "order", "corpus.column": "product"}).vectors
    assert shop.predict("spaghetti", 1, among=["sponges", "pesto", "gone"])[0][0] == "pesto"
    file = wordloom.CONFIGS / "corpora/shop_last_week.csv"
    baskets = pd.read_csv(file).groupby("order")["product"].apply(list)
    assert shop.evaluate_sessions(baskets)["predict"] == pytest.approx(
        shop.evaluate_sessions(file)["predict"]
    )
    with pytest.raises(KeyError, match="pesto"):
        shop.predict("pestoo")


def test_a_stopped_run_resumes(sentences):
    def stop(run):
        if len(run.history["loss"]) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wordloom.train(sentences, {"training.epochs": 5}, out="o", on_epoch=stop)
    assert os.listdir("o") == ["checkpoint.safetensors"]
    whole = wordloom.train(sentences, {"training.epochs": 5})
    for _ in range(2):
        resumed = wordloom.train(sentences, out="o", resume=True)
        np.testing.assert_array_equal(resumed.vectors.vectors, whole.vectors.vectors)
        assert resumed.history["loss"] == pytest.approx(whole.history["loss"])


def test_a_run_that_learned_nothing_says_so(sentences):
    with pytest.warns(RuntimeWarning, match="raise epochs, or alpha"):
        Word2Vec(sentences, alpha=1e-5, epochs=1)
