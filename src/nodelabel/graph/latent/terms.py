"""One node's share of the negative log-likelihood, and its gradient.

The loss is Σ A(η) over all pairs, less Σ y·η over the ties, with η = α + sender + receiver − distance.
A is log(1 + e^η) for binary ties and e^η for counts. The first sum does not depend on the ties, so it runs
over plain float32 columns in vector instructions. Calls to libm would prevent that, hence the two series.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel, vector_kernel

SMOOTHING = 0.1
"""Distances are sqrt(‖zᵢ − zⱼ‖² + SMOOTHING²), which has a gradient where two nodes coincide."""

F = np.float32
LOWEST_EXPONENT, HIGHEST_EXPONENT = F(-30), F(50)  # keeps products clear of subnormal numbers and overflow


class Model(NamedTuple):
    """The parameters and the ties, as kernels take them."""

    points: Floats  # float32
    dims: int
    intercept: float
    poisson: bool
    indptr: Ints
    indices: Ints
    counts: Floats
    totals: Floats
    precisions: Floats


class Columns(NamedTuple):
    """Nodes laid out as `pair_terms` reads them, with its working space."""

    others: Floats
    ids: Ints
    weights: Floats
    scratch: Floats

    @classmethod
    def empty(cls, width: int, count: int) -> Columns:
        others, scratch = np.zeros((width, count), np.float32), np.empty((4, count), np.float32)
        return cls(others, np.arange(count, dtype=np.int32), np.ones(count, np.float32), scratch)

    @classmethod
    def of(cls, points: Floats) -> Columns:
        columns = cls.empty(points.shape[1], len(points))
        columns.others[:] = points.T
        return columns


@vector_kernel
def pair_terms(
    point: Floats,
    node: int,
    dims: int,
    intercept: float,
    poisson: bool,
    others: Floats,
    ids: Ints,
    weights: Floats,
    count: int,
    scratch: Floats,
    gradient: Floats,
) -> tuple[float, float]:
    """Return (Σ w·A(η), Σ w·A′(η)) between `point` and the first `count` columns of `others`; set `gradient`.

    A column whose id is `node` is left out. The rows of `scratch` are for distances, pushes, η and e^-|η|.
    """
    effects = len(point) - dims
    for other in range(count):
        scratch[0, other] = F(SMOOTHING * SMOOTHING)
    for dim in range(dims):
        own = point[dim]
        for other in range(count):
            gap = own - others[dim, other]
            scratch[0, other] += gap * gap
    for other in range(count):
        scratch[0, other] = math.sqrt(scratch[0, other])
        scratch[1, other] = F(0)

    loss, expected, own_id = 0.0, 0.0, np.int32(node)
    for direction in range(max(1, effects)):
        if effects:
            level, column = F(intercept) + point[dims + direction], dims + effects - 1 - direction
            for other in range(count):
                scratch[2, other] = level + others[column, other] - scratch[0, other]
        else:
            for other in range(count):
                scratch[2, other] = F(intercept) - scratch[0, other]
        part, means = F(0), F(0)
        if poisson:
            for other in range(count):
                mean = weights[other] * F(ids[other] != own_id) * _exp(scratch[2, other])
                means += mean
                scratch[1, other] += mean / scratch[0, other]
            part = means
        else:
            for other in range(count):  # short loops keep the processor's pipeline full
                scratch[3, other] = _exp(-abs(scratch[2, other]))
            for other in range(count):
                eta, power, distance = scratch[2, other], scratch[3, other], scratch[0, other]
                weight = weights[other] * F(ids[other] != own_id)
                push = weight * (F(1) if eta > F(0) else power) / ((F(1) + power) * distance)
                part += weight * ((eta if eta > F(0) else F(0)) + _log1p(power))
                means += push * distance
                scratch[1, other] += push
        loss += np.float64(part)
        expected += np.float64(means)
        if effects:
            gradient[dims + direction] = means

    for dim in range(dims):
        own, push = point[dim], F(0)
        for other in range(count):
            push += scratch[1, other] * (others[dim, other] - own)
        gradient[dim] = push
    return loss, expected


@kernel
def tie_terms(
    point: Floats, dims: int, points: Floats, first: int, last: int, indices: Ints, counts: Floats, gradient: Floats
) -> float:
    """Return Σ y·distance over a node's ties, which are entries `first` to `last`; add to `gradient`."""
    loss = 0.0
    for entry in range(np.uint64(first), np.uint64(last)):
        other, square = np.uint32(indices[entry]), F(SMOOTHING * SMOOTHING)
        for dim in range(dims):
            gap = point[dim] - points[other, dim]
            square += gap * gap
        distance = math.sqrt(square)
        loss += counts[entry] * distance
        pull = F(counts[entry]) / distance
        for dim in range(dims):
            gradient[dim] += pull * (point[dim] - points[other, dim])
    return loss


@kernel
def node_loss(point: Floats, node: int, model: Model, columns: Columns, count: int, gradient: Floats) -> float:
    """All the terms that change when `node` alone moves to `point`, among `count` of `columns`; set `gradient`."""
    points, dims, intercept, poisson, indptr, indices, counts, totals, precisions = model
    others, ids, weights, scratch = columns
    loss, _ = pair_terms(point, node, dims, intercept, poisson, others, ids, weights, count, scratch, gradient)
    loss += tie_terms(point, dims, points, indptr[node], indptr[node + 1], indices, counts, gradient)
    for column in range(len(point)):
        observed = totals[node, column - dims] if column >= dims else 0.0
        loss += (precisions[column] * point[column] / 2 - observed) * point[column]
        gradient[column] += precisions[column] * point[column] - observed
    return loss


@vector_kernel
def _exp(x: np.float32) -> np.float32:
    """e^x = 2^k · e^r, with a Taylor series for |r| ≤ ln(2)/2 and the exponent bits written directly."""
    x = x if x > LOWEST_EXPONENT else LOWEST_EXPONENT
    x = x if x < HIGHEST_EXPONENT else HIGHEST_EXPONENT
    k = np.floor(x * F(1 / math.log(2)) + F(0.5))
    r = x - k * F(math.log(2))
    series = F(1) + r * (F(1) + r * (F(1 / 2) + r * (F(1 / 6) + r * (F(1 / 24) + r * (F(1 / 120) + r * F(1 / 720))))))
    return series * np.int32(np.int32(np.int32(k) + 127) << 23).view(np.float32)


@vector_kernel
def _log1p(x: np.float32) -> np.float32:
    """log(1 + x) = 2·artanh(x / (2 + x)), for x from 0 to 1."""
    t = x / (F(2) + x)
    s = t * t
    return t * (F(2) + s * (F(2 / 3) + s * (F(2 / 5) + s * (F(2 / 7) + s * (F(2 / 9) + s * F(2 / 11))))))
