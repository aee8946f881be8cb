"""A Spark DataFrame of messages or payments to Transactions. Only its distinct names and types leave the cluster."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute as pc
from pyspark.sql import functions as sql
from pyspark.sql import types

from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.columns.log_columns import LogColumns, find_log_columns, number_kinds
from nodelabel.io.columns.recipients import People, find_people
from nodelabel.io.dates import DAY, MINUTE, UNREAD, Precision, number_precision, number_unit
from nodelabel.io.edge_list import LARGEST_WEIGHT
from nodelabel.io.table import Table
from nodelabel.io.transactions import MAIL_KINDS, NOBODY, Transactions
from nodelabel.records.spark import read_source

SAMPLE_ROWS = 1000
_ZONED = r":\d\d(\.\d*)? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)$"


def read_spark_log(engine: Any, data: Any, options: Mapping[str, Any], aliases: Mapping[str, str]) -> Transactions:
    name, frame = (data, read_source(engine.session, data)) if isinstance(data, str) else ("the DataFrame", data)
    sample = Table(name, frame.limit(SAMPLE_ROWS).toArrow())
    if not len(sample):
        raise InputError(f"{name} has no records. Check that it is the right one.")
    columns = find_log_columns(sample, options)
    refuse_rounded(name, frame, columns.sender, columns.recipient, *columns.copies)
    frame, field = _plainly_named(frame)

    time, local, counted = _times(sample, columns, field)
    amounts = {f"amount{place}": _amount(sample, field[name], name) for place, name in enumerate(columns.amounts)}
    lists = [_names(field[column]) for column in (columns.recipient, *columns.copies)]
    optional = {"kind": columns.kind, "id": columns.message, "subject": columns.subject}
    rows = frame.withColumns(
        {"sender": _text(field[columns.sender]), "time": time, "local": local, **amounts}
        | {f"list{place}": names for place, names in enumerate(lists)}
        | {role: _text(field[column]) for role, column in optional.items() if column}
        | {"row": sql.monotonically_increasing_id()}
    )
    raw_time = sql.trim(_text(field[columns.time]))
    weight = amounts[f"amount{columns.amounts.index(columns.weight)}"] if columns.weight else sql.lit(0)
    facts = rows.agg(
        sql.count("*"),
        sql.count("time"),
        sql.count_if(sql.col("time").isNull() & ~sql.lower(raw_time).isin(*cells.MISSING)),
        sql.bool_or(sql.col("local") % DAY != 0),
        sql.bool_or(sql.col("local") != sql.col("time")),
        sql.count_if(sql.trim(sql.col("sender")) == ""),
        sql.count_if(~sql.coalesce(weight.between(0, LARGEST_WEIGHT), sql.lit(False))),
    ).first()
    count, dated, broken, has_clock, zoned, without_sender, bad_weights = facts
    if broken > dated:
        raise InputError(
            f"{name}: on Spark, the column {columns.time!r} must hold timestamps, ISO dates or epoch times."
        )
    if without_sender:
        raise InputError(f"{name}: {without_sender:,} rows have an empty {columns.sender!r}. Filter them out.")
    if bad_weights:
        raise InputError(f"{name}: {bad_weights:,} weights are negative or missing. Use `weight_column='none'`.")
    precision: Precision = "count" if counted else "clock" if has_clock else "day"

    rows, kinds = _with_kinds(engine.session, rows, columns)
    message = _message(columns, precision, kinds)
    shared = {
        "time": sql.coalesce("time", UNREAD + sql.col("row")),
        **(
            {"offset": sql.coalesce((sql.col("local") - sql.col("time")) / MINUTE, sql.lit(0)).cast("short")}
            if zoned
            else {}
        ),
        **({} if message is None else {"message": message}),
    }
    rows = rows.withColumns(shared)
    rows, people = _with_people(engine.session, rows, len(lists), columns, aliases)
    rows = rows.select("sender", "recipient", *shared, *(["kind"] if kinds else []), *amounts)
    engine.keep(engine.frame(rows))
    return Transactions(
        name,
        people.ids,
        rows,
        precision,
        kinds,
        columns.amounts,
        columns.weight,
        columns.payments,
        timed_by_id=bool(columns.message) and not columns.payments,
        display_names=people.display_names,
        counts={"rows": count, "aliases_merged": people.aliases_met},
    )


def refuse_rounded(name: str, frame: Any, *columns: str) -> None:
    """Refuse ids that have lost digits. Only the most suspect value of each column leaves the cluster."""
    frame, field = _plainly_named(frame)
    suspects = [sql.max(_suspect(sql.col(field[column].name), field[column].dataType)) for column in columns]
    for column, suspect in zip(columns, frame.agg(*suspects).toArrow().columns, strict=True):
        cells.refuse_rounded(suspect, name, column)


def _suspect(column: Any, kind: Any) -> Any:
    if isinstance(kind, types.ArrayType):
        return sql.array_max(sql.transform(column, lambda item: _suspect(item, kind.elementType)))
    if isinstance(kind, types.FractionalType):
        return sql.when(~sql.isnan(column), sql.abs(column))
    return sql.when(column.rlike(cells.ROUNDED), column) if isinstance(kind, types.StringType) else sql.lit("")


def _plainly_named(frame: Any) -> tuple[Any, dict[str, Any]]:
    """And each column's field, by its old name. Users' names may hold dots and backticks, which Spark would parse."""
    renamed = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
    return renamed, dict(zip(frame.columns, renamed.schema.fields, strict=True))


def _spelled(column: Any, kind: Any) -> Any:
    """As `cells.as_strings` spells it: 7.0 is "7", and missing is empty."""
    text = column.cast("string")
    if isinstance(kind, types.FractionalType):
        whole = column.try_cast("long")
        text = sql.when(whole == column, whole.cast("string")).when(~sql.isnan(column), text)
    return sql.coalesce(text, sql.lit(""))


def _text(field: Any) -> Any:
    return _spelled(sql.col(field.name), field.dataType)


def _names(field: Any) -> Any:
    if not isinstance(field.dataType, types.ArrayType):
        return sql.array(_text(field))
    names = sql.transform(field.name, lambda item: _spelled(item, field.dataType.elementType))
    return sql.when(sql.size(names) > 0, names).otherwise(sql.array(sql.lit("")))


def _times(sample: Table, columns: LogColumns, field: Mapping[str, Any]) -> tuple[Any, Any, bool]:
    """UTC and local microseconds, and whether they count from an unknown start."""
    column, kind = sql.col(field[columns.time].name), field[columns.time].dataType
    if columns.clock:
        column, kind = sql.concat_ws(" ", column, field[columns.clock].name), types.StringType()
    elif isinstance(kind, types.NumericType) or (
        isinstance(kind, types.StringType) and sample.is_numeric(columns.time)
    ):
        typical = float(np.nanmedian(np.append(sample.numbers(columns.time), [])))
        if 19_000_000 < typical < 21_000_000 or 1.9e13 < typical < 2.1e13:
            raise InputError(f"{sample.name}: on Spark, convert dates such as 20011231 with to_timestamp first.")
        time = sql.round(column.try_cast("double") * number_unit(typical)).try_cast("long")
        return time, time, number_precision(typical) == "count"
    # A Spark timestamp is an instant, and its clock is that of the session's time zone.
    local = sql.timestamp_diff(
        "MICROSECOND", sql.lit("1970-01-01").cast("timestamp_ntz"), column.try_cast("timestamp_ntz")
    )
    instant = sql.unix_micros(column.try_cast("timestamp"))
    if isinstance(kind, types.StringType):
        return sql.when(column.rlike(_ZONED), instant).otherwise(local), local, False
    return instant if isinstance(kind, types.TimestampType) else local, local, False


def _amount(sample: Table, field: Any, name: str) -> Any:
    """Text that is no plain number fails the cast, and so the job, rather than going missing."""
    column = sql.col(field.name)
    if isinstance(field.dataType, types.StringType):
        column = sql.when(~sql.lower(sql.trim(column)).isin(*cells.MISSING), column)
    problem = sql.concat(
        sql.lit(f"{sample.name}: in the column {name!r}, '"), column, sql.lit("' is not a plain number.")
    )
    number = column.try_cast("double")
    number = sql.when(column.isNotNull() & number.isNull(), sql.raise_error(problem)).otherwise(number)
    return sql.when(~sql.isnan(number), number)


def _with_kinds(session: Any, rows: Any, columns: LogColumns) -> tuple[Any, tuple[str, ...]]:
    if columns.copies or not columns.kind:
        return rows, MAIL_KINDS if columns.copies else ()
    spellings = rows.groupBy("kind").count().toArrow()
    kinds, numbers = number_kinds(spellings["kind"].to_pylist(), spellings["count"].to_pylist())
    lookup = session.createDataFrame(pa.table({"kind": spellings["kind"], "number": pa.array(numbers, pa.int32())}))
    return rows.join(sql.broadcast(lookup), "kind").drop("kind").withColumnRenamed("number", "kind"), kinds


def _message(columns: LogColumns, precision: Precision, kinds: tuple[str, ...]) -> Any:
    """What tells messages apart, beyond their sender and time. A 63-bit hash stands in for a text."""
    separate = columns.payments or precision != "clock"
    if columns.message:
        text = sql.btrim(sql.col("id"), sql.lit("<> "))
        missing = -1 - sql.col("row") if separate else sql.lit(-1)
        return sql.when(sql.lower(text).isin(*cells.MISSING), missing).otherwise(
            sql.shiftrightunsigned(sql.xxhash64(text), 1)
        )
    if separate:
        return sql.col("row")
    parts = [sql.trim("subject")] * bool(columns.subject) + [sql.col("kind")] * (kinds not in ((), MAIL_KINDS))
    return sql.xxhash64(*parts) if parts else None


def _with_people(
    session: Any, rows: Any, lists: int, columns: LogColumns, aliases: Mapping[str, str]
) -> tuple[Any, People]:
    """One row for each recipient, with nodes for names. The driver splits the distinct cells, as it would a file's."""
    parts = [rows.withColumn("cell", sql.explode(f"list{place}")) for place in range(lists)]
    if columns.copies:
        parts = [part.withColumn("kind", sql.lit(min(place, 1))) for place, part in enumerate(parts)]
    blank = sql.trim(sql.concat_ws("", *(f"list{place}" for place in range(lists)))) == ""
    rows = reduce(lambda one, other: one.unionByName(other), parts)
    rows = rows.filter((sql.trim("cell") != "") | (blank & (sql.col("kind") == 0 if columns.copies else sql.lit(True))))
    names = rows.select(sql.col("sender").alias("cell"), sql.lit(True).alias("sends"))
    names = names.union(rows.select("cell", sql.lit(False))).groupBy("cell").agg(sql.bool_or("sends")).toArrow()
    typed = names["cell"].combine_chunks()
    people = find_people(cells.as_text(typed), np.asarray(names[1]), columns, aliases)
    places, nodes = people.expand(np.arange(len(typed)))
    senders = pa.table({"sender": typed, "number": people.first}).filter(pc.cast(names[1], pa.bool_()))
    recipients = pa.table({"cell": typed.take(places), "recipient": pa.array(nodes, pa.int32())})
    rows = rows.join(session.createDataFrame(senders), "sender").drop("sender").withColumnRenamed("number", "sender")
    return rows.join(session.createDataFrame(recipients), "cell", "left").fillna(NOBODY, ["recipient"]), people
