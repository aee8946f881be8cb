"""Several labels a node, numbers, and words as evidence."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

import nodelabel as nl
from nodelabel.core.targets import LabelSets, Values
from nodelabel.sklearn import NodeClassifier, NodeRegressor
from nodelabel.validation.label_sets import best_sets, f1_of_each

SIZE = 3000
MADE, RNG = nl.simulate.network(SIZE, 15_000, 4, homophily=0.8, seed=1), np.random.default_rng(0)
CODES, NODES = MADE.truth.per_node(SIZE), np.arange(SIZE)
MEMBER = RNG.random((SIZE, 5)) < np.where(np.eye(4, 5) + np.eye(4, 5, 1), 0.8, 0.03)[CODES]
MEMBER[~MEMBER.any(axis=1), 0] = True
SETS = LabelSets(NODES, MEMBER, tuple("abcde"))
LEVEL = CODES + 0.6 * RNG.standard_normal(SIZE)
NUMBERS = {
    "plain": LEVEL,
    "skewed amounts": 100 * np.exp(LEVEL),
    "counts": RNG.poisson(np.exp(LEVEL)).astype(float),
    "many zeros": np.where(LEVEL > 2, np.exp(LEVEL), 0),
    "large and negative": -1e12 * LEVEL,
}


@pytest.mark.parametrize("method", ["auto", "harmonic", "vote", "poisson"])
def test_each_labels_probability_is_calibrated_and_the_estimate_holds(method):
    result = nl.predict(MADE.network, SETS[:1500], method=method)
    table, truth = result.to_pandas(), MEMBER[result.nodes]
    chances = table.filter(like="p_").to_numpy()
    bins = (
        pd.DataFrame({"chance": chances.ravel(), "truth": truth.ravel()})
        .groupby(np.digitize(chances.ravel(), [0.2, 0.6]))
        .mean()
    )
    np.testing.assert_allclose(bins.chance, bins.truth, atol=0.07)
    chosen = table.label.str.get_dummies(";").reindex(columns=SETS.classes, fill_value=0).to_numpy() > 0
    scored = f1_of_each(chosen, truth)[table.supported]
    assert scored.mean() == pytest.approx(result.estimated_accuracy, abs=0.04)
    assert scored.mean() > result.baseline_accuracy + 0.15


@given(st.lists(st.floats(0.01, 0.99), min_size=2, max_size=5), st.booleans())
def test_the_chosen_set_has_the_best_expected_f1(chances, may_be_empty):
    sets = np.array(list(product([False, True], repeat=len(chances))))[int(not may_be_empty) :]
    weights = np.where(sets, chances, 1 - np.array(chances)).prod(axis=1)
    expected = [f1_of_each(np.broadcast_to(own, sets.shape), sets) @ weights / weights.sum() for own in sets]
    chosen, found = best_sets(np.array([chances]), may_be_empty=may_be_empty)
    assert found[0] == pytest.approx(max(expected)) == pytest.approx(expected[sets.tolist().index(chosen[0].tolist())])


@pytest.mark.parametrize("method", ["auto", "harmonic"])
@pytest.mark.parametrize("kind", NUMBERS)
def test_intervals_hold_as_often_as_they_say(kind, method):
    values = NUMBERS[kind]
    result = nl.predict(MADE.network, Values(NODES, values)[:1500], method=method)
    table, truth = result.to_pandas(), values[result.nodes]
    assert list(table) == ["node", "value", "low", "high", "reason", "supported"]
    assert 0.87 < ((table.low <= truth) & (truth <= table.high)).mean() < (0.96 if kind == "many zeros" else 0.93)
    assert table.value.mean() == pytest.approx(truth.mean(), rel=0.12)
    assert np.abs(table.value - truth).mean() == pytest.approx(result.summary["estimated_error"], rel=0.15)
    assert result.summary["estimated_error"] < 0.85 * result.summary["baseline_error"]
    assert table.low.min() >= 0 or values.min() < 0


def test_coverage_sets_the_width_and_a_reason_gives_the_contacts_mean():
    result = nl.predict(MADE.network, Values(NODES, LEVEL)[:1500], coverage=0.5)
    table = result.to_pandas()
    assert (table.low <= LEVEL[1500:]).mul(LEVEL[1500:] <= table.high).mean() == pytest.approx(0.5, abs=0.05)
    cited = table.reason.str.extract(r"^its (\d+) labelled contacts are (-?[\d.]+) on average").dropna().astype(float)
    assert len(cited) > 500
    for row, (count, mean) in cited.head(20).iterrows():
        known = LEVEL[[node for node in MADE.network.adjacency.row(result.nodes[row])[0] if node < 1500]]
        assert (count, mean) == (len(known), pytest.approx(known.mean(), rel=0.01))


def test_vote_and_harmonic_take_means():
    path, known = [("a", "b", 3), ("b", "c", 1), ("c", "d", 1)], {"a": 1.5, "d": 8.5}
    assert nl.predict(path, known, method="vote", task="numeric").to_dict() == {"b": 1.5, "c": 8.5}
    assert nl.predict(path, known, method="harmonic", task="numeric").to_dict() == pytest.approx(
        {"b": 2.5, "c": 5.5}, abs=1e-3
    )
    with pytest.raises(nl.NotApplicableError, match="use auto, harmonic or vote"):
        nl.predict(path, known, method="link", task="numeric")


def test_an_audit_finds_wrong_numbers_and_wrong_sets():
    wrong = NODES < 30
    far, other = LEVEL + wrong * np.where(CODES < 2, 4, -4), np.where(wrong[:, None], ~MEMBER, MEMBER)
    for target in (Values(NODES, far), LabelSets(NODES, other, SETS.classes)):
        result = nl.predict(MADE.network, target[:1500])
        assert wrong[MADE.network.index_of(result.audit().table["node"][:150])].sum() >= 20
        assert len(result.suggest(5)) == 5
        assert result.explain(result.table["node"][0].as_py()).summary["log_odds"]


def test_the_estimators_take_numbers_and_several_labels():
    ids = MADE.network.ids.to_pylist()
    assert cross_val_score(NodeRegressor(MADE.network), ids, LEVEL, cv=2).mean() > 0.6
    assert (
        cross_val_score(NodeClassifier(MADE.network), ids, MEMBER.astype(int), cv=2, scoring="f1_samples").mean() > 0.65
    )


@pytest.mark.parametrize("words", [["Goal!", "vote,", "Šachy", "stock"], ["足球", "选举", "象棋", "股票"]])
def test_text_is_evidence_in_any_script_and_reasons_name_the_word(words):
    network, gap = nl.simulate.network(900, 1800, 4, homophily=0.25).network, " " * words[0].isascii()
    filler = [f"w{word}" if gap else chr(0x5B00 + word) for word in range(200)]
    texts = [gap.join([*RNG.choice(filler, 5), words[node % 4]]) for node in range(900)]
    truth = nl.Labels(np.arange(900), np.arange(900) % 4, tuple("abcd"))
    table = nl.predict(network, truth[:200], attributes={"node": network.ids, "title": texts}).to_pandas()
    assert (table.label == np.array(truth.classes)[truth.codes[200:]]).mean() > 0.98
    assert table.reason[table.label == "a"].str.contains(r"has '(?:goal|足球?|球)' in its title").mean() > 0.9
