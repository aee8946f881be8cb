import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import nodelabel as nl
from nodelabel.dataset.load import load_labelled
from nodelabel.methods.activity import Activity
from nodelabel.methods.classifiers import train


@pytest.fixture(scope="module")
def shifts():
    """Owls write at night and larks by day, all to anyone."""
    rng = np.random.default_rng(0)
    sender = rng.integers(80, size=3000)
    time = 1_700_006_400 + 86_400 * rng.integers(90, size=3000) + rng.integers(9000, size=3000) + 36_000 * (sender % 2)
    log = {"sender": sender, "recipient": rng.integers(80, size=3000), "time": time}
    return load_labelled(log, {node: ("owl", "lark")[node % 2] for node in range(80)}, {})


@pytest.mark.parametrize("classifier", ["logistic", "tree", "forest", "boosting", LinearSVC(), GaussianNB()])
def test_it_finds_the_habit_and_says_so(classifier, shifts):
    dataset, labels = shifts
    fitted, hidden = Activity(classifier).fit(dataset, labels[:60], np.random.default_rng(0)), labels[60:]
    assert (fitted.scores(hidden.nodes).best(labels.counts) == hidden.codes).mean() >= 0.85
    importances = fitted.importances()
    assert sum(importances.values()) == pytest.approx(1)
    assert next(iter(importances)).endswith(("(NightOut)", "(HourOut)"))
    owls = fitted.reasons(hidden.nodes[::2], hidden.codes[::2]).to_pylist()
    assert all("sends out of hours" in reason or "sends early" in reason for reason in owls)


def test_the_talks_features_have_no_clock(shifts):
    fitted = Activity("logistic", features="talk").fit(*shifts, np.random.default_rng(0))
    assert 20 < len(fitted.importances()) <= 23
    assert not any("Night" in name for name in fitted.importances())


def test_new_nodes_are_scored_on_the_fitted_scale(shifts):
    dataset, labels = shifts
    fitted = Activity("tree").fit(dataset.restrict(np.arange(60)), labels[:60], np.random.default_rng(0))
    assert (fitted.score_new(dataset, np.arange(60, 80)).best(labels.counts) == labels.codes[60:]).all()


def test_a_node_without_records_has_no_answer(shifts):
    result = nl.predict(shifts[0], {"0": "owl", "1": "lark", "ghost": ""}, method=Activity(LogisticRegression()))
    assert result.table.to_pylist()[-1]["reason"] == "no evidence: it has no edges"
    assert result.summary["unanswered"] == 1


def test_it_needs_times():
    with pytest.raises(nl.NotApplicableError, match="needs a log or mail"):
        nl.predict([("a", "b"), ("b", "c")], {"a": "x", "c": "y"}, method="activity-tree")


def test_tuning_picks_the_setting_that_generalises():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 2))
    codes = ((values > 0).all(axis=1) ^ (rng.random(600) < 0.15)).astype(int)
    assert train(DecisionTreeClassifier(), values, codes, 2, rng, {"max_depth": [1, 30, 2]}).chosen == {"max_depth": 2}


@pytest.mark.parametrize("codes", [[2, 2, 2, 2, 2, 2, 2], [0, 0, 0, 2, 2, 2, 3]])
def test_absent_and_lone_classes(codes):
    values, rng = np.arange(7.0)[:, None], np.random.default_rng(0)
    shares = train(LogisticRegression(), values, np.array(codes), 4, rng, {"C": [1, 10]}).scores(values).shares
    assert shares.sum(axis=1) == pytest.approx(1)
    assert set(np.flatnonzero(shares.sum(axis=0))) == set(codes)
