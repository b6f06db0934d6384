"""A law: after any sequence of public calls, a model has gensim's keys and gives gensim's answers.

The two train differently, so after each training gensim's model is given our vectors. Each other
call is made on both.
"""

import copy
import logging
import os
import pickle
import random
import warnings

import gensim.models
import numpy as np
import pytest
import wordloom.models

FIRST = int(os.environ.get("WORDLOOM_SEED", "1"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("WORDLOOM_SEEDS", "60")))


class Pair:
    def __init__(self, seed):
        self.draw = draw = random.Random(seed)
        self.name = draw.choice([int, "w{}".format])
        options = {"vector_size": 8, "min_count": draw.choice([1, 2]), "epochs": 2, "workers": 1}
        options |= draw.choice([{}, {"sg": 1}, {"hs": 1, "negative": 0}])
        options |= draw.choice([{}, {}, {"max_final_vocab": 12}])
        text = self.text(0, 60)
        self.ours = wordloom.models.Word2Vec(text, **options)
        self.theirs = gensim.models.Word2Vec(text, **options)
        self.added = set()  # gensim can neither train nor update a model once it has these.
        self.locked = set()
        self.share_vectors()

    def text(self, first, sentences):
        words = [self.name(i) for i in range(first + 1000, first + 1020)]
        weights = [1 / (2 + i) for i in range(20)]
        return [self.draw.choices(words, weights, k=6) for _ in range(sentences)]

    def both(self):
        return self.ours, self.theirs

    def share_vectors(self):
        for key, row in self.theirs.wv.key_to_index.items():
            self.theirs.wv.vectors[row] = self.ours.wv[key]

    def any_key(self):
        return self.draw.choice(sorted(self.theirs.wv.key_to_index))

    def any_vector(self):
        return np.float32([self.draw.gauss(0, 0.3) for _ in range(8)])

    def train(self, text=None):
        text = text or self.text(self.draw.choice([0, 10]), self.draw.choice([1, 3, 40]))
        wv = self.ours.wv
        held = {key: wv[key] for key in wv.key_to_index}
        before = {key: row.tobytes() for key, row in held.items()}
        self.ours.train(text, total_examples=len(text), epochs=self.draw.choice([1, 3]))
        assert {key: row.tobytes() for key, row in held.items()} == before
        moved = {key for key in before if wv[key].tobytes() != before[key]}
        may_move = {key for sentence in text for key in sentence if key in before} - self.locked
        assert moved <= may_move
        assert moved or len(text) < 40 or len(may_move) < 5
        self.share_vectors()

    def update(self):
        if self.added:
            return
        text = self.text(self.draw.choice([5, 15, 40]), 40)
        for model in self.both():
            model.build_vocab(text, update=True)
        self.train(text)

    def add(self):
        key, vector = self.name(5000 + len(self.added)), self.any_vector()
        self.added.add(key)
        for model in self.both():
            model.wv.add_vectors([key], [vector])

    def set_row(self):
        key, vector = self.any_key(), self.any_vector()
        for model in self.both():
            model.wv[key] = vector

    def edit_in_place(self):
        key = self.any_key()
        is_mapped = not self.ours.wv.vectors.flags.writeable
        for model in () if is_mapped else self.both():
            model.wv.vectors[model.wv.key_to_index[key]] *= -2

    def assign(self):
        for model in self.both():
            model.wv.vectors = model.wv.vectors[:, ::-1] + np.float32(0.01)

    def normalise(self):
        self.theirs.wv.fill_norms(force=True)
        for model in self.both():
            model.wv.unit_normalize_all()

    def lock(self):
        wv = self.ours.wv
        self.locked = {self.any_key() for _ in range(3)}
        wv.vectors_lockf = np.float32([key not in self.locked for key in wv.index_to_key])

    def set_attribute(self):
        key, value = self.any_key(), self.draw.randrange(1, 99)
        for model in self.both():
            model.wv.set_vecattr(key, "kind", value)
        assert self.ours.wv.get_vecattr(key, "kind") == value

    def save_and_load(self):
        name = self.draw.choice(["model", "model.gz"])
        self.ours.save(name)
        self.ours = wordloom.models.Word2Vec.load(name, mmap=self.draw.choice([None, "r"]))

    def through_pickle(self):
        self.ours = self.draw.choice([copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])(
            self.ours
        )

    def open_theirs(self):
        if not self.added:
            self.theirs.save("theirs", sep_limit=self.draw.choice([0, 10**6]))
            self.ours, self.locked = wordloom.models.Word2Vec.load("theirs"), set()

    def check(self):
        ours, theirs = self.ours.wv, self.theirs.wv
        assert sorted(ours.index_to_key) == sorted(ours.key_to_index) == sorted(theirs.index_to_key)
        keys = theirs.index_to_key
        np.testing.assert_allclose(ours[keys], theirs[keys], atol=1e-6)
        if "kind" in theirs.expandos and len(theirs.expandos["kind"]) == len(keys):
            assert [ours.get_vecattr(key, "kind") for key in keys] == [*theirs.expandos["kind"]]
        theirs.fill_norms(force=True)
        a, b = self.any_key(), self.any_key()
        query = [a, (b, 0.5)]  # With equal weights, two vectors could cancel.
        expected = dict(theirs.most_similar(query, topn=len(keys)))
        assert dict(ours.most_similar(query, topn=len(keys))) == pytest.approx(expected, abs=1e-4)
        if self.draw.random() < 0.3 and not self.theirs.hs:
            assert len(self.ours.predict_output_word([a], 3)) == 3


CALLS = [
    Pair.train,
    Pair.train,
    Pair.update,
    Pair.add,
    Pair.set_row,
    Pair.edit_in_place,
    Pair.assign,
]
CALLS += [Pair.normalise, Pair.lock, Pair.set_attribute, Pair.save_and_load, Pair.through_pickle]
CALLS += [Pair.open_theirs]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_sequence_of_calls(seed, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")
    caplog.set_level(logging.ERROR)
    pair = Pair(seed)
    for call in pair.draw.choices(CALLS, k=12):
        print(call.__name__)
        call(pair)
        pair.check()
