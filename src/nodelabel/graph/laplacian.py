"""Solving (diag(d) - A) X = B for many columns at once, by preconditioned conjugate gradients.

Dividing by the diagonal is the fastest preconditioner on social networks. Where it makes slow progress,
as on long paths and grids with few labels, the solver changes to an approximate Cholesky factor.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import prefetch_to_write, vector_kernel
from nodelabel.core.progress import progress
from nodelabel.core.threads import even_blocks, row_blocks, run_blocks

DRAFT_TOLERANCE = 1e-3
COLUMNS_AT_ONCE = 18  # bounds the memory with many classes
MOST_UNROLLED = 6
MOST_CACHED_CELLS = 4_000_000
STEPS_BETWEEN_REVIEWS = 40
STEPS_WORTH_A_FACTOR = 400  # what factoring and its own steps cost, in diagonal steps


@dataclass(frozen=True)
class Solution:
    values: Floats
    residual: float  # the largest |B - MX| / |B| of any column
    tolerance: float

    @property
    def warnings(self) -> list[str]:
        if self.residual <= self.tolerance:
            return []
        return [
            f"The solver did not converge: its residual is {self.residual:.1e}, above {self.tolerance:g}. "
            "Labels may be wrong; raise it with `params` max_steps=N."
        ]


@dataclass(frozen=True, eq=False)
class Laplacian:
    """diag(diagonal) - adjacency, where the diagonal is above zero and no less than each row's sum."""

    adjacency: Adjacency
    diagonal: Floats

    def solve(
        self, right: Floats, tolerance: float, max_steps: int, start: Floats | None = None, *, factor: bool = False
    ) -> Solution:
        """`factor` uses the Cholesky factor from the first step."""
        values = np.zeros(right.shape) if start is None else start * (_column_dots(right, right) > 0)
        residual = 0.0
        with progress("Solving", right.shape[1]) as advance:
            for first in range(0, right.shape[1] if len(right) else 0, COLUMNS_AT_ONCE):
                part = np.s_[:, first : first + COLUMNS_AT_ONCE]
                columns, wanted = np.ascontiguousarray(values[part]), right[part]
                reached, steps = np.inf, 0
                if not factor:
                    reached, steps = self._iterate(columns, wanted, tolerance, max_steps, None)
                if reached > tolerance and steps < max_steps:
                    factor = True
                    reached, _ = self._iterate(columns, wanted, tolerance, max_steps - steps, self._factor)
                if not np.may_share_memory(columns, values):
                    values[part] = columns
                residual = max(residual, reached)
                advance(columns.shape[1])
        return Solution(values, residual, tolerance)

    @cached_property
    def _factor(self) -> Callable[[Floats], Floats]:
        import approx_chol
        from scipy.sparse import diags_array

        scale = self.diagonal.max()
        # The shift keeps the matrix strictly dominant in spite of rounding.
        matrix = (diags_array(self.diagonal * (1 + 1e-12)) - self.adjacency.to_scipy()).tocsr() / scale
        matrix.sort_indices()
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            factor = approx_chol.factorize(matrix)
        return lambda columns: np.column_stack([factor.solve(column) for column in columns.T.copy()]) / scale

    def _iterate(
        self, values: Floats, right: Floats, tolerance: float, max_steps: int, factor: Callable[[Floats], Floats] | None
    ) -> tuple[float, int]:
        """Improve `values` in place. Without a factor, stop early once a factor would be the faster way."""
        matrix, diagonal = self.adjacency, self.diagonal
        blocks = row_blocks(matrix.indptr, 2 + right.shape[1] / 2)
        even = even_blocks(len(values), values.shape[1])
        inverse, ones, wanted_size = 1 / diagonal, np.ones(len(diagonal)), _column_dots(right, right)
        residual, direction, image = right.copy(), np.zeros(values.shape), np.zeros(values.shape)
        if values.size > MOST_CACHED_CELLS and not factor:
            # Any direction is sound, so rounding costs no accuracy, and products then jump about in half the memory.
            direction = np.zeros(values.shape, np.float32)
            inverse /= np.einsum("ij,ij,i,i->", right, right, inverse, inverse) ** 0.5 or 1  # keeps it in range
        width = (0,) * values.shape[1] if values.shape[1] <= MOST_UNROLLED else ()

        def apply(start: int, stop: int, columns: Floats = direction) -> Floats:
            matrix.multiply_rows(start, stop, columns, image)
            return _finish_image(start, stop, diagonal, columns, image, np.zeros(values.shape[1]), width)

        def move(start: int, stop: int, length: Floats) -> Floats:
            return _move(start, stop, length, image, inverse, residual, np.zeros((2, len(length))), width)

        if values.any():
            run_blocks(apply, blocks, values)  # the first move takes this from the residual
        length: Floats = np.ones(values.shape[1])
        previous, reviewed = 0 * length, np.inf
        for step in range(max_steps + 1):
            size, energy = np.sum(run_blocks(move, even, length), axis=0)
            relative = np.sqrt(_ratio(size, wanted_size))
            reached = float(relative.max())
            smoothed, scale = (factor(residual), ones) if factor and reached > tolerance else (residual, inverse)
            energy = _column_dots(residual, smoothed) if factor else energy
            run_blocks(_turn, even, length, values, _ratio(energy, previous), smoothed, scale, direction, width)
            if reached <= tolerance or step == max_steps:
                break
            if factor is None and step % STEPS_BETWEEN_REVIEWS == 0:
                gain_per_step = np.log(reviewed / reached) / STEPS_BETWEEN_REVIEWS
                if gain_per_step * STEPS_WORTH_A_FACTOR < np.log(reached / tolerance):
                    break
                reviewed = reached
            # A finished column stands still: on a singular system, further steps would amplify rounding.
            length = _ratio(energy, np.sum(run_blocks(apply, blocks), axis=0)) * (relative > tolerance / 100)
            previous = energy
        return reached, step


def _column_dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", first, second)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


# A tuple's length is part of its type, so `width` unrolls the inner loops. An empty one stands for any width.
def harmonic_extension(adjacency: Adjacency, known: Ints, values: Floats, tolerance: float, max_steps: int) -> Floats:
    """Each other node gets the weighted mean of its neighbours. `values` must be zero but at the `known` nodes."""
    free = np.setdiff1d(np.flatnonzero(adjacency.degrees), known, assume_unique=True)
    system, extended = Laplacian(adjacency.among(free), adjacency.strengths[free]), np.zeros_like(values)
    extended[free] = system.solve((adjacency @ values)[free].astype(np.float64), tolerance, max_steps).values
    return extended


@vector_kernel
def _turn(
    start: int,
    stop: int,
    length: Floats,
    values: Floats,
    keep: Floats,
    residual: Floats,
    scale: Floats,
    direction: Floats,
    width: tuple[int, ...],
) -> None:
    """Step along `direction`, and replace it with the next."""
    for row in range(np.uint64(start), np.uint64(stop)):
        # After a product, the other cores hold copies of these lines, and giving them up takes a while.
        prefetch_to_write(direction, np.int64(row) * len(keep) + 256)
        for column in range(len(width) or len(keep)):
            old = direction[row, column]
            values[row, column] += length[column] * old
            direction[row, column] = residual[row, column] * scale[row] + keep[column] * old


@vector_kernel
def _finish_image(
    start: int, stop: int, diagonal: Floats, direction: Floats, image: Floats, dots: Floats, width: tuple[int, ...]
) -> Floats:
    for row in range(np.uint64(start), np.uint64(stop)):
        for column in range(len(width) or len(dots)):
            value = diagonal[row] * direction[row, column] - image[row, column]
            image[row, column] = value
            dots[column] += value * direction[row, column]
    return dots


@vector_kernel
def _move(
    start: int,
    stop: int,
    length: Floats,
    image: Floats,
    inverse: Floats,
    residual: Floats,
    sums: Floats,
    width: tuple[int, ...],
) -> Floats:
    """Update the residual for a step, and sum its squares, plain and divided by the diagonal."""
    for row in range(np.uint64(start), np.uint64(stop)):
        for column in range(len(width) or len(length)):
            left = residual[row, column] - length[column] * image[row, column]
            residual[row, column] = left
            sums[0, column] += left * left
            sums[1, column] += left * left * inverse[row]
    return sums
