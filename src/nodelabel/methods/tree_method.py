"""What the methods that work on a spanning tree share."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.trees.forest import Forest
from nodelabel.graph.trees.kinds import check_choice, draw_forest


@dataclass(frozen=True)
class TreeMethod:
    """`algorithm` is the walk that draws `nwst` and `rwst` trees: "wilson" or "broder"."""

    tree: str = "mst"
    algorithm: str = "wilson"

    def __post_init__(self) -> None:
        check_choice(self.tree, self.algorithm)

    def forest(self, dataset: Dataset, rng: np.random.Generator) -> Forest:
        return draw_forest(dataset, self.tree, rng, self.algorithm)


def naming(ids: pa.Array, rest: pa.Array) -> pa.Array:
    """Sentences that begin with a node's id."""
    import pyarrow.compute as pc

    return pc.binary_join_element_wise(ids, rest, pa.scalar("", pa.large_string()))
