"""Who talks to whom: a log's weighted edges."""

from __future__ import annotations

import narwhals as nw
import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.records.deliveries import Deliveries
from nodelabel.records.protocol import Frame

FULL_WEIGHT_RECIPIENTS = 10
AUDIENCE_BANDS = (1, 3, FULL_WEIGHT_RECIPIENTS)  # the most recipients in each band but the last


def sociomatrix(
    deliveries: Deliveries, *, directed: bool, min_messages: int, damped: bool = False
) -> tuple[Ints, Ints, Floats]:
    """(source, target, weight) of each pair with at least `min_messages`, sorted; if undirected, source < target.

    A weight is the number of messages, or the sum of the log's weight column. If `damped`, a message to more than
    FULL_WEIGHT_RECIPIENTS shares that much weight out among them, so that a circular cannot outvote correspondence.
    """
    edges = deliveries.engine.collect(_edges(deliveries, directed, min_messages, damped))
    source, target, weight = (np.asarray(edges[name]) for name in ("source", "target", "weight"))
    order = np.argsort(source.astype(np.int64) << 32 | target)
    # Threads add in no set order. Dropping the last bits keeps that from deciding a tie.
    mantissa, exponent = np.frexp(weight[order])
    rounded = np.ldexp(np.round(mantissa * 2.0**32), exponent - 32) if damped else weight[order]
    return source[order], target[order], rounded


def pairs_by_audience(deliveries: Deliveries) -> tuple[Ints, Ints, Ints]:
    """Each distinct (sender, recipient, band), where the band counts the AUDIENCE_BANDS that a message exceeds."""
    rows, key = deliveries.delivered, deliveries.message_key
    band = nw.sum_horizontal((nw.col("size") > most).cast(nw.Int32) for most in AUDIENCE_BANDS)
    rows = rows.with_columns(size=nw.len().over(key)).select("sender", "recipient", band=band)
    pairs = deliveries.engine.collect(rows.unique())
    return np.asarray(pairs["sender"]), np.asarray(pairs["recipient"]), np.asarray(pairs["band"])


def count_edges(deliveries: Deliveries, *, directed: bool, min_messages: int) -> tuple[int, bool]:
    """How many edges there are, and whether any two differ in weight."""
    weight = nw.col("weight")
    edges = _edges(deliveries, directed, min_messages, False).select(nw.len(), varied=weight.min() < weight.max())
    count, varied = (column[0].as_py() for column in deliveries.engine.collect(edges).columns)
    return count, bool(varied)


def _edges(deliveries: Deliveries, directed: bool, min_messages: int, damped: bool) -> Frame:
    log = deliveries.log
    if damped or log.weight:
        rows = deliveries.delivered
        weight = nw.col(log.amount_columns[log.weight]) if log.weight else nw.lit(1.0).cast(nw.Float64)
        if damped and log.may_repeat:
            key, size = deliveries.message_key, nw.col("size")
            circulars = rows.group_by(key).agg(size=nw.len()).filter(size > FULL_WEIGHT_RECIPIENTS)
            rows = rows.join(circulars, on=key, how="left")
            weight = weight * (FULL_WEIGHT_RECIPIENTS / size).fill_null(1.0)
        rows = rows.select("sender", "recipient", weight=weight)
        pairs = rows.group_by("sender", "recipient").agg(nw.col("weight").sum(), messages=nw.len())
    else:
        pairs = deliveries.pairs.with_columns(weight=nw.col("messages").cast(nw.Float64))
    if directed:
        edges = pairs.rename({"sender": "source", "recipient": "target"})
    else:
        ends = {"source": nw.min_horizontal("sender", "recipient"), "target": nw.max_horizontal("sender", "recipient")}
        edges = pairs.with_columns(**ends).group_by(*ends).agg(nw.col("weight", "messages").sum())
    return edges.filter((nw.col("messages") >= min_messages) & (nw.col("weight") > 0)).select(
        "source", "target", "weight"
    )
