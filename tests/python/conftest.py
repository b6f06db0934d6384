import random

import pytest


@pytest.fixture(scope="session")
def sentences():
    """Four topics of ten words, which never meet."""
    rng = random.Random(1)
    return [[f"{'abcd'[i % 4]}{rng.randrange(10)}" for _ in range(8)] for i in range(1200)]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
