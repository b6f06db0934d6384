"""The two of gensim's array helpers that scripts use with word vectors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def unitvec(vec: ArrayLike, norm: str = "l2", return_norm: bool = False) -> Any:
    """A vector at length 1 by "l1" or "l2", and its old length if asked. Zeros stay zeros."""
    values = np.asarray(vec)
    length = float(np.linalg.norm(values.ravel(), {"l1": 1, "l2": 2}[norm])) or 1.0
    return (values / length, length) if return_norm else values / length


def argsort(x: ArrayLike, topn: int | None = None, reverse: bool = False) -> NDArray[np.intp]:
    """The places of the `topn` lowest values, or with `reverse` of the highest."""
    values = np.asarray(x)
    return np.argsort(-values if reverse else values, kind="stable")[:topn]
