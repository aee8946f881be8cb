"""A method is never among the best for being noisy."""

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from benchmarks.verdict_rates import CASES, rates
from nodelabel.validation.significance import Gap, paired_gap, verdicts


def losing_by(*gaps, nodes=1000):
    rng = np.random.default_rng(0)
    repeats = []
    for gap in gaps:
        differences = np.repeat([1.0, -1, 0], [round(500 * gap) + 20, 20, 460 - round(500 * gap)])
        repeats.append((rng.permutation(nodes)[:500], differences))
    return paired_gap(repeats, nodes)


def test_one_repeat_gives_the_interval_of_the_paired_t_test():
    differences = np.random.default_rng(0).normal(0.4, size=50)
    gap = paired_gap([(np.arange(50), differences)], 50)
    assert (gap.low, gap.high) == pytest.approx(ttest_1samp(differences, 0).confidence_interval())


@pytest.mark.parametrize("gaps", [(0.08, 0.08), (0.08, 0.5), (0.08, 0.1, 0.12), (0.08, 0.3, 0.7)])
def test_losing_every_repeat_by_8_points_is_worse_even_among_many_methods(gaps):
    gap = losing_by(*gaps)
    assert 0 < gap.low < gap.mean == pytest.approx(np.mean(gaps))
    assert verdicts([*[Gap(0, -0.01, 0.01, 1)] * 15, gap], 0.02)[-1][0] == "worse"


def test_a_wide_interval_is_unclear():
    assert verdicts([losing_by(-0.02, 0.3, 0.0)], 0.02)[0][0] == "unclear"


def test_no_method_is_close_behind_a_steadier_one_that_is_worse():
    gaps = [Gap(0.005, 0.003, 0.007, 1e-5), Gap(0.008, -0.002, 0.018, 0.1)]
    assert [verdict for verdict, _ in verdicts(gaps, 0.02)] == ["worse", "unclear"]


def test_error_rates_with_three_repeats():
    worse, _, held = rates(CASES["Two equal, steady methods"], 3, runs=300)
    assert worse < 0.08
    assert held > 0.92
    assert rates(CASES["3 points behind, erratic"], 3, runs=300)[1] < 0.02
    assert rates(CASES["15 points behind, erratic"], 3, runs=300)[0] > 0.85
