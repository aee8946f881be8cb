"""Message logs in which a node's class shows both in whom it writes to and in how it writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.seeds import check_seed
from nodelabel.simulate.networks import network
from nodelabel.simulate.population import Population, class_shares

FIRST_MONDAY = 1_704_067_200  # 1 January 2024
WEEKS = 52
DAY = 86_400
CONTACTS_PER_NODE = 16
CONTACT_HOMOPHILY = 0.3  # the share of contacts that are chosen for being in the same class
HABIT_NOISE = 0.7  # how far a node's habits stray from its class's, where classes span -0.5 to 0.5


@dataclass(frozen=True, eq=False)
class SimulatedLog(Population):
    sender: Ints
    recipient: Ints
    seconds: Ints
    copied: Bools

    @cached_property
    def table(self) -> pa.Table:
        """The columns `sender`, `recipient`, `time` and `type` (to or cc): one row for each recipient of a message."""
        return self.rows(0, len(self.sender))

    def rows(self, start: int, stop: int) -> pa.Table:
        """Part of `table`, for writing a large log piece by piece."""
        part = slice(start, stop)
        return pa.table(
            {
                "sender": self.ids.take(self.sender[part]),
                "recipient": self.ids.take(self.recipient[part]),
                "time": pa.array(self.seconds[part], pa.timestamp("s")),
                "type": pa.array(["to", "cc"]).take(self.copied[part].view(np.int8)),
            }
        )


def log(nodes: int, records: int, classes: int | Sequence[float] = 2, *, seed: int = 0) -> SimulatedLog:
    """Make up a year of messages between nodes whose true labels are known.

    Nodes write to a few contacts, more often of their own class. Classes also differ, noisily, in how much they send,
    to how many at once, at what hour and how often at weekends.

    Parameters
    ----------
    nodes, records : int
        There are exactly so many rows, in time order. With as many messages as nodes, every node sends one.
    classes : int or list of float
        How many there are, or each class's share of the nodes.
    seed : int, default 0
        The same seed gives the same data.

    Returns
    -------
    SimulatedLog
        It has `table`, `labels`, `known` and `rows`, as a simulated network does.

    Examples
    --------
    >>> log(20, 500).table.column_names
    ['sender', 'recipient', 'time', 'type']
    """
    if nodes < 2 or records < 1:
        raise InputError(f"A log needs at least 2 nodes and 1 record, not {nodes} and {records}.")
    check_seed(seed)
    rng = np.random.default_rng(seed)
    shares = class_shares(classes)
    homophily = CONTACT_HOMOPHILY + (1 - CONTACT_HOMOPHILY) * float(shares @ shares)
    links = min(nodes * CONTACTS_PER_NODE // 2, max(nodes * (nodes - 1) // 8, nodes if nodes > 2 else 1))
    people = network(nodes, links, classes, homophily=homophily, seed=seed)
    contacts = people.network.adjacency

    def habit() -> Floats:
        typical = rng.permutation(np.linspace(-0.5, 0.5, len(shares)))
        return typical[people.truth.codes] + HABIT_NOISE * rng.standard_normal(nodes)

    volume = np.sqrt(contacts.degrees) * np.exp(0.7 * habit())
    extra_recipients, usual_hour, weekend_odds = 0.6 * np.exp(habit()), 13 + 2 * habit(), 0.1 * np.exp(habit())

    # Each message has a recipient, so `records` messages are enough; the surplus is cut off.
    everyone = rng.permutation(nodes)[:records]
    others = rng.permutation(
        np.repeat(np.arange(nodes), rng.multinomial(records - len(everyone), volume / volume.sum()))
    )
    sender = np.append(everyone, others).astype(np.int32)
    sizes = np.minimum(1 + rng.poisson(extra_recipients[sender]), contacts.degrees[sender])
    messages = int(np.searchsorted(sizes.cumsum(), records)) + 1
    sender, sizes = sender[:messages], sizes[:messages]
    sizes[-1] -= sizes.sum() - records

    weekend = rng.random(messages) < (weekend_odds / (1 + weekend_odds))[sender]
    day = 7 * rng.integers(WEEKS, size=messages) + (rng.random(messages) * (5 - 3 * weekend)).astype(int) + 5 * weekend
    clock = ((usual_hour[sender] + 2.5 * rng.standard_normal(messages)) * 3600).astype(np.int64) % DAY
    seconds = FIRST_MONDAY + day * DAY + clock
    order = np.argsort(seconds * nodes + sender, kind="stable")
    sender, sizes, seconds = sender[order], sizes[order], seconds[order]

    # A message goes to a run of the sender's contacts, and some contacts are favourites.
    favourite = (rng.random(messages) ** 2 * contacts.degrees[sender]).astype(np.int64)
    place = np.arange(records) - np.repeat(sizes.cumsum() - sizes, sizes)
    sender = np.repeat(sender, sizes)
    entry = contacts.indptr[sender] + (np.repeat(favourite, sizes) + place + sender) % contacts.degrees[sender]
    return SimulatedLog(people.truth, sender, contacts.indices[entry], np.repeat(seconds, sizes), place > 1)
