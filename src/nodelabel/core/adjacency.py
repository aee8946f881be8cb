"""A sparse matrix of edge weights, and its products with dense columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.csr import build_csr
from nodelabel.core.jit import kernel, prefetch, vector_kernel
from nodelabel.core.threads import even_blocks, row_blocks, run_blocks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WIDE = 32  # columns from which whole rows are best added as vectors


@dataclass(frozen=True, eq=False)
class Adjacency:
    """A square CSR matrix: rows sorted by column, no repeats, no diagonal, weights above zero.

    Blocks that are not square, from `among` and `rectangular`, serve only for products.
    """

    indptr: Ints  # int64
    indices: Ints  # int32
    weights: Floats  # float64

    @classmethod
    def from_edges(cls, size: int, source: Ints, target: Ints, weight: Floats | None, *, symmetric: bool) -> Adjacency:
        """Repeated edges add up; self-loops and zero weights are left out."""
        return cls(*build_csr(size, source, target, weight, symmetric))

    @classmethod
    def rectangular(cls, height: int, width: int, rows: Ints, columns: Ints, weight: Floats | None) -> Adjacency:
        """Repeated entries add up."""
        indptr, indices, weights = build_csr(int(height + width), rows, columns + height, weight, False)
        return cls(indptr[: height + 1], indices - np.int32(height), weights)

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def strengths(self) -> Floats:
        """The sum of each row's weights."""
        if not self.weights.strides[0]:
            return self.degrees * self.weights[:1].sum()
        sums = np.zeros(self.size)

        def add_up(start: int, stop: int) -> None:
            filled = start + np.flatnonzero(self.degrees[start:stop])
            sums[filled] = np.add.reduceat(self.weights[: self.indptr[stop]], self.indptr[filled])

        run_blocks(add_up, row_blocks(self.indptr))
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

    def squared(self) -> Adjacency:
        return self if self._is_unweighted else self.with_weights(self.weights**2)

    def unweighted(self) -> Adjacency:
        return self if self._is_unweighted else self.with_weights(np.broadcast_to(1.0, len(self.indices)))

    @cached_property
    def _is_unweighted(self) -> bool:
        return bool((self._stored_weights[0] == 1).all())

    @property
    def _stored_weights(self) -> tuple[Floats, int]:
        """For kernels: an array and its stride, which is 0 where one stored weight stands for all."""
        return (self.weights, 1) if self.weights.strides[0] else (self.weights[:1].copy(), 0)

    def transposed(self, width: int | None = None) -> Adjacency:
        """A block that is not square needs its `width`."""
        if width is not None:
            return Adjacency.rectangular(width, self.size, self.indices, self.rows(), self.weights)
        return Adjacency.from_edges(self.size, self.indices, self.rows(), self.weights, symmetric=False)

    def to_scipy(self) -> csr_array:
        from scipy.sparse import csr_array

        indptr = self.indptr.astype(np.int32) if len(self.indices) < 2**31 else self.indptr
        return csr_array((self.weights, self.indices, indptr), shape=(self.size, self.size))

    def among(self, nodes: Ints, columns: Ints | None = None, width: int | None = None) -> Adjacency:
        """The rows and columns of `nodes`, numbered from 0. Rows stay sorted only if `nodes` is.

        The block may have `columns` of its own. To cut one that is not square, give its `width`.
        """
        columns = nodes if columns is None else columns
        number = np.full(self.size if width is None else width, -1, np.int32)
        number[columns] = np.arange(len(columns))
        indptr = np.zeros(len(nodes) + 1, np.int64)
        blocks = even_blocks(len(nodes), len(self.indices) / max(self.size, 1))
        whole = self.indptr, self.indices, *self._stored_weights, nodes.astype(np.int64), number >= 0, number, indptr
        run_blocks(_copy_kept, blocks, *whole, np.empty(0, np.int32), np.empty(0))
        np.cumsum(indptr, out=indptr)
        indices, weights = np.empty(indptr[-1], np.int32), np.empty(indptr[-1])
        run_blocks(_copy_kept, blocks, *whole, indices, weights)
        return Adjacency(indptr, indices, weights)

    def __matmul__(self, dense: Floats) -> Floats:
        """The product with a (size,) or (size, columns) array, in that array's precision."""
        columns = np.ascontiguousarray(dense if dense.ndim == 2 else dense[:, None])
        product = np.empty((self.size, columns.shape[1]), columns.dtype)
        blocks = row_blocks(self.indptr, 1 + columns.shape[1] / 8)
        run_blocks(self.multiply_rows, blocks, columns, product)
        return product.reshape(self.size, *dense.shape[1:])

    def multiply_rows(self, start: int, stop: int, dense: Floats, product: Floats) -> None:
        """Fill some rows of the product with a C-ordered matrix, on this thread."""
        arrays, width = (self.indptr, self.indices, *self._stored_weights), dense.shape[1]
        if width >= WIDE:
            _multiply_wide_rows(start, stop, *arrays, dense, product)
        elif width:  # a reshape inside the kernel would make it ten times slower to load
            _multiply_narrow_rows(start, stop, *arrays, dense.reshape(-1), product, (0,) * min(width, 6))


@kernel
def _copy_kept(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    stride: int,
    nodes: Ints,
    is_kept: Bools,
    number: Ints,
    kept_indptr: Ints,
    kept_indices: Ints,
    kept_weights: Floats,
) -> None:
    """With empty outputs, only count each row's entries. Neither pass branches on whether an entry is kept.

    `is_kept` fits in the cache where `number` does not, so columns are renumbered in a loop of their own.
    """
    index = np.uint64
    for row in range(start, stop):
        entry, ahead = index(indptr[nodes[row]]), indptr[nodes[min(row + 8, stop - 1)]]
        prefetch(indices, ahead)
        prefetch(weights, ahead * stride)
        if len(kept_indices):
            slot, end = index(kept_indptr[row]), index(kept_indptr[row + 1])
            while slot < end:
                column = index(indices[entry])
                kept_indices[slot], kept_weights[slot] = column, weights[entry * index(stride)]
                slot += index(is_kept[column])
                entry += index(1)
        else:
            count = 0
            for other in range(entry, index(indptr[nodes[row] + 1])):
                count += is_kept[index(indices[other])]
            kept_indptr[row + 1] = count
    if len(kept_indices):
        for kept in range(index(kept_indptr[start]), index(kept_indptr[stop])):
            kept_indices[kept] = number[index(kept_indices[kept])]


@vector_kernel
def _multiply_narrow_rows(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    stride: int,
    flat: Floats,
    product: Floats,
    group: tuple[int, ...],
) -> None:
    """Sums `len(group)` columns at a time, in registers. The last group may overlap the one before.

    A tuple's length is part of its type, so the tests on `size` vanish when this compiles. Unsigned indices spare
    Numba's wrap-around.
    """
    width, size, index = product.shape[1], len(group), np.uint64
    final_entry = index(max(len(indices) - 1, 0))
    for row in range(start, stop):
        for wanted in range(0, width, size):
            first = min(wanted, width - size)
            a = b = c = d = e = f = 0.0
            for entry in range(index(indptr[row]), index(indptr[row + 1])):
                ahead = indices[min(entry + index(32), final_entry)] * width + first
                prefetch(flat, ahead)
                if size > 2:
                    prefetch(flat, ahead + size - 1)
                at, weight = index(indices[entry] * width + first), weights[entry * index(stride)]
                a += weight * flat[at]
                b += weight * flat[at + index(1)] if size > 1 else 0
                c += weight * flat[at + index(2)] if size > 2 else 0
                d += weight * flat[at + index(3)] if size > 3 else 0
                e += weight * flat[at + index(4)] if size > 4 else 0
                f += weight * flat[at + index(5)] if size > 5 else 0
            sums = a, b, c, d, e, f
            for column in range(size):
                product[row, index(first + column)] = sums[column]


@vector_kernel
def _multiply_wide_rows(
    start: int, stop: int, indptr: Ints, indices: Ints, weights: Floats, stride: int, dense: Floats, product: Floats
) -> None:
    """Two neighbours at a time, which halves the writes."""
    precision = product.dtype.type
    for row in range(start, stop):
        end = indptr[row + 1]
        for column in range(dense.shape[1]):
            product[row, column] = 0
        for entry in range(indptr[row], end, 2):
            other = min(entry + 1, end - 1)
            first, second = indices[entry], indices[other]
            for column in range(0, min(dense.shape[1], 64), 16):
                prefetch(dense, indices[min(entry + 8, len(indices) - 1)] * dense.shape[1] + column)
                prefetch(dense, indices[min(entry + 9, len(indices) - 1)] * dense.shape[1] + column)
            first_weight, second_weight = (
                precision(weights[entry * stride]),
                precision(weights[other * stride] * (other > entry)),
            )
            for column in range(dense.shape[1]):
                product[row, column] += first_weight * dense[first, column] + second_weight * dense[second, column]
