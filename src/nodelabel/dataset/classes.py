"""A column of labels to classes: which cells are one class, and which mark a node as unknown."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.io.cells import MISSING, is_list
from nodelabel.io.columns.cell_lists import split_names, written_list
from nodelabel.io.spellings import group_spellings
from nodelabel.io.table import Table, looks_numeric

TASKS = ("classes", "multilabel", "numeric")
MOST_FRACTIONS_AS_CLASSES = 12  # such as ratings in half stars
MOST_WHOLE_NUMBERS_AS_CLASSES = 50
_ONLY_CLASSES = "To take each different cell for a class, use `task='classes'`."
_UNKNOWN = frozenset([*MISSING, "unknown", "unlabeled", "unlabelled", "unk", "missing", "tbd"]) - {"", "none"}


def read_classes(table: Table, column: str, task: str | None) -> tuple[Ints, tuple[str, ...], list[str]]:
    """Each row's class code or -1, the sorted classes in their commonest spellings, and notes for the user."""
    if task not in (None, *TASKS):
        raise InputError(f"There is no task {task!r}. Choose from {examples(TASKS)}.")
    if is_list(table.arrow[column].type):
        raise InputError(f"{table.name}: the column {column!r} holds lists, and `task='multilabel'` is not built yet.")
    if task not in (None, "classes"):
        raise InputError(f"Several labels for a node, and numbers, cannot be predicted yet. {_ONLY_CLASSES}")
    text = table.text(column)
    group_of_row, commonest = group_spellings(text)
    keys = list(commonest)
    commonest.pop("", None)
    unknown, notes = _unknown_markers(commonest)
    for key in unknown:
        del commonest[key]
    if task is None:
        _refuse_other_tasks(table, column, commonest)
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
    words = [key for key in classes if key in _UNKNOWN]
    others = [key for key in classes if key not in words and key != "-1"]
    are_numbers = [looks_numeric(key) or key in ("true", "false") for key in others]
    if others and all(are_numbers) and (len(others) > 1 or words != ["-"]):
        markers, doubtful = words, ["-1"] * ("-1" in classes and "0" in classes and len(others) > 1)
    else:  # among words, NA may be North America
        markers, doubtful = ["-1"] * ("-1" in classes and bool(others) and not any(map(looks_numeric, others))), words
    notes = [f"The label {examples(classes[key] for key in markers)} was read as empty."] * bool(markers)
    kept = f"{examples(classes[key] for key in doubtful)} was read as a class. For unknown, leave it empty."
    return markers, notes + [kept] * bool(doubtful)


def _refuse_other_tasks(table: Table, column: str, classes: dict[str, str]) -> None:
    if what := _lists_of_labels(list(classes)) or _amounts(list(classes)):
        raise InputError(
            f"{table.name}: the column {column!r} seems to hold {what}, which cannot be predicted yet. {_ONLY_CLASSES}"
        )


def _lists_of_labels(keys: list[str]) -> str | None:
    """The parts of a list recur in other cells. With commas, which a title may hold too, all of them must."""
    lists = {key: set(split_names(key, commas=True)) for key in keys}
    counts = Counter(part for parts in lists.values() for part in parts)
    for key, parts in lists.items():
        recur = [counts[part] > 1 for part in parts]
        is_marked = bool(re.search("[;|]", key)) or written_list(key) is not None
        if len(parts) > 1 and (any(recur) if is_marked else all(recur) and not parts.isdisjoint(keys)):
            return f"several labels for a node, such as {key[:60]!r}"
    return None


def _amounts(keys: list[str]) -> str | None:
    """Codes of classes are few, or else whole numbers that leave few gaps."""
    if len(keys) <= MOST_FRACTIONS_AS_CLASSES or not all(map(looks_numeric, keys)):
        return None
    if all(re.fullmatch(r"-?\d{1,18}", key) for key in keys):
        numbers = list(map(int, keys))
        if len(keys) <= MOST_WHOLE_NUMBERS_AS_CLASSES or max(numbers) - min(numbers) < 3 * len(keys):
            return None
    return f"amounts ({len(keys):,} different numbers)"
