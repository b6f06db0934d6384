"""gensim's helpers, phrases and files, and what is left out."""

import gzip
import importlib
import os
import pickle
import random
from pathlib import Path

import gensim
import numpy as np
import pandas as pd
import pytest
import wordloom
from wordloom.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases

TEXT = "Don't_panic, CAFÉ-crème no. 42x _hidden a ½ İstanbul 東京 antidisestablishmentarianism\tend"

FILTERS = ["strip_tags", "strip_numeric", "strip_punctuation", "strip_non_alphanum", "strip_short"]
FILTERS += ["strip_multiple_whitespaces", "split_alphanum"]


@pytest.mark.parametrize(
    "call",
    [
        "utils.simple_preprocess(TEXT), utils.simple_preprocess(TEXT.encode(), True, 1, 99)",
        "list(utils.tokenize(TEXT)), list(utils.tokenize(TEXT, lower=True, deacc=True))",
        "list(models.word2vec.LineSentence('in/a.txt', 3, limit=3))",
        "list(models.word2vec.LineSentence(open('in/a.txt', 'rb')))",
        "list(models.word2vec.PathLineSentences('in'))",
        "list(models.word2vec.Text8Corpus('in/b.txt.gz', 7001))",
        "matutils.unitvec(np.array([3.0, 4.0])).round(9).tolist(), matutils.argsort([2, 9, 4], 2, True).tolist()",
        "[getattr(parsing.preprocessing, name)(f'<b>{TEXT}</b> a1b22') for name in FILTERS]",
        "parsing.preprocess_string('The king of it', [str.lower, parsing.remove_stopwords])",
        "models.phrases.ENGLISH_CONNECTOR_WORDS, test.utils.common_texts",
    ],
)
def test_helpers_give_gensims_results(call):
    os.mkdir("in")
    Path("in/a.txt").write_text(f"{TEXT}\r\n\none two\nlast")
    Path("in/b.txt.gz").write_bytes(gzip.compress(f"{TEXT} ".encode() * 2000))
    importlib.import_module("gensim.test.utils")
    ours, theirs = (eval(call, globals() | vars(one)) for one in (wordloom, gensim))
    assert ours == theirs


@pytest.fixture
def phrasal():
    draw = random.Random(1)
    parts = [f"w{i}" for i in range(60)] + [
        "the",
        "of",
        "new york",
        "bank of england",
        "new york times",
    ]
    return [" ".join(draw.choices(parts, k=9)).split() for _ in range(600)]


@pytest.mark.parametrize("connectors", [frozenset(), ENGLISH_CONNECTOR_WORDS])
@pytest.mark.parametrize("options", [{"threshold": 2}, {"scoring": "npmi", "threshold": 0.3}])
def test_phrases_are_gensims(phrasal, connectors, options):
    ours, theirs = (
        one.models.Phrases(phrasal[:300], connector_words=connectors, **options)
        for one in (wordloom, gensim)
    )
    for model in (ours, theirs):
        model.add_vocab(phrasal[300:])
    assert ours.vocab == theirs.vocab
    assert ours.export_phrases() == pytest.approx(theirs.export_phrases())
    assert ours.find_phrases(phrasal) == pytest.approx(theirs.find_phrases(phrasal))
    expected = list(theirs[phrasal])
    assert any("new_york" in one for one in expected)
    for number, model in enumerate((ours, ours.freeze(), theirs, theirs.freeze())):
        model.save(f"{number}.gz")
        assert list(FrozenPhrases.load(f"{number}.gz")[iter(phrasal)]) == expected
    second = Phrases(ours[phrasal], connector_words=connectors, **options)
    assert list(second.freeze()[ours[phrasal]]) == list(second[ours[phrasal]])
    assert "new_york_times" in second.export_phrases()


@pytest.mark.parametrize("name", ["model", "model.gz"])
@pytest.mark.parametrize("limit", [0, 10**9])
@pytest.mark.parametrize("protocol", [2, 4])
def test_what_gensim_saved_opens(sentences, name, limit, protocol):
    theirs = gensim.models.FastText(sentences, vector_size=8, bucket=50, min_n=2, window=2)
    theirs.save(name, sep_limit=limit, pickle_protocol=protocol)
    ours = wordloom.FastText.load(name)
    np.testing.assert_allclose(ours.wv[["a1", "a11"]], theirs.wv[["a1", "a11"]], atol=1e-6)
    assert (ours.window, ours.corpus_count) == (2, len(sentences))
    assert ours.wv.get_vecattr("a1", "count") == theirs.wv.get_vecattr("a1", "count")
    ours.train(sentences, epochs=1)
    theirs = gensim.models.Word2Vec(sentences, vector_size=8)
    theirs.wv.vectors_lockf = np.zeros(40, np.float32)
    theirs.save(name, sep_limit=limit, pickle_protocol=protocol)
    ours = wordloom.Word2Vec.load(name)
    np.testing.assert_array_equal(ours.syn1neg, theirs.syn1neg)
    ours.train(sentences, epochs=1)
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


def test_any_other_pickle_is_refused_by_name(sentences):
    Path("other").write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(ValueError, match=r"posix\.mkdir"):
        wordloom.load("other")
    assert not os.path.exists("made")
    gensim.models.Word2Vec(sentences, vector_size=8).save("whole")
    Path("cut").write_bytes(Path("whole").read_bytes()[:900])
    with pytest.raises(ValueError, match="cut short"):
        wordloom.load("cut")


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("from wordloom.models import Doc2Vec; Doc2Vec([])", "embed"),
        ("from wordloom.models.doc2vec import TaggedDocument; TaggedDocument([], [])", "embed"),
        ("import wordloom.downloader as api; api.load('text8')", "download"),
        ("from wordloom import corpora; corpora.Dictionary([])", "from gensim"),
        ("wordloom.KeyedVectors(2).wmdistance([], [])", "n_similarity"),
        ("wordloom.KeyedVectors(2).vocab", "key_to_index"),
        ("wordloom.Word2Vec().cum_table = 1", "ns_exponent"),
        ("wordloom.Word2Vec().load('m')", "model = Word2Vec.load"),
    ],
)
def test_what_is_left_out_says_what_to_use(script, advice):
    with pytest.raises(wordloom.LeftOutError, match=advice):
        exec(script)  # noqa: S102


def test_a_data_frame_keeps_its_ids():
    events = pd.DataFrame({"order": np.arange(900) // 3, "Item": np.arange(900) * 7 % 20 + 1})
    events.loc[5, "Item"] = None
    wv = wordloom.train(events, {"corpus.group_by": "order"}).vectors
    assert sorted(wv.index_to_key) == list(range(1, 21))
    assert (
        wv.most_similar(np.array([1, 2]))
        == wv.most_similar([np.array([1, 2])])
        == wv.most_similar([1, 2])
    )
    histories = pd.DataFrame({"items": [np.array([f"i,{n}" for n in range(1200)])] * 3})
    assert len(wordloom.train(histories, {"corpus.separator": ","}).vectors) == 1200
    with pytest.raises(ValueError, match="rounded ids"):
        wordloom.train(events * 1e17, {"corpus.group_by": "order", "corpus.column": "item"})


def test_embed_finds_words_as_the_queries_do(sentences):
    wv = wordloom.Word2Vec(sentences, vector_size=8).wv
    assert wv.embed("A1").any() and (wv.embed("A1") == wv.embed("a1")).all()
