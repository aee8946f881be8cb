"""Ids, classes and categories, which people type in several ways, and the notes that tell the user so."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import examples
from nodelabel.io.cells import Column, raw_bytes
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


def merged_spellings(typed: pa.Array, tidy: pa.Array) -> list[str]:
    """A note, if some of the `typed` ids have one `tidy` spelling.

    >>> merged_spellings(pa.array(["A@x.org", "a@x.org"]), pa.array(["a@x.org"] * 2))
    ["Ids that are spelt in several ways, each read as one node: 1 ('A@x.org', 'a@x.org')."]
    """
    count, first = (0, []) if typed.equals(tidy) else _alike(typed, tidy)
    return [f"Ids that are spelt in several ways, each read as one node: {count:,} ({examples(first)})."] * (count > 0)


def differing_in_case(ids: pa.Array) -> list[str]:
    """A note, if some of these distinct ids are the same but for their case."""
    content = raw_bytes(ids)
    if content.isascii() and not any(letter in content and letter + 32 in content for letter in range(65, 91)):
        return []  # no letter occurs in both cases
    count, first = _alike(ids, pc.ascii_lower(ids) if content.isascii() else pc.utf8_lower(ids))
    note = f"Ids that differ only in case, kept apart: {count:,} ({examples(first)}). To merge them, use `aliases`."
    return [note] * (count > 0)


def _alike(spellings: pa.Array, keys: pa.Array) -> tuple[int, list[str]]:
    """How many keys have several distinct spellings, and the spellings of the first."""
    distinct, (key,) = number_ids(keys)
    if len(distinct) == len(keys):
        return 0, []
    _, first = np.unique(number_ids(spellings)[1][0], return_index=True)
    shared = np.flatnonzero(np.bincount(key[first]) > 1)
    return len(shared), _first_group(spellings.take(first), key[first], shared)


def _first_group(spellings: pa.Array, key: Ints, shared: Ints) -> list[str]:
    """Of the `shared` keys, the spellings of the one that sorts first, so that the order of rows does not matter."""
    rows = np.flatnonzero(np.isin(key, shared))
    if not len(rows):
        return []
    first = rows[pc.sort_indices(spellings.take(rows))[0].as_py()]
    return sorted(spellings.filter(key == key[first]).to_pylist())


def encoding_notes(name: str, encoding: str | None, *texts: Column) -> list[str]:
    """How a file that is not UTF-8 was read, with some of its ids by which the user can judge that."""
    if encoding is None:
        return []
    odd = [cell for text in texts for cell in pc.unique(text.filter(pc.invert(pc.string_is_ascii(text)))).to_pylist()]
    if not odd:
        return [f"{name} is not UTF-8, and was read as {encoding}. No id depends on that."]
    odd.sort(key=lambda cell: not re.search("[ÂÃÄÅ][^ -~À-ÿ]", cell))  # first those that are UTF-8 read wrongly
    return [
        f"{name} is not UTF-8, and was read as {encoding}, which gives {examples(odd)}. "
        "If that is garbled, name the encoding with `encoding`, or save the whole file as UTF-8."
    ]
