"""Simulated nodes and their true classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.seeds import check_seed


@dataclass(frozen=True, eq=False)
class Population:
    """Node i is called "n<i>". `truth` holds every node's class, in node order."""

    truth: Labels

    @cached_property
    def ids(self) -> pa.Array:
        import pyarrow.compute as pc

        numbers = pa.array(self.truth.nodes).cast(pa.string())
        return pc.binary_join_element_wise("n", numbers, "").cast(pa.large_string())

    @cached_property
    def labels(self) -> pa.Table:
        """The columns `node` and `label`, for every node."""
        return pa.table({"node": self.ids, "label": pa.array(self.truth.classes).take(self.truth.codes)})

    def known(self, share: float, seed: int = 0) -> pa.Table:
        """A random share of the rows of `labels`."""
        if not 0 <= share <= 1:
            raise InputError(f"The share of known labels is {share}, but must be from 0 to 1.")
        check_seed(seed)
        size = len(self.truth)
        return self.labels.take(np.sort(np.random.default_rng(seed).permutation(size)[: round(share * size)]))


def class_shares(classes: int | Sequence[float]) -> Floats:
    shares = np.ones(max(classes, 0)) if isinstance(classes, int | np.integer) else np.array(classes, float)
    if not len(shares) or not (shares > 0).all():
        raise InputError(f"classes is {classes}, but must be a count above 0, or each class's share of the nodes.")
    return shares / shares.sum()


def class_bounds(nodes: int, shares: Floats) -> Ints:
    """Where each class starts, and the last one ends, when the nodes stand in class order. None is empty."""
    if nodes < len(shares):
        raise InputError(f"{nodes} nodes are too few for {len(shares)} classes. Ask for more nodes.")
    spare = np.round(np.append(0, shares.cumsum()) * (nodes - len(shares))).astype(np.int64)
    return spare + np.arange(len(shares) + 1)


def true_labels(codes: Ints, classes: int) -> Labels:
    """Classes are called A, B, C and so on, or C00, C01 and so on where the alphabet is too short."""
    width = len(str(classes - 1))
    names = tuple(chr(ord("A") + code) if classes <= 26 else f"C{code:0{width}}" for code in range(classes))
    return Labels(np.arange(len(codes)), codes.astype(np.int64), names)
