"""What joins a node to each of its contacts: weight, direction and relation."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.graph import Relation
from nodelabel.core.network import Network


def ties_between(network: Network, nodes: Ints, contacts: Ints, relations: Sequence[Relation] = ()) -> pa.Table:
    """A row for each pair, with `weight` or, where edges have a direction, `weight_out` and `weight_in`.

    With several `relations`, the column `relation` names those that join the pair.

    >>> network = Network.from_edges(["a", "b"], np.array([0]), np.array([1]), np.array([3.0]), directed=True)
    >>> ties_between(network, np.array([1]), np.array([0])).to_pylist()
    [{'weight_out': 0.0, 'weight_in': 3.0}]
    """
    matrix = (network.outgoing or network.adjacency).to_scipy()
    ways = {"weight": (nodes, contacts)}
    if network.directed:
        ways = {"weight_out": (nodes, contacts), "weight_in": (contacts, nodes)}
    columns = {name: matrix[pairs] if len(nodes) else np.zeros(0) for name, pairs in ways.items()}
    if len(relations) > 1:

        def keys(first: Ints, second: Ints) -> Ints:
            return np.minimum(first, second).astype(np.int64) * network.size + np.maximum(first, second)

        asked = keys(nodes, contacts)
        names = [pc.if_else(np.isin(asked, keys(own.source, own.target)), own.name, None) for own in relations]
        columns["relation"] = pc.binary_join_element_wise(*names, ", ", null_handling="skip")
    return pa.table(columns)
