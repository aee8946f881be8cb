"""Everything that is known about the nodes, apart from their labels."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import NotApplicableError

if TYPE_CHECKING:
    from nodelabel.core.columns import Attributes
    from nodelabel.core.network import Network

MICROSECONDS = 1_000_000  # in a second
UNDATED = -(2**61)  # no record that has a time is this early
Value = TypeVar("Value")
Window = tuple[int | None, int | None]
"""From (inclusive) and until (exclusive), in UTC epoch seconds. None is open."""


@dataclass(frozen=True)
class Features:
    """Numbers that describe each node: `values` is (nodes, len(names)), with NaN where one is undefined."""

    values: Floats
    names: tuple[str, ...]
    phrases: tuple[tuple[str, str], ...]  # what a low and a high value say of a node; empty if no reason should
    origins: tuple[str, ...] = ()  # for activity, the log's own column behind each feature, or nothing

    @classmethod
    def unworded(cls, values: Floats, names: Sequence[str]) -> Features:
        return cls(values, tuple(names), (("", ""),) * len(names))

    @classmethod
    def joined(cls, parts: Sequence[Features]) -> Features:
        """Side by side, in single precision. Where a name repeats, the later ones are marked."""
        names: dict[str, None] = {}
        for name in (name for part in parts for name in part.names):
            while name in names:
                name += "'"
            names[name] = None
        values = np.hstack([part.values for part in parts], dtype=np.float32)
        return cls(values, tuple(names), sum((part.phrases for part in parts), ()))

    def take(self, rows: Ints, names: Sequence[str]) -> Features:
        """These rows and columns. A column that is not here comes out missing."""
        if tuple(names) == self.names:
            return replace(self, values=self.values.take(rows, axis=0))
        place = {name: index for index, name in enumerate(self.names)}
        order = [place.get(name, -1) for name in names]
        values = np.column_stack([self.values[rows], np.full(len(rows), np.nan, np.float32)])[:, order]
        return Features(values, tuple(names), tuple((*self.phrases, ("", ""))[index] for index in order))


@dataclass(frozen=True, eq=False)
class Kinds:
    """Node i is of the kind `names[codes[i]]`, such as customer or device."""

    codes: Ints
    names: tuple[str, ...]
    guessed: bool = False  # from the shape of the network alone, so that the labels may overrule it


@dataclass(frozen=True, eq=False)
class Relation:
    """The edges or records of one kind and sign, one entry for each row that was read."""

    name: str
    source: Ints
    target: Ints
    weight: Floats | None = None  # never negative: each sign is a relation of its own
    directed: bool = False
    times: Ints | None = None  # UTC epoch microseconds
    columns: Mapping[str, Floats] = field(default_factory=dict)  # such as amounts, with NaN where missing

    def among(self, number: Ints, window: Window | None = None) -> Relation:
        """Within a window, and with node i renumbered as `number[i]`, or gone where that is -1."""
        source, target = number[self.source], number[self.target]
        kept = (source >= 0) & (target >= 0)
        if window and self.times is not None:
            (since, until), seconds = window, self.times // MICROSECONDS
            kept &= (since is None or seconds >= since) & (until is None or seconds < until) & (self.times > UNDATED)
        return replace(self, source=source, target=target)[slice(None) if kept.all() else kept]

    def __getitem__(self, rows: Ints | Bools | slice) -> Relation:
        weight, times = (None if values is None else values[rows] for values in (self.weight, self.times))
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Relation(self.name, self.source[rows], self.target[rows], weight, self.directed, times, columns)  # type: ignore[arg-type]


class Deferred(Sequence[Relation]):
    """One or more relations that are worked out when they are first used, which many methods never do."""

    def __init__(self, compute: Callable[[], Iterable[Relation]]) -> None:
        self._compute, self._lock = compute, threading.Lock()
        self._relations: tuple[Relation, ...] | None = None

    def _all(self) -> tuple[Relation, ...]:
        with self._lock:
            if self._relations is None:
                self._relations = tuple(self._compute())
            return self._relations

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self._all())

    def __getitem__(self, place: Any) -> Any:
        return self._all()[place]

    def __reduce__(self) -> tuple[type, tuple[tuple[Relation, ...]]]:
        return tuple, (self._all(),)


def renumbered(relations: Sequence[Relation], number: Ints, window: Window | None = None) -> Sequence[Relation]:
    """`among` for each."""
    return Deferred(lambda: (relation.among(number, window) for relation in relations)) if relations else ()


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

    def first_seen(self, ids: pa.Array) -> Floats:
        """The time of each node's first record, or NaN."""

    def without(self, columns: Collection[str]) -> Records:
        """The same records, whose features make no use of these columns."""

    def renamed(self, rename: Callable[[pa.Array], pa.Array]) -> Records:
        """The same records, of nodes whose ids `rename` has changed."""

    def relations(self, ids: pa.Array) -> tuple[Relation, ...]:
        """The records that have a time, in order of time, with nodes numbered by their place in `ids`."""


class _Scratch(dict[object, Any]):
    """Comes out empty when a graph is copied deeply or sent to another process."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes of one or more kinds, their columns, and the relations between them.

    All kinds share one numbering, that of `network`, which is the graph flattened: every relation added up, as the
    papers' methods take it. A column is missing at the nodes of the kinds that lack it.
    """

    network: Network
    attributes: Attributes | None = None
    records: Records | None = None
    kinds: Kinds | None = field(default=None, kw_only=True)  # None where all nodes are of one kind
    relations: Sequence[Relation] = field(default=(), kw_only=True)  # empty where `network` says it all
    _results: dict[object, Any] = field(default_factory=_Scratch, init=False, repr=False)
    _locks: dict[object, threading.Lock] = field(default_factory=_Scratch, init=False, repr=False)

    @property
    def size(self) -> int:
        return self.network.size

    def cached(self, key: object, compute: Callable[[], Value]) -> Value:
        """Do work that needs no labels once for each graph, however many fits or threads ask for it."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                self._results[key] = compute()
            return self._results[key]

    def same_kind_as(self, nodes: Ints) -> Bools:
        """Which nodes are of a kind that one of `nodes` is of."""
        if self.kinds is None or not len(nodes):
            return np.ones(self.size, bool)
        return (np.bincount(self.kinds.codes[nodes], minlength=len(self.kinds.names)) > 0)[self.kinds.codes]

    def activity(self) -> Features | None:
        """Activity features, where the network came from a log or mail."""
        records = self.records
        return self.cached("activity", lambda: records.features(self.network.ids)) if records else None

    def restrict(self, nodes: Ints | None = None, window: Window | None = None) -> Self:
        """The graph without the other nodes, their edges and their records. `nodes[i]` becomes node i."""
        ids = self.network.ids if nodes is None else self.network.ids.take(nodes)
        records = self.records.restrict(None if nodes is None else ids, window) if self.records else None
        if window is None:
            network = self.network if nodes is None else self.network.subnetwork(nodes)
        elif records is None:
            raise NotApplicableError("The network has no times, so a time window cannot apply to it.")
        else:
            network = records.network(ids)
        nodes = np.arange(self.size) if nodes is None else nodes
        number = np.full(self.size, -1, np.int32)
        number[nodes] = np.arange(len(nodes))
        return replace(
            self,
            network=network,
            attributes=self.attributes and {name: column.take(nodes) for name, column in self.attributes.items()},
            records=records,
            kinds=self.kinds and replace(self.kinds, codes=self.kinds.codes[nodes]),
            relations=renumbered(self.relations, number, window),
        )
