from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score, roc_curve

from nodelabel.validation.lift import alc_prime, auc_prime, curves, lift, null_standard_error

rankings = st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=2, max_size=6)


def by_definition(ordered, k):
    n, positives = len(ordered), sum(ordered)
    chance = sum(i * positives / n for i in range(1, k + 1))
    area, best = sum(sum(ordered[:i]) for i in range(1, k + 1)), sum(min(i, positives) for i in range(1, k + 1))
    return (area - chance) / (best - chance)


@given(rankings, st.integers(1, 6))
def test_alc_is_the_mean_over_all_orders_of_tied_scores(rows, k):
    scores, positive = map(np.array, zip(*rows, strict=True))
    assume(0 < positive.sum() < len(rows))
    orders = [order for order in permutations(rows) if list(order) == sorted(order, key=lambda row: -row[0])]
    expected = np.mean([by_definition([hit for _, hit in order], min(k, len(rows))) for order in orders])
    assert alc_prime(scores, positive, k) == pytest.approx(expected)
    assert auc_prime(scores, positive) == pytest.approx(2 * roc_auc_score(positive, scores) - 1)


@pytest.mark.parametrize("k", [1, 3, 8])
@pytest.mark.parametrize("scores", [np.arange(8.0), np.array([0.0, 0, 1, 1, 1, 2, 3, 3])])
def test_null_error_is_the_spread_over_all_placings(scores, k):
    placings = [np.isin(np.arange(8), chosen) for chosen in combinations(range(8), 3)]
    values = np.array([alc_prime(scores, positive, k) for positive in placings])
    found = lift(scores, placings[-2], k)
    assert values.mean() == pytest.approx(0, abs=1e-12)
    assert found.null_standard_error == pytest.approx(values.std())
    assert found.p_value == pytest.approx((values >= found.value - 1e-9).mean(), abs=0.02)


def test_the_talks_standard_error():
    assert null_standard_error(21_533, 652) == pytest.approx(0.023, abs=1e-4)


def test_one_lucky_hit_among_rare_positives_is_not_significant():
    positive = np.zeros(2000, bool)
    positive[[0, *range(1000, 1019)]] = True
    found = lift(-np.arange(2000.0), positive, 10)
    assert found.value / found.null_standard_error > 4
    assert found.p_value == pytest.approx(0.01, abs=0.005)


def test_the_bootstrap_error_matches_fresh_samples():
    rng, positive = np.random.default_rng(0), np.arange(1000) < 100
    samples = [rng.normal(size=1000) + positive for _ in range(200)]
    for k in (None, 100):
        spread = np.std([alc_prime(scores, positive, k) for scores in samples])
        found = lift(samples[0], positive, k)
        assert found.standard_error == pytest.approx(spread, rel=0.3)
        assert found.interval[0] < found.value < found.interval[1]


def test_roc_corners_match_scikit_learn():
    rng = np.random.default_rng(0)
    scores, positive = rng.integers(9, size=200), rng.random(200) < 0.2
    false, true, _ = roc_curve(positive, scores, drop_intermediate=False)
    found = curves(scores, positive)
    assert found.false_positive_rate == pytest.approx(false)
    assert found.true_positive_rate == pytest.approx(true)


def test_one_class_or_one_score_says_nothing():
    assert np.isnan(lift(np.arange(4.0), np.zeros(4, bool)).value)
    flat = lift(np.zeros(4), np.array([True, False, False, False]))
    assert (flat.value, flat.p_value) == (0, 1)
