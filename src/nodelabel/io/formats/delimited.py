"""CSV and its dialects."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from nodelabel.core.errors import InputError, examples
from nodelabel.core.threads import thread_map
from nodelabel.io import cells
from nodelabel.io.formats.header import Rows, column_names, find_start, row_of_names, usual_width
from nodelabel.io.formats.text import LARGE, Content, arrow_reader, decode_file
from nodelabel.io.table import Table, name_key

DELIMITERS = ("\t", ";", "|", ",")  # in a tie the rarer sign wins, since commas also occur in names and numbers
SAMPLE_BYTES = 1 << 20
SAMPLE_LINES = 10_000
SAMPLE_ROWS = 200
BLOCK_BYTES = 1 << 22
LONGEST_CELL = 1 << 26


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    names: list[str]
    has_header: bool
    lines_above: int  # before the first row of data
    preamble: tuple[str, ...]
    lines_before: int = 0  # in earlier pieces of the file


class UnevenRowsError(InputError):
    """A row has another number of cells than the rest. That is damage, unless each row is a node and its contacts."""

    as_lists: Callable[[], Table]  # two columns: the first cell of each row, and a list of the others
    names: list[str]  # of the columns that the table seemed to have


def read_delimited(
    name: str,
    pieces: Iterable[tuple[Content, Callable[[], bytes]]],
    words: Collection[str],
    header: bool | None,
    split_on_spaces: bool,
    encoding: str | None = None,
) -> Iterator[Table]:
    """A table of text for each piece of a file, all laid out as the first is.

    Each piece comes with a way to read it again for an error message, so that a large one need not be kept.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    layout = None
    for raw, read_again in pieces:
        if b"\0" in raw[:SAMPLE_BYTES] and not encoding and raw[:2] not in (b"\xff\xfe", b"\xfe\xff", b"\0\0"):
            raise _no_text(name)
        data, read_as = _as_utf8(name, raw, encoding, layout.lines_before if layout else 0)
        if b"\0" in data[:SAMPLE_BYTES]:
            raise _no_text(name)
        layout = layout or _find_layout(name, data, words, header, split_on_spaces)
        yield _parse(name, data, layout, read_again, encoding, read_as)
        lines = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n" if data.find(b"\n") >= 0 else "\r"))
        layout = replace(layout, lines_above=0, lines_before=layout.lines_before + int(lines))


def _parse(
    name: str,
    data: Content,
    layout: _Layout,
    read_again: Callable[[], bytes],
    encoding: str | None,
    read_as: str | None,
) -> Table:
    data, footer = _without_footer(data, layout)
    notes = []
    if skipped := [*layout.preamble, *footer]:
        notes.append(f"Lines of {name} passed over as titles or comments: {len(skipped):,} ({examples(skipped, 1)}).")

    def row_number(row: int) -> int:
        return next(islice(_body_rows(name, _as_utf8(name, read_again(), encoding)[0], layout), row, None))[0]

    def table_of(arrow: pa.Table) -> Table:
        how = layout.has_header, None, row_number, layout.delimiter, layout.preamble
        return Table(name, arrow, *how, encoding=read_as, notes=notes)

    def as_lists() -> Table:
        lines, rows = zip(*_body_rows(name, data, layout, even=False), strict=True)
        table = table_of(pa.table({"1": [row[0] for row in rows], "2": [row[1:] for row in rows]}))
        return replace(table, row_number=lines.__getitem__)

    if (arrow := _parse_quickly(data, layout)) is not None:
        return table_of(arrow)
    try:
        rows = [row for _, row in _body_rows(name, data, layout)]
    except UnevenRowsError as error:
        error.as_lists, error.names = as_lists, layout.names
        raise
    columns = [pa.array([row[column] for row in rows], pa.string()) for column in range(len(layout.names))]
    return table_of(pa.table(columns, layout.names))


def _no_text(name: str) -> InputError:
    return InputError(
        f"{name} is not a text table. Save it as CSV (UTF-8), Parquet or xlsx. If it is UTF-16, say so with `encoding`."
    )


def _as_utf8(name: str, data: Content, encoding: str | None, lines_before: int = 0) -> tuple[Content, str | None]:
    if not encoding and np.frombuffer(data, np.uint8).max(initial=0) < 128:
        return data, None
    text, read_as = decode_file(name, data[:], encoding, lines_before)
    return text.encode(errors="backslashreplace"), read_as


def _without_footer(data: Content, layout: _Layout) -> tuple[Content, list[str]]:
    """A file that opens with comments may close with one, as Zeek's logs do."""
    tail = data[-1000:].rstrip()
    last = tail.splitlines()[-1] if tail else b""
    is_short = len(last.split(layout.delimiter.encode())) != len(layout.names)
    if any(line.startswith("#") for line in layout.preamble) and last.startswith(b"#") and is_short:
        return data[: data.rfind(last)], [last.decode(errors="ignore")]
    return data, []


def _find_layout(name: str, data: Content, words: Collection[str], header: bool | None, spaces: bool) -> _Layout:
    text = io.TextIOWrapper(io.BytesIO(data[:SAMPLE_BYTES]), "utf-8", "ignore", newline="")
    lines = list(islice(text, SAMPLE_LINES))
    if len(data) > SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    top = next(
        (n for n, line in enumerate(lines) if line.strip() and not re.match(r'"?[#%]|sep=.\s*$', line)), len(lines)
    )
    delimiter = _choose_delimiter(lines[top:] or lines, words, spaces)
    body = [row for _, _, row in _sample(lines[top:], delimiter)]
    width = usual_width(body or [[]])
    if top and row_of_names(body, words) is None:
        if header is not False and (found := _commented_header(lines[:top], delimiter, width, words)):
            others = (line.strip() for place, line in enumerate(lines[:top]) if place != found[0] and line.strip())
            return _Layout(delimiter, column_names(found[1], len(found[1])), True, top, tuple(others))
        top = _first_hashtag_row(lines, top, delimiter, body)
    sample = _sample(lines[top:], delimiter)
    if not sample:
        raise InputError(f"{name} has no rows. Check that it is the right file.")
    rows = [row for _, _, row in sample]
    start = find_start(rows, words, header)
    first_line, last_line, first_row = sample[start.row]
    width = len(first_row) if start.has_header else usual_width(rows)
    return _Layout(
        delimiter,
        column_names(first_row if start.has_header else None, width),
        start.has_header,
        top + (last_line if start.has_header else first_line - 1),
        tuple(line.strip() for line in lines[: top + first_line - 1] if line.strip()),
    )


def _commented_header(
    comments: list[str], delimiter: str, width: int, words: Collection[str]
) -> tuple[int, list[str]] | None:
    """The place and names of a comment such as "# source,target", or the "#fields" line of a server's log."""
    for place, line in reversed(list(enumerate(comments))):
        names, is_declared = re.subn(r"(?i)^#fields:?\s", "", line)
        row = next((row for _, _, row in _sample([names.lstrip("#% \t") or "#"], delimiter)), [])
        is_last = place == len(comments) - 1
        if is_declared or (row_of_names([row], words) == 0 and (len(row) == width or (is_last and len(row) > width))):
            return place, row
    return None


def _first_hashtag_row(lines: list[str], top: int, delimiter: str, body: Rows) -> int:
    """Rows such as "#metoo,#news" only look like comments. Between spaces, one of their cells must recur."""
    width, ids = usual_width(body or [[]]), {cell for row in body for cell in row}
    has_hashtags = any(cell.startswith("#") for cell in ids)
    while top and re.match(r'"?#\w', lines[top - 1]):
        row = _sample([lines[top - 1]], delimiter)[0][2]
        is_prose = delimiter == " " and bool(body) and not has_hashtags and ids.isdisjoint(row)
        is_count = delimiter == " " and row[0].endswith(":")  # as in "#Nodes: 7"
        if (width and len(row) != width) or not all(row) or is_prose or is_count:
            break
        top -= 1
    return top


def _choose_delimiter(lines: list[str], words: Collection[str], spaces: bool) -> str:
    def evenness(rows: Rows) -> float:
        """The share of rows that have the usual number of cells, if that is more than one."""
        split = [row for row in rows if len(row) > 1]
        width = usual_width(split) if split else 0
        return sum(len(row) == width for row in split) / max(len(rows), 1)

    samples = {mark: [row for _, _, row in _sample(lines, mark)] for mark in (*DELIMITERS, " ")}
    for mark in DELIMITERS:
        if row_of_names(samples[mark], words) is not None:
            return mark
    best = max(DELIMITERS, key=lambda mark: evenness(samples[mark]))
    spaced = samples[" "]
    if not spaced or (len(spaced[0]) == 1 and name_key(spaced[0][0]) in words):
        return ","
    named = row_of_names(spaced, words)
    if spaces and named is not None and len(spaced[named]) == usual_width(spaced[named:]) and evenness(spaced) >= 0.5:
        return " " if evenness(spaced) > evenness(samples[best]) else best
    if evenness(samples[best]) >= 0.5:
        # In "a b 1,5" the comma is a decimal mark.
        decimal_commas = best == "," and all(
            re.fullmatch(r"[^,]*\s[^\s,]+\s+\d+(,\d+)?\s*", line) for line in lines[1:SAMPLE_ROWS] or lines
        )
        return " " if spaces and decimal_commas and evenness(spaced) == 1 and len(spaced[0]) > 2 else best
    return " " if spaces and evenness(spaced) >= 0.5 else best if evenness(samples[best]) else ","


def _sample(lines: list[str], delimiter: str) -> list[tuple[int, int, list[str]]]:
    return list(islice(_rows(iter(lines), delimiter), SAMPLE_ROWS))


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """(first line, last line, trimmed cells) of each row that is not empty."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    previous = 0
    for row in reader:
        trimmed = [cell.strip(cells.BLANKS) for cell in row]
        if any(trimmed):
            yield previous + 1, reader.line_num, trimmed
        previous = reader.line_num


def _body_rows(name: str, data: Content, layout: _Layout, even: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The slow and exact reading: each row of data with its line number. It names whatever is wrong."""
    end = "\uffff"  # an unclosed quote swallows this line
    lines = io.StringIO(f"{data[:].decode()}\n{end}\n", newline="")
    width = len(layout.names)
    for first, last, row in _rows(islice(lines, layout.lines_above, None), layout.delimiter):
        line = layout.lines_before + layout.lines_above + first
        if row == [end]:
            return
        if last > first and row[-1].endswith(end):
            raise InputError(f'{name}, row {line}: a quote (") is opened and never closed. Close or remove it.')
        if len(row) > width and not any(row[width:]):
            row = row[:width]
        if len(row) != width and even:
            raise UnevenRowsError(
                f"{name}, row {line}: {len(row)} field{'s' * (len(row) != 1)} where the table has {width}: "
                f"{layout.delimiter.join(row)[:80]!r}. Correct the row, and put quotes round text that holds "
                f"{layout.delimiter!r}."
            )
        if not (layout.has_header and column_names(row, width) == layout.names):  # files joined end to end
            yield line, row


def _parse_quickly(data: Content, layout: _Layout) -> pa.Table | None:
    """Arrow's threaded parser, or None where only the exact reading can be trusted."""
    start = 0
    for line_end in islice(re.finditer(rb"\r\n?|\n|\Z", data), layout.lines_above):
        start = line_end.end()
    quoted = data.find(b'"', start) >= 0
    if quoted and data.find(f'{layout.delimiter} "'.encode(), start) >= 0:
        return None
    if layout.delimiter == " " and _uneven_spaces(data, start):
        return None if quoted else _parse_ragged(data, start, layout)

    def skip_blank(row: arrow_csv.InvalidRow) -> str:
        return "error" if row.text.strip(cells.BLANKS + layout.delimiter) else "skip"

    for handler in (None, skip_blank) if len(data) > LARGE else (None,):
        with suppress(pa.ArrowInvalid):
            arrow = arrow_csv.read_csv(
                arrow_reader(data, start),
                arrow_csv.ReadOptions(column_names=layout.names, block_size=BLOCK_BYTES),
                arrow_csv.ParseOptions(
                    delimiter=layout.delimiter, newlines_in_values=quoted, invalid_row_handler=handler
                ),
                arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(layout.names, pa.string())),
            )
            break
    else:
        return None if quoted else _parse_ragged(data, start, layout)
    if quoted and arrow.num_rows and re.search("[\r\n]", arrow.columns[-1][-1].as_py()):
        return None  # perhaps an unclosed quote
    return _without_filler_rows(arrow, layout)


def _parse_ragged(data: Content, start: int, layout: _Layout) -> pa.Table | None:
    """Lines without quotes that are padded with spaces, or end in spare delimiters."""

    def split(lines: pa.Array) -> pa.Table | None:
        lines = lines.filter(pc.not_equal(pc.utf8_trim(lines, cells.BLANKS + layout.delimiter), ""))
        if layout.delimiter == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, layout.delimiter)
        width, spare = len(layout.names), pc.list_slice(rows, len(layout.names)).flatten()
        if pc.any(pc.less(pc.list_value_length(rows), width)).as_py() or cells.raw_bytes(cells.as_text(spare)):
            return None
        return pa.table([pc.list_element(rows, place) for place in range(width)], layout.names)

    try:
        lines = arrow_csv.read_csv(
            arrow_reader(data, start),
            arrow_csv.ReadOptions(column_names=["line"], block_size=BLOCK_BYTES),
            arrow_csv.ParseOptions(delimiter='"', quote_char=False),
            arrow_csv.ConvertOptions(check_utf8=False, column_types={"line": pa.string()}),
        )
    except pa.ArrowInvalid:
        return None
    parts = thread_map(split, lines["line"].chunks)
    return _without_filler_rows(pa.concat_tables(parts), layout) if parts and None not in parts else None


def _uneven_spaces(data: Content, start: int) -> bool:
    return data[start : start + 1] == b" " or any(data.find(run, start) >= 0 for run in (b"\t", b"  ", b"\n ", b" \n"))


def _without_filler_rows(arrow: pa.Table, layout: _Layout) -> pa.Table:
    """Drop rows of empty cells, and repeats of the header."""
    first_name = layout.names[0] if layout.has_header else None
    if not any(thread_map(lambda chunk: _may_hold_filler(chunk, first_name), arrow.columns[0].chunks)):
        return arrow
    text = [cells.as_text(column) for column in arrow.columns]
    empty = np.all([pc.equal(column, "") for column in text], axis=0)
    named = np.all([pc.equal(column, name) for column, name in zip(text, layout.names, strict=True)], axis=0)
    return arrow.filter(~(empty | (named & layout.has_header)))


def _may_hold_filler(chunk: pa.Array, first_name: str | None) -> bool:
    offsets, content = cells.string_buffers(chunk)
    if (offsets[1:] == offsets[:-1]).any():
        return True
    initials = content.take(offsets[:-1])
    if (initials <= ord(" ")).any():
        return True
    return bool(
        first_name and (initials == first_name.encode()[0]).any() and pc.any(pc.equal(chunk, first_name)).as_py()
    )
