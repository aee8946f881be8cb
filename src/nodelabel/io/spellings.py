"""Classes and categories, which people type in several ways."""

import re
import unicodedata

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Ints
from nodelabel.io.ids import number_ids


def group_spellings(text: pa.ChunkedArray) -> tuple[Ints, dict[str, str]]:
    """Each row's group, and for each group in turn its key and its commonest spelling.

    >>> group_spellings(pa.chunked_array([["senior.", "Senior", "other", "Senior"]]))
    (array([0, 0, 1, 0]), {'senior': 'Senior', 'other': 'other'})
    """
    typed, (spelling_of_row,) = number_ids(text)
    spellings = typed.to_pylist()
    keys = [" ".join(unicodedata.normalize("NFKC", spelling).casefold().split()) for spelling in spellings]
    keys = [re.sub(r"^(-?\d+)\.0+$|(?<=.)\.$", r"\1", key) for key in keys]
    commonest: dict[str, str] = {}
    for index in np.argsort(-np.bincount(spelling_of_row, minlength=len(keys)), kind="stable"):
        commonest.setdefault(keys[index], spellings[index])
    group = {key: number for number, key in enumerate(commonest)}
    return np.array([group[key] for key in keys], np.int64)[spelling_of_row], commonest
