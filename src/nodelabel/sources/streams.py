"""Each node's records in order of time, indexed so that any window of them is summed in constant time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.graph import MICROSECONDS, UNDATED, Graph, Relation
from nodelabel.core.jit import kernel
from nodelabel.core.targets import Values
from nodelabel.core.threads import even_blocks, run_blocks, two_at_a_time
from nodelabel.sources.source import Task

DAY = 86_400 * MICROSECONDS
ALWAYS = -(2**61)  # the time of an edge that has none
MOST_CLASSES = 16


@dataclass(frozen=True, eq=False)
class Stream:
    """The records of one relation as one of their ends sees them. Node i's lie from `starts[i]` to `starts[i + 1]`."""

    name: str
    relation: str
    starts: Ints
    times: Ints
    contacts: Ints
    totals: Mapping[str, tuple[Floats, Ints]]  # each column's running sum and count, which begin anew at each node

    @classmethod
    def of(cls, name: str, size: int, nodes: Ints, relation: Relation, contacts: Ints) -> Stream:
        """The relation's records must be in order of time."""
        starts = np.append(0, np.bincount(nodes, minlength=size).cumsum())
        order = np.empty(len(nodes), np.int64)
        _deal(np.array(nodes, np.int64), starts[:-1].copy(), order)
        totals = {}
        for column, values in relation.columns.items():
            totals[column] = sums, counts = values[order].astype(np.float64), np.empty(len(order), np.int32)
            _accumulate(starts, sums, counts)
        times = np.full(len(nodes), ALWAYS) if relation.times is None else relation.times[order]
        return cls(name, relation.name, starts, times, contacts[order], totals)

    def has_any(self, nodes: Ints) -> bool:
        return bool((self.starts[nodes + 1] > self.starts[nodes]).any())

    def end(self, nodes: Ints, times: Ints) -> Ints:
        """The place after each node's last record up to its time."""
        ends = self.starts[nodes]
        run_blocks(_search, even_blocks(len(nodes), 16), self.times, ends, self.starts[nodes + 1], np.array(times))
        return ends

    def means(self, first: Ints, start: Ints, end: Ints) -> Iterator[tuple[str, Floats]]:
        """Of each column from `start` to `end`, where `first` is the node's first record."""
        for column, running in self.totals.items():
            sums, counts = (_before(totals, end, first) - _before(totals, start, first) for totals in running)
            yield column, sums / np.where(counts, counts, np.nan)

    def days_since(self, places: Ints, times: Ints, exists: Bools) -> Floats:
        return np.where(exists, (times - _before(self.times, places + 1, places - 1)) / DAY, np.nan)

    def days_since_any(self, times: Ints) -> Floats:
        """Since the last record of any node."""
        known = np.unique(self.times)
        earlier = np.searchsorted(known, times, side="right")
        return np.where(earlier > 0, (times - _before(known, earlier, 0 * earlier)) / DAY, np.nan)

    def latest(self, nodes: Ints, times: Ints, count: int) -> tuple[Ints, Ints]:
        """The other ends of each node's last few records, each with that node's place in `nodes`."""
        places = self.end(nodes, times)[:, None] - np.arange(1, count + 1)
        exists = places >= self.starts[nodes, None]
        return np.nonzero(exists)[0], self.contacts[places[exists]].astype(np.int64)


def streams_of(graph: Graph) -> list[Stream]:
    def compute() -> list[Stream]:
        relations = graph.records.relations(graph.network.ids) if graph.records else graph.relations
        relations = relations or (Relation("link", *graph.network.edges()),)
        relations = [own if own.times is None else own[np.searchsorted(own.times, UNDATED) :] for own in relations]
        jobs = [(relation, way) for relation in relations for way in ("sent", "received")]
        return two_at_a_time(lambda job: stream(*job), jobs)

    def stream(relation: Relation, way: str) -> Stream:
        near, far = (relation.source, relation.target)[:: 1 if way == "sent" else -1]
        name = "records" if relation.name == "record" else f"{relation.name} records"
        return Stream.of(f"{name} {way}", graph.size, near, relation, far)

    return graph.cached(Stream, compute)


def label_stream(task: Task) -> Stream:
    """Each label counts from just after its time, so that no row sees its own."""
    target = task.target
    assert target.times is not None
    order = np.argsort(target.times, kind="stable")
    if isinstance(target, Values):
        columns: dict[str, Floats] = {"value": target.values[order]}
    else:
        truth = task.loss.truth(target[order])
        columns = {
            f"share of {name}": values for name, values in zip(target.classes[:MOST_CLASSES], truth.T, strict=False)
        }
    nodes = target.nodes[order]
    return Stream.of(
        "earlier labels",
        task.graph.size,
        nodes,
        Relation("", nodes, nodes, times=target.times[order] + 1, columns=columns),
        nodes,
    )


def _before(values: np.ndarray, places: Ints, first: Ints) -> np.ndarray:
    """The entry just before each place, or 0 where the place is not after `first`."""
    return np.where(places > first, values.take(places - 1, mode="clip"), 0) if len(values) else np.zeros(len(places))


@kernel
def _deal(nodes: Ints, cursors: Ints, order: Ints) -> None:
    """A stable counting sort by node."""
    for record in range(len(nodes)):
        order[cursors[nodes[record]]] = record
        cursors[nodes[record]] += 1


@kernel
def _accumulate(starts: Ints, sums: Floats, counts: Ints) -> None:
    for node in range(len(starts) - 1):
        total, count = 0.0, 0
        for record in range(starts[node], starts[node + 1]):
            if not np.isnan(sums[record]):
                total, count = total + sums[record], count + 1
            sums[record], counts[record] = total, count


@kernel
def _search(start: int, stop: int, times: Ints, lows: Ints, highs: Ints, asked: Ints) -> None:
    for row in range(start, stop):
        low, high = lows[row], highs[row]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if times[middle] <= asked[row] else (low, middle)
        lows[row] = low
