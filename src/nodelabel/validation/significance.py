"""How far one method is behind another, and whether that could be chance."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats, Ints

LEVEL = 0.05
Verdict = Literal["best", "close", "unclear", "worse"]


class Gap(NamedTuple):
    """A mean difference in loss, with its 95% interval where the data give one."""

    mean: float
    low: float | None
    high: float | None
    p_value: float  # two-sided


def paired_gap(repeats: Iterable[tuple[Ints, Floats]], units: int, negligible: float = 1e-9) -> Gap:
    """Each repeat gives, for its test nodes, their unit (the node, or its group) and the difference in their loss.

    Repeats test the same nodes again, so a t-test over repeats finds any gap significant in the end. This one's
    variance is clustered both by repeat and by unit (Cameron, Gelbach and Miller 2011). With one repeat it is the
    paired t-test over units.

    A few repeats say little about their own spread, so an erratic method could hide any gap in it. Where a method
    loses every repeat, its smallest loss is therefore tested too, against the variance by unit alone.

    A `negligible` difference comes of rounding.
    """
    from scipy.special import stdtr, stdtrit

    means, sums, weights, cell_terms = [], np.zeros(units), np.zeros(units), np.zeros(3)
    for unit, differences in repeats:
        means.append(float(differences.mean()))
        own_sums, own_weights = (np.bincount(unit, values, units) / len(unit) for values in (differences, None))
        sums, weights = sums + own_sums, weights + own_weights
        cell_terms += (own_sums**2).sum(), (own_sums * own_weights).sum(), (own_weights**2).sum()
    count, tested = len(means), int((weights > 0).sum())
    gap = float(np.mean(means)) if means else 0.0
    if tested < 2:
        return Gap(gap, None, None, 1.0)
    by_unit = ((sums - gap * weights) ** 2).sum() / count**2 * tested / (tested - 1)
    by_repeat = np.var(means, ddof=1) / count if count > 1 else 0.0
    by_cell = (cell_terms[0] - 2 * gap * cell_terms[1] + gap**2 * cell_terms[2]) / count**2  # counted in both
    variance = by_unit + max(by_repeat - by_cell, 0)
    if variance < negligible**2:  # the same difference everywhere: the sign test
        return Gap(0.0, 0.0, 0.0, 1.0) if abs(gap) < negligible else Gap(gap, None, None, 2 * 0.5**tested)
    freedom = variance**2 / (by_unit**2 / (tested - 1) + (variance - by_unit) ** 2 / max(count - 1, 1))
    half = stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)
    low, p_value = gap - half, 2 * stdtr(freedom, -abs(gap) / np.sqrt(variance))
    if (least := min(means)) > 0 and by_unit > 0:
        low = max(low, least - stdtrit(tested - 1, 1 - LEVEL / 2) * np.sqrt(by_unit))
        p_value = min(p_value, 2 * stdtr(tested - 1, -least / np.sqrt(by_unit)))
    return Gap(gap, float(low), float(gap + half), float(p_value))


def verdicts(gaps: Sequence[Gap], margin: float) -> list[tuple[Verdict, float]]:
    """The verdict and adjusted p-value of each gap to the best method. The gaps come smallest first.

    To be close, a method must be shown to lie within `margin`, and have no worse method ahead of it. More noise can
    therefore only make a method unclear.

    >>> gaps = [Gap(0.004, -0.003, 0.011, 0.3), Gap(0.01, -0.1, 0.12, 0.7), Gap(0.08, 0.06, 0.1, 1e-9)]
    >>> [verdict for verdict, _ in verdicts(gaps, margin=0.02)]
    ['close', 'unclear', 'worse']
    """
    found: list[tuple[Verdict, float]] = []
    for gap, p_value in zip(gaps, adjusted_for_choosing_the_best([gap.p_value for gap in gaps]), strict=True):
        is_close = gap.high is not None and gap.high <= margin and all(ahead != "worse" for ahead, _ in found)
        found.append(("worse" if p_value < LEVEL else "close" if is_close else "unclear", p_value))
    return found


def adjusted_for_choosing_the_best(p_values: list[float]) -> list[float]:
    """Adjust the p-values of each method against the one that came out best.

    This is Holm's step-down, but counts all pairs of the methods still in question, as any could have come out best.

    >>> adjusted_for_choosing_the_best([0.01, 0.04, 0.03])
    [0.06, 0.09, 0.09]
    """
    order, adjusted, rivals = np.argsort(p_values), np.empty(len(p_values)), np.arange(len(p_values), 0, -1)
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * (rivals * (rivals + 1) // 2))
    return np.minimum(adjusted, 1).tolist()
