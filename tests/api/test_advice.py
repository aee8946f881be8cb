"""What `audit`, `suggest` and `explain` say."""

import pytest

import nodelabel as nl


@pytest.fixture(scope="module")
def made():
    return nl.simulate.network(200, 800, 2, homophily=0.9)


def test_an_audit_needs_no_unlabelled_node(made):
    prediction = nl.predict(made.table, made.labels, method="vote")
    audit = prediction.audit()
    assert audit.summary["warnings"] == []
    assert "nothing to predict" not in repr(audit)
    assert "nothing to predict" in repr(prediction)


def test_an_audit_says_which_labels_it_could_not_test():
    edges = [(f"user{user}", f"item{user % 2}") for user in range(30)] + [("user0", "user2")]
    audit = nl.predict(edges, {f"user{user}": "AB"[user % 2] for user in range(30)}, method="vote").audit()
    table = audit.to_pandas()
    assert set(table.node[:2]) == {"user0", "user2"}
    assert table.predicted.tolist() == ["A"] * 2 + [""] * 28
    assert set(table.reason[2:]) == {"not tested: no evidence while it was hidden"}
    assert "28 could not be tested" in repr(audit)


def test_nodes_without_edges_are_suggested_last(made):
    known = dict(zip(*made.known(0.3).to_pydict().values(), strict=True))
    prediction = nl.predict(made.table, known | {f"alone{index}": "" for index in range(50)}, method="poisson")
    assert prediction.suggest(190).to_pandas().node.str.startswith("alone").tolist() == [False] * 140 + [True] * 50


def test_an_explanation_keeps_the_warnings():
    explanation = nl.predict([("a", "b"), ("b", "c"), ("c", "d")], {"a": 0, "d": 1}, method="vote").explain("b")
    assert "confidence are untested" in repr(explanation)
    assert "confidence are untested" in explanation._repr_html_()


def test_an_explanation_keeps_numbered_classes_apart_from_counts():
    explanation = nl.predict([("a", "b"), ("b", "c")], {"a": 0, "c": 1}, method="vote").explain("b")
    assert "1 of class 0, 1 of class 1" in repr(explanation)
    assert "class 0 50%, class 1 50%" in repr(explanation)


def test_an_explanation_has_no_heading_without_terms():
    explanation = nl.predict([("a", "b"), ("b", "c")], {"a": "A", "c": "B"}).explain("b")
    explanation.log_odds = {"labels nearby": 0.001}
    assert "log-odds" not in repr(explanation)


def test_an_audit_says_when_a_label_is_the_only_one_of_its_class(made):
    labels = dict(zip(*made.labels.to_pydict().values(), strict=True)) | {"n0": "typo"}
    table = nl.predict(made.table, labels, method="harmonic").audit().to_pandas()
    assert table.query("reason == 'no other node has this label'").node.tolist() == ["n0"]


def test_a_run_that_only_saves_a_model_is_not_told_to_leave_labels_empty(tmp_path):
    made = nl.simulate.network(100, 500)
    assert "nothing to predict" not in repr(nl.predict(made.table, made.labels, save=tmp_path / "model"))
