"""Whether one method's lead over another could be chance."""

from collections.abc import Iterable

import numpy as np

from nodelabel.core.arrays import Floats, Ints

LEVEL = 0.05


def paired_p_value(repeats: Iterable[tuple[Ints, Floats]], units: int) -> float:
    """The two-sided p-value of a mean difference in loss of zero.

    Each repeat gives, for its test nodes, their unit (the node, or its group) and the difference in their loss.
    Repeats test the same nodes again, so a t-test over repeats finds any gap significant in the end. This one's
    variance is clustered both by repeat and by unit (Cameron, Gelbach and Miller 2011). With one repeat it is the
    paired t-test over units.
    """
    from scipy.special import stdtr

    means, sums, weights, cell_terms = [], np.zeros(units), np.zeros(units), np.zeros(3)
    for unit, differences in repeats:
        means.append(float(differences.mean()))
        own_sums, own_weights = (np.bincount(unit, values, units) / len(unit) for values in (differences, None))
        sums, weights = sums + own_sums, weights + own_weights
        cell_terms += (own_sums**2).sum(), (own_sums * own_weights).sum(), (own_weights**2).sum()
    count, tested = len(means), int((weights > 0).sum())
    if tested < 2 or abs(gap := float(np.mean(means))) < 1e-9:
        return 1.0
    by_unit = ((sums - gap * weights) ** 2).sum() / count**2 * tested / (tested - 1)
    by_repeat = np.var(means, ddof=1) / count if count > 1 else 0.0
    by_cell = (cell_terms[0] - 2 * gap * cell_terms[1] + gap**2 * cell_terms[2]) / count**2  # counted in both
    variance = by_unit + max(by_repeat - by_cell, 0)
    if variance < 1e-20:  # the same difference everywhere: the sign test
        return min(1.0, 2 * 0.5**tested)
    freedom = variance**2 / (by_unit**2 / (tested - 1) + (variance - by_unit) ** 2 / max(count - 1, 1))
    return float(2 * stdtr(freedom, -abs(gap) / np.sqrt(variance)))


def adjusted_for_choosing_the_best(p_values: list[float]) -> list[float]:
    """Adjust the p-values of each method against the one that came out best.

    This is Holm's step-down, but counts all pairs of the methods still in question, as any could have come out best.

    >>> adjusted_for_choosing_the_best([0.01, 0.04, 0.03])
    [0.06, 0.09, 0.09]
    """
    order, adjusted, rivals = np.argsort(p_values), np.empty(len(p_values)), np.arange(len(p_values), 0, -1)
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * (rivals * (rivals + 1) // 2))
    return np.minimum(adjusted, 1).tolist()
