"""What the cells of the labels say: one class, several labels or a number."""

from __future__ import annotations

import csv
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.classes import UNKNOWN, read_classes
from nodelabel.io.cells import MISSING, is_list, sample_text
from nodelabel.io.columns.cell_lists import split_names, written_list
from nodelabel.io.columns.names import word_set, words_of
from nodelabel.io.columns.sample import Sample
from nodelabel.io.table import Table, looks_numeric

TASKS = ("classes", "multilabel", "numeric")
FEW_NUMBERS = 12  # such as ratings in half stars
MANY_NUMBERS = 50
_YES, _NO = ("1", "1.0", "true", "yes", "y", "x"), ("0", "0.0", "false", "no", "n")
_NO_NUMBER = pa.array(sorted(UNKNOWN.union(MISSING)))
_AMOUNT_WORDS = word_set("age amount count income price revenue salary sales score spend total views")


@dataclass(frozen=True, eq=False)
class Cells:
    """Row `rows[i]` of the table has `values[i]`: a number, or a place in `classes`."""

    task: str
    is_known: Bools  # for each row: it may be known to have none of several labels
    rows: Ints
    values: Ints | Floats
    classes: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)

    def spelled(self, item: int) -> str:
        return self.classes[self.values[item]] if self.classes else f"{self.values[item]:.15g}"


def read_cells(table: Table, columns: list[str], task: str | None, rows_repeat: bool) -> Cells:
    """`rows_repeat` says that some node has several rows."""
    if task not in (None, *TASKS):
        raise InputError(f"There is no task {task!r}. Choose from {examples(TASKS)}.")
    column, is_typed_list = columns[0], is_list(table.arrow[columns[0]].type)
    if columns[1:] and task != "numeric" and all(holds_flags(table, own) for own in columns):
        return _flags(table, columns, task)
    if columns[1:] or is_typed_list:
        if task not in (None, "multilabel"):
            raise InputError(f"{table.name} has several labels a row, in {examples(columns)}. Use `task='multilabel'`.")
        return _lists(table, columns, commas=False)
    if task == "numeric" or (task is None and _are_amounts(table, column)):
        return _numbers(table, column)
    text = table.text(column)
    distinct = [] if task == "classes" else text.unique().to_pylist()
    if task == "multilabel" or _are_lists(table, column, distinct):
        # Beside other separators, or with a row for each label, a comma is part of a name.
        commas = not (rows_repeat and not _recurring(distinct)) and not any(map(_is_marked, distinct))
        return _lists(table, columns, commas=commas)
    codes, classes, notes = read_classes(text)
    if task is None and len(classes) > FEW_NUMBERS and all(map(looks_numeric, classes)):
        notes.append(f"The labels were read as {len(classes):,} classes. If they are amounts, use `task='numeric'`.")
    return Cells("classes", codes >= 0, np.flatnonzero(codes >= 0), codes[codes >= 0], classes, notes)


def holds_flags(table: Table, column: str) -> bool:
    """Whether a column says yes or no, or nothing, in each row."""
    values = table.arrow[column]
    if pa.types.is_nested(values.type):
        return False
    allowed = {*_YES, *_NO, *MISSING}
    return all(allowed.issuperset(map(str.lower, sample_text(part.unique()))) for part in (values[:20], values))


def _flags(table: Table, columns: list[str], task: str | None) -> Cells:
    """One column for each label. An empty cell is a no, unless the whole row is empty."""
    is_known, members = np.zeros(len(table), bool), []
    for column in columns:
        text = pc.ascii_lower(table.text(column))
        is_known |= np.asarray(pc.is_in(text, pa.array(_YES + _NO)))
        members.append(np.flatnonzero(pc.is_in(text, pa.array(_YES))))
    rows, codes = np.concatenate(members), np.repeat(np.arange(len(columns)), list(map(len, members)))
    counts = np.bincount(rows, minlength=len(table))
    task = task or ("classes" if (counts == is_known).all() else "multilabel")
    if task == "classes" and (counts != is_known).any():
        row = int((counts != is_known).argmax())
        raise table.error(row, f"{counts[row]} labels are marked. Mark one, or use `task='multilabel'`.")
    order = np.argsort(rows, kind="stable")
    note = f"Each of the columns {examples(columns, 5)} was read as a {'class' if task == 'classes' else 'label'}."
    return Cells(task, is_known, rows[order], codes[order], tuple(columns), [note])


def _lists(table: Table, columns: list[str], commas: bool) -> Cells:
    """An empty cell asks for an answer. An empty list says that the node has none of the labels."""
    parts, owners, has_none = [], [], np.zeros(len(table), bool)
    for column in columns:
        if not is_list(table.arrow[column].type):
            encoded = table.text(column).combine_chunks().dictionary_encode()
            lists = [_split(text, commas) if text else None for text in encoded.dictionary.to_pylist()]
            table = table.with_column(column, pa.array(lists, pa.large_list(pa.string())).take(encoded.indices))
        parts += table.tidy(table.list_items(column)).cast(pa.large_string()).chunks
        lengths = np.asarray(pc.list_value_length(table.arrow[column]).fill_null(-1))
        owners.append(np.repeat(np.arange(len(table)), lengths.clip(0)))
        has_none |= lengths == 0
    codes, classes, notes = read_classes(pa.chunked_array(parts, pa.large_string()))
    rows = np.concatenate(owners)[codes >= 0]
    has_some = np.bincount(rows, minlength=len(table)) > 0
    if count := np.count_nonzero(has_none & ~has_some):
        notes.append(f"Empty lists, read as having none of the labels: {count:,}. For unknown, leave out the list.")
    return Cells("multilabel", has_some | has_none, rows, codes[codes >= 0], classes, notes)


def _split(text: str, commas: bool) -> list[str]:
    """
    >>> _split('"a;b";c', False), _split("3 17", True), _split("{a,b}", False), _split("Director, IT", False)
    (['a;b', 'c'], ['3', '17'], ['a', 'b'], ['Director, IT'])
    """
    if text[:1] + text[-1:] == "{}":  # as Python writes a set, and PostgreSQL an array
        return split_names(text[1:-1], commas=True) if "'" not in text else written_list(f"[{text[1:-1]}]") or []
    if re.fullmatch(r'("([^"]|"")*"|[^";]*)(;("([^"]|"")*"|[^";]*))*', text) and '"' in text:  # as `predict` writes
        return next(csv.reader([text], delimiter=";"))
    return text.split() if commas and re.fullmatch(r"[\d ]+", text) else split_names(text, commas)


def _is_marked(text: str) -> bool:
    return bool(re.search(r"(?<!&amp);|\|", text)) or _is_bracketed(text)


def _is_bracketed(text: str) -> bool:
    return text[:1] + text[-1:] == "{}" or written_list(text) is not None


def _recurring(texts: list[str]) -> str | None:
    """A cell whose parts recur in others. With commas, which a title may hold too, all must, and one stand alone."""
    lists = {text: set(_split(text, True) if _is_marked(text) else split_names(text, True)) for text in texts}
    counts = Counter(part for parts in lists.values() for part in parts)
    for text, parts in lists.items():
        recur = [counts[part] > 1 for part in parts]
        if len(parts) > 1 and (any(recur) if _is_marked(text) else all(recur) and not parts.isdisjoint(lists)):
            return text
    return None


def _are_lists(table: Table, column: str, distinct: list[str]) -> bool:
    """A label of a list stands at several places. One that keeps its place may be a level of a class's name."""
    filled = [text for text in distinct if text and text.lower() not in UNKNOWN]
    if filled and all(map(_is_bracketed, filled)) and not all(re.fullmatch(r"\[[\d.]+, [\d.]+\]", t) for t in filled):
        return True
    if (example := _recurring(filled)) is None:
        return False
    places = defaultdict(set)
    for parts in (_split(text, True) for text in filled):
        for place, part in enumerate(parts):
            places[part].add((place, len(parts)))
    if max(map(len, places.values())) > 1 and not all(map(looks_numeric, filled)):
        return True
    raise InputError(
        f"{table.name}: cannot tell whether {example[:60]!r} in the column {column!r} is one class or several labels. "
        "Say which with `task='classes'` or `task='multilabel'`."
    )


def _are_amounts(table: Table, column: str) -> bool:
    """Codes of classes are few, or else whole numbers that leave few gaps."""
    if not table.is_numeric(column) and sample_text(table.arrow[column][:500]):
        return False
    known = table.take(np.flatnonzero(pc.invert(_holds_no_number(table, column))))
    sample = Sample(known)[column]
    typed = sample.distinct.to_pylist()
    if (
        len(typed) < 3
        or not all(map(looks_numeric, typed))
        or any(re.match(r"0\d|\d+ \d\d?\b", cell) for cell in typed)
    ):
        return len(typed) > FEW_NUMBERS and sample.form == "fraction"  # a slip among amounts is refused with its row
    try:
        numbers = np.unique(known.numbers(column))
    except InputError:
        if len(typed) > FEW_NUMBERS and not _recurring(typed):
            raise
        return False
    is_whole, count = not (numbers % 1).any(), len(numbers)
    if count <= FEW_NUMBERS:
        is_plain = False if is_whole or sample.repeats else None
    elif not is_whole or not _AMOUNT_WORDS.isdisjoint(words_of(column)):
        is_plain = None if _recurring(typed) and all(len(cell) < 6 for cell in typed) else True
    elif np.ptp(numbers) < 3 * count:
        is_plain = False if count <= MANY_NUMBERS or (numbers[0] < 10 and numbers[-1] < 1.5 * count) else None
    elif len(set(map(len, typed))) == 1 and len(known) > 3 * count:  # as postcodes are
        is_plain = None if count > MANY_NUMBERS else False
    else:
        is_plain = True if count > MANY_NUMBERS else None if len(known) < 3 * count else False
    if is_plain is None:
        raise InputError(
            f"{table.name}: cannot tell whether the {count:,} different numbers in the column {column!r} are amounts "
            "or classes. Say which with `task='numeric'` or `task='classes'`."
        )
    return is_plain


def _holds_no_number(table: Table, column: str) -> pa.ChunkedArray:
    return pc.is_in(pc.ascii_lower(table.text(column)), _NO_NUMBER)


def _numbers(table: Table, column: str) -> Cells:
    is_known = ~np.asarray(_holds_no_number(table, column))
    rows = np.flatnonzero(is_known)
    values = table.take(rows).numbers(column)
    if not np.isfinite(values).all():
        raise table.error(int(rows[np.isfinite(values).argmin()]), f"the column {column!r} is infinite. Correct it.")
    return Cells("numeric", is_known, rows, values)
