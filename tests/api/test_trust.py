"""The warnings of `predict` and `rank`."""

import numpy as np
import pytest

import nodelabel as nl


def as_dict(labels):
    return dict(zip(*labels.to_pydict().values(), strict=True))


@pytest.fixture(scope="module")
def buyers():
    """Buyers with five items each, from their own class's half of the shop. Only buyers have labels."""
    rng = np.random.default_rng(0)
    edges = [(f"u{user}", f"i{2 * item + user % 2}") for user in range(300) for item in rng.permutation(150)[:5]]
    return edges, {f"u{user}": "AB"[user % 2] for user in range(100)}


def test_one_rare_class_does_not_hide_that_the_labels_cannot_be_predicted():
    made = nl.simulate.network(600, 2400, [0.84, 0.15, 0.01])
    known = as_dict(made.known(0.6))
    shuffled = dict(zip(known, np.random.default_rng(0).permutation(list(known.values())), strict=True))
    summary = repr(nl.predict(made.table, shuffled, method="harmonic"))
    assert "rank `target='C'`" in summary
    assert "does not predict these labels" in summary


def test_a_class_that_was_never_hidden_has_no_recall(monkeypatch):
    monkeypatch.setattr("nodelabel.model.assessment.ENOUGH_HIDDEN", 50)
    made = nl.simulate.network(600, 2400, [0.9, 0.1])
    result = nl.predict(made.table, as_dict(made.labels) | {"n0": "C"}, method="vote")
    assert result.summary["recall"]["C"] is None
    assert "the recall of C is untested" in repr(result)


def test_a_method_that_does_not_suit_the_network_points_to_auto(buyers):
    assert "such as auto" in repr(nl.predict(*buyers, method="vote"))
    assert nl.predict(*buyers).estimated_accuracy > 0.9


@pytest.mark.parametrize("column", [lambda label: label, lambda label: int(label == "B")], ids=["class", "flag"])
def test_a_ranking_warns_of_an_attribute_that_repeats_the_label(column):
    made = nl.simulate.network(300, 900, 6)
    known = as_dict(made.known(0.5))
    truth = as_dict(made.labels)
    attributes = {"node": list(truth), "verdict": [column(label) for label in truth.values()]}
    warnings = nl.rank(made.table, known, target="B", attributes=attributes).summary["warnings"]
    assert sum("'verdict' repeats the label" in warning for warning in warnings) == 1


def test_a_ranking_warns_when_only_hubs_are_labelled():
    made = nl.simulate.network(600, 1500, homophily=0.8)
    hubs = made.truth[np.sort(np.argsort(-made.network.adjacency.degrees)[:40])]
    assert "differ from the rest" in repr(nl.rank(made.network, hubs, target="B", method="harmonic"))
    assert not nl.rank(made.network, made.known(0.3), target="B", method="harmonic").summary["warnings"]


@pytest.mark.parametrize("verb", [nl.predict, lambda *data, **how: nl.rank(*data, target="B", **how)])
def test_a_class_that_was_sampled_more_than_its_share_is_named(verb):
    made = nl.simulate.network(2000, 12000, 3, homophily=0.8)
    chance = np.where(made.truth.codes == 1, 0.25, 0.1)
    known = made.truth[np.random.default_rng(0).random(2000) < chance]
    assert "of the labels are B, but only about" in repr(verb(made.network, known, method="harmonic"))
    assert not verb(made.network, made.known(0.15), method="harmonic").summary["warnings"]


def test_a_comparison_notes_an_attribute_that_repeats_the_label():
    made = nl.simulate.network(100, 300)
    attributes = made.labels.rename_columns(["node", "verdict"])
    result = nl.compare(made.table, made.labels, methods="auto", repeats=1, attributes=attributes)
    assert "'verdict' repeats the label" in repr(result)


def test_a_doubtful_answer_is_never_said_to_reach_the_minimum():
    edges, known = [("a", "x", 3), ("b", "x", 1)], {"a": 1, "b": 2}
    confidence = nl.predict(edges, known, method="vote").table["confidence"][0].as_py()
    edges = [("a", "x", 2.99), ("b", "x", 1)]
    (reason,) = nl.predict(edges, known, method="vote", min_confidence=confidence).table["reason"].to_pylist()
    assert reason == f"too doubtful (class 1 at {int(100 * confidence - 0.001)}%)"


def test_an_accuracy_from_a_few_answers_says_so_and_is_not_promised(tmp_path):
    made = nl.simulate.network(600, 2400, homophily=0.8)
    known = made.known(0.2)
    fifth = np.sort(nl.predict(made.table, known, method="harmonic").model.assessed.estimate.confidence)[-5]
    result = nl.predict(made.table, known, method="harmonic", min_confidence=fifth)
    assert "(on 5 hidden labels)" in repr(result)
    result.report(tmp_path / "report.html")
    assert "too few like them in the test" in (tmp_path / "report.html").read_text(encoding="utf-8")
