import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp
from sklearn.metrics import f1_score, roc_auc_score

from nodelabel.core.errors import InputError
from nodelabel.validation.metrics import macro_f1, mean_auc_prime, ranking_losses
from nodelabel.validation.significance import adjusted_for_choosing_the_best, paired_gap
from nodelabel.validation.splitters import random_split

rngs = st.integers(0, 10_000).map(np.random.default_rng)


@given(rngs, st.integers(2, 200), st.floats(0.001, 0.999))
def test_a_split_has_the_share_asked_and_two_sides(rng, count, share):
    split = random_split(rng.integers(3, size=count), share, rng)
    assert sorted([*split.train, *split.test]) == list(range(count))
    assert len(split.train) > 0 < len(split.test)
    assert abs(len(split.train) - share * count) < 1


@given(rngs, st.floats(0.05, 0.95))
def test_a_stratified_split_has_that_share_of_each_class(rng, share):
    codes = rng.permutation(np.repeat([0, 1, 2], [100, 17, 2]))
    trained = np.bincount(codes[random_split(codes, share, rng, stratify=True).train])
    assert np.abs(trained - share * np.array([100, 17, 2])).max() < 1
    assert trained[2] == 1


@given(rngs, st.booleans())
def test_a_group_stays_on_one_side(rng, stratify):
    groups = np.unique(rng.integers(40, size=200), return_inverse=True)[1]
    split = random_split(groups % 2, 0.5, rng, stratify=stratify, groups=groups)
    assert not set(groups[split.train]) & set(groups[split.test])
    assert 85 <= len(split.train) <= 115


def test_one_group_cannot_be_split():
    with pytest.raises(InputError, match="more groups"):
        random_split(np.array([0, 1]), 0.5, np.random.default_rng(0), groups=np.array([0, 0]))


@given(rngs, st.integers(2, 5))
def test_metrics_match_scikit_learn(rng, classes):
    truth, predicted = rng.permutation(np.arange(30) % classes), rng.integers(classes + 1, size=30)
    shares = rng.integers(1, 4, (30, classes))
    shares = shares / shares.sum(axis=1, keepdims=True)
    aucs = [roc_auc_score(truth == code, shares[:, code]) for code in range(classes)]
    assert macro_f1(truth, predicted) == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert mean_auc_prime(truth, shares) == pytest.approx(2 * np.mean(aucs) - 1)
    assert ranking_losses(shares[:, 0], truth == 0).mean() == pytest.approx(2 - 2 * aucs[0])


def test_auc_needs_two_classes():
    assert math.isnan(mean_auc_prime(np.zeros(3, int), np.full((3, 2), 0.5)))


def test_the_spread_of_ranking_losses_is_the_uncertainty_of_auc():
    rng, positive = np.random.default_rng(0), np.arange(400) < 40
    losses = np.array([ranking_losses(rng.normal(positive), positive) for _ in range(400)])
    assert losses.std(axis=1).mean() / 20 == pytest.approx(losses.mean(axis=1).std(), rel=0.1)


def test_one_repeat_is_the_paired_t_test():
    differences = np.random.default_rng(0).normal(0.2, size=50)
    assert paired_gap([(np.arange(50), differences)], 50).p_value == pytest.approx(ttest_1samp(differences, 0).pvalue)


def rejections(gap, by_node, by_repeat):
    rng, found = np.random.default_rng(0), 0
    for _ in range(400):
        hardness, tests = by_node * rng.normal(size=200), [rng.permutation(200)[:100] for _ in range(10)]
        repeats = [(test, gap + hardness[test] + by_repeat * rng.normal() + rng.normal(size=100)) for test in tests]
        found += paired_gap(repeats, 200).p_value < 0.05
    return found / 400


@pytest.mark.parametrize(("by_node", "by_repeat"), [(0, 0), (1, 0), (0, 0.3), (1, 0.3)])
def test_equal_methods_are_told_apart_one_time_in_twenty(by_node, by_repeat):
    assert 0.015 <= rejections(0, by_node, by_repeat) <= 0.08


def test_the_luckiest_of_many_equal_methods_is_seldom_declared_better():
    rng, found = np.random.default_rng(0), 0
    for losses in rng.normal(size=(300, 12, 100)):
        best, *others = sorted(losses, key=np.mean)
        p_values = [paired_gap([(np.arange(100), other - best)], 100).p_value for other in others]
        found += min(adjusted_for_choosing_the_best(p_values)) < 0.05
    assert found / 300 <= 0.06


def test_a_real_gap_is_found():
    assert rejections(0.3, 1, 0) > 0.9


def test_a_few_nodes_that_all_agree_prove_little():
    assert paired_gap([(np.arange(3), np.ones(3))] * 10, 3).p_value == 0.25
