"""What holds for every method that needs only a network. The tree methods have their own such tests."""

import numpy as np
import pytest

import nodelabel as nl
from nodelabel import simulate

CLASSIC = ["vote", "harmonic", "spreading", "poisson", "link"]
every_method = pytest.mark.parametrize("method", [*CLASSIC, "auto"])
MADE = simulate.network(300, 1200, classes=[0.5, 0.3, 0.2], weighted=True, seed=3)
EDGES, KNOWN = MADE.table.to_pandas(), MADE.known(0.3).to_pandas()


def predicted(method, edges=EDGES, known=KNOWN):
    return nl.predict(edges, known, method=method).to_dict()


@pytest.mark.parametrize("method", CLASSIC)
def test_no_evidence_gives_no_label_and_says_why(method):
    table = nl.predict([("a", "b"), ("c", "d"), ("e", "f")], {"a": "A", "e": "B"}, method=method).to_pandas()
    apart = table[table.node.isin(["c", "d"])]
    assert apart.label.tolist() == ["", ""]
    assert apart.reason.str.contains("no path leads to a labelled node").all()
    assert not table.isna().any().any()


def test_auto_gives_no_label_where_none_is_in_reach_and_nothing_else_speaks():
    table = nl.predict([("a", "b"), ("c", "d"), ("e", "f")], {"a": "A", "e": "B"}).to_pandas().set_index("node")
    assert table.label[["b", "f"]].tolist() == ["A", "B"]
    assert table.loc["c", ["label", "confidence", "reason", "supported"]].tolist() == [
        "",
        0,
        "no evidence: no path leads to a labelled node",
        False,
    ]


@every_method
def test_a_network_without_usable_edges_or_free_nodes(method):
    assert predicted(method, [("a", "a"), ("b", "b"), ("c", "c")], {"a": "A", "b": "B"}) == {}
    assert predicted(method, [("a", "b")], {"a": "A", "b": "B"}) == {}


@every_method
@pytest.mark.parametrize("factor", [1e9, 1e-9])
def test_the_scale_of_the_weights_does_not_matter(method, factor):
    assert predicted(method, EDGES.assign(weight=EDGES.weight * factor)) == predicted(method)


@every_method
def test_the_order_of_rows_and_listing_both_ways_do_not_matter(method):
    both_ways = [*EDGES.itertuples(index=False), *EDGES[["target", "source", "weight"]].itertuples(index=False)]
    assert predicted(method, EDGES.sample(frac=1, random_state=0), KNOWN[::-1]) == predicted(method)
    assert predicted(method, both_ways) == predicted(method)


@every_method
def test_the_names_of_classes_do_not_matter(method):
    names = {"A": "12", "B": "0", "C": "-1"}
    renamed = predicted(method, known=KNOWN.assign(label=KNOWN.label.map(names)))
    assert renamed == {node: names[label] for node, label in predicted(method).items()}


@pytest.mark.parametrize("method", CLASSIC)
def test_the_names_of_nodes_do_not_matter(method):
    def turn(column):
        return column.str[::-1]

    edges = EDGES.assign(source=turn(EDGES.source), target=turn(EDGES.target))
    renamed = predicted(method, edges, KNOWN.assign(node=turn(KNOWN.node)))
    assert renamed == {node[::-1]: label for node, label in predicted(method).items()}


@every_method
def test_the_number_of_threads_does_not_matter(method, monkeypatch):
    made = simulate.network(6000, 150_000, seed=1)
    tables = []
    for threads in ("1", "3"):
        monkeypatch.setenv("NODELABEL_THREADS", threads)
        tables.append(nl.predict(made.network, made.known(0.05), method=method).table)
    assert tables[0].equals(tables[1])


@every_method
def test_the_table_is_consistent_and_the_estimate_holds(method):
    made = simulate.network(3000, 15_000, homophily=0.6, seed=2)
    result = nl.predict(made.table, made.known(0.4), method=method)
    table = result.to_pandas().merge(made.labels.to_pandas(), on="node", suffixes=("", "_true")).query("label != ''")
    shares, right = table.filter(like="p_"), table.label == table.label_true
    assert list(table.columns[:7]) == ["node", "label", "confidence", "reason", "p_A", "p_B", "p_C"]
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(shares.max(axis=1), table.confidence, atol=2e-6)
    assert table.reason.str.len().min() > 10
    assert right.mean() == pytest.approx(result.summary["accuracy_when_answered"], abs=0.05)
    assert right.mean() == pytest.approx(table.confidence.mean(), abs=0.05)


@every_method
def test_shuffled_labels_are_reported_as_unpredictable(method):
    made = simulate.network(1500, 9000, classes=2, seed=4)
    known = made.known(0.5).to_pandas()
    result = nl.predict(
        made.table, known.assign(label=np.random.default_rng(0).permutation(known.label)), method=method
    )
    assert result.estimated_accuracy == pytest.approx(result.baseline_accuracy, abs=0.05)
    assert "does not predict these labels" in repr(result)


def test_rare_positives_point_to_rank():
    made = simulate.network(3000, 12_000, classes=[0.99, 0.01], seed=5)
    summary = repr(nl.predict(made.table, made.known(0.6), method="vote"))
    assert "Recall by class: A" in summary
    assert "rank `target='B'`" in summary


def test_truth_values_are_written_back_as_typed(file):
    labels = file("labels.csv", "node,label\na,true\nd,FALSE\n")
    assert predicted("vote", [("a", "b"), ("c", "d")], labels) == {"b": "true", "c": "FALSE"}
