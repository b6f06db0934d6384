"""What gensim has and Wordloom does not. It can be imported, and says what to use when it is used."""

import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any, NoReturn

from wordloom.errors import LeftOutError

USE_GENSIM = "import it from gensim, which can be installed beside Wordloom"
EMBED = "train a Word2Vec model, and get a vector for each text from wv.embed"

# For each module, its names; "*" stands for all of a module that is not here at all.
MODULES: dict[str, dict[str, str]] = {
    "models": dict.fromkeys(["LdaModel", "LdaMulticore", "LsiModel", "TfidfModel"], USE_GENSIM)
    | {"CoherenceModel": USE_GENSIM, "Doc2Vec": EMBED},
    "models.doc2vec": {"*": EMBED},
    "models.fasttext": {"save_facebook_model": "use save, or wv.save_word2vec_format"},
    "downloader": {"*": "download the file, and open it with wordloom.load"},
    "corpora": {"*": USE_GENSIM},
    "parsing.preprocessing": dict.fromkeys(["stem_text", "preprocess_documents"], USE_GENSIM),
    "similarities": {"*": "most_similar is exact; for texts, compare the rows of wv.embed"},
}

OF_VECTORS = {
    "wmdistance": "compare texts by the cosine of wv.embed, or use n_similarity",
    "vocab": "use key_to_index, and get_vecattr for the counts",
    "index2word": "use index_to_key",
    "index2entity": "use index_to_key",
    "syn0": "use vectors",
    "syn0norm": "use get_normed_vectors()",
    "vectors_norm": "use get_normed_vectors()",
    "resize_vectors": "use add_vectors",
    "vectors_vocab": "use vectors, which has the n-grams added in",
    "vectors_ngrams_lockf": "an n-gram is locked with its words, by vectors_lockf",
    "bucket": "no two n-grams share a row, so there are no buckets",
    "min_n": "use the model's min_n",
    "max_n": "use the model's max_n",
}

OF_MODELS = {
    "cum_table": "set ns_exponent, or change the counts with wv.set_vecattr",
    "trainables": "use syn1neg, or wv.vectors_lockf",
    "vocabulary": "use wv.key_to_index",
    "random": "set seed",
    "iter": "use epochs",
    "init_weights": "use reset_from(model)",
    "add_null_word": "add such a word with wv.add_vector",
} | {
    name: f"use wv.{name}"
    for name in ("most_similar", "similarity", "doesnt_match", "intersect_word2vec_format")
}


class LeftOut:
    """Stands in for a class, a function or an attribute."""

    def __init__(self, name: str, advice: str) -> None:
        self._message = f"Wordloom has no {name}: {advice}"

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise LeftOutError(self._message)

    __call__ = __getattr__ = __iter__ = __contains__ = __mro_entries__ = __set__ = _refuse

    def __get__(self, instance: object, owner: type) -> "LeftOut":
        return self if instance is None else self._refuse()


def add_to(owner: object, advice: Mapping[str, str]) -> None:
    """Gives a class or a module these stand-ins."""
    for name, text in advice.items():
        setattr(owner, name, LeftOut(name, text))


class OnlyOnClass:
    """For `load`, since `model.load(name)` would leave the model as it is."""

    def __init__(self, method: Any) -> None:
        self._method = method

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is not None:
            return LeftOut("load on an object", f"write model = {owner.__name__}.load(name)")
        return self._method.__get__(None, owner)


class LeftOutModule(ModuleType):
    """Has a stand-in for any name."""

    def __getattr__(self, name: str) -> LeftOut:
        if name.startswith("_"):
            raise AttributeError(name)
        return LeftOut(name, str(self.__doc__))


def add_modules() -> None:
    """For the package's own import."""
    for path, advice in MODULES.items():
        name = f"wordloom.{path}"
        if "*" not in advice:
            add_to(sys.modules[name], advice)
            continue
        sys.modules[name] = LeftOutModule(name, advice["*"])
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, sys.modules[name])
