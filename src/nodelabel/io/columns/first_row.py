"""A first row of words that are not among the usual names of columns: a header, or an edge?"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.io import cells
from nodelabel.io.columns import names
from nodelabel.io.columns.kinds import kind_named
from nodelabel.io.columns.sample import Sample
from nodelabel.io.formats.header import column_names
from nodelabel.io.table import Table, looks_numeric, name_key

FEWEST_ROWS_TO_DOUBT = 20
_ROLES = names.word_set(
    "u v i j node label name manager boss friend contact parent child supplier coauthor teacher advisor"
)


def with_names_on_top(table: Table, options: Mapping[str, Any]) -> Table:
    """The table under its first row, if that was read as data and holds names of columns after all."""
    if not table.header_is_guessed or len(table) < 2:
        return table
    first, second = (row_of(table, row) for row in (0, 1))
    chosen = {name for option, name in options.items() if option.endswith("_column")} - {*table.columns, "none"}
    body = table.without_first_row()
    if chosen.isdisjoint(first):
        if not sound_like_names(first, second):
            return table
        sample = Sample(body)
        if any(
            pc.index(sample[column].distinct, cell).as_py() >= 0 for column in body.columns[:8] for cell in first[:8]
        ):
            return table
    if table.file_of_row:
        raise table.error(0, "this seems to be a header. Add `header=True` or `header=False`.")
    arrow = body.arrow.rename_columns(column_names(first, len(first)))
    return replace(body, arrow=arrow, has_header=True, header_is_guessed=False)


def edges_announced(table: Table) -> int | None:
    """Some lists of edges start with the numbers of nodes and edges. The latter, if the first row could be that."""
    first = row_of(table, 0) if table.header_is_guessed and len(table) > 3 and len(table.columns) in (2, 3) else []
    fits = len(set(first[:-1])) == 1 and all(re.fullmatch("[0-9]{1,18}", cell) for cell in first)
    return int(first[-1]) if fits else None


def without_size_line(table: Table) -> Table:
    """Such a line would pass for an edge."""
    if edges_announced(table) != len(table) - 1:
        return table
    first, body = row_of(table, 0), table.without_first_row()
    ids = {cell for column in body.columns[:2] for cell in body.text(column).unique().to_pylist()}
    if not all(map(str.isdecimal, ids)) or int(first[0]) - max(map(int, ids)) not in (0, 1):
        return table
    table.notes.append(f"The first line, {' '.join(first)!r}, was read as the numbers of nodes and edges.")
    return body


def row_of(table: Table, row: int) -> list[str]:
    return ["".join(cells.sample_text(column[row : row + 1])) for column in table.arrow.columns]


def sound_like_names(first: list[str], second: list[str]) -> bool:
    """Unless the next row sounds the same: ids such as u and v, or hero1 and hero2, have their like below them."""
    if any(map(looks_numeric, first)):
        return False
    shapes = {re.sub(r"\d+|(?<=[a-z_ ])[A-Z]$", "", cell) for cell in first}
    if any(re.sub(r"\d+|(?<=[a-z_ ])[A-Z]$", "", cell) in shapes for cell in second if cell):
        return False
    pairs = [pair for pair in names.paired_names(first) if len(pair.source) > 2]
    roles = [
        cell
        for cell in first
        if {name_key(cell), name_key(cell).removesuffix("s")} & _ROLES or (cell.isalpha() and kind_named(cell))
    ]
    are_letters = all(re.fullmatch("[a-zA-Z]", row[0]) for row in (first, second))
    return bool(pairs and not names.paired_names(second)) or (len(roles) > 1 and not are_letters)


def refuse_stray_first_row(table: Table, ends: tuple[str, str], sources: Ints, targets: Ints) -> None:
    """Two words that occur nowhere else, above nodes that nearly all recur, are a header or a stray pair."""
    if not table.header_is_guessed or len(table) < FEWEST_ROWS_TO_DOUBT:
        return
    first, second = (cells.as_text(table.arrow[end][:1])[0].as_py() for end in ends)
    shapes = [re.sub(r"\d+", "", cell) for cell in cells.as_text(table.arrow[ends[0]][:100]).to_pylist()]
    if looks_numeric(first) or looks_numeric(second) or shapes[0] in shapes[1:]:  # such as n1 among n7 and n20
        return
    once = np.bincount(np.concatenate([sources, targets])) == 1
    stray = once[sources] & once[targets]
    if stray[0] and stray[1:].mean() <= 0.01:
        problem = f"cannot tell whether {first!r} and {second!r} are column names."
        raise table.error(0, f"{problem} Add `header=True` or `header=False`.")
