"""Cells, as people type them, to text, ids and numbers."""

import unicodedata
from contextlib import suppress
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats
from nodelabel.core.errors import InputError
from nodelabel.core.threads import even_blocks, thread_map

Column = TypeVar("Column", pa.Array, pa.ChunkedArray)

BLANKS = " \t\r\n\x1a\u00a0\u2007\u200b\u202f\u3000\ufeff"
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "\\n")
_EXPONENT = r"([eE][+-]?\d+)?"
_NUMBER_WITH = {
    ".": rf"^[+-]?(([1-9]\d{{0,2}}(,\d{{2,3}})*,\d{{3}}|\d+)(\.\d*)?|\.\d+){_EXPONENT}$",
    ",": rf"^[+-]?(([1-9]\d{{0,2}}(\.\d{{3}})+|\d+)(,\d*)?|,\d+){_EXPONENT}$",
}
# A spreadsheet would run these as formulas, unless they are numbers or plain handles.
_FORMULA = r"^'*[=+\-@]"
_HARMLESS = rf"^([+-](\d+\.?\d*|\.\d+){_EXPONENT}|@\w+)$"
_ROUND_FROM_R = r"^[1-9](\.\d+)?e\+(0[5-9]|1[0-4])$"
# Spreadsheets drop digits from 1E+11 on. R keeps 15 of them, and Python 17.
ROUNDED = r"^\s*-?\d(\.\d+)?(E\+1[1-4]|[eE]\+(1[5-9]|[2-9]\d))\s*$"


class CellError(Exception):
    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def as_strings(column: Column) -> Column:
    """Strings without nulls, not yet trimmed."""
    if pa.types.is_dictionary(column.type):
        chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
        decoded = [as_strings(chunk.dictionary).cast(pa.large_string()).take(chunk.indices) for chunk in chunks]
        column = pa.chunked_array(decoded, pa.large_string()) if isinstance(column, pa.ChunkedArray) else decoded[0]
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    elif pa.types.is_floating(column.type):
        column = column.cast(pa.float32()) if pa.types.is_float16(column.type) else column
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        digits = pc.if_else(whole, column, 0).cast(pa.int64(), safe=False).cast(pa.string())
        column = pc.if_else(whole, digits, pc.if_else(pc.is_nan(column), "", column.cast(pa.string())))
    elif pa.types.is_decimal(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r"\.0*$|^(0)E.*", r"\1")  # zero is 0E-10
    elif column.type == pa.uuid():
        spelt = pa.array([value and str(value) for value in column.to_pylist()], pa.large_string())
        column = pa.chunked_array([spelt]) if isinstance(column, pa.ChunkedArray) else spelt
    elif not is_text(column.type):
        column = column.cast(pa.large_string())
    return column.fill_null("") if column.null_count else column


def as_text(column: Column) -> Column:
    return pc.utf8_trim(as_strings(column), BLANKS)


def sample_text(column: Column) -> list[str]:
    """The filled ones of a few cells, or none where they cannot be text, as lists and raw bytes cannot."""
    try:
        return [cell for cell in as_text(column).to_pylist() if cell]
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return []


def as_ids(text: Column) -> Column:
    """One spelling for each id: accents composed, spaces plain,
    mail and hex addresses in lower case, R's numbers in full.

    >>> as_ids(pa.array(["Ann@X.org", "@Ann", "Ann", "1e+05"])).to_pylist()
    ['ann@x.org', '@Ann', 'Ann', '100000']
    """
    content = raw_bytes(text)
    if not content.isascii():
        text = pc.replace_substring(_composed(text, content), "\u00a0", " ")
    if b"@" in content:
        text = pc.if_else(pc.match_substring_regex(text, r"^[^@\s]+@[^@\s]+$"), pc.utf8_lower(text), text)
    if b"x" in content and b"0x" in content:  # the case of an Ethereum address is only a checksum
        text = pc.if_else(pc.match_substring_regex(text, r"^0x[0-9a-fA-F]{40,}$"), pc.ascii_lower(text), text)
    if _has_exponent(content):
        numbers = pc.if_else(pc.match_substring_regex(text, _ROUND_FROM_R), text, "nan").cast(pa.float64())
        text = pc.if_else(pc.equal(pc.floor(numbers), numbers), as_strings(numbers).cast(text.type), text)
    return text


def _composed(text: Column, content: bytes) -> Column:
    """Up to version 24 at least, Arrow's own NFC takes accents apart and does not put them together again."""
    if unicodedata.is_normalized("NFC", content.decode(errors="replace")):
        return text
    typed = pc.unique(text).drop_null()
    composed = pa.array([unicodedata.normalize("NFC", cell) for cell in typed.to_pylist()], text.type)
    return pc.take(composed, pc.index_in(text, typed))


def first_rounded(column: Column) -> int | None:
    """The first number that is too large to have kept all its digits, so that it may stand for several ids."""
    if is_list(column.type):
        item = first_rounded(pc.list_flatten(column))
        return None if item is None else pc.list_parent_indices(column)[item].as_py()
    if pa.types.is_dictionary(column.type):
        chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
        is_sound = all(first_rounded(chunk.dictionary) is None for chunk in chunks)
        return None if is_sound else first_rounded(column.cast(column.type.value_type))
    if pa.types.is_floating(column.type):
        exact_bits = {16: 11, 32: 24, 64: 53}[column.type.bit_width]
        rounded = pc.greater_equal(pc.abs(column.cast(pa.float64())), 2.0**exact_bits)
    elif is_text(column.type) and _has_exponent(raw_bytes(column)):
        rounded = pc.match_substring_regex(column, ROUNDED)
    else:
        return None
    return row if (row := pc.index(rounded, True).as_py()) >= 0 else None


def rounded_problem(value: object, column: str | None = None) -> str:
    return (
        f"the id {value}{f' in the column {column!r}' if column else ''} is a rounded number, so different ids may "
        "have become one. Take the ids from their source again, as text or integers."
    )


def refuse_rounded(ids: Column, name: str, column: str | None = None) -> None:
    """For ids that have no row to name."""
    if (place := first_rounded(ids)) is not None:
        raise InputError(f"{name}: {rounded_problem(ids[place].as_py(), column)}")


def _has_exponent(content: bytes) -> bool:
    return b"+" in content and (b"e+" in content or b"E+" in content)  # one byte is found far sooner than two


def without_float_marks(text: Column) -> Column:
    """pandas writes the id 7 as 7.0 throughout any column that has a gap. Other columns come back as they are.

    >>> without_float_marks(pa.array(["7.0", ""])).to_pylist()
    ['7', '']
    """
    if is_text(text.type) and all(
        pc.all(pc.match_substring_regex(part, r"^(\d+\.0)?$")).as_py() for part in (text[:100], text)
    ):
        return pc.utf8_slice_codeunits(text, 0, -2)
    return text


def raw_bytes(text: Column) -> bytes:
    """All the cells end to end. A quick search in them lets whole passes over clean columns be skipped."""
    buffers = map(string_buffers, text.chunks if isinstance(text, pa.ChunkedArray) else [text])
    return b"".join(content[offsets[0] : offsets[-1]].data for offsets, content in buffers)


def string_buffers(chunk: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The offsets and bytes behind an array of strings, without a copy."""
    _, offsets, content = chunk.buffers()
    if not len(chunk):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    width = np.int64 if pa.types.is_large_string(chunk.type) else np.int32
    starts = np.frombuffer(offsets, width, len(chunk) + 1, chunk.offset * np.dtype(width).itemsize)
    return starts, np.frombuffer(content or b"", np.uint8)


def guard_formulas(text: Column) -> Column:
    """Put an apostrophe before each cell that a spreadsheet would run.

    >>> guard_formulas(pa.array(["=1+1", "-1", "@ann", "-x"])).to_pylist()
    ["'=1+1", '-1', '@ann', "'-x"]
    """
    risky = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text) if pc.any(risky).as_py() else text


def unguard_formulas(text: Column) -> Column:
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, r"^'('*[=+\-@])", r"\1")


def as_numbers(column: pa.ChunkedArray, decimal: str | None = None, *, comma_likely: bool = False) -> Floats:
    """Floats, NaN where missing. `comma_likely` says that 1.234 may mean a thousand and more.

    >>> as_numbers(pa.chunked_array([["1.234,5", "€ 2", ""]])).tolist()
    [1234.5, 2.0, nan]
    """
    if not (is_text(column.type) and (comma_likely or decimal == ",")):
        try:
            return _cast_in_threads(column)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass
    typed = as_text(column)
    missing = pc.is_in(pc.utf8_lower(typed), pa.array(MISSING))
    text = pc.replace_substring(pc.if_else(missing, "0", typed), "\u2212", "-")
    text = pc.replace_substring_regex(text, r"[\p{Sc}\p{Zs}'’%]|^[A-Z]{3}\s|\s[A-Z]{3}$", "")
    text = pc.replace_substring_regex(text, r"^\((.*)\)$|^(.+)-$", r"-\1\2")
    fits = {mark: np.asarray(pc.match_substring_regex(text, _NUMBER_WITH[mark])) for mark in decimal or ".,"}
    mark = max(fits, key=lambda mark: fits[mark].sum())
    if not fits[mark].all():
        row = int(fits[mark].argmin())
        raise CellError(row, f"{typed[row].as_py()[:60]!r} is not a number like the others. Correct it.")
    if decimal is None and fits[","].all() and fits["."].all():
        marked = np.asarray(pc.match_substring_regex(text, "[.,]" if comma_likely else ","))
        if marked.any():
            row = int(marked.argmax())
            raise CellError(row, f"{typed[row].as_py()!r} can be read in two ways. Name the mark with `decimal`.")
    text = pc.replace_substring(pc.replace_substring(text, "," if mark == "." else ".", ""), ",", ".")
    scale = np.where(np.asarray(pc.ends_with(typed, "%")), 0.01, 1)
    return np.where(np.asarray(missing), np.nan, np.asarray(text.cast(pa.float64())) * scale)


def decimal_mark(column: pa.ChunkedArray) -> str | None:
    """The one that `as_numbers` takes these cells to have, if they show any.

    >>> [decimal_mark(pa.chunked_array([[cell]])) for cell in ("1.234,5", "1.5", "15")]
    [',', '.', None]
    """
    content = raw_bytes(column) if is_text(column.type) else b""
    if b"," in content:
        with suppress(CellError):
            as_numbers(column, ",")
            return ","
    return "." if b"," in content or b"." in content else None


def _cast_in_threads(column: pa.ChunkedArray) -> Floats:
    numbers = np.empty(len(column))

    def cast(block: tuple[int, int]) -> None:
        numbers[slice(*block)] = column[slice(*block)].cast(pa.float64(), safe=False)

    thread_map(cast, even_blocks(len(column), 4))
    return numbers
