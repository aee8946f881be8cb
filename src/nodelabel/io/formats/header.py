"""Where a table begins among the first rows of a file or sheet, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nodelabel.io.table import looks_numeric, name_key

Rows = Sequence[Sequence[str]]
"""Trimmed cells, without the empty rows."""

MOST_TITLE_ROWS = 15


@dataclass(frozen=True)
class Start:
    row: int  # of the header, or of the first data
    has_header: bool


def find_start(rows: Rows, words: Collection[str], header: bool | None) -> Start:
    """Rows are skipped as titles only above a header: anywhere else a short row may be damaged data."""
    if header is False or not rows:
        return Start(0, False)
    named = row_of_names(rows, words)
    if named is None and header:
        named = row_of_names(rows[:2], words, 1) if len(rows) > 1 and len(rows[0]) == len(rows[1]) else None
    if named is not None and (header or not _is_made_of_ids(rows, named)):
        return Start(named, True)
    if not header and list(rows[0]) == ["0", "1", "2"][: len(rows[0])] and _above_words(rows):
        return Start(1, False)  # pandas' names for nameless columns
    if not header and list(rows[0]) == ["", "0"] and len(rows) > 1:
        return Start(1, False)  # and for a nameless series
    if _are_names_from_r(rows):
        return Start(0, True)
    usual = usual_width([[cell for cell in row if cell] for row in rows])
    first = next((index for index, row in enumerate(rows[:MOST_TITLE_ROWS]) if _filled(row) >= min(usual, 2)), 0)
    if _is_header(rows[first], rows[first + 1 :], words):
        return Start(first, True)
    if _is_name_of_series(rows, words):
        return Start(0, True)
    return Start(first, True) if header else Start(0, False)


def row_of_names(rows: Rows, words: Collection[str], fewest: int = 2) -> int | None:
    """The first row that holds enough known column names."""
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if len({name_key(cell) for cell in row}.intersection(words)) >= fewest:
            return index
    return None


def usual_width(rows: Rows) -> int:
    """The commonest number of cells; in a tie, the one seen first."""
    return Counter(map(len, rows)).most_common(1)[0][0]


def column_names(header: Sequence[str] | None, width: int) -> list[str]:
    """Distinct names. A column without one is named by its position."""
    names: dict[str, None] = {}
    for position in range(width):
        name = header[position] if header and position < len(header) and header[position] else str(position + 1)
        names[f"{name} ({position + 1})" if name in names else name] = None
    return list(names)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_made_of_ids(rows: Rows, index: int) -> bool:
    """Ids such as user1 and user2 look like column names, and the rows above them like titles."""
    row, others = rows[index], {cell for other in rows[index + 1 :] if other != rows[index] for cell in other if cell}
    if any(len(set(title) & others) and _filled(title) >= _filled(row) for title in rows[:index]):
        return True
    return any(cell in others and re.fullmatch(r".*(\d|[a-z _][AB])", cell) for cell in row[:2])


def _are_names_from_r(rows: Rows) -> bool:
    """R calls nameless columns V1, V2 and so on, and a vector x. The column of row names stays without a name."""
    is_default = re.fullmatch(r",x|,?V1,V2(,V\d+)*", ",".join(rows[0]))
    return bool(is_default) and not any(re.fullmatch(r"V\d+", cell) for row in rows[1:] for cell in row)


def _is_name_of_series(rows: Rows, words: Collection[str]) -> bool:
    """pandas leaves the index of a series without a name, so the header fills one cell, as a title does."""
    if len(rows) < 2 or len(rows[0]) != 2 or rows[0][0]:
        return False
    is_word = not re.search(r"[\d@]", rows[0][1]) and not any(rows[0][1] in row for row in rows[1:])
    return is_word or _is_header(rows[0], rows[1:], words)


def _above_words(rows: Rows) -> bool:
    return len(rows) > 1 and not any(looks_numeric(cell) for row in rows[1:] for cell in row[:2])


def _is_header(first: Sequence[str], body: Rows, words: Collection[str]) -> bool:
    if any(cell in row for row in body for cell in first if cell):
        return False
    if any(name_key(cell) in words for cell in first):
        return not all(map(looks_numeric, first[1:])) or len(first) != 2
    if not body or any(map(looks_numeric, first)):
        return False
    if any(re.search(r"[^\W\d]([_.](?i:id)|(?<=[a-z])I[dD])$", cell) for cell in first):  # customer_id, movieId
        return True
    for column, cell in enumerate(first):
        below = [row[column] for row in body if column < len(row) and row[column]]
        if cell and below and all(map(looks_numeric, below)):
            return True
        for mark in (r"\d", "@"):  # every id below has one, and the first cell has not
            if cell and len(below) >= 10 and not re.search(mark, cell) and all(re.search(mark, x) for x in below):
                return True
    return False
