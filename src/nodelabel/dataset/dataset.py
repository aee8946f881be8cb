"""A graph, with the account of how it was read."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from nodelabel.core.graph import Graph

if TYPE_CHECKING:
    from nodelabel.core.labels import Known
    from nodelabel.io.table import Table


@dataclass
class Reading:
    """What was read and dropped, for the summary."""

    name: str = "the network"
    kind: str = "edge table"
    counts: dict[str, int] = field(default_factory=dict)  # such as rows, self_loops, zero_weights
    notes: list[str] = field(default_factory=list)  # whole sentences
    columns: dict[str, str] = field(default_factory=dict)  # each column of a table, to what it was used for
    prefixed: tuple[str, ...] = ()  # the kinds whose ids start with their name, as user:1 and movie:1 do
    has_made_prefixes: bool = False  # the user wrote those ids without them
    encoding: str | None = None  # that the user named, which holds for the tables about the nodes too
    counts_time: bool | None = None  # whether the records' times are plain numbers and no dates, if they have any
    main_kind: str | None = None  # that of the rows, where DATA is one table of nodes
    asked: Known | None = None  # the rows of the labels that have no label, and so ask for one


@dataclass(frozen=True, eq=False)
class NodeTable:
    """Columns about nodes. They are attributes, unless the labels turn out to be among them."""

    name: str  # that `label_column` may start with, as in customers.fraud
    table: Table
    key: str
    kind: str | None = None
    is_data: bool = True  # a part of DATA, which gives attributes unasked
    held_out: tuple[str, ...] = ()  # columns that are no attributes
    matrix: Any = None  # more attributes, with a row for each of the nodes 0, 1, ...


@dataclass(frozen=True, eq=False)
class Dataset(Graph):
    """What `load` returns, and what a predictor's `fit` gets.

    Attributes
    ----------
    network : Network
        All the nodes, with the edges of all relations added up.
    attributes : dict or None
        Each attribute's column, by name.

    Examples
    --------
    >>> import nodelabel as nl
    >>> nl.load([("a", "b"), ("b", "c")]).network.ids.to_pylist()
    ['a', 'b', 'c']
    """

    aliases: dict[str, str] = field(default_factory=dict)  # another id of a node, to the one in the network
    reading: Reading = field(default_factory=Reading)
    node_table: Table | None = None  # a graph's own node attributes, after a first column "node"
    tables: tuple[NodeTable, ...] = ()  # kept until the labels have been read

    def with_reading(self, reading: Reading) -> Dataset:
        """The same data, sharing the work already done on it, with another account of what was read."""
        twin = copy.copy(self)
        object.__setattr__(twin, "reading", reading)
        return twin
