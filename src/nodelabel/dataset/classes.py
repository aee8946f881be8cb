"""Labels to classes: which cells are one class, and which mark a node as unknown."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import examples
from nodelabel.io.cells import MISSING
from nodelabel.io.spellings import group_spellings
from nodelabel.io.table import looks_numeric

UNKNOWN = frozenset([*MISSING, "unknown", "unlabeled", "unlabelled", "unk", "missing", "tbd"]) - {"", "none"}


def read_classes(text: pa.ChunkedArray) -> tuple[Ints, tuple[str, ...], list[str]]:
    """Each cell's class code or -1, the sorted classes in their commonest spellings, and notes for the user."""
    group_of_row, commonest = group_spellings(text)
    keys = list(commonest)
    commonest.pop("", None)
    unknown, notes = _unknown_markers(commonest)
    for key in unknown:
        del commonest[key]
    order = sorted(commonest, key=lambda key: (0, int(key), key) if re.fullmatch(r"-?\d{1,18}", key) else (1, 0, key))
    code = {key: index for index, key in enumerate(order)}
    codes = np.array([code.get(key, -1) for key in keys], np.int64)[group_of_row]
    classes = tuple(commonest[key] for key in order)

    spellings: dict[int, list[str]] = {}
    typed = text.unique()
    for spelling, row in zip(typed.to_pylist(), pc.index_in(typed, text.combine_chunks()).to_pylist(), strict=True):
        spellings.setdefault(int(codes[row]), []).append(spelling)
    if merged := [examples(group, 5) for number, group in spellings.items() if number >= 0 and len(group) > 1]:
        notes.append(f"Spellings that were read as one class: {'; '.join(merged[:10])}{'; ...' * (len(merged) > 10)}.")
    return codes, classes, notes


def _unknown_markers(classes: dict[str, str]) -> tuple[list[str], list[str]]:
    """A marker is of another sort than the classes: a word among numbers, or -1 among words."""
    words = [key for key in classes if key in UNKNOWN]
    others = [key for key in classes if key not in words and key != "-1"]
    are_numbers = [looks_numeric(key) or key in ("true", "false") for key in others]
    if others and all(are_numbers) and (len(others) > 1 or words != ["-"]):
        markers, doubtful = words, ["-1"] * ("-1" in classes and "0" in classes and len(others) > 1)
    else:  # among words, NA may be North America
        markers, doubtful = ["-1"] * ("-1" in classes and bool(others) and not any(map(looks_numeric, others))), words
    notes = [f"The label {examples(classes[key] for key in markers)} was read as empty."] * bool(markers)
    kept = f"{examples(classes[key] for key in doubtful)} was read as a class. For unknown, leave it empty."
    return markers, notes + [kept] * bool(doubtful)
