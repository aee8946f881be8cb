"""A sparse matrix of edge weights, and its products with dense columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.csr import build_csr
from nodelabel.core.jit import kernel
from nodelabel.core.threads import row_blocks, run_blocks

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Adjacency:
    """A square CSR matrix: rows sorted by column, no repeats, no diagonal, weights above zero."""

    indptr: Ints  # int64
    indices: Ints  # int32
    weights: Floats  # float64

    @classmethod
    def from_edges(cls, size: int, source: Ints, target: Ints, weight: Floats | None, *, symmetric: bool) -> Adjacency:
        """Repeated edges add up; self-loops and zero weights are left out."""
        return cls(*build_csr(size, source, target, weight, symmetric))

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def strengths(self) -> Floats:
        """The sum of each row's weights."""
        sums = np.zeros(self.size)
        filled = self.degrees > 0
        sums[filled] = np.add.reduceat(self.weights, self.indptr[:-1][filled])
        return sums

    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees)

    def row(self, node: int) -> tuple[Ints, Floats]:
        """A node's neighbours and the weights of its edges to them."""
        entries = slice(self.indptr[node], self.indptr[node + 1])
        return self.indices[entries], self.weights[entries]

    def with_weights(self, weights: Floats) -> Adjacency:
        return Adjacency(self.indptr, self.indices, weights)

    def transposed(self) -> Adjacency:
        return Adjacency.from_edges(self.size, self.indices, self.rows(), self.weights, symmetric=False)

    def to_scipy(self) -> csr_array:
        from scipy.sparse import csr_array

        indptr = self.indptr.astype(np.int32) if len(self.indices) < 2**31 else self.indptr
        return csr_array((self.weights, self.indices, indptr), shape=(self.size, self.size))

    def __matmul__(self, dense: Floats) -> Floats:
        """The product with a (size,) or (size, columns) array, in that array's precision."""
        columns = np.ascontiguousarray(dense if dense.ndim == 2 else dense[:, None])
        product = np.zeros_like(columns)
        blocks = row_blocks(self.indptr, 1 + columns.shape[1] / 8)
        run_blocks(_multiply_rows, blocks, self.indptr, self.indices, self.weights, columns, product)
        return product.reshape(dense.shape)


@kernel
def _multiply_rows(
    start: int, stop: int, indptr: Ints, indices: Ints, weights: Floats, dense: Floats, product: Floats
) -> None:
    for row in range(start, stop):
        for entry in range(indptr[row], indptr[row + 1]):
            neighbour, weight = indices[entry], weights[entry]
            for column in range(dense.shape[1]):
                product[row, column] += weight * dense[neighbour, column]
