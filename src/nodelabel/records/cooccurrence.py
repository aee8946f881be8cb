"""Links between entities that share more documents than chance would give (Ali et al., 4.4)."""

from statistics import NormalDist

import narwhals as nw
import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.records.counts import Counts
from nodelabel.records.protocol import Frame

FEWEST_FOR_CHI_SQUARED = 5  # joint documents
LARGEST_CHANCE = 0.01


def normal_bound(p: float) -> float:
    """The z that a standard normal variable exceeds, in either direction, with probability `p`."""
    return -NormalDist().inv_cdf(p / 2)


def chi_squared_threshold(p: float, entities: int | None = None) -> float:
    """The critical value at level `p`; given `entities`, with Bonferroni's correction for all their pairs.

    >>> round(chi_squared_threshold(0.01, 2000), 2)
    34.19
    """
    return normal_bound(p / pair_count(entities or 0)) ** 2


def pair_count(entities: int) -> int:
    return max(1, entities * (entities - 1) // 2)


def significant_pairs(counts: Counts, threshold: float) -> Frame:
    """The pairs whose `chi_squared` reaches the threshold. Those that avoid each other have a large one too."""
    pairs = counts.pairs
    for end in ("source", "target"):
        totals = counts.entities.select(nw.col("entity").alias(end), nw.col("documents").alias(f"in_{end}"))
        pairs = pairs.join(totals, end)
    one, other, joint = (nw.col(name).cast(nw.Float64) for name in ("in_source", "in_target", "joint"))
    total = float(counts.documents)
    excess = joint * total - one * other
    # Grouped so that swapping the two entities changes no bit, and ties stay ties.
    statistic = excess * excess * total / ((one * (total - one)) * (other * (total - other)))
    scored = pairs.filter(excess > 0).select("source", "target", "joint", chi_squared=statistic)
    return scored.filter(nw.col("chi_squared") >= threshold)


def unlikely_by_chance(joint: Ints, one: Ints, other: Ints, documents: int, level: float) -> Bools:
    """Which pairs stand up to an exact test, which those with too few documents for chi-squared must pass.

    The chance of k joint documents or more is at most C(one, k) C(other, k) / C(documents, k). `level` is that of the
    surest pair; the nth surest has n times as much, which bounds the share of false links (Benjamini and Hochberg).
    """
    chance = (joint < FEWEST_FOR_CHI_SQUARED).astype(np.float64)
    for k in range(min(FEWEST_FOR_CHI_SQUARED - 1, documents)):
        chance *= np.where(joint > k, (one - k) / (k + 1) * (other - k) / (documents - k), 1)
    ordered = np.sort(chance)
    passing = ordered[ordered <= np.minimum(level * np.arange(1, len(chance) + 1), LARGEST_CHANCE)]
    return chance <= passing.max(initial=0)


def thin(source: Ints, target: Ints, strength: Floats, target_degree: float) -> Bools:
    """The strongest edges, as many as keep the mean of ln(degree + 1) at or below the target.

    The mean is over all nodes that have an edge now. Edges of equal strength stay or go together.

    >>> thin(np.array([0, 1, 2]), np.array([1, 2, 3]), np.array([9.0, 1.0, 5.0]), 0.7).tolist()
    [True, False, True]
    """
    if target_degree == np.inf:
        return np.ones(len(strength), bool)
    order = np.argsort(-strength)
    ends = np.column_stack([source[order], target[order]]).ravel()
    degrees = np.bincount(ends)
    earlier = np.empty(len(ends), np.int64)  # the stronger edges at the same node
    earlier[np.argsort(ends, kind="stable")] = np.arange(len(ends)) - np.repeat(degrees.cumsum() - degrees, degrees)
    sums = np.log1p(1 / (earlier + 1)).cumsum()[1::2]
    fitting = np.searchsorted(sums, target_degree * np.count_nonzero(degrees), side="right")
    return strength > (strength[order[fitting]] if fitting < len(order) else -np.inf)
