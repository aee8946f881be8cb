"""Writing tables, whole or not at all."""

import gzip
import io
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, NodelabelError
from nodelabel.core.progress import progress
from nodelabel.core.threads import thread_count, thread_map
from nodelabel.io import cells
from nodelabel.io.formats.float_text import spell_floats
from nodelabel.io.paths import user_path

FORMATS = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".parquet", ".jsonl", ".xlsx")
CELLS_PER_BATCH = 1 << 18
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_LENGTH = 1_048_576, 16_384, 32_767
GUARD_NOTE = (
    "Cells that a spreadsheet would run as formulas start with an apostrophe, which nodelabel removes on reading. "
    "Parquet and JSONL are exact."
)


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path that replaces `path` once it is whole. After any failure, the earlier file is intact."""
    given = user_path(path)
    final = given.resolve()
    partial = final.with_name(f".partial-{os.urandom(4).hex()}-{final.name[-100:]}")
    try:
        if given.exists() and not given.is_file() and not given.is_dir():  # a pipe or device cannot be replaced
            yield given
            return
        partial.touch(exist_ok=False)
        if final.is_file():
            shutil.copymode(final, partial)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(final)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise NodelabelError(f"{path} could not be written: {cause}. Any earlier file there is intact.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def format_of(path: str | os.PathLike[str]) -> str:
    name = Path(path).name.lower()
    found = next((suffix for suffix in FORMATS if name.endswith(suffix)), None if "." in name else ".csv")
    if found is None:
        raise InputError(f"{path}: cannot write this format. End the name with one of {', '.join(FORMATS)}.")
    return found


def write_table(table: pa.Table, path: str | os.PathLike[str]) -> list[str]:
    """Write in the format that the extension names, and return notes for the user."""
    suffix = format_of(path)
    with atomic_path(path) as partial, progress(f"Writing {Path(path).name}"), partial.open("wb") as file:
        delimiter = "\t" if suffix.startswith(".tsv") else ","
        if suffix == ".parquet":
            from pyarrow import parquet

            parquet.write_table(table, file)
        elif suffix == ".jsonl":
            _write_json_lines(table, file)
        elif suffix == ".xlsx":
            _write_workbook(table, file, path)
        elif suffix.endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                return write_delimited(table, packed, delimiter)
        else:
            return write_delimited(table, file, delimiter)
    return []


def with_times_spelled(table: pa.Table) -> pa.Table:
    """Timestamps as ISO 8601 text in UTC, no finer than each column needs: plain dates where all are midnights."""
    for place, column in enumerate(table.columns):
        if pa.types.is_timestamp(column.type):
            times = np.asarray(column.cast(pa.timestamp("us"), safe=False))
            unit: Any = next(unit for unit in ("D", "s", "ms", "us") if not (times.astype(f"M8[{unit}]") < times).any())
            distinct, which = np.unique(times, return_inverse=True)
            text = np.datetime_as_string(distinct, unit, "UTC" if column.type.tz else "naive")
            table = table.set_column(
                place, table.column_names[place], pa.array(text, mask=np.isnat(distinct)).take(which)
            )
    return table


def write_delimited(table: pa.Table, file: IO[bytes] | gzip.GzipFile, delimiter: str = ",") -> list[str]:
    """UTF-8, quoted only where it must be, with formulas made harmless."""
    table = with_times_spelled(table)
    header = pa.table([[name] for name in table.column_names], table.column_names)
    size = max(1, CELLS_PER_BATCH // max(1, table.num_columns))
    batches = [header, *(table.slice(start, size) for start in range(0, table.num_rows, size))]
    guarded, step = False, 4 * thread_count()
    for first in range(0, len(batches), step):
        for content, has_guards in thread_map(lambda batch: _lines(batch, delimiter), batches[first : first + step]):
            file.write(content)
            guarded |= has_guards
    file.flush()
    return [GUARD_NOTE] if guarded else []


def _lines(batch: pa.Table, delimiter: str) -> tuple[bytes, bool]:
    fields, guarded = [], False
    for column in batch.columns:
        is_float, values = pa.types.is_floating(column.type), column.combine_chunks()
        text = spell_floats(values) if is_float else values.cast(pa.string()).fill_null("")
        if not (is_float or pa.types.is_integer(column.type)):
            content = cells.raw_bytes(text)
            if any(sign in content for sign in b"=+-@"):
                plain, text = text, cells.guard_formulas(text)
                guarded |= text is not plain
            if any(sign in content for sign in b',;\t"\r\n'):  # any delimiter, since a spreadsheet may split on another
                quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
                text = pc.if_else(pc.match_substring_regex(text, '[,;\t"\r\n]'), quoted, text)
        fields.append(text)
    fields[-1] = pc.binary_join_element_wise(fields[-1], "", "\n")
    return cells.raw_bytes(pc.binary_join_element_wise(*fields, delimiter)), guarded


def _python_rows(table: pa.Table) -> Iterator[list[object]]:
    for batch in table.to_batches(10_000):
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            yield [None if value != value else value for value in row]  # NaN is missing


def _write_json_lines(table: pa.Table, file: IO[bytes]) -> None:
    for row in _python_rows(with_times_spelled(table)):
        record = dict(zip(table.column_names, row, strict=True))
        file.write(json.dumps(record, ensure_ascii=False, default=str).encode() + b"\n")


def _write_workbook(table: pa.Table, file: IO[bytes], name: object) -> None:
    import xlsxwriter

    check_sheet_size(name, table.num_rows, table.num_columns)
    content = io.BytesIO()  # a zip file that fails on the disk complains again when it is collected
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        day, moment = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate([table.column_names, *_python_rows(table)]):
            for column, value in enumerate(row):
                if isinstance(value, int | float):
                    sheet.write(number, column, value)
                elif isinstance(value, datetime) and value.year > 1900:  # a sheet has no earlier dates
                    sheet.set_column(column, column, 19)
                    sheet.write_datetime(number, column, value, day if value.time() == time.min else moment)
                elif value is not None:
                    if len(str(value)) > SHEET_CELL_LENGTH:
                        raise InputError(f"{name}: a cell is longer than a sheet allows. Write CSV or Parquet instead.")
                    sheet.write_string(number, column, str(value))
    file.write(content.getbuffer())


def check_sheet_size(name: object, rows: int, columns: int = 1) -> None:
    if rows >= SHEET_ROWS or columns > SHEET_COLUMNS:
        raise InputError(
            f"{name}: a table of {rows:,} rows is larger than a sheet can be. Write CSV or Parquet instead."
        )
