"""Python's tools read what Wordloom writes, Wordloom reads what they write, and answers agree.

The programs `vectors` and `train` must be on the PATH.
"""

# mypy: disable-error-code="import-untyped"

from __future__ import annotations

import csv
import json
import os
import struct
import subprocess
import tempfile
import unittest
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy.linalg import orthogonal_procrustes
from sklearn.decomposition import PCA

ROOT = Path(__file__).resolve().parents[2]
WORDS = ["naïve", "猫", "a\u00a0b", "=1+1", 'x,"y', "W7", *(f"w{i}" for i in range(294))]


def vectors(*arguments: str) -> Any:
    return json.loads(subprocess.check_output(["vectors", *arguments, "--json"]))


def keyed(words: list[str], values: Any) -> Any:
    result = KeyedVectors(values.shape[1])
    result.add_vectors(words, values)
    return result


def open_model(path: str) -> Any:
    """A model file as docs/formats.md describes it."""
    arrays = load_file(path)
    with safe_open(path, "numpy") as file:
        name = file.metadata()["vectors"]
    text, offsets = arrays["vocabulary/bytes"].tobytes(), arrays["vocabulary/offsets"]
    words = [text[a:b].decode() for a, b in pairwise(offsets)]
    return keyed(words, arrays[name])


def absorb(state: int, word: int) -> int:
    product = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
    return (product << 31 | product >> 33) % 2**64


def checksum(part: bytes, seed: int) -> int:
    lanes = [1, 2, 3, 4]
    for words in struct.iter_unpack("<4Q", part + bytes(-len(part) % 32)):
        lanes = [absorb(lane, word) for lane, word in zip(lanes, words, strict=True)]
    for word in [len(part), *lanes]:
        seed = absorb(seed, word)
    return seed


class Interop(unittest.TestCase):
    def setUp(self) -> None:
        self.addCleanup((folder := tempfile.TemporaryDirectory()).cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        self.random = np.random.default_rng(1)
        self.theirs = keyed(WORDS, self.random.normal(size=(len(WORDS), 12)).astype(np.float32))
        self.theirs.save_word2vec_format("theirs.bin", binary=True)

    def assert_same(self, a: Any, b: Any) -> None:
        self.assertEqual(a.index_to_key, b.index_to_key)
        assert_array_equal(a.vectors, b.vectors)

    def assert_ranking(self, ours: Any, theirs: list[tuple[str, float]]) -> None:
        self.assertEqual([one["word"] for one in ours["neighbours"]], [w for w, _ in theirs])
        scores = [one["similarity"] for one in ours["neighbours"]]
        assert_allclose(scores, [score for _, score in theirs], rtol=1e-5)

    def assert_checksum(self, path: str) -> None:
        whole = Path(path).read_bytes()
        end = 8 + int.from_bytes(whole[:8], "little")
        entries = json.loads(whole[8:end])
        digits = entries.pop("__metadata__")["wordloom_checksum"]
        total = checksum(whole[8:end].replace(digits.encode(), b"0" * 16), 0)
        for first, last in sorted(entry["data_offsets"] for entry in entries.values()):
            if first < last:
                total = checksum(whole[end + first : end + last], total)
        self.assertEqual(f"{total:016x}", digits)

    def test_they_read_ours(self) -> None:
        for name in ["v.txt", "v.bin", "v.glove", "v.safetensors", "v.csv", "v.tsv", "v.npy"]:
            vectors("convert", "theirs.bin", name, "--overwrite")
        load = KeyedVectors.load_word2vec_format
        self.assert_same(load("v.txt"), self.theirs)
        self.assert_same(load("v.bin", binary=True), self.theirs)
        self.assert_same(load("v.glove", no_header=True), self.theirs)
        self.assert_same(open_model("v.safetensors"), self.theirs)
        self.assert_checksum("v.safetensors")
        labels = Path("v_metadata.tsv").read_text("utf-8").splitlines()
        self.assertIn("'=1+1", labels)
        labels = [label.removeprefix("'") for label in labels]
        self.assert_same(keyed(labels, np.loadtxt("v.tsv", np.float32)), self.theirs)
        words = Path("v.vocab").read_text("utf-8").splitlines()
        self.assert_same(keyed(words, np.load("v.npy")), self.theirs)
        rows = list(csv.reader(Path("v.csv").read_text("utf-8-sig").splitlines()))[1:]
        values = np.array([row[1:] for row in rows], np.float32)
        self.assert_same(keyed([row[0].removeprefix("'") for row in rows], values), self.theirs)

    def test_we_read_theirs(self) -> None:
        self.theirs.save_word2vec_format("v.txt")
        self.theirs.save_word2vec_format("v.bin.gz", binary=True)
        self.theirs.save_word2vec_format("v.glove.bz2", write_header=False)
        spelled = [word.encode() for word in WORDS]
        arrays = {
            "table": self.theirs.vectors,
            "vocabulary/bytes": np.frombuffer(b"".join(spelled), np.uint8),
            "vocabulary/offsets": np.cumsum([0, *map(len, spelled)]),
            "vocabulary/counts": np.ones(len(WORDS), np.int64),
        }
        save_file(arrays, "v.safetensors", {"vectors": "table"})
        for name in ["v.txt", "v.bin.gz", "v.glove.bz2", "v.safetensors"]:
            with self.subTest(name):
                vectors("convert", name, "copy.safetensors", "--overwrite")
                self.assert_same(open_model("copy.safetensors"), self.theirs)

    def test_they_read_a_trained_model(self) -> None:
        config = ROOT / "configs/royal_family.json"
        subprocess.check_output(["train", "--config", config, "--out", "royal", "--quiet"])
        model = open_model("royal/model.safetensors")
        self.assertEqual(model.vectors.shape, (21, 2))
        self.assert_checksum("royal/model.safetensors")
        self.assert_same(KeyedVectors.load_word2vec_format("royal/vectors.txt"), model)
        self.assert_same(KeyedVectors.load_word2vec_format("royal/vectors.bin", binary=True), model)
        ours = vectors("similarity", "royal", "King", "queen")["similarity"]
        assert_allclose(ours, model.similarity("king", "queen"), atol=1e-6)

    def test_queries_agree(self) -> None:
        theirs = self.theirs
        self.assert_ranking(vectors("similar", "theirs.bin", "猫"), theirs.most_similar("猫"))
        analogy = ["analogy", "theirs.bin", "w1", "w2", "w3"]
        self.assert_ranking(vectors(*analogy), theirs.most_similar(["w2", "w3"], ["w1"]))
        self.assert_ranking(
            vectors(*analogy, "--cosmul"), theirs.most_similar_cosmul(["w2", "w3"], ["w1"])
        )
        ours = vectors("similarity", "theirs.bin", "w1 w2 w3", "w4 w5")["similarity"]
        shares = 1 / np.arange(1, len(theirs) + 1)
        shares /= shares.sum()
        weights = 0.001 / (0.001 + shares)
        a, b = (
            np.average(theirs.vectors[rows], 0, weights[rows])
            - np.average(theirs.vectors, 0, weights * shares)
            for words in (["w1", "w2", "w3"], ["w4", "w5"])
            if (rows := [theirs.key_to_index[word] for word in words])
        )
        assert_allclose(ours, a @ b / np.linalg.norm(a) / np.linalg.norm(b), atol=1e-6)
        for words in (WORDS[first : first + 4] for first in range(0, 40, 4)):
            odd = vectors("odd-one-out", "theirs.bin", *words)["odd_one_out"]
            self.assertEqual(odd, theirs.doesnt_match(words))

    def test_scores_agree(self) -> None:
        questions, pairs = [], []
        for i in range(600):
            a, b, c = self.random.choice(WORDS[5:], 3, replace=False)
            answers = self.theirs.most_similar([b, c], [a], restrict_vocab=250)
            d = next(word for word, _ in answers[i % 2 :] if word in WORDS[5:])
            questions += [f": s{i}"] * (i % 200 == 0) + [f"{a.upper()} {b} {c} {d}"]
            pairs += [f"{a}\t{b}\t{round(5 * self.theirs.similarity(a, b) + i % 3)}"]
        Path("questions").write_text("\n".join(questions))
        Path("pairs").write_text("\n".join(pairs))
        sets = ["--analogies", "questions", "--pairs", "pairs", "--restrict", "250"]
        ours = vectors("evaluate", "theirs.bin", *sets)

        _, sections = self.theirs.evaluate_word_analogies("questions", restrict_vocab=250)
        counts = [*ours["analogies"][0]["sections"], ours["analogies"][0]["total"]]
        self.assertEqual(
            [(one["correct"], one["answered"] - one["correct"]) for one in counts],
            [(len(one["correct"]), len(one["incorrect"])) for one in sections],
        )
        pearson, spearman, unknown = self.theirs.evaluate_word_pairs("pairs", restrict_vocab=250)
        scores = [ours["pairs"][0][key] for key in ["pearson", "spearman", "coverage"]]
        assert_allclose(scores, [pearson[0], spearman[0], 1 - unknown / 100], atol=1e-4)

    def test_pca_agrees(self) -> None:
        for count in [8, 100]:  # Fewer words than dimensions, and more.
            ours = vectors("plot", "theirs.bin", "--limit", str(count), "--out", "p.svg")
            pca = PCA(2, svd_solver="full")
            places = pca.fit_transform(self.theirs.vectors[:count].astype(np.float64))
            assert_allclose([[p["x"], p["y"]] for p in ours["points"]], places, atol=1e-5)
            assert_allclose(ours["variance_explained"], pca.explained_variance_ratio_, atol=1e-6)

    def test_procrustes_agrees(self) -> None:
        other = keyed(WORDS, self.random.normal(size=self.theirs.vectors.shape))
        other.save_word2vec_format("other.txt")
        vectors("align", "theirs.bin", "other.txt", "--out", "turned.safetensors")
        turn, _ = orthogonal_procrustes(
            self.theirs.get_normed_vectors(), other.get_normed_vectors()
        )
        turned = open_model("turned.safetensors").vectors
        assert_allclose(turned, self.theirs.vectors @ turn, atol=1e-4)


if __name__ == "__main__":
    unittest.main()
