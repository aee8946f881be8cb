"""How close predictions come to hidden labels."""

import math

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.validation.lift import auc_prime

DECIMALS = 12  # shares that differ only by rounding are ties


def macro_f1(truth: Ints, predicted: Ints) -> float:
    """The mean F1 of the classes that are true or predicted at least once.

    >>> round(macro_f1(np.array([0, 0, 1, 1]), np.array([0, 0, 0, 1])), 4)
    0.7333
    """
    mentions = np.bincount(np.append(truth, predicted))
    hits = np.bincount(truth[truth == predicted], minlength=len(mentions))
    return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))


def mean_auc_prime(truth: Ints, shares: Floats) -> float:
    """The mean AUC′ of each class against the rest, over the classes in `truth`; NaN unless there are two."""
    present = np.flatnonzero(np.bincount(truth))
    if len(present) < 2:
        return math.nan
    present = present[1:] if shares.shape[1] == 2 else present  # two classes have the same AUC′
    return float(np.mean([auc_prime(shares[:, code].round(DECIMALS), truth == code) for code in present]))


def f1_over_labels(truth: Bools, chosen: Bools) -> tuple[float, float]:
    """For (nodes, labels) matrices: micro F1, and the mean F1 of the labels that are true or chosen at least once.

    >>> f1_over_labels(np.array([[1, 0], [1, 1], [1, 0]], bool), np.array([[1, 1], [1, 0], [1, 0]], bool))
    (0.75, 0.5)
    """
    hits, mentions = (truth & chosen).sum(axis=0), truth.sum(axis=0) + chosen.sum(axis=0)
    if not mentions.any():
        return math.nan, math.nan
    return float(2 * hits.sum() / mentions.sum()), float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))


def mean_auc_prime_of_labels(truth: Bools, scores: Floats) -> float:
    """Over the labels that some of the nodes have and some lack; NaN if there is none."""
    mixed = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    each = [auc_prime(scores[:, code].round(DECIMALS), truth[:, code]) for code in mixed]
    return float(np.mean(each)) if each else math.nan


def r_squared(truth: Floats, predicted: Floats) -> float:
    """The share of the variance that is explained; NaN if there is none."""
    return 1 - float(np.mean((truth - predicted) ** 2) / truth.var()) if np.ptp(truth) else math.nan


def ranking_losses(scores: Floats, positive: Bools) -> Floats:
    """Each node's part in 1 − AUC′ (DeLong's components): their mean is that, and their spread is its uncertainty."""
    count, positives = len(scores), int(positive.sum())
    if not 0 < positives < count:
        return np.full(count, np.nan)
    _, level = np.unique(scores, return_inverse=True)
    hits, misses = (np.bincount(level[side], minlength=level.max() + 1) for side in (positive, ~positive))
    negatives_below = (misses.cumsum() - misses / 2) / (count - positives)
    positives_above = 1 - (hits.cumsum() - hits / 2) / positives
    placement = np.where(positive, negatives_below[level], positives_above[level])
    auc = placement[positive].mean()
    return 2 * (1 - auc) - 2 * (placement - auc) * count / np.where(positive, positives, count - positives)
