"""The labels that some folds see, as matrices, so that several folds travel through one sparse product."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.sources.forms import shares

SPARSE_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Visible:
    """Matrices are float32 (nodes, folds * classes), and zero at the nodes that a fold does not see."""

    size: int
    nodes: Ints  # the labelled ones
    label_mass: Floats  # (labelled, classes)
    seen: Bools  # (labelled, folds)
    guess: Floats | None = None  # in the second round, logits from the first, as (nodes, folds, classes)
    own_guess: Floats | None = None  # and those that owe nothing to the edges

    @cached_property
    def counts(self) -> Floats:
        """(folds, classes)."""
        return np.array([self.label_mass[seen].sum(axis=0, dtype=np.float64) for seen in self.seen.T], np.float32)

    @cached_property
    def mass(self) -> Floats:
        return self.placed(self.seen[:, :, None] * self.label_mass[:, None])

    @cached_property
    def is_labelled(self) -> Floats:
        return self.placed(self.mask)

    @cached_property
    def mask(self) -> Floats:
        """`is_labelled`, at the labelled nodes alone."""
        return self.seen.astype(np.float32).repeat(self.label_mass.shape[1], axis=1)

    @cached_property
    def centred(self) -> Floats:
        """The mass less each fold's mean, at the labelled nodes alone."""
        means = self.counts / np.maximum(self.seen.sum(axis=0), 1)[:, None].astype(np.float32)
        return self.mask * (self.label_mass[:, None] - means).reshape(len(self.nodes), -1)

    def steps(self, most: int) -> int:
        """How many steps are worth taking, of the `most` that few labels need. With many, one is always near."""
        return int(np.ceil(most * np.clip(np.sqrt(SPARSE_SHARE * self.size / len(self.nodes)), 0.3, 1)))

    @property
    def prior_logits(self) -> Floats:
        """What the class sizes alone suggest, as (folds, classes)."""
        return 0.7 * np.log(shares(self.counts))

    def placed(self, values: Floats) -> Floats:
        """A matrix of all nodes, from the rows of the labelled ones."""
        matrix = np.zeros((self.size, values[0].size), np.float32)
        matrix[self.nodes] = values.reshape(len(values), -1)
        return matrix

    def by_fold(self, matrix: Floats) -> Floats:
        """The same matrix as (rows, folds, classes)."""
        return matrix.reshape(len(matrix), self.seen.shape[1], -1)

    def kernel_ridge(self, kernel: Callable[[Floats], Floats], penalty: float) -> Iterator[Floats]:
        """Ever better dual weights of the labelled nodes, by conjugate gradients. Stopping early regularises.

        `kernel` multiplies by the similarities among the labelled nodes. Each column is solved by itself.
        """
        residual = self.centred.copy()
        dual, direction, size = np.zeros_like(residual), residual.copy(), _dots(residual, residual)
        while True:
            image = kernel(direction)
            image *= self.mask
            image += penalty * direction
            length = size / (_dots(direction, image) + 1e-20)
            dual = dual + length * direction
            yield dual
            residual -= length * image
            size, previous = _dots(residual, residual), size
            direction *= size / (previous + 1e-20)
            direction += residual


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", first, second)
