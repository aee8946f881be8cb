"""A log's records in order of time, for features that must not look ahead."""

from __future__ import annotations

from collections.abc import Iterator

import narwhals as nw
import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Relation
from nodelabel.records.deliveries import Deliveries


def timeline(deliveries: Deliveries, directed: bool) -> Iterator[Relation]:
    """One relation for each type of record. Records without a time or a recipient are left out."""
    log = deliveries.log
    order = ["time", "sender", "recipient", *["kind"] * bool(log.kinds), *log.amount_columns.values()]
    table = deliveries.engine.collect(deliveries.delivered.filter(deliveries.dated).select(order).sort(order))
    columns = {name: np.asarray(table[name]) for name in order}
    for number, name in enumerate(log.kinds or ["record"]):
        rows = columns["kind"] == number if len(log.kinds) > 1 else slice(None)
        amounts = {name: columns[column][rows] for name, column in log.amount_columns.items()}
        filled = {name: values for name, values in amounts.items() if not np.isnan(values).all()}
        ends = columns["sender"][rows], columns["recipient"][rows]
        yield Relation(name, *ends, amounts.get(log.weight or ""), directed, columns["time"][rows], filled)


def first_times(deliveries: Deliveries) -> Floats:
    """For each of the log's ids, the time of its first record, or NaN."""
    rows, first = deliveries.delivered.filter(deliveries.dated), np.full(len(deliveries.log.ids), np.nan)
    for end in ("sender", "recipient"):
        earliest = deliveries.engine.collect(rows.group_by(end).agg(nw.col("time").min()))
        nodes = np.asarray(earliest[end])
        first[nodes] = np.fmin(first[nodes], np.asarray(earliest["time"]))
    return first
