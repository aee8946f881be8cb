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

from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns.kinds import named_kinds, possible_sides
from nodelabel.io.columns.log_columns import LogColumns, find_log_columns, number_kinds
from nodelabel.io.columns.recipients import People, find_people
from nodelabel.io.date_text import ZONES
from nodelabel.io.dates import (
    DAY,
    MINUTE,
    SECOND,
    UNREAD,
    Precision,
    number_precision,
    number_unit,
    read_date_text,
    read_times,
)
from nodelabel.io.edge_list import LARGEST_WEIGHT, Sides
from nodelabel.io.table import Table, name_key
from nodelabel.io.transactions import MAIL_KINDS, NOBODY, Transactions
from nodelabel.records.spark import read_source

SAMPLE_ROWS = 1000
_SWAPPABLE = r"^(0?[1-9]|1[0-2])[-/.](0?[1-9]|1[0-2])[-/.]\d\d"
_ISO = (
    r"(?i)^\s*(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)"
    r"(?:(?<=:\d\d|\.\d{1,9}) ?([a-z]{1,5})?(?:([+-])(\d\d):?(\d\d)?)?)?\s*$"
)


def read_spark_log(engine: Any, data: Any, options: Mapping[str, Any], aliases: Mapping[str, str]) -> Transactions:
    if options.get("header") is False or options.get("decimal") == ",":
        raise InputError("On Spark a table needs a header and decimal points. Give a plain path, which is read here.")
    is_url = isinstance(data, str)
    name, frame = (
        (data, read_source(engine.session, data, options.get("encoding"))) if is_url else ("the DataFrame", data)
    )
    sample = Table(name, frame.limit(SAMPLE_ROWS).toArrow())
    if not len(sample):
        raise InputError(f"{name} has no records. Check that it is the right one.")
    columns = find_log_columns(sample, options)
    if columns.ends.basis == "values" or (columns.ends.basis == "position" and len(sample.columns) > 3):
        raise InputError(f"{name}: on Spark, name the ends with `source_column` and `target_column`.")
    refuse_rounded(name, frame, columns.sender, columns.recipient, *columns.copies)
    frame, field = _plainly_named(frame)

    kinds_of_node = _kinds_of_node(name, frame, field, columns, options)
    time, local, counted = _times(sample, columns, field, in_utc=is_url)
    amounts = {f"amount{place}": _amount(sample, field[name], name) for place, name in enumerate(columns.amounts)}
    lists = [_names(field[column]) for column in (columns.recipient, *columns.copies)]
    optional = {"kind": columns.kind, "id": columns.message, "subject": columns.subject}
    rows = frame.withColumns(
        {"sender": _text(field[columns.sender]), "time": time, "local": local, **amounts}
        | {f"list{place}": names for place, names in enumerate(lists)}
        | {role: _text(field[column]) for role, column in optional.items() if column}
        | {"row": sql.monotonically_increasing_id()}
    )
    raw_time = sql.trim(sql.concat_ws(" ", *(_text(field[c]) for c in (columns.time, columns.clock) if c)))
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
    unread = rows.filter(sql.col("time").isNull()).select(raw_time).distinct().limit(SAMPLE_ROWS)
    if broken > dated or (broken and _holds_a_date(unread.toArrow()[0])):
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
    rows, people = _with_people(engine.session, name, rows, len(lists), columns, aliases)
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
        notes=(*columns.notes, *people.notes),
        sides=kinds_of_node,
        columns=columns.uses,
    )


def _holds_a_date(texts: pa.ChunkedArray) -> bool:
    """Whether the local reader would take one of the times that Spark left unread."""
    is_read = (read_date_text(texts, refuse=False).utc != UNREAD).any()
    return bool(is_read or pc.any(pc.match_substring_regex(texts, _SWAPPABLE)).as_py())


def _kinds_of_node(
    name: str, frame: Any, field: Mapping[str, Any], columns: LogColumns, options: Mapping[str, Any]
) -> Sides | None:
    if columns.types:
        raise InputError(
            f"{name}: on Spark, start each id with its kind and drop {examples(columns.types)}, "
            "or if the nodes are of one kind, use `two_mode=False`."
        )
    if (kinds := named_kinds(columns.ends.columns, options)) is None:
        return None if options.get("two_mode") is False else possible_sides(columns.ends.columns)
    sources, targets = (frame.select(sql.explode(_names(field[end]))) for end in columns.ends.columns)
    if not sources.intersect(targets).isEmpty():
        raise InputError(
            f"{name}: {examples(columns.ends.columns)} are two kinds of node with the same ids. On Spark, start each "
            "id with its kind first, or if they are one kind, use `two_mode=False`."
        )
    return Sides(kinds)


def refuse_untidy(name: str, frame: Any, column: str) -> None:
    """Refuse names that the local reader would split or spell otherwise, where Spark takes them as they are."""
    frame, field = _plainly_named(frame)
    odd = frame.select(sql.trim(_text(field[column])).alias("cell")).filter(sql.col("cell").rlike(r"[^ -~]|[;|@]|^0x"))
    typed = odd.distinct().toArrow()["cell"]
    _refuse_lost_letters(name, typed)
    differs = pc.or_(pc.not_equal(cells.as_ids(cells.as_text(typed)), typed), pc.match_substring_regex(typed, "[;|]"))
    if differs := typed.filter(differs).to_pylist():
        raise InputError(
            f"{name}: on Spark, give one name a row, with addresses in lower case and accents composed. "
            f"The column {column!r} has {examples(sorted(differs))}."
        )


def _refuse_lost_letters(name: str, typed: cells.Column) -> None:
    """Spark puts one sign in the place of any byte that it cannot decode, which would make two ids one."""
    if lost := typed.filter(pc.match_substring(typed, "\ufffd"))[:3].to_pylist():
        raise InputError(
            f"{name}: ids such as {examples(lost)} have lost letters. Name the `encoding`, or save as UTF-8."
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


def _times(sample: Table, columns: LogColumns, field: Mapping[str, Any], in_utc: bool) -> tuple[Any, Any, bool]:
    """UTC and local microseconds, and whether they count from an unknown start."""
    column, kind = sql.col(field[columns.time].name), field[columns.time].dataType
    if columns.clock:
        column, kind = sql.concat_ws(" ", column, field[columns.clock].name), types.StringType()
    elif isinstance(kind, types.NumericType) or (
        isinstance(kind, types.StringType) and sample.is_numeric(columns.time)
    ):
        typical = float(np.nanmedian(np.append(sample.numbers(columns.time), [])))
        here = read_times(sample.arrow[columns.time], named_date="date" in name_key(columns.time)).utc
        if (np.abs(here - sample.numbers(columns.time) * number_unit(typical))[here != UNREAD] > 1000).any():
            raise InputError(f"{sample.name}: on Spark, convert dates such as 20011231 or 37256 to timestamps first.")
        time = sql.round(column.try_cast("double") * number_unit(typical)).try_cast("long")
        return time, time, number_precision(typical) == "count"
    if isinstance(kind, types.StringType):
        return *_from_text(column), False
    if not isinstance(kind, types.TimestampType):
        return _wall_clock(column), _wall_clock(column), False
    # A Spark timestamp is an instant. In a DataFrame its clock is that of the session's time zone.
    return sql.unix_micros(column), sql.unix_micros(column) if in_utc else _wall_clock(column), False


def _wall_clock(column: Any) -> Any:
    """From its parts: Spark's own differences pass through the session's zone, which skips an hour each spring."""
    clock = column.try_cast("timestamp_ntz")
    minutes = (sql.unix_date(clock.cast("date")).cast("long") * 24 + sql.hour(clock)) * 60 + sql.minute(clock)
    return minutes * MINUTE + (sql.extract(sql.lit("SECOND"), clock) * SECOND).cast("long")


def _from_text(column: Any) -> tuple[Any, Any]:
    """The zone is taken off by hand. Spark would read PST as summer time in July, and use the session's for none."""
    clock, zone, sign, hours, minutes = (sql.regexp_extract(column, _ISO, group) for group in range(1, 6))
    zones = sql.create_map(*(sql.lit(item) for pair in ZONES.items() for item in pair))
    named = 60 * sql.coalesce(sql.try_element_at(zones, sql.lower(zone)), sql.lit(0))
    written = 60 * hours.try_cast("int") + sql.coalesce(minutes.try_cast("int"), sql.lit(0))
    offset = sql.when(sign == "+", written).when(sign == "-", -written).otherwise(named)
    local = sql.when(~sql.lower(zone).isin("am", "pm", "a", "p"), _wall_clock(sql.upper(clock)))
    return local - offset.cast("long") * MINUTE, local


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
    parts += [sql.col(f"amount{place}").cast("string") for place in range(len(columns.amounts))]
    return sql.xxhash64(*parts) if parts else None


def _with_people(
    session: Any, name: str, rows: Any, lists: int, columns: LogColumns, aliases: Mapping[str, str]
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
    _refuse_lost_letters(name, typed)
    if floats := typed.filter(pc.match_substring_regex(typed, r"^\d+\.0$"))[:3].to_pylist():
        raise InputError(f"{name}: ids such as {examples(floats)} are written as floats. On Spark, cast them to long.")
    people = find_people(cells.as_text(typed), np.asarray(names[1]), columns, aliases)
    places, nodes = people.expand(np.arange(len(typed)))
    senders = pa.table({"sender": typed, "number": people.first}).filter(pc.cast(names[1], pa.bool_()))
    recipients = pa.table({"cell": typed.take(places), "recipient": pa.array(nodes, pa.int32())})
    rows = rows.join(session.createDataFrame(senders), "sender").drop("sender").withColumnRenamed("number", "sender")
    return rows.join(session.createDataFrame(recipients), "cell", "left").fillna(NOBODY, ["recipient"]), people
