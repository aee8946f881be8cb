"""Tables that are already in memory."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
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
        arrow = pa.table(source)
        arrow = arrow.rename_columns(column_names(arrow.column_names, arrow.num_columns))
        fields = [
            field.with_type(pa.large_string()) if pa.types.is_string_view(field.type) else field
            for field in arrow.schema
        ]
        return Table(name, arrow.cast(pa.schema(fields)))
    if isinstance(source, Mapping):
        if any(isinstance(value, Mapping) for value in source.values()):
            raise InputError(f"{name} holds nested objects, not a table. Give a list of records, one for each row.")
        if not all(map(is_column, source.values())):
            return _from_columns(name, None, [list(source), list(source.values())])
        return _from_columns(name, list(map(str, source)), list(source.values()))
    if isinstance(source, np.ndarray) and source.ndim in (1, 2):
        source = source.A if isinstance(source, np.matrix) else source
        lies_flat = source.ndim == 2 and len(source) == 2 and source.shape[1] > 4  # as an edge index does
        return _from_columns(name, None, list(source if lies_flat else np.atleast_2d(source.T)))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"{name} is of type {type(source).__name__}. Give a path, a data frame or a list of rows.")
    rows = list(source)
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
