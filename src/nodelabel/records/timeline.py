"""A log's records in order of time, for features that must not look ahead."""

from __future__ import annotations

from collections.abc import Iterator

import narwhals as nw
import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Relation
from nodelabel.io.dates import UNREAD
from nodelabel.io.edge_list import SIGN_NAMES
from nodelabel.io.table import name_key
from nodelabel.records.deliveries import Deliveries


def timeline(deliveries: Deliveries, directed: bool, *, undated: bool = False) -> Iterator[Relation]:
    """One relation for each type of record. It needs a recipient and, unless `undated`, a time."""
    log, delivered = deliveries.log, deliveries.delivered
    order = ["time", "sender", "recipient", *["kind"] * bool(log.kinds), *log.amount_columns.values()]
    if undated:
        delivered = delivered.with_columns(
            time=nw.when(deliveries.dated).then("time").otherwise(nw.lit(UNREAD, nw.Int64))
        )
    else:
        delivered = delivered.filter(deliveries.dated)
    table = deliveries.engine.collect(delivered.select(order).sort(order))
    columns = {name: np.asarray(table[name]) for name in order}
    names = [*log.kinds, "other"] if log.kinds and columns["kind"].max(initial=0) >= len(log.kinds) else log.kinds
    for number, name in enumerate(names or ["record"]):
        rows = columns["kind"].clip(max=len(log.kinds)) == number if len(names) > 1 else slice(None)
        amounts = {name: columns[column][rows] for name, column in log.amount_columns.items()}
        filled = {name: values for name, values in amounts.items() if not np.isnan(values).all()}
        ends = columns["sender"][rows], columns["recipient"][rows]
        yield Relation(name or "record", *ends, amounts.get(log.weight or ""), directed, columns["time"][rows], filled)


def ends_by_type(deliveries: Deliveries) -> list[tuple[Ints | int, Ints]]:
    """The type and the node of each sender, and of each recipient. Those of the rarest types are one more type."""
    log, ends = deliveries.log, []
    for end in ("sender", "recipient"):
        rows = log.rows
        if not isinstance(rows, pa.Table):
            rows = deliveries.engine.collect(
                deliveries.engine.frame(rows).select(end, *["kind"] * bool(log.kinds)).unique()
            )
        ends.append((np.asarray(rows["kind"]).clip(max=len(log.kinds)) if log.kinds else 0, np.asarray(rows[end])))
    return ends


def signed_column(deliveries: Deliveries) -> str | None:
    """The amount, such as a rating, whose sign tells praise from blame."""
    for name, column in deliveries.log.amount_columns.items():
        if name_key(name) in SIGN_NAMES:
            least = deliveries.engine.collect(deliveries.engine.frame(deliveries.log.rows).select(nw.col(column).min()))
            if (least[0][0].as_py() or 0) < 0:
                return name
    return None


def first_times(deliveries: Deliveries) -> Floats:
    """For each of the log's ids, the time of its first record, or NaN."""
    rows, first = deliveries.delivered.filter(deliveries.dated), np.full(len(deliveries.log.ids), np.nan)
    for end in ("sender", "recipient"):
        earliest = deliveries.engine.collect(rows.group_by(end).agg(nw.col("time").min()))
        nodes = np.asarray(earliest[end])
        first[nodes] = np.fmin(first[nodes], np.asarray(earliest["time"]))
    return first
