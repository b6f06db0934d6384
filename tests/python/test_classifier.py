"""wordloom.Classifier, beside the command and inside scikit-learn."""

import csv
import io
import pickle
import random
import subprocess

import numpy as np
import pandas as pd
import pytest
import wordloom
from sklearn.model_selection import GridSearchCV, cross_val_score

GRU = [{"type": "Embedding", "output_dim": 6}, {"type": "GRU", "units": 5}]


def labelled(labels, count=300, seed=1):
    draw = random.Random(seed)
    places = draw.choices(range(len(labels)), range(1, len(labels) + 1), k=count)
    texts = [" ".join(f"W{draw.randrange(30) + 12 * at}" for _ in range(8)) for at in places]
    return texts, [labels[at] for at in places]


def command(*words):
    return subprocess.run(["wordloom", *words], check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("settings", [{}, {"model.dimensions": 4}, {"model.layers": GRU}])
@pytest.mark.parametrize("labels", [["b", "NA", "é, or so"], [10, 2, 1], [True, False]])
def test_python_and_the_command_agree(labels, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, given = labelled(labels)
    others = [*labelled(labels, 20, seed=2)[0], "unheard of"]
    pd.DataFrame({"text": texts, "label": given}).to_csv("a.csv", index=False)
    pd.DataFrame({"text": others}).to_csv("b.csv")
    changes = wordloom.job.as_changes({"model.type": "classifier"} | settings)
    command("train", "--corpus", "a.csv", "--out", "out", "--set", *changes)
    printed = command("vectors", "predict", "out", "--corpus", "b.csv")
    rows = list(csv.DictReader(io.StringIO(printed)))

    model = wordloom.Classifier(settings).fit(texts, given)
    assert model.classes_.tolist() == sorted(labels)
    assert [str(one) for one in model.predict(others)] == [row["label"] for row in rows]
    shares = [[float(row[f"p_{label}"]) for label in model.classes_] for row in rows]
    assert np.allclose(model.predict_proba(others), shares, atol=1e-6)
    assert wordloom.Classifier.load("out").score(texts, given) == model.score(texts, given)

    model.save("saved")
    for copy in (wordloom.Classifier.load("saved"), pickle.loads(pickle.dumps(model))):
        assert copy.predict(others).tolist() == model.predict(others).tolist()
        assert (copy.predict_proba(others) == model.predict_proba(others)).all()


def test_it_works_in_scikit_learn():
    texts, labels = labelled(["a", "b", "c"])
    column = pd.Series(texts, index=range(500, 800))
    assert cross_val_score(wordloom.Classifier(), column, labels).min() > 0.8
    assert cross_val_score(wordloom.Classifier(), texts, labels, scoring="neg_log_loss").min() > -1
    search = GridSearchCV(wordloom.Classifier(), {"model.pairs": [True, False]}).fit(texts, labels)
    assert search.best_estimator_.settings == search.best_params_
    assert int(search.best_estimator_.telling_words(1)["c"][0][0][1:]) >= 42

    random.Random(1).shuffle(labels)
    with pytest.warns(RuntimeWarning, match="no better than always"):
        assert cross_val_score(wordloom.Classifier(), texts, labels).mean() < 0.55


def test_gaps_are_left_out_and_mistakes_are_named():
    texts, labels = labelled([1, 2])
    model = wordloom.Classifier().fit([*texts, "w1", None], [*labels, np.nan, 1])
    usual = wordloom.Classifier().fit([text.split() for text in texts], np.array(labels))
    assert (model.predict_proba(texts) == usual.predict_proba([t.split() for t in texts])).all()
    with pytest.raises(wordloom.Error, match="the model has"):
        model.score(texts, [f"{label}.0" for label in labels])
    assert model.predict([]).shape == (0,)
    for wrong, cause in [(labels[1:], "299 labels"), ([[1, 2]] * 300, "several labels")]:
        with pytest.raises(wordloom.Error, match=cause):
            model.fit(texts, wrong)
    with pytest.raises(TypeError, match="list of texts"):
        model.predict("one text")
    with pytest.raises(wordloom.Error, match="not fitted"):
        wordloom.Classifier().predict(texts)
