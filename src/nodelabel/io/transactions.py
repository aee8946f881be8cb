"""A log as every reader hands it on: integer columns, with one row for each recipient of each message."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.io import cells
from nodelabel.io.dates import UNREAD, Precision, Times
from nodelabel.io.edge_list import Sides
from nodelabel.io.ids import number_ids, sort_ids

NOBODY = -1
DROPPED = "-"  # an id that is an alias of this is left out
LIST_PREFIX = "list:"
MAIL_KINDS = ("to", "cc")  # bcc counts as cc: archives often copy one into the other


@dataclass(frozen=True, eq=False)
class Transactions:
    """`rows` is an Arrow table or a Spark DataFrame, with repeats, and these columns:

    sender, recipient  places in `ids`; the recipient may be NOBODY
    time               UTC microseconds, or a number near UNREAD
    offset             (optional) the sender's minutes east of UTC
    message            (optional) tells apart the messages of one sender at one time
    kind               (optional) a place in `kinds`
    amount0, ...       one for each of `amounts`, null where missing
    """

    name: str
    ids: pa.Array
    rows: Any
    precision: Precision
    kinds: tuple[str, ...] = ()
    amounts: tuple[str, ...] = ()
    weight: str | None = None  # the one of `amounts` that weighs the edges
    payments: bool = False  # then the amounts of rows with one `message` add up
    timed_by_id: bool = False  # then rows with one sender and `message` (unless negative) are one message
    may_repeat: bool = True  # false where each row is known to be a whole message of its own
    has_lists: bool = False  # then the ids that start with LIST_PREFIX are mailing lists
    display_names: Mapping[str, str] = field(default_factory=dict)
    other_names: Mapping[str, str] = field(default_factory=dict)  # by which labels may also name a node
    counts: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # each column of a table, to what it was used for
    sides: Sides | None = None

    @property
    def amount_columns(self) -> dict[str, str]:
        """The user's name of each amount, to its column in `rows`."""
        return {name: f"amount{place}" for place, name in enumerate(self.amounts)}


def number_nodes(names: pa.Array, aliases: Mapping[str, str]) -> tuple[pa.Array, Ints, int]:
    """The sorted distinct ids behind these spellings, the number of each spelling, and how many aliases were met."""
    names, merged = cells.as_ids(names).cast(pa.large_string()), 0
    if aliases:
        others, mains = (pa.array(part, pa.large_string()) for part in (list(aliases), list(aliases.values())))
        place = pc.index_in(names, others)
        names, merged = pc.coalesce(mains.take(place), names), pc.count_distinct(place).as_py()
    ids, (numbers,) = sort_ids(*number_ids(names))
    return ids, numbers, merged


def time_columns(times: Times) -> dict[str, Ints]:
    """Each row without a time gets a number of its own, so that none is taken for a repeat of another."""
    unread = np.flatnonzero(times.utc == UNREAD)
    time = times.utc
    if len(unread):
        time = time.copy()
        time[unread] += unread
    return {"time": time} if times.offset is None else {"time": time, "offset": times.offset}
