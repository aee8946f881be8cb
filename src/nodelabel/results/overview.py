"""What was read: the facts that begin every summary of a network."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nodelabel.core.errors import counted

if TYPE_CHECKING:
    from nodelabel.dataset.dataset import Dataset
    from nodelabel.dataset.logs import OpenLog


@dataclass
class Overview:
    input: str
    kind: str
    nodes: int
    edges: int
    directed: bool
    weighted: bool
    read: dict[str, int]  # such as rows and self_loops
    notes: list[str]
    columns: dict[str, str]  # each column of a table, to what it was used for

    @classmethod
    def of(cls, dataset: Dataset) -> Overview:
        network, reading = dataset.network, dataset.reading
        shape = network.size, network.edge_count, network.directed, network.weighted
        return cls(reading.name, reading.kind, *shape, dict(reading.counts), list(reading.notes), dict(reading.columns))

    @classmethod
    def of_log(cls, log: OpenLog, edges: int, weighted: bool) -> Overview:
        """Without building the log's network."""
        reading, shape = log.reading, (len(log.ids), edges, log.records.directed, weighted)
        return cls(reading.name, reading.kind, *shape, dict(reading.counts), list(reading.notes), dict(reading.columns))

    @property
    def size(self) -> str:
        return f"{counted(self.nodes, 'nodes')} and {counted(self.edges, 'edges')}"

    @property
    def counts(self) -> str:
        return ", ".join(counted(count, name.replace("_", " ")) for name, count in self.read.items() if count)

    def lines(self) -> list[str]:
        shape = ("directed" if self.directed else "undirected") + f" ({self.counts})" * bool(self.counts)
        return [f"Read {self.input}: {self.size}, {shape}.", *self.notes]
