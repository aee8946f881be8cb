"""Tables that are already in memory."""

from collections.abc import Iterable, Mapping, Sized
from datetime import datetime
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.io.cells import is_list
from nodelabel.io.formats.float_text import spell_float
from nodelabel.io.formats.header import column_names
from nodelabel.io.table import Table


def library_of(value: object) -> set[str]:
    """The packages that define a value's type and its bases. Asking so imports none of them."""
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def table_from_object(source: Any, name: str) -> Table:
    """From a data frame, Arrow table, series, array, mapping of columns, or list of rows or records."""
    if "pandas" in library_of(source):
        return _from_pandas(source, name)
    if "polars" in library_of(source):
        return _from_polars(source, name)
    if "networkx" in library_of(source):  # a view of edges or nodes
        source = list(source() if callable(source) else source)  # uncalled, a multigraph's view adds each edge's key
    if isinstance(source, pa.Array | pa.ChunkedArray):
        return _from_columns(name, None, [source])
    if hasattr(source, "__arrow_c_stream__"):
        return Table(name, without_views(pa.table(source)))
    if isinstance(source, Mapping):
        if (
            any(isinstance(value, Mapping) for value in source.values())
            or len(set(map(is_column, source.values()))) > 1
        ):
            raise InputError(f"{name} holds nested objects, not a table. Give a list of records, one for each row.")
        are_columns = all(map(is_column, source.values()))
        if not are_columns or _are_adjacency_lists(source):
            values = [list(value) if are_columns else value for value in source.values()]
            return _from_columns(name, None, [list(source), values])
        return _from_columns(name, list(map(str, source)), list(source.values()))
    if isinstance(source, np.ndarray) and source.ndim in (1, 2):
        source = source.A if isinstance(source, np.matrix) else source
        lies_flat = source.ndim == 2 and _lies_flat(*source.shape)
        return _from_columns(name, None, list(source if lies_flat else np.atleast_2d(source.T)))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"{name} is of type {type(source).__name__}. Give a path, a data frame or a list of rows.")
    rows = list(source)
    if _are_columns(rows, in_tuple=isinstance(source, tuple)):
        return _from_columns(name, None, [list(row) if isinstance(row, tuple | range) else row for row in rows])
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return _from_columns(name, list(map(str, keys)), [[row.get(key) for row in rows] for key in keys])
    rows = [row if isinstance(row, tuple | list | np.ndarray) else (row,) for row in rows]
    if rows and all(len(row) == 3 and isinstance(row[2], Mapping) for row in rows):  # networkx's edges with data
        rows = [(first, second, data.get("weight", 1)) for first, second, data in rows]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"{name}, row {number}: {len(row)} fields where the first has {len(rows[0])}.")
    return _from_columns(name, None, [list(column) for column in zip(*rows, strict=True)])


def without_views(arrow: pa.Table) -> pa.Table:
    """With distinct column names, and without the views of strings that most of Arrow's functions refuse."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if is_list(kind) and pa.types.is_string_view(kind.value_type):
            return pa.large_list(pa.large_string())
        return pa.large_string() if pa.types.is_string_view(kind) else kind

    names = column_names(arrow.column_names, arrow.num_columns)
    columns = [column.cast(plain(column.type)) for column in arrow.columns]
    return pa.table(columns, names, metadata=arrow.schema.metadata)


def _lies_flat(height: int, width: int) -> bool:
    """As an edge index does: the sources, the targets and perhaps the weights, each as one long row."""
    return (height == 2 and width > 4) or (height == 3 and width > 20)


def _are_columns(items: list[Any], in_tuple: bool) -> bool:
    """Whether these are (sources, targets), and not two rows. A row mixes ids with weights or times."""
    if len(items) not in (2, 3) or not all(is_column(item) and isinstance(item, Sized) for item in items):
        return False
    if any(isinstance(item, list | tuple) and len(set(map(type, item[:100]))) > 1 for item in items[:2]):
        return len(items[0]) > 20
    are_arrays = not isinstance(items[0], list | tuple)
    are_long_lists = isinstance(items[0], list) and len(items[0]) > len(items)
    return _lies_flat(len(items), len(items[0])) or (in_tuple and (are_arrays or are_long_lists))


def _are_adjacency_lists(lists: Mapping[Any, Any]) -> bool:
    """Columns are equally long, and seldom hold each other's names."""
    if not all(isinstance(value, list | set | tuple) for value in lists.values()):
        return False
    names = set(map(spell, lists))
    named = {spell(item) for value in lists.values() for item in islice(value, 500)}
    return len(names & named) > (0 if len(set(map(len, lists.values()))) > 1 else max(2, len(names) / 2))


def is_column(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def column_of(values: Any) -> pa.Array | pa.ChunkedArray:
    """An Arrow column. Values of mixed types become text, each spelled as it would be alone."""
    if isinstance(values, list) and values and isinstance(values[0], datetime) and values[0].tzinfo:
        return pa.array([spell(value) for value in values])  # Arrow would give them all the first one's zone
    kind = getattr(values, "dtype", None)
    if "pandas" in library_of(kind) and str(getattr(kind, "categories", values).dtype).startswith("interval"):
        return pa.array([spell(value) for value in values.astype(object)], pa.string())  # as pd.cut gives
    try:
        return values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        if any(isinstance(value, list | set | frozenset) for value in values):
            lists = [value if is_column(value) else [value] if spell(value) else None for value in values]
            return pa.array(
                [items if items is None else list(map(spell, items)) for items in lists], pa.list_(pa.string())
            )
        return pa.array([spell(value) for value in values], pa.string())


def spell(value: Any) -> str:
    """A Python value as an id or label.

    >>> spell(7.0), spell(None), spell(float("nan")), spell((0, 1))
    ('7', '', '', '(0, 1)')
    """
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else spell_float(value)
    if value is None or (not isinstance(value, Real) and type(value).__name__ == "NAType"):
        return ""
    return str(value).encode(errors="backslashreplace").decode()  # UTF-8 cannot hold half an emoji


def _from_polars(source: Any, name: str) -> Table:
    source = source.collect() if hasattr(source, "collect") else source
    frame = source.to_frame() if hasattr(source, "to_frame") else source
    # Arrow has no integers of 128 bits, and text keeps all their digits.
    wide = [column for column in frame.get_columns() if "Int128" in str(column.dtype)]
    as_text = [column.cast(list[str] if hasattr(column.dtype, "inner") else str) for column in wide]
    return Table(name, frame.with_columns(as_text).to_arrow())


def _from_pandas(source: Any, name: str) -> Table:
    if source.ndim == 1:
        return _from_columns(name, None, [source])
    if any(level is not None and level not in source.columns for level in source.index.names):
        source = source.reset_index()
    named = any(isinstance(column, str) for column in source.columns)
    columns = [column for _, column in source.items()]
    return _from_columns(name, list(map(str, source.columns)) if named else None, columns)


def _from_columns(name: str, header: list[str] | None, columns: list[Any]) -> Table:
    arrays = [column_of(column) for column in columns]
    if len(set(map(len, arrays))) > 1:
        raise InputError(f"{name}: the columns differ in length. Give each one value for each row.")
    return Table(
        name, pa.table(arrays, column_names(header and list(map(spell, header)), len(arrays))), header is not None
    )
