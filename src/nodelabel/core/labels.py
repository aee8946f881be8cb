"""The known labels of some nodes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Known:
    """Rows about some nodes. Without `times` each node has one row; with them, one for each time."""

    nodes: Ints  # int64
    times: Ints | None = field(default=None, kw_only=True)  # UTC epoch microseconds

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, which: Ints | Bools | slice) -> Self:
        """A subset, by position in `nodes`."""
        arrays: dict[str, Any] = {
            name: part[which] for name, part in vars(self).items() if isinstance(part, np.ndarray)
        }
        return replace(self, **arrays)

    def latest_rows(self, size: int) -> Ints:
        """For each node of the network, its latest row, or -1."""
        order = np.arange(len(self)) if self.times is None else np.argsort(self.times, kind="stable")
        rows = np.full(size, -1)
        rows[self.nodes[order]] = order
        return rows


@dataclass(frozen=True, eq=False)
class Labels(Known):
    """The known classes of some nodes, as a predictor gets them.

    Parameters
    ----------
    nodes : array of int
        The numbers of the labelled nodes.
    codes : array of int
        Node `nodes[i]` belongs to `classes[codes[i]]`.
    classes : tuple of str
        A subset of the labels keeps all the classes, so some may have no member.
    times : array of int, optional
        For timed labels, in microseconds since 1970.

    Examples
    --------
    >>> Labels(np.array([0, 2]), np.array([1, 0]), ("blue", "red")).one_hot(3).tolist()
    [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]
    """

    codes: Ints  # int64
    classes: tuple[str, ...]

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.classes))

    def against_the_rest(self, code: int) -> Labels:
        """Code 1 is for the nodes of this class."""
        name = self.classes[code]
        return Labels(self.nodes, (self.codes == code).astype(np.int64), (f"not {name}", name), times=self.times)

    def per_node(self, size: int) -> Ints:
        """Each node's class code, or -1: the form that kernels take."""
        codes = np.full(size, -1, np.int32)
        codes[self.nodes] = self.codes
        return codes

    def one_hot(self, size: int) -> Floats:
        """A matrix with a 1 at each known label.

        Parameters
        ----------
        size : int
            The number of nodes in the network.

        Returns
        -------
        array of shape (size, classes)
        """
        matrix = np.zeros((size, len(self.classes)))
        matrix[self.nodes, self.codes] = 1
        return matrix
