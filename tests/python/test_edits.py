"""What a user changes, between two calls or in a callback, has its effect."""

import io
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import wordloom
from wordloom import CallbackAny2Vec, FastText, KeyedVectors, Word2Vec

FIXED = {"vector_size": 16, "min_count": 1, "workers": 1, "epochs": 4, "sample": 0}


class After(CallbackAny2Vec):
    def __init__(self, action):
        self.on_epoch_end = action


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_an_added_key_keeps_the_model_and_can_be_trained(sentences, kind):
    model = kind([[word * 3 for word in one] for one in sentences], **FIXED)
    unseen = model.wv["a1a1a1s"] if kind is FastText else None
    model.wv["<pad>"] = np.zeros(16)
    model.save("m")
    model = kind.load("m")
    assert unseen is None or (unseen.any() and (model.wv["a1a1a1s"] == unseen).all())
    assert model.syn1neg.shape == (41, 16)
    model.train([["<pad>", "b1b1b1", "b2b2b2"]] * 100, epochs=5)
    assert model.wv["<pad>"].any()


def test_counts_follow_their_keys(sentences):
    wv = Word2Vec(sentences, **FIXED).wv
    counts = {key: wv.get_vecattr(key, "count") for key in wv}
    keys = sorted(counts)
    wv.vectors, wv.index_to_key = wv[keys], ["renamed", *keys[1:]]
    wv.key_to_index["alias"] = 5
    again = pickle.loads(pickle.dumps(wv))
    assert {key: again.get_vecattr(key, "count") for key in keys[1:]}.items() <= counts.items()
    assert (again["alias"] == wv[keys[5]]).all()
    again.index_to_key[3] = "other"
    again.key_to_index["other"] = 3
    assert again.get_vecattr("other", "count") == counts[keys[3]]


def test_an_edit_to_a_matrix_that_training_replaced_is_refused(sentences):
    model = Word2Vec(sentences, **FIXED)
    held = model.wv.vectors
    model.train(sentences)
    with pytest.raises(ValueError, match="read-only"):
        held[0] = 0


@pytest.mark.parametrize("sg", [0, 1])
def test_a_callback_changes_the_next_epoch(sentences, sg):
    seen = []

    def stop_learning(model):
        seen.append(model.wv.vectors.copy())
        model.alpha = model.min_alpha = 0

    Word2Vec(sentences, sg=sg, callbacks=[After(stop_learning)], **FIXED)
    np.testing.assert_allclose(seen[0], seen[-1], atol=1e-6)

    def move(model):
        if len(model.history["loss"]) == 3:
            model.wv["a1"] = model.wv["b1"]
            model.alpha = model.min_alpha = 0

    wv = Word2Vec(sentences, sg=sg, callbacks=[After(move)], **FIXED).wv
    assert wv["a1"] == pytest.approx(wv["b1"], abs=1e-6)


def test_the_loss_can_be_reset(sentences):
    losses = []

    def log(model):
        losses.append(model.get_latest_training_loss())
        model.running_training_loss = 0.0

    assert losses == Word2Vec(sentences, callbacks=[After(log)], **FIXED).history["loss"]


def test_each_call_draws_new_samples(sentences):
    model = Word2Vec(sentences, **FIXED)
    losses = set()
    for _ in range(3):
        model.train(sentences, epochs=1, start_alpha=0, end_alpha=0)
        losses.add(round(model.get_latest_training_loss(), 5))
    assert len(losses) == 3


def test_single_sentences_train_as_well_as_one_text(sentences):
    model = Word2Vec(vector_size=16, min_count=1, sample=0.01, alpha=0.05, min_alpha=0.05)
    model.build_vocab(sentences)
    for sentence in sentences * 2:
        model.train([sentence], epochs=1)
    assert all(key[0] == "a" for key, _ in model.wv.most_similar("a1", topn=9))
    assert model.train([["unknown"], []], epochs=2) == (0, 2)
    with pytest.raises(ValueError, match="no sentences left"):
        model.train(iter([]))


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@pytest.mark.parametrize("lockf", [0, 1])
@pytest.mark.parametrize("sg", [0, 1])
def test_vectors_from_a_file_are_locked_or_trained(sentences, kind, lockf, sg):
    given = KeyedVectors(16)
    given.add_vectors(["a1", "alone", "absent"], np.eye(16)[:3])
    given.save_word2vec_format("given")
    model = kind(sg=sg, **FIXED)
    model.build_vocab([*sentences, ["alone"]])
    model.wv.intersect_word2vec_format("given", lockf=lockf)
    model.train([*sentences, ["alone"]])
    assert (model.wv["a1"] == given["a1"]).all() == (lockf == 0)
    # CBOW's vector has the output row in it, which also moves as a negative sample.
    assert not sg or model.wv["alone"] == pytest.approx(given["alone"], abs=1e-6)


def test_output_rows_can_be_read_and_assigned(sentences):
    model = Word2Vec(sentences, sg=1, **FIXED)
    assert model.wv.index_to_key[(model.syn1neg @ model.wv["a1"]).argmax()][0] == "a"
    vectors = model.wv.vectors.copy()
    model.syn1neg = -model.syn1neg
    assert model.predict_output_word(["a1"])[0][0][0] != "a"
    np.testing.assert_array_equal(model.wv.vectors, vectors)
    assert not hasattr(model, "syn1")


@pytest.mark.parametrize("sg", [0, 1])
def test_a_score_is_the_sum_of_the_predictions(sentences, sg):
    with pytest.warns(UserWarning, match="tree alone"):
        model = Word2Vec(sentences, hs=1, negative=5, sg=sg, **FIXED)
    pairs = [["a1", "a2"], ["a1", "b2"]]
    expected = [
        sum(np.log(dict(model.wv.predict([a], None))[b]) for a, b in (pair, pair[::-1]))
        for pair in pairs
    ]
    assert model.score(pairs) == pytest.approx(expected, rel=0.02)


def test_a_model_keeps_its_arguments(sentences):
    model = Word2Vec(sentences, max_final_vocab=30, comment="mine", **FIXED)
    model.alpha, model.labels = 0.01, {1: ("x", {2})}
    model.wv.weights = np.arange(3.0)
    file = io.BytesIO()
    model.save(file)
    again = Word2Vec.load(io.BytesIO(file.getvalue()))
    assert (again.wv.weights == model.wv.weights).all()
    names = ("alpha", "labels", "comment", "max_final_vocab", "corpus_count", "history")
    assert [getattr(again, name) for name in names] == [getattr(model, name) for name in names]


def test_a_compressed_file_keeps_its_mode_and_its_link(sentences):
    wv = Word2Vec(sentences, **FIXED).wv
    Path("target.gz").touch(0o600)
    os.symlink("target.gz", "link.gz")
    wv.save("link.gz")
    assert Path("link.gz").is_symlink() and os.stat("target.gz").st_mode & 0o777 == 0o600
    assert len(wordloom.load("target.gz")) == 40


def test_a_fasttext_model_outlives_its_file():
    shutil.copy(Path(__file__).parent.parent / "cases" / "files" / "labelled.bin", "m.bin")
    model = wordloom.models.fasttext.load_facebook_model("m.bin")
    Path("m.bin").write_bytes(b"")
    assert model.wv["otter"] == pytest.approx([-0.010366, 0.043978, -0.053609, -0.037326], abs=1e-5)
    unseen = model.wv["otters"].copy()
    model.save("m")
    model = FastText.load("m")
    assert (model.wv["otters"] == unseen).all()
    model.build_vocab([["otter", "beaver"]] * 9, update=True)
    model.train([["otter", "beaver"]] * 9)
    assert "beaver" in model.wv.key_to_index


def test_mapped_vectors_are_read_only(sentences):
    Word2Vec(sentences, **FIXED).save("m")
    mapped, read = KeyedVectors.load("m", mmap="r"), KeyedVectors.load("m")
    assert mapped.most_similar("a1") == read.most_similar("a1")
    with pytest.raises(ValueError, match="read-only"):
        mapped.vectors[0] = 0
    mapped["a1"] = np.ones(16)
    assert (KeyedVectors.load("m")["a1"] == read["a1"]).all() and mapped["a1"].sum() == 16


def test_defaults_follow_the_corpus_as_it_grows(sentences):
    model = Word2Vec(sentences[:4], vector_size=8)
    epochs = model.epochs
    model.build_vocab(sentences, update=True)
    assert model.epochs < epochs / 2


def test_an_extension_keeps_the_types_of_the_keys_that_it_lacks():
    run = wordloom.train([[1, 2, 3, "4"]] * 200, {"training.epochs": 2})
    run.save("old")
    for start in ("old", run):
        more = wordloom.train([[1, 2, 5]] * 200, {"training.start_from": start})
        assert set(more.vectors.index_to_key) == {1, 2, 3, "4", 5}
    run.vectors.vectors_lockf = np.zeros(4)
    with pytest.raises(ValueError, match="locked"):
        wordloom.train([[1, 2]] * 200, {"training.start_from": run})


def test_another_thread_cannot_edit_a_model_in_training(sentences):
    def edit(model):
        with ThreadPoolExecutor() as pool, pytest.raises(ValueError, match="another thread"):
            pool.submit(model.wv.add_vector, "new", np.ones(16)).result()

    assert "new" not in Word2Vec(sentences, callbacks=[After(edit)], **FIXED).wv
