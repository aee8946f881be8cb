"""Everything that is known about the nodes, apart from their labels."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import NotApplicableError

if TYPE_CHECKING:
    from nodelabel.core.network import Network
    from nodelabel.dataset.attributes import Attributes
    from nodelabel.io.table import Table

Value = TypeVar("Value")
Window = tuple[int | None, int | None]
"""From (inclusive) and until (exclusive), in UTC epoch seconds. None is open."""


@dataclass(frozen=True)
class Features:
    """Numbers that describe each node: `values` is (nodes, len(names)), with NaN where one is undefined."""

    values: Floats
    names: tuple[str, ...]
    phrases: tuple[tuple[str, str], ...]  # for each column, what a low and a high value say of a node


class Records(Protocol):
    """The messages or payments behind a network."""

    def restrict(self, ids: pa.Array | None, window: Window | None) -> Records:
        """Only the records among these nodes and within this window."""

    def network(self, ids: pa.Array) -> Network:
        """The network that the records imply, with nodes in the order of `ids`."""

    def layers(self, ids: pa.Array) -> list[Network]:
        """Who writes to whom alone, in a small group, and so on. Empty where the records make no such difference."""

    def features(self, ids: pa.Array) -> Features:
        """Activity features, one row for each of `ids`."""


@dataclass
class Reading:
    """What was read and dropped, for the summary."""

    name: str = "the network"
    kind: str = "edge table"
    counts: dict[str, int] = field(default_factory=dict)  # such as rows, self_loops, zero_weights
    notes: list[str] = field(default_factory=list)  # whole sentences


class _Scratch(dict[Hashable, Any]):
    """Comes out empty when a dataset is copied deeply or sent to another process."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


@dataclass(frozen=True, eq=False)
class Dataset:
    network: Network
    attributes: Attributes | None = None
    records: Records | None = None
    aliases: dict[str, str] = field(default_factory=dict)  # another id of a node, to the one in the network
    reading: Reading = field(default_factory=Reading)
    node_table: Table | None = None  # a graph's own node attributes, after a first column "node"
    _results: dict[Hashable, Any] = field(default_factory=_Scratch, init=False, repr=False)
    _locks: dict[Hashable, threading.Lock] = field(default_factory=_Scratch, init=False, repr=False)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Do work that needs no labels once for each dataset, however many fits or threads ask for it."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                self._results[key] = compute()
            return self._results[key]

    def with_reading(self, reading: Reading) -> Dataset:
        """The same data, sharing the work already done on it, with another account of what was read."""
        twin = copy.copy(self)
        object.__setattr__(twin, "reading", reading)
        return twin

    def activity(self) -> Features | None:
        """Activity features, where the network came from a log or mail."""
        records = self.records
        return self.cached("activity", lambda: records.features(self.network.ids)) if records else None

    def restrict(self, nodes: Ints | None = None, window: Window | None = None) -> Dataset:
        """The dataset without the other nodes, their edges and their records. `nodes[i]` becomes node i."""
        ids = self.network.ids if nodes is None else self.network.ids.take(nodes)
        records = self.records.restrict(None if nodes is None else ids, window) if self.records else None
        if window is None:
            network = self.network if nodes is None else self.network.subnetwork(nodes)
        elif records is None:
            raise NotApplicableError(f"{self.reading.name} has no times, so a time window cannot apply to it.")
        else:
            network = records.network(ids)
        attributes = self.attributes.take(nodes) if self.attributes and nodes is not None else self.attributes
        return Dataset(network, attributes, records, self.aliases, self.reading)
