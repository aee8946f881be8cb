import csv
import io
import json

import networkx as nx
import numpy as np
import pytest

import nodelabel as nl
from nodelabel.model.positives import personalised_pagerank
from nodelabel.validation.lift import auc_prime


@pytest.fixture(scope="module")
def planted():
    """A network in which 8% of the nodes are B, and keep together."""
    simulated = nl.simulate.network(600, 3000, [0.92, 0.08], homophily=0.93, shape="uniform")
    truth = dict(zip(*simulated.labels.to_pydict().values(), strict=True))
    return nl.load(simulated.table), truth


def achieved(result, truth):
    rows = result.table.to_pydict()
    return auc_prime(np.array(rows["score"]), np.array([truth[node] == "B" for node in rows["node"]]))


@pytest.mark.parametrize("method", ["auto", "harmonic"])
def test_the_summary_foretells_the_ranking(method, planted):
    dataset, truth = planted
    known = dict(list(truth.items())[:300])
    result = nl.rank(dataset, known, target="b", method=method)
    assert result.table.column_names == ["rank", "node", "score", "reason", "supported"]
    assert set(result.table["node"].to_pylist()) == set(truth) - set(known)
    assert (np.diff(result.table["score"]) <= 0).all()
    assert achieved(result, truth) > 0.8
    assert result.auc_prime == pytest.approx(achieved(result, truth), abs=0.15)
    assert result.summary["lift"]["top"]["p_value"] < 0.001
    assert result.curves.found[-1] == result.summary["positives"]


@pytest.mark.parametrize(("count", "least"), [(3, 0.4), (20, 0.8)])
def test_from_positives_alone(count, least, planted):
    dataset, truth = planted
    result = nl.rank(dataset, [node for node, label in truth.items() if label == "B"][:count])
    assert len(result) == 600 - count
    assert achieved(result, truth) > least
    assert "known positive" in result.table["reason"][0].as_py()
    assert result.auc_prime is None
    assert ("takes at least 10" if count < 10 else "found through one another") in repr(result)


@pytest.mark.parametrize("alone", [False, True])
def test_random_targets_are_no_better_than_chance(alone, planted):
    dataset, truth = planted
    nodes = np.random.default_rng(1).permutation(list(truth)).tolist()
    labels = nodes[:40] if alone else {node: "xy"[place < 40] for place, node in enumerate(nodes[:300])}
    result = nl.rank(dataset, labels, target="y", method="spreading")
    assert abs(result.auc_prime) < 3 * result.summary["lift"]["all"]["null_standard_error"]
    assert "not clearly better than chance" in repr(result)


def test_the_command(cli, file):
    edges = file("edges.csv", "source,target\na,b\nb,c\nc,d\nd,e\ne,f\n")
    run = cli("rank", edges, file("known.txt", "a\n"), "--top", 2)
    assert [(row["rank"], row["node"]) for row in csv.DictReader(io.StringIO(run.out))] == [("1", "b"), ("2", "c")]
    labels = file("labels.csv", "node,label\na,1\nf,0\nc,2\n")
    summary = json.loads(cli("rank", edges, labels, "--target", 1, "--json").out)
    assert (summary["target"], summary["ranked"], summary["auc_prime"]) == ("1", 3, None)
    assert "Choose one with --target" in cli("rank", edges, labels).err
    assert "The classes are '0', '1', '2'" in cli("rank", edges, labels, "--target", "spy").err


@pytest.mark.parametrize("labels", [["a"], ["a", "b"], {"a": "x", "b": "y"}])
def test_nearly_or_wholly_labelled(labels):
    assert len(nl.rank([("a", "b")], labels, target="x")) == 2 - len(labels)


def test_personalised_pagerank_matches_networkx():
    graph = nx.karate_club_graph()
    network = nl.load(graph).network
    expected = nx.pagerank(graph, personalization={0: 1, 5: 1}, tol=1e-12, max_iter=500)
    found = personalised_pagerank(network, network.index_of(["0", "5"]))
    assert found == pytest.approx([expected[int(node)] for node in network.ids.to_pylist()], abs=1e-7)


@pytest.mark.parametrize(
    ("target", "name"), [("big  cat", "big  cat"), ("Big Cat", "big  cat"), (1, "1.0"), ("sr", "Sr.")]
)
def test_a_target_is_matched_as_labels_are(target, name):
    edges, labels = [(0, node) for node in range(1, 7)], dict(enumerate(["big  cat", "1.0", "Sr."] * 2))
    assert nl.rank(edges, labels, target=target, method="vote").summary["target"] == name
    assert nl.compare(edges, labels, target=target, methods="vote", repeats=1).summary["target"] == name


@pytest.mark.parametrize("method", ["wta-mst", "shazoo-mst", "gpa-mst", "poisson", "link", "harmonic"])
def test_a_reason_says_that_the_target_won_only_if_it_did(method):
    made = nl.simulate.network(400, 1200, [0.8, 0.2], homophily=0.7)
    ranked = nl.rank(made.table, made.known(0.4), target="B", method=method).to_pandas().set_index("node")
    predicted = nl.predict(made.table, made.known(0.4), method=method).to_pandas().set_index("node")
    if method == "harmonic":  # its reason gives a share, which is true of a class that lost too
        assert ranked.reason[ranked.score > 0.3].str.contains("reach B first").all()
    else:
        assert ranked.reason.to_dict() == predicted.reason.to_dict()


def test_positives_that_are_all_hubs_are_pointed_out():
    graph = nx.barabasi_albert_graph(400, 3, seed=0)
    hubs = sorted(graph, key=graph.degree)[-20:]
    assert "known positives differ from the rest" in repr(nl.rank(graph, hubs, method="spreading"))
    assert "differ from the rest" not in repr(nl.rank(graph, list(graph)[10::20], method="spreading"))


@pytest.mark.parametrize("labelled", [590, 600])
def test_a_top_that_keeps_every_node_is_judged_like_none(labelled, planted):
    dataset, truth = planted
    known = dict(list(truth.items())[:labelled])
    topped, whole = (nl.rank(dataset, known, target="B", method="harmonic", top=top) for top in (20, None))
    assert topped.summary == whole.summary


def test_the_advice_stops_at_the_first_list_that_holds_nearly_all_the_targets():
    made = nl.simulate.log(2000, 60_000, [0.97, 0.03])
    ranking = nl.rank(made.table, made.known(0.4), target="B")
    enough = next(step.top for step in ranking.review if step.expected_share >= 0.99)
    assert enough < 500
    assert f"of the top {enough} to be B" in ranking.advice
