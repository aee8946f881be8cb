"""A table as the user gave it, with the means to name a row in a message."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.threads import thread_map
from nodelabel.io import cells

ENDS_IN_ID = re.compile(r"(^|[\W_])(?i:id)$|[a-z](Id|ID)$")
_DATABASE_ROLE = re.compile(r"[^:]*:(START_ID|END_ID|ID|TYPE|LABEL)(\(.*\))?(\{.*\})?")
_DATABASE_TYPE = re.compile(r"(?i)(?<=.):(int|long|float|double|short|byte|bool(ean)?|string|(local)?date(time)?)$")


def name_key(name: str) -> str:
    """A column name without its case, spaces and punctuation, or the type that a graph database's header adds.

    >>> name_key("From_Node Id"), name_key("weight:double"), name_key("film:END_ID(Movie)")
    ('fromnodeid', 'weight', 'endid')
    """
    if ":" in name:
        name = typed[1] if (typed := _DATABASE_ROLE.fullmatch(name)) else _DATABASE_TYPE.sub("", name)
    return re.sub(r"[\W_]+", "", name.casefold())


def looks_numeric(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+(\u2212$€£\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[)%$€£\s]*", cell))


@dataclass(frozen=True, eq=False)
class Table:
    """Columns from text files are strings, as typed; those from Parquet and data frames keep their types.

    Without a header the columns are named "1", "2" and so on. Rows that are wholly empty are gone.
    """

    name: str
    arrow: pa.Table
    has_header: bool = True
    decimal: str | None = None
    row_number: Callable[[int], int] = field(default_factory=lambda: partial(operator.add, 1))
    delimiter: str | None = None  # of a text file
    preamble: tuple[str, ...] = ()  # the titles and comments above the table
    header_is_guessed: bool = False  # a file seemed to have no header, and the user did not say
    encoding: str | None = None  # of a text file that is not UTF-8
    file_of_row: Callable[[int], str] | None = None  # where the table is stored in parts
    notes: list[str] = field(default_factory=list)  # what reading has passed over, merged or split so far

    def __len__(self) -> int:
        return self.arrow.num_rows

    @cached_property
    def columns(self) -> list[str]:
        return self.arrow.column_names

    def error(self, row: int, problem: str) -> InputError:
        """An error that names the file, and the row as the user's editor numbers it."""
        name = self.file_of_row(row) if self.file_of_row else self.name
        return InputError(f"{name}, row {self.row_number(row)}: {problem}")

    def take(self, rows: Ints) -> Table:
        """These rows, which messages still call by their places in the file."""
        return self._with_rows(self.arrow.take(rows), lambda row: int(rows[row]))

    def without_first_row(self) -> Table:
        return self._with_rows(self.arrow[1:], lambda row: row + 1)

    def _with_rows(self, arrow: pa.Table, place: Callable[[int], int]) -> Table:
        number, files = self.row_number, self.file_of_row
        return replace(
            self,
            arrow=arrow,
            row_number=lambda row: number(place(row)),
            file_of_row=(lambda row: files(place(row))) if files else None,
        )

    def with_column(self, name: str, values: cells.Column) -> Table:
        """With other values in a column that it has."""
        return replace(self, arrow=self.arrow.set_column(self.columns.index(name), name, values))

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

    def first_of(self, keys: Collection[str]) -> str | None:
        """The leftmost column whose `name_key` is among `keys`."""
        return next((column for column in self.columns if name_key(column) in keys), None)

    def text(self, column: str) -> pa.ChunkedArray:
        """Trimmed strings, empty where missing. The numbers 7 and 7.0 are "7"."""
        return self.tidy(self.strings(column))

    def ids(self, column: str) -> pa.ChunkedArray:
        """`text`, with accents composed and mail addresses in lower case."""
        self.refuse_rounded(column)
        return cells.as_ids(self.text(column))

    def refuse_rounded(self, *columns: str, distinct: pa.Array | None = None) -> None:
        """Refuse ids that have lost digits. The columns' `distinct` strings spare a search of all their text."""
        text_is_sound = distinct is not None and cells.first_rounded(distinct) is None
        for column in columns:
            values = self.arrow[column]
            if not (text_is_sound and cells.is_text(values.type)) and (row := cells.first_rounded(values)) is not None:
                raise self.error(row, cells.rounded_problem(values[row].as_py(), column))

    def numbered_ids(self, *columns: str) -> tuple[pa.Array, list[Ints]]:
        """The distinct `ids` of these columns, sorted, and each column as numbers. An empty cell is refused."""
        from nodelabel.io.ids import number_ids, sort_ids
        from nodelabel.io.spellings import merged_spellings

        ids, codes = number_ids(*thread_map(self.strings, columns))
        self.refuse_rounded(*columns, distinct=ids)
        typed = self.tidy(ids)  # on the distinct ids alone, which are far fewer than the cells
        if not (tidy := cells.as_ids(typed)).equals(ids):
            self.notes.extend(merged_spellings(typed, tidy))
            ids, (merged,) = number_ids(tidy)
            codes = [merged[numbers] for numbers in codes]
        ids, codes = sort_ids(ids, codes)
        if len(ids) and not ids[0].as_py():
            row, column = min((int(n.argmin()), c) for n, c in zip(codes, columns, strict=True) if n.min() == 0)
            raise self.error(row, f"the column {column!r} is empty. Fill it in or remove the row.")
        if self.delimiter and b"\n" in cells.raw_bytes(ids):
            broken = np.asarray(pc.match_substring(ids, "\n"))
            row = int(np.any([broken[numbers] for numbers in codes], axis=0).argmax())
            raise self.error(row, 'an id runs over several lines. Look for a stray quote (").')
        return ids, codes

    def numbers(self, column: str) -> Floats:
        """Floats, NaN where missing, from any usual spelling. Other text is refused, with its row."""
        try:
            return cells.as_numbers(self.arrow[column], self.decimal, comma_likely=self.delimiter == ";")
        except cells.CellError as error:
            raise self.error(error.row, f"in the column {column!r}, {error}") from None
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise self.wrong_type(column) from None

    def is_numeric(self, column: str) -> bool:
        """Whether most of the first filled cells are numbers."""
        sample = [cell for cell in cells.sample_text(self.arrow[column][:500]) if cell.lower() not in cells.MISSING]
        return 2 * sum(map(looks_numeric, sample)) > len(sample)

    def strings(self, column: str) -> pa.ChunkedArray:
        try:
            return cells.as_strings(self.arrow[column])
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise self.wrong_type(column) from None

    def wrong_type(self, column: str) -> InputError:
        kind = self.arrow[column].type
        return InputError(f"{self.name}: the column {column!r} holds {kind}. Give it text or numbers.")

    def list_items(self, column: str) -> pa.ChunkedArray:
        """The `strings` in a column of lists, end to end."""
        return replace(self, arrow=pa.table({column: pc.list_flatten(self.arrow[column])})).strings(column)

    def tidy(self, strings: cells.Column) -> cells.Column:
        text = cells.as_text(strings)
        return cells.unguard_formulas(text) if self.delimiter else text
