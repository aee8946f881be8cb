"""Sums, counts and extremes for each node: all that activity features need from the records."""

from __future__ import annotations

from collections.abc import Iterator

import narwhals as nw
import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.progress import progress
from nodelabel.io.dates import DAY, HOUR, MINUTE, SECOND
from nodelabel.io.transactions import NOBODY
from nodelabel.records.deliveries import Deliveries, quotient
from nodelabel.records.protocol import MASK_BITS, Frame

WORKING_HOURS = (7, 18)  # from 07:00 to 18:59
SHORT_GAP, LONG_GAP = DAY, 7 * DAY
LONGEST_REPLY = 7 * DAY
LOG_STEPS = 2**20


def node_totals(deliveries: Deliveries) -> dict[str, Floats]:
    """Each total for all of the log's ids, NaN for a node that has no record of that sort."""
    totals: dict[str, Floats] = {}
    with progress("Computing activity features"):
        for frame in (*_traffic(deliveries), *_contacts(deliveries), *_replies(deliveries)):
            table = deliveries.engine.collect(frame)
            for name in set(table.column_names) - {"node"}:
                totals[name] = np.full(len(deliveries.log.ids), np.nan)
                totals[name][np.asarray(table["node"])] = np.asarray(table[name].cast("double", safe=False))
    return totals


def _traffic(deliveries: Deliveries) -> Iterator[Frame]:
    log, key = deliveries.log, deliveries.message_key
    kinds = {f"kind{number}": _flag(nw.col("kind") == number) for number in range(1, len(log.kinds))}
    amounts = list(log.amount_columns.values())
    received = _timed(deliveries, deliveries.delivered).with_columns(node=nw.col("recipient"), **kinds)

    rows = deliveries.frame.with_columns(size=_flag(nw.col("recipient") != NOBODY), **kinds)
    if log.may_repeat:
        merged = [nw.col("size").sum().cast(nw.Int32), *(nw.col(name).max() for name in kinds)]
        for amount in map(nw.col, amounts):  # a payment's parts add up; a message has one size. Missing stays missing.
            merged.append(amount.mean() * amount.count() if log.payments else amount.max())
        rows = deliveries.engine.keep(rows.group_by(key).agg(merged))
    sent = _timed(deliveries, rows).with_columns(node=nw.col("sender"))

    # Messages at the same instant may come in any order: their gaps are the same.
    gap = nw.col("when") - nw.col("when").shift(1).over("node", order_by="when")
    gaps = sent.filter(deliveries.dated).select("node", gap=gap)
    yield _sums(gaps, short_gaps=nw.col("gap") < SHORT_GAP, long_gaps=nw.col("gap") > LONG_GAP)
    sizes = {"addressed": _flag(nw.col("size") > 0), "solo": _flag(nw.col("size") == 1)}
    yield _flow(sent.with_columns(**sizes), "out", [*kinds, *sizes, "size"], amounts)
    yield _flow(received, "in", list(kinds), amounts)
    yield _active_days(deliveries, received, sent)


def _active_days(deliveries: Deliveries, received: Frame, sent: Frame) -> Frame:
    day, never = nw.col("days"), nw.lit(None, nw.Int32)
    ends = []
    for frame, ways in ((received, {"in_days": day, "out_days": never}), (sent, {"in_days": never, "out_days": day})):
        frame = frame.select("node", "day", period=quotient(nw.col("day"), MASK_BITS))
        frame = frame.select("node", "period", days=nw.col("day") - MASK_BITS * nw.col("period"))
        ends.append(frame.with_columns(**ways))
    counts = ["days", "in_days", "out_days"]
    periods = deliveries.engine.count_distinct(nw.concat(ends), ["node", "period"], counts)
    return periods.group_by("node").agg(nw.col(*counts).sum())


def _timed(deliveries: Deliveries, rows: Frame) -> Frame:
    """Add `when`, and the `day` since a Monday and its `hour`, on the sender's clock. All are null without a date."""
    monday = (deliveries.survey.first // DAY // 7 * 7 - 10) * DAY  # 1970 began on a Thursday
    when = nw.col("time") if deliveries.all_dated else nw.when(deliveries.dated).then("time")
    local = when + nw.col("offset").cast(nw.Int64) * MINUTE if "offset" in deliveries.message_key else when
    rows = rows.with_columns(when=when, hour=quotient(local - monday, HOUR))
    rows = rows.with_columns(day=quotient(nw.col("hour"), 24))
    return rows.with_columns(hour=nw.col("hour") - 24 * nw.col("day"))


def _flow(messages: Frame, way: str, summed: list[str], amounts: list[str]) -> Frame:
    weekday = nw.col("day") - 7 * quotient(nw.col("day"), 7)
    timing = {"weekend": _flag(weekday >= 5), "night": _flag(~nw.col("hour").is_between(*WORKING_HOURS))}
    when = nw.col("when")
    totals = {"volume": nw.len(), "dated": when.count(), "first": when.min(), "last": when.max()}
    totals |= {"first_day": nw.col("day").min(), "last_day": nw.col("day").max()}
    totals |= {name: nw.col(name).sum() for name in (*timing, "hour", *summed, *amounts)}
    for name in amounts:
        totals |= {f"{name}_{how}": getattr(nw.col(name), how)() for how in ("mean", "min", "max")}
    grouped = messages.with_columns(**timing).group_by("node")
    return grouped.agg(**{f"{way}_{name}": total for name, total in totals.items()})


def _contacts(deliveries: Deliveries) -> Iterator[Frame]:
    pairs, none = deliveries.pairs, nw.lit(0, nw.Int64)
    messages = nw.col("messages").cast(nw.Int64)
    both_ends = [
        pairs.select(node=nw.col("sender"), other=nw.col("recipient"), sent=messages, got=none),
        pairs.select(node=nw.col("recipient"), other=nw.col("sender"), sent=none, got=messages),
    ]
    sent, got = nw.col("sent"), nw.col("got")
    contacts = nw.concat(both_ends).group_by("node", "other").agg(sent.max(), got.max())
    contacts = contacts.with_columns(out_degree=_flag(sent > 0), in_degree=_flag(got > 0), both=sent + got)
    yield contacts.group_by("node").agg(
        nw.col("out_degree", "in_degree").sum(), degree=nw.len(), top_contact=nw.col("both").max()
    )


def _replies(deliveries: Deliveries) -> Iterator[Frame]:
    """A reply is a message whose predecessor between the same two nodes went the other way, not long before."""
    low, high = nw.min_horizontal("sender", "recipient"), nw.max_horizontal("sender", "recipient")
    upward = nw.col("sender") < nw.col("recipient")
    rows = deliveries.delivered.filter(deliveries.dated).select(
        "sender",
        "recipient",
        pair=low.cast(nw.Int64) * len(deliveries.log.ids) + high,
        stamp=nw.col("time") * 2 + _flag(upward),  # one sort key that also tells the direction
    )
    stamp, before = nw.col("stamp"), nw.col("before")
    rows = rows.with_columns(before=stamp.shift(1).over("pair", order_by="stamp"))
    step = stamp - before
    rows = rows.filter(step <= 2 * LONGEST_REPLY + 1).filter(step % 2 == 1)
    delay = (step + 1 - 2 * _flag(upward)) / 2
    replies = rows.filter((delay > 0) & (delay <= LONGEST_REPLY))
    # Whole numbers add up to the same in any order.
    log_delay = (nw.max_horizontal(delay / SECOND, nw.lit(1.0)).log() * LOG_STEPS + 0.5).floor().cast(nw.Int64)
    replies = replies.select("sender", "recipient", log_delay=log_delay)
    pairs = deliveries.engine.keep(replies.group_by("sender", "recipient").agg(nw.col("log_delay").sum(), n=nw.len()))
    for end, name in (("sender", "replies"), ("recipient", "answers")):
        totals = {name: nw.col("n").sum(), f"{name}_log_delay": nw.col("log_delay").sum()}
        yield pairs.group_by(end).agg(**totals).rename({end: "node"})


def _sums(rows: Frame, **conditions: nw.Expr) -> Frame:
    flags = {name: _flag(condition) for name, condition in conditions.items()}
    return rows.select("node", **flags).group_by("node").agg(nw.col(*flags).sum())


def _flag(condition: nw.Expr) -> nw.Expr:
    return condition.cast(nw.Int8)
