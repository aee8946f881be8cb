"""Matching the rows of a table about nodes to the network's nodes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset
from nodelabel.io.ids import number_ids
from nodelabel.io.table import Table

_NAMES_BY_CERTAINTY = (
    {"node", "nodeid"},
    {"id", "vertex", "userid", "accountid", "personid"},
    {"user", "account", "address", "email", "emailaddress", "entity"},
    {"name", "person", "nodes"},
)
NODE_NAMES = frozenset().union(*_NAMES_BY_CERTAINTY)


def node_column(table: Table, chosen: str | None, other_than: str | None = None) -> str:
    for names in _NAMES_BY_CERTAINTY:
        if (found := table.find(names, chosen, "--node-column")) and found != other_than:
            return found
    rest = [column for column in table.columns if column != other_than]
    if len(rest) == 1:
        return rest[0]
    if len(table.columns) == 2:  # ids do not repeat, and labels do
        return max(rest, key=lambda column: pc.count_distinct(table.text(column)).as_py())
    raise InputError(
        f"{table.name}: cannot tell which column holds the node ids, among {examples(table.columns, 20)}. "
        "Call it 'node', or name it with --node-column."
    )


def find_nodes(dataset: Dataset, ids: pa.Array | pa.ChunkedArray) -> Ints:
    """The node that each id or alias names, or -1."""
    _, (_, nodes) = number_ids(dataset.network.ids, resolve_aliases(ids, dataset.aliases))
    return np.where(nodes < dataset.network.size, nodes, -1).astype(np.int64)


def resolve_aliases(ids: pa.Array | pa.ChunkedArray, aliases: dict[str, str]) -> pa.Array | pa.ChunkedArray:
    if not aliases:
        return ids
    position = pc.index_in(ids, value_set=pa.array(list(aliases), ids.type))
    return pc.coalesce(pa.array(list(aliases.values()), ids.type).take(position), ids)
