"""The known labels of some nodes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Labels:
    """Node `nodes[i]` belongs to `classes[codes[i]]`. A subset keeps all the classes, so some may have no member."""

    nodes: Ints  # distinct, int64
    codes: Ints  # int64
    classes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, which: Ints | Bools | slice) -> Labels:
        """A subset, by position in `nodes`."""
        return Labels(self.nodes[which], self.codes[which], self.classes)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.classes))

    def per_node(self, size: int) -> Ints:
        """Each node's class code, or -1: the form that kernels take."""
        codes = np.full(size, -1, np.int32)
        codes[self.nodes] = self.codes
        return codes

    def one_hot(self, size: int) -> Floats:
        """A (size, classes) matrix with a 1 at each known label."""
        matrix = np.zeros((size, len(self.classes)))
        matrix[self.nodes, self.codes] = 1
        return matrix
