"""The same vectors give gensim's answers and exceptions."""

import gc
import pickle
import random
from pathlib import Path

import gensim.models
import numpy as np
import pytest
import wordloom

WORDS = [f"w{i}" for i in range(200)] + ["W1", "café", "Paris"]
VALUES = np.random.default_rng(1).normal(size=(len(WORDS), 21)).astype(np.float32)


@pytest.fixture
def both():
    theirs = gensim.models.KeyedVectors(21)
    theirs.add_vectors(WORDS, VALUES)
    theirs.save_word2vec_format("v.bin", binary=True)
    kinds = (wordloom.KeyedVectors, gensim.models.KeyedVectors)
    return [kind.load_word2vec_format("v.bin", binary=True) for kind in kinds]


def check_alike(ours, theirs):
    if isinstance(theirs, dict):
        check_alike(sorted(ours.items()), sorted(theirs.items()))
    elif isinstance(theirs, (list, tuple)):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            check_alike(*pair)
    elif isinstance(theirs, (str, bool, int)):
        assert ours == theirs
    else:
        assert np.shape(ours) == np.shape(theirs)
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-6)


QUESTIONS = """
len(v), v.vector_size, v.index_to_key, v.key_to_index, v.vectors, v.get_normed_vectors()
v["café"], v[3], v[["w1", "W1"]], v.get_vector("w2", norm=True), v.get_vecattr("w2", "count")
"w1" in v, "paris" in v, 5 in v, 500 in v, v.get_index("x", 7)
v["paris"]
v[500]
v[[]]
v.most_similar("w1"), v.most_similar(["w1", "w2"], ["w3"], 3), v.most_similar(negative="w1")
v.most_similar([("w1", 0.3), "w2", VALUES[7]], [("w3", 2)]), v.most_similar(VALUES[:2])
v.most_similar("w1", topn=None), v.most_similar("w1", topn=0), v.most_similar(4, topn=1000)
v.most_similar("w150", restrict_vocab=20), v.most_similar("w1", topn=None, restrict_vocab=9)
v.most_similar("x")
v.most_similar()
v.most_similar(np.ones(3))
v.most_similar_cosmul(["w1", "w2"], ["w3"]), v.similar_by_word("w1", 2)
v.similar_by_vector(VALUES[3]), v.similar_by_vector(VALUES[3].astype(float), 2, 50)
v.similarity("w1", "w2"), v.distance("w1", "w2"), v.n_similarity(["w1", "x", "w3"], ["w2"])
v.similarity("w1", "x")
v.n_similarity([], ["w1"])
v.n_similarity(["x"], ["w1"])
[v.doesnt_match([*WORDS[i : i + 4], "x"]) for i in range(40)]
v.doesnt_match(["x", "y"])
v.get_mean_vector(["w1", "x", "w2"]), v.get_mean_vector(["w1", "w2"], [2, -1], False, True)
v.get_mean_vector(["x"])
v.get_mean_vector(["x"], ignore_missing=False)
v.get_mean_vector([])
v.get_mean_vector(["w1"], [1, 2])
v.most_similar("w1", clip_start=50, clip_end=90), v.most_similar("w1", None, None, 50, 90)
v.most_similar_cosmul(["w1", "w2"], ["w3"], topn=None), v.similar_by_key(key="w1", topn=None)
v.most_similar(np.arange(21)), v.most_similar([np.arange(21)])
v.distances("w1"), v.distances(VALUES[0], ["w2", "w3"]), v.cosine_similarities(VALUES[0], VALUES)
v.distances("w1", ["x"])
v.rank("w1", "w2"), v.closer_than("w1", "w2"), v.most_similar_to_given("w1", WORDS[5:50])
v.rank_by_centrality(WORDS[:6]), v.rank_by_centrality(WORDS[:6], use_norm=False)
v.relative_cosine_similarity("w1", "w2", 5), v.fill_norms() is None, v.norms
v.vectors_for_all(["w9", "x", "w2", "w9"]).vectors, len(v.vectors_for_all([]))
v.set_vecattr("w1", "kind", 7) is None, v.get_vecattr("w1", "kind"), v.expandos["kind"]
v.get_vecattr("w1", "kind")
v.load_word2vec_format("v.bin", binary=True, limit=7).vectors
v.load_word2vec_format("none.bin")
v.evaluate_word_pairs("none.tsv")
"""


@pytest.mark.parametrize("question", QUESTIONS.strip().splitlines())
def test_answers(both, question):
    def ask(vectors):
        return eval(question, globals() | {"v": vectors})

    try:
        expected = ask(both[1])
    except (KeyError, ValueError, ZeroDivisionError, OSError) as error:
        with pytest.raises(type(error)):
            ask(both[0])
    else:
        check_alike(ask(both[0]), expected)


@pytest.mark.parametrize(
    "options", [{}, {"restrict_vocab": 150}, {"case_insensitive": False}, {"dummy4unknown": True}]
)
def test_evaluations(both, options):
    rng = random.Random(1)
    questions, pairs = [], ["# a comment", "first\tsecond\tscore"]
    for i in range(300):
        a, b, c = rng.sample([*WORDS[2:200], "PARIS", "x"], 3)
        known = {a, b, c} <= set(WORDS)
        d = both[1].most_similar([b, c], [a])[i % 2][0] if known else "w0"
        questions += [f": part {i}"] * (i % 100 == 0) + [f"{a} {b} {c} {d}"]
        pairs.append(
            f"{a}\t{b}\t{round(5 * both[1].similarity(a, b) + rng.random()) if known else 1}"
        )
    Path("q.txt").write_text("\n".join([*questions, "too short"]))
    Path("p.tsv").write_text("\n".join(pairs))
    check_alike(*(one.evaluate_word_analogies("q.txt", **options) for one in both))
    ours, theirs = (one.evaluate_word_pairs("p.tsv", **options) for one in both)
    check_alike(ours, theirs)
    assert ours[0].pvalue == pytest.approx(theirs[0].pvalue, rel=1e-3, abs=0)


@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz", "w.bin", "w.bin.bz2"])
def test_gensim_reads_our_files(both, name):
    both[0].save_word2vec_format(name, "counts.txt", binary=".bin" in name)
    again = gensim.models.KeyedVectors.load_word2vec_format(name, "counts.txt", ".bin" in name)
    assert again.index_to_key == WORDS
    np.testing.assert_array_equal(again.vectors, VALUES)
    assert wordloom.load(name).index_to_key == WORDS


def test_faulty_files(both):
    Path("cut.bin").write_bytes(Path("v.bin").read_bytes()[:1000])
    with pytest.raises(EOFError):
        wordloom.KeyedVectors.load_word2vec_format("cut.bin", binary=True)
    Path("latin.txt").write_bytes(b"1 2\ncaf\xe9 1.5 2.5\n")
    with pytest.raises(UnicodeDecodeError):
        wordloom.KeyedVectors.load_word2vec_format("latin.txt")
    assert "café" in wordloom.KeyedVectors.load_word2vec_format("latin.txt", encoding="latin1")


def test_arrays_are_views_that_outlive_their_model(both):
    vectors = both.pop(0)
    rows, row = vectors.vectors, vectors["w5"]
    assert np.shares_memory(rows, row) and not rows.flags.owndata
    vectors["w1"] = 2 * VALUES[9]
    assert vectors.most_similar("w9")[0] == ("w1", pytest.approx(1))
    vectors.add_vectors([7], np.ones((1, 21)))
    copy = pickle.loads(pickle.dumps(vectors))
    assert copy.index_to_key == [*WORDS, 7]
    del vectors
    gc.collect()
    np.testing.assert_array_equal(rows, copy.vectors[:-1])
