import json
import math

import networkx as nx
import pytest

import nodelabel as nl
from nodelabel import simulate

EDGES = "source,target,weight\na,b,3\nb,c,1\nc,d,2\nd,x,9\ne,f,4\na,a,1\n"
LABELS = "node,label\na,red\nb,red\nc,blue\nd,green\ne,red\nf,red\n"


def test_tables_3_and_4(cli, file):
    summary = json.loads(cli("describe", file("edges.csv", EDGES), file("labels.csv", LABELS), "--json").out)
    assert [summary[name] for name in ("nodes", "edges", "components", "largest_component")] == [7, 5, 2, 5]
    assert summary["mean_log_degree"] == pytest.approx((4 * math.log(2) + 3 * math.log(3)) / 7)
    assert (summary["cutsize"], summary["irregularity"], summary["read"]["self_loops"]) == (3, 0.3, 1)
    rows = [(row["class"], row["nodes"], row["cutsize"], row["irregularity"]) for row in summary["per_class"]]
    assert rows == [("blue", 1, 3, 0.3), ("green", 1, 2, 0.2), ("red", 4, 1, 0.1)]


def test_cutsizes_match_networkx():
    made = simulate.network(300, 1500, weighted=True)
    graph = nx.from_scipy_sparse_array(made.network.adjacency.to_scipy())
    expected = [nx.cut_size(graph, made.truth.nodes[made.truth.codes == code], weight="weight") for code in range(3)]
    assert nl.describe(made.table, made.labels).table["cutsize"].to_pylist() == pytest.approx(expected)


def test_labels_that_ignore_the_edges_are_as_irregular_as_chance():
    made = simulate.network(2000, 20_000, 4, homophily=0.25)
    summary = nl.describe(made.network, made.labels).summary
    assert summary["irregularity"] == pytest.approx(summary["irregularity_by_chance"], abs=0.01)


def test_without_labels_the_table_is_one_row(cli, file):
    header, row = cli("describe", file("edges.csv", EDGES)).out.splitlines()
    assert (header[:23], row[:6]) == ("nodes,edges,components,", "7,5,2,")


def test_irregularity_needs_an_edge_between_labels():
    result = nl.describe([("a", "x"), ("x", "b")], {"a": "red", "b": "blue"})
    assert (result.summary["irregularity"], result.table["irregularity"].to_pylist()) == (None, [None, None])
    assert "cannot be measured" in repr(result)


def test_a_log_gets_alias_suggestions(cli, file):
    log = "sender,recipient,time\nann.lee@x.org,bob@x.org,2024-01-01 10:00\nann_lee@x.org,bob@x.org,2024-01-02 10:00\n"
    assert "ann.lee@x.org = ann_lee@x.org" in cli("describe", file("log.csv", log)).err


def test_one_of_a_thing_is_singular():
    summary = repr(nl.describe([("a", "a")], ["a"]))
    assert "1 nodes" not in summary
    assert "1 classes" not in summary


def test_a_graph_without_nodes_is_refused():
    with pytest.raises(nl.InputError, match="has no nodes"):
        nl.describe(nx.Graph())


@pytest.mark.parametrize(("name", "pairs"), [("e-mail", 0), ("Jean-Luc", 0), ("Jean-Luc Petit", 1)])
def test_a_shared_display_name_suggests_an_alias_only_if_it_is_a_full_name(name, pairs, file):
    date = "Date: Mon, 1 Jan 2024 09:00:00 +0000"
    mbox = f"From - Mon Jan  1 09:00:00 2024\nFrom: c@x.org\nTo: {name} <a@x.org>, {name} <b@y.org>\n{date}\n\nHi\n"
    assert len(nl.describe(file("mail.mbox", mbox)).summary["alias_suggestions"]) == pairs
