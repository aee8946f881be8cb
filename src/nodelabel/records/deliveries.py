"""From a log's rows to its deliveries: each message once for each of its recipients."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import narwhals as nw
import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Ints
from nodelabel.io.dates import DAY, SECOND, UNREAD, believable_days
from nodelabel.io.transactions import MAIL_KINDS, NOBODY, Transactions
from nodelabel.records.protocol import Engine, Frame
from nodelabel.records.suspects import suspected_repeats

Window = tuple[int | None, int | None]
OPEN: Window = (None, None)
SUSPECT = "suspect"


@dataclass(frozen=True)
class Survey:
    """The times that are believed, and counts of the rows that are not plain deliveries."""

    first: int
    end: int
    rows_in_use: int
    counts: dict[str, int]


def survey_log(engine: Engine, log: Transactions, window: Window) -> Survey:
    inside = _within(window)
    plain = inside & (nw.col("sender") != nw.col("recipient"))
    flags = {"inside": inside, "plain": plain, "unsent": inside & (nw.col("recipient") == NOBODY)}
    days = engine.collect(
        engine.frame(log.rows)
        .select(day=quotient(nw.col("time"), DAY), **{name: flag.cast(nw.Int32) for name, flag in flags.items()})
        .group_by("day")
        .agg(nw.len().alias("all"), nw.col(*flags).sum().cast(nw.Int64))
    )
    order = np.argsort(np.asarray(days["day"]))
    day, rows, inside_rows, plain_rows, unsent = (np.asarray(days[name])[order] for name in ("day", "all", *flags))
    low, high = believable_days(day, rows)
    believed = (day >= low) & (day <= high)
    used = believed | (window == OPEN)
    counts = {
        "rows_outside_the_window": (rows - inside_rows)[believed].sum(),
        "rows_without_usable_date": rows[~believed].sum(),
        "self_loops": (inside_rows - plain_rows)[used].sum(),
        "rows_without_recipient": unsent[used].sum(),
    }
    return Survey(low * DAY, (high + 1) * DAY, int(plain_rows[used].sum()), {k: int(n) for k, n in counts.items()})


@dataclass(frozen=True, eq=False)
class Deliveries:
    """The records in a window and, if `nodes` is given, among those nodes. Lasts as long as its engine."""

    engine: Engine
    log: Transactions
    survey: Survey
    window: Window = OPEN
    nodes: Ints | None = None

    @property
    def dated(self) -> nw.Expr:
        return nw.col("time").is_between(self.survey.first, self.survey.end, closed="left")

    @property
    def all_dated(self) -> bool:
        return not self.survey.counts["rows_without_usable_date"]

    @property
    def message_key(self) -> list[str]:
        """The columns that the rows of one message have in common."""
        return ["sender", "time", *(name for name in ("offset", "message") if name in self._columns)]

    @cached_property
    def frame(self) -> Frame:
        """The log's columns, without repeats and mail to self."""
        rows = self._rows.filter(nw.col("sender") != nw.col("recipient"))
        key, amounts = [*self.message_key, "recipient"], list(self.log.amount_columns.values())
        if not self.log.may_repeat:
            return rows

        def once(rows: Frame) -> Frame:
            """Rows that differ in anything are no repeats, except that To and Cc to one person count as To."""
            is_mail = self.log.kinds == MAIL_KINDS and not self.log.payments
            return rows.group_by(*key, *amounts).agg(nw.col("kind").min()) if is_mail else rows.unique()

        if SUSPECT not in self._columns:
            return self.engine.keep(once(rows))
        doubtful = once(rows.filter(SUSPECT).drop(SUSPECT))
        return self.engine.keep(
            nw.concat([doubtful, rows.filter(~nw.col(SUSPECT)).select(doubtful.collect_schema().names())])
        )

    @cached_property
    def delivered(self) -> Frame:
        return self.frame.filter(nw.col("recipient") != NOBODY)

    @cached_property
    def pairs(self) -> Frame:
        """The number of `messages` from each sender to each recipient."""
        return self.engine.keep(self.delivered.group_by("sender", "recipient").agg(messages=nw.len()))

    def count(self) -> int:
        return self.engine.collect(self.frame.select(nw.len()))[0][0].as_py()

    def active_nodes(self) -> Ints:
        """Those with any record in the window, sorted."""
        if self.window == OPEN and self.nodes is None:
            return np.arange(len(self.log.ids))
        ends = nw.concat([self._rows.select(node=nw.col(end)) for end in ("sender", "recipient")])
        return np.sort(np.asarray(self.engine.collect(ends.filter(nw.col("node") != NOBODY).unique())["node"]))

    @cached_property
    def _columns(self) -> list[str]:
        return self._rows.collect_schema().names()

    @cached_property
    def _rows(self) -> Frame:
        table = self.log.rows
        if self.log.may_repeat and not self.log.timed_by_id and isinstance(table, pa.Table):
            table = table.append_column(SUSPECT, [suspected_repeats(table.select(["sender", "time", "recipient"]))])
        rows = self.engine.frame(table)
        if self.log.timed_by_id:  # a server's log may give each recipient a time of its own
            identified = nw.col("message") >= 0
            timing = [name for name in ("time", "offset") if name in rows.collect_schema()]
            rows = rows.with_columns(
                nw.when(identified).then(nw.col(name).max().over("sender", "message")).otherwise(name).alias(name)
                for name in timing
            )
        if self.window != OPEN:
            rows = rows.filter(_within(self.window) & self.dated)
        if self.nodes is not None:
            kept = self.engine.frame(pa.table({"node": np.append(self.nodes, NOBODY).astype(np.int32)}))
            for end in ("sender", "recipient"):
                rows = rows.join(kept, left_on=end, right_on="node", how="semi")
        return rows


def quotient(value: nw.Expr, divisor: int) -> nw.Expr:
    """Floor division. Narwhals spells `//` as several integer divisions, which take three times as long."""
    return (value / divisor).floor().cast(nw.Int32)


def overlap(one: Window, other: Window) -> Window:
    """
    >>> overlap((1, None), (0, 9))
    (1, 9)
    """
    starts, ends = ([bound for bound in pair if bound is not None] for pair in zip(one, other, strict=True))
    return max(starts, default=None), min(ends, default=None)


def _within(window: Window) -> nw.Expr:
    since, until = window
    low, high = UNREAD if since is None else since * SECOND, -UNREAD if until is None else until * SECOND
    return nw.col("time").is_between(low, high, closed="left")
