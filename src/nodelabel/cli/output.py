"""Where a command's result goes."""

from __future__ import annotations

import json
import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli.spelling import with_flags
from nodelabel.core.errors import InputError, counted
from nodelabel.io.paths import user_path
from nodelabel.io.terminal import printable

if TYPE_CHECKING:
    import pyarrow as pa

    from nodelabel.results.result import Result

ROWS_AT_A_TERMINAL = 40


def deliver(
    compute: Callable[[], Result],
    *,
    inputs: Iterable[object],
    out: str | None,
    as_json: bool,
    report: str | None = None,
    more_formats: tuple[str, ...] = (),
) -> None:
    """Check the destinations, compute the result, and write its table, report and summary."""
    out = None if out == "-" else out
    check_destinations([out, report], inputs)
    if out and not out.lower().endswith(more_formats):
        from nodelabel.io.formats.output import format_of

        format_of(out)
    if report:
        from nodelabel.report import check_report_name

        check_report_name(report)
    result = compute()
    notes: list[str] = []
    if out:
        notes = [*result.write(out), f"Wrote {counted(len(result), 'rows')} to {out}."]
    elif not as_json and sys.stdout.isatty():
        _print_table(result.terminal_table())
    elif not as_json:
        from nodelabel.io.formats.output import write_delimited

        notes = write_delimited(result.table, sys.stdout.buffer)
    if report:
        result.report(report)
        notes.append(f"Wrote the report to {report}.")
    print_summary(result, as_json, notes)


def print_summary(result: Result, as_json: bool, notes: Iterable[str] = (), *, err: bool = True) -> None:
    """Print the result's summary, with some more notes: as JSON to standard output, or else in sentences."""
    if not as_json:
        for line in [*result.summary_lines(), *notes]:
            click.echo(printable(with_flags(line)), err=err)
        return
    summary = result.summary | {"notes": [*result.summary.get("notes", []), *notes]}
    spelled = {key: [with_flags(line) for line in summary[key]] for key in ("notes", "warnings") if key in summary}
    click.echo(json.dumps(summary | spelled, allow_nan=False))


def check_destinations(outputs: Iterable[str | Path | None], inputs: Iterable[object]) -> None:
    """Refuse, before any long work, a destination that is an input, is named twice or has no folder."""
    paths = [user_path(output) for output in outputs if output]
    sources = [status for source in inputs for status in _files_of(source)] if any(map(Path.exists, paths)) else []
    for path in paths:
        if path.exists() and any(os.path.samestat(path.stat(), source) for source in sources):
            raise InputError(f"{path} is an input, and would be overwritten. Name another file for the output.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs name the same file. Give each its own.")


def _files_of(source: object) -> list[os.stat_result]:
    """The regular files behind an input, which may be standard input, a folder of parts or a pattern."""
    from nodelabel.io.formats.file_sets import file_set

    if not isinstance(source, str | Path):
        return []
    files = file_set(source)
    with suppress(OSError):
        paths = files.parts if files else [user_path(source)]
        found = [os.fstat(0)] if source == "-" else [path.stat() for path in paths]
        return [status for status in found if stat.S_ISREG(status.st_mode)]
    return []


def loaded_for_sheet(
    data: str, labels: str | None, settings: dict[str, Any], out: str | None, *, one_class_ok: bool = False
) -> tuple[Any, Any, dict[str, Any]]:
    """The arguments of a verb that answers for each unlabelled node, once it is known that a workbook can hold them."""
    if not (out and out.lower().endswith(".xlsx")) or settings.get("model") or settings.get("stream"):
        return data, labels, settings
    from nodelabel.dataset.load import load_target
    from nodelabel.dataset.options import ReadOptions
    from nodelabel.io.formats.output import check_sheet_size
    from nodelabel.model.model import rows_to_answer

    reading: Any = {name: value for name, value in settings.items() if name in ReadOptions.__annotations__}
    dataset, known = load_target(data, labels, reading, one_class_ok=one_class_ok)
    check_sheet_size(out, len(rows_to_answer(dataset, known)))
    return dataset, known, {name: value for name, value in settings.items() if name not in reading}


def _print_table(table: pa.Table) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from nodelabel.io.formats.output import with_times_spelled

    console, table = Console(), with_times_spelled(table)
    widths = accumulate(max(len(name), 7) + 3 for name in table.column_names)
    columns = table.columns[: max(2, sum(width < console.width for width in widths))]
    view = Table(box=SIMPLE_HEAD)
    for name in table.column_names[: len(columns)]:
        view.add_column(Text(printable(name)), overflow="fold")
    for row in zip(*(column[:ROWS_AT_A_TERMINAL].to_pylist() for column in columns), strict=True):
        view.add_row(*(Text(_cell(value)) for value in row))
    if table.num_rows > ROWS_AT_A_TERMINAL or len(columns) < table.num_columns:
        view.caption = f"Shortened from {table.num_rows:,} x {table.num_columns} cells. Use --out for all."
    console.print(view)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None else printable(str(value))
