"""A table as the user gave it, with the means to name a row in a message."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import pyarrow as pa

from nodelabel.core.arrays import Floats
from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells


def name_key(name: str) -> str:
    """A column name without its case, spaces and punctuation.

    >>> name_key("From_Node Id")
    'fromnodeid'
    """
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True, eq=False)
class Table:
    """Columns from text files are strings, as typed; those from Parquet and data frames keep their types.

    Without a header the columns are named "1", "2" and so on. Rows that are wholly empty are gone.
    """

    name: str
    arrow: pa.Table
    has_header: bool = True
    decimal: str | None = None
    row_number: Callable[[int], int] = field(default=lambda row: row + 1)

    def __len__(self) -> int:
        return self.arrow.num_rows

    @property
    def columns(self) -> list[str]:
        return self.arrow.column_names

    def error(self, row: int, problem: str) -> InputError:
        """An error that names the file, and the row as the user's editor numbers it."""
        return InputError(f"{self.name}, row {self.row_number(row)}: {problem}")

    def find(self, keys: Collection[str], chosen: str | None, option: str) -> str | None:
        """The column that the user chose with `option`, or else the one whose `name_key` is among `keys`."""
        if chosen in self.columns:
            return chosen
        wanted = keys if chosen is None else {name_key(chosen)}
        found = [column for column in self.columns if name_key(column) in wanted]
        if len(found) > 1:
            raise InputError(f"{self.name}: several columns fit: {examples(found, 10)}. Choose one with {option}.")
        if chosen is not None and not found:
            raise InputError(f"{self.name} has no column {chosen!r} ({option}). It has {examples(self.columns, 20)}.")
        return found[0] if found else None

    def text(self, column: str) -> pa.ChunkedArray:
        """Trimmed strings, empty where missing. The numbers 7 and 7.0 are "7"."""
        return cells.as_text(self.arrow[column])

    def ids(self, column: str) -> pa.ChunkedArray:
        """`text`, with mail addresses in lower case and our own spreadsheet guard removed."""
        return cells.as_ids(self.text(column))

    def numbers(self, column: str) -> Floats:
        """Floats, NaN where missing, from any usual spelling. Other text is refused, with its row."""
        try:
            return cells.as_numbers(self.arrow[column], self.decimal)
        except cells.CellError as error:
            raise self.error(error.row, f"in the column {column!r}, {error}") from None
