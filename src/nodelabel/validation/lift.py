"""How well a ranking finds a rare class: Chipman's AUC′ and truncated ALC′, with their errors.

Both are 0 for a random ranking and 1 for a perfect one. Tied scores are averaged over their orders.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints

RESAMPLES = 200


@dataclass(frozen=True)
class Lift:
    """ALC′ over the top `k`; at k = n it is AUC′. Every figure is NaN unless both classes are present."""

    k: int
    value: float
    standard_error: float  # by bootstrap over the ranked nodes
    interval: tuple[float, float]  # 95%, from the same bootstrap
    null_standard_error: float  # under a random ranking
    p_value: float  # the chance that a random ranking does this well


@dataclass(frozen=True, eq=False)
class Curves:
    """The corners of the lift curve (`selected`, `found`) and of the ROC curve, from the origin on."""

    selected: Ints
    found: Ints

    @property
    def true_positive_rate(self) -> Floats:
        return self.found / max(self.found[-1], 1)

    @property
    def false_positive_rate(self) -> Floats:
        missed = self.selected - self.found
        return missed / max(missed[-1], 1)


def curves(scores: Floats, positive: Bools) -> Curves:
    """One corner for each distinct score, highest first."""
    sizes, positives = _ties(scores, positive)
    return Curves(np.append(0, sizes.cumsum()), np.append(0, positives.cumsum()))


def average_precision(corners: Curves) -> float:
    """The mean, over the positives, of the precision down to each."""
    return float(np.diff(corners.found) @ (corners.found[1:] / corners.selected[1:]) / corners.found[-1])


def auc_prime(scores: Floats, positive: Bools) -> float:
    """2·AUC − 1."""
    return alc_prime(scores, positive, None)


def alc_prime(scores: Floats, positive: Bools, k: int | None = None) -> float:
    """The area between the lift curve and chance over the top `k`, as a share of the most that it could be.

    >>> positive = np.array([1, 0, 1, 0, 0, 1, 0, 0, 0, 0], bool)
    >>> [round(alc_prime(-np.arange(10.0), positive, k), 5) for k in (3, 5, 10)]
    [0.52381, 0.46667, 0.61905]
    """
    return _alc_prime(*_ties(scores, positive), _cut(k, len(scores)))


def null_standard_error(count: int, positives: int, k: int | None = None) -> float:
    """The standard error of ALC′ₖ for a random ranking without ties.

    >>> round(null_standard_error(21_533, 652), 5)
    0.02296
    """
    return _null_standard_error(np.ones(count, np.int64), positives, _cut(k, count))


def lift(scores: Floats, positive: Bools, k: int | None = None, *, seed: int = 0) -> Lift:
    """ALC′ₖ, or AUC′ without `k`, with its uncertainty."""
    sizes, positives = _ties(scores, positive)
    k = _cut(k, len(scores))
    value = _alc_prime(sizes, positives, k)
    if math.isnan(value):
        return Lift(k, value, value, (value, value), value, value)
    rng = np.random.default_rng(seed)
    resampled = _bootstrap(sizes, positives, k, rng)
    low, high = np.quantile(resampled, [0.025, 0.975])
    null_error = _null_standard_error(sizes, int(positives.sum()), k)
    p_value = _p_value(sizes, int(positives.sum()), k, value, null_error, rng)
    return Lift(k, value, float(resampled.std(ddof=1)), (float(low), float(high)), null_error, p_value)


def _cut(k: int | None, count: int) -> int:
    return count if k is None else min(k, count)


def _ties(scores: Floats, positive: Bools) -> tuple[Ints, Ints]:
    """The size and the positives of each group of equal scores, highest first. NaN ranks last."""
    _, group, sizes = np.unique(-np.asarray(scores, float), return_inverse=True, return_counts=True)
    return sizes, np.bincount(group[np.asarray(positive, bool)], minlength=len(sizes))


def _credit(sizes: Ints, k: int) -> Floats:
    """What a positive in each group adds to the area: the mean over its places j of max(k − j + 1, 0)."""
    left = np.maximum(k - np.append(0, sizes.cumsum()), 0).astype(float)
    return -np.diff(left * (left + 1) / 2) / np.maximum(sizes, 1)


def _areas(count: int, positives: int, k: int) -> tuple[float, float]:
    """The area under a random ranking's lift curve, and how much a perfect ranking adds to it."""
    chance = k * (k + 1) / 2 * positives / count
    top = min(k, positives)
    return chance, top * (k - (top - 1) / 2) - chance


def _alc_prime(sizes: Ints, positives: Ints, k: int) -> float:
    count, total = int(sizes.sum()), int(positives.sum())
    if not 0 < total < count or k < 1:
        return math.nan
    chance, room = _areas(count, total, k)
    return float((_credit(sizes, k) @ positives - chance) / room)


def _null_standard_error(sizes: Ints, positives: int, k: int) -> float:
    count = int(sizes.sum())
    if not 0 < positives < count or k < 1:
        return math.nan
    spread = sizes @ (_credit(sizes, k) - k * (k + 1) / 2 / count) ** 2
    return math.sqrt(positives * (count - positives) / (count * (count - 1)) * spread) / _areas(count, positives, k)[1]


def _p_value(sizes: Ints, positives: int, k: int, value: float, null_error: float, rng: np.random.Generator) -> float:
    """Normal where chance alone puts many positives in the top k; otherwise that is far too hopeful, so permute."""
    count = int(sizes.sum())
    if null_error < 1e-12:
        return 1.0
    if min(positives, count - positives) * k / count >= 30:
        return math.erfc(value / null_error / math.sqrt(2)) / 2
    permutations = 9_999
    credit = np.repeat(_credit(sizes, k), sizes)
    credit = credit[credit > 0]
    drawn = rng.hypergeometric(positives, count - positives, len(credit), permutations)
    areas = np.array([credit[rng.choice(len(credit), hits, replace=False)].sum() for hits in drawn])
    chance, room = _areas(count, positives, k)
    return (1 + int(((areas - chance) / room >= value - 1e-12).sum())) / (1 + permutations)


def _bootstrap(sizes: Ints, positives: Ints, k: int, rng: np.random.Generator) -> Floats:
    """Resample each class apart. Runs of groups without a positive are merged first, which changes no area."""
    filled = positives > 0
    starts = np.flatnonzero(filled | np.append(True, filled[:-1]))
    positives, negatives = np.add.reduceat(positives, starts), np.add.reduceat(sizes - positives, starts)
    values = np.empty(RESAMPLES)
    for resample in range(RESAMPLES):
        hits, misses = (rng.multinomial(counts.sum(), counts / counts.sum()) for counts in (positives, negatives))
        values[resample] = _alc_prime(hits + misses, hits, k)
    return values
