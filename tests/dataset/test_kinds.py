"""Kinds of node and relations, from one table of edges, a log or a graph."""

import copy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodelabel as nl
from nodelabel.core.graph import Deferred

SHARED = [(f"c{n}", f"d{(n + step) // 4}") for n in range(40) for step in (0, 2)]
KNOWN = {f"c{n}": "fraud" if n < 20 else "ok" for n in range(0, 40, 2)}


def kinds_of(dataset):
    kinds = dataset.kinds
    return kinds and dict(zip(kinds.names, np.bincount(kinds.codes).tolist(), strict=True))


def relations_of(dataset):
    ids = np.array(dataset.network.ids.to_pylist())
    return {own.name: sorted(zip(ids[own.source], ids[own.target], strict=True)) for own in dataset.relations}


def answered(*arguments, **options):
    return nl.predict(*arguments, **options).table["node"].to_pylist()


def test_a_plain_edge_list_has_neither():
    dataset = nl.load([(n, (n + 1) % 50, 2.0) for n in range(50)])
    assert dataset.kinds is None and dataset.relations == ()


@pytest.mark.parametrize("time", ["", ",timestamp"])
def test_user_1_is_not_movie_1_and_keeps_its_id(file, time):
    pairs = [(1, 1), (1, 2), (2, 1), (2, 3), (3, 3), (3, 2)]
    rows = "".join(f"{user},{movie}{f',{1_500_000_017 + movie}' * bool(time)}\n" for user, movie in pairs)
    path = file("ratings.csv", f"userId,movieId{time}\n{rows}")
    assert kinds_of(nl.load(path)) == {"movie": 3, "user": 3}
    assert nl.load(path).network.edge_count == 6
    plain = file("l.csv", "userId,label\n1,a\n3,b\n7,\n")
    assert answered(path, plain) == answered(nl.load(path), plain) == ["2", "7"]
    assert answered(path, {"user:1": "a", "user:3": "b"}) == ["user:2"]
    assert answered(path, pd.Series({1: "a", 3: "b"}).rename_axis("movie")) == ["2"]
    with pytest.raises(nl.InputError, match=r"of the kind 'user' or 'movie'\. Call the column 'user_id'"):
        nl.predict(path, {1: "a", 3: "b"})


def test_plain_ids_are_of_the_one_kind_that_has_them():
    table = pd.DataFrame({"customer_id": range(12), "device_id": np.arange(12) // 4})
    assert set(answered(table, {0: "a", 5: "b", 9: "a"})) == set(map(str, range(12))) - {"0", "5", "9"}


def test_customers_are_told_by_their_devices_which_get_no_rows(file):
    edges = file("e.csv", "customer_id,device_id\nk1,x\nk2,x\nk3,y\nk4,y\n")
    result = nl.predict(edges, file("l.csv", "customer_id,label\nk1,fraud\nk3,ok\n"))
    assert result.to_dict() == {"k2": "fraud", "k4": "ok"}


def test_each_relation_and_each_sign_is_its_own(file):
    typed = nl.load(
        file("r.csv", "source,target,relation,km\nx,a,Card,1\nx,b,zip,2\nx,c,zip,4\ny,a,card,\ny,b,,3\n"),
        weight_column="none",
    )
    assert relations_of(typed) == {
        "Card": [("x", "a"), ("y", "a")],
        "link": [("y", "b")],
        "zip": [("x", "b"), ("x", "c")],
    }
    assert typed.kinds is None and typed.relations[2].columns["km"].tolist() == [2, 4]
    for content in "rating\nx,a,-10\nx,b,-5\nx,c,10", "weight,sign\nx,a,10,-1\nx,b,5,-1\nx,c,10,1":
        signed = nl.load(file("s.csv", "source,target," + content))
        assert relations_of(signed) == {"link": [("x", "c")], "negative link": [("x", "a"), ("x", "b")]}
        assert signed.relations[1].weight.tolist() == [10, 5]
        assert signed.network.edges()[2].tolist() == [10, 5, 10]


def test_a_lone_negative_weight_is_a_slip_unless_the_user_names_the_column(file):
    path = file("g.csv", "source,target,weight\na,b,1\nb,c,-1\n")
    with pytest.raises(nl.InputError, match=r"row 3.*`weight_column='weight'`"):
        nl.load(path)
    assert len(nl.load(path, weight_column="weight").relations) == 2


@pytest.mark.parametrize("column", ["relation", "rating"])
def test_opposite_relations_tell_the_classes_that_their_sum_hides(column):
    source, target = np.random.default_rng(0).integers(300, size=(2, 2400))
    alike = source % 2 == target % 2
    edges = {
        "source": source,
        "target": target,
        column: np.where(alike, *("up", "down") if column == "relation" else (1, -1)),
    }
    found = nl.predict(edges, {node: node % 2 for node in range(150)}).to_dict()
    assert np.mean([int(node) % 2 == int(label) for node, label in found.items()]) > 0.95


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.sampled_from("pq"), st.integers(-2, 2)), min_size=1))
def test_the_network_is_the_sum_of_the_relations(rows):
    table = pd.DataFrame(rows, columns=["source", "target", "relation", "rating"])
    dataset = nl.load(table, directed=True, weight_column="rating")
    total = np.zeros((dataset.size, dataset.size))
    for own in dataset.relations:
        np.add.at(total, (own.source, own.target), own.weight)
    np.fill_diagonal(total, 0)
    assert not dataset.relations or (total == dataset.network.outgoing.to_scipy().toarray()).all()
    assert bool(dataset.relations) == (table.relation.nunique() > 1 or table.rating.min() < 0)


@pytest.mark.parametrize(
    ("columns", "kinds"),
    [
        ({"source": ["paper:1", "paper:2"], "target": ["venue:1", "paper:1"]}, {"paper": 2, "venue": 1}),
        ({"source": ["http://a", "ftp://b"], "target": ["http://c", "http://a"]}, None),
        ({"source": ["ab:01:02", "cd:01:02"], "target": ["cd:01:02", "ef:03:04"]}, None),
        (
            {"src": [1, 2], "src_type": ["User"] * 2, "dst": [1, 1], "dst_type": ["shop", "user"]},
            {"shop": 1, "user": 2},
        ),
        (
            {"src": [1, 1], "dst": [1, 1], "relation": ["paper-author", "paper_in_venue"]},
            {"author": 1, "paper": 1, "venue": 1},
        ),
        ({":START_ID(Actor)": [1, 2], ":END_ID(Director)": [1, 1]}, {"actor": 2, "director": 1}),
    ],
)
def test_kinds_from_prefixes_types_and_names(columns, kinds):
    assert kinds_of(nl.load(columns)) == kinds
    assert nl.load(columns, two_mode=False).kinds is None


def test_ids_that_do_not_collide_stay_as_typed():
    table = {"from": ["ann", "bo"], "from_type": ["user"] * 2, "to": ["deli", "ann"], "to_type": ["shop", "user"]}
    assert set(nl.load(table).network.ids.to_pylist()) == {"ann", "bo", "deli"}


def test_kinds_from_the_sides_of_relations():
    rows = [(*pair, "uses") for pair in SHARED] + [(f"s{n % 3}", f"c{n}", "serves") for n in range(40)]
    table = pd.DataFrame(rows, columns=["source", "target", "relation"])
    assert kinds_of(nl.load(table)) == {"serves source": 3, "serves target": 40, "uses target": 11}
    assert set(answered(table, KNOWN)) == {f"c{n}" for n in range(1, 40, 2)}
    assert set(answered(table.assign(time="2024-01-05"), KNOWN, method="vote")) == {f"c{n}" for n in range(1, 40, 2)}


def test_guessed_kinds_yield_to_the_labels():
    assert kinds_of(nl.load(SHARED)) == {"source": 40, "target": 11}
    assert len(answered(SHARED, KNOWN | {"d0": "ok"}, method="vote")) == 30
    assert len(answered(SHARED, KNOWN | {"d0": None}, method="vote")) == 31
    assert len(answered(SHARED, {f"d{n}": n % 2 for n in range(11)}, method="vote")) == 40
    assert answered([("x", "a"), ("x", "b"), ("y", "c")], {"a": 1, "b": 2}, directed=True) == ["c", "x", "y"]


def test_rank_and_suggest_list_only_the_labelled_kind():
    for result in nl.rank(SHARED, KNOWN, target="fraud"), nl.predict(SHARED, KNOWN).suggest(15):
        assert {node[0] for node in result.table["node"].to_pylist()} == {"c"}


def test_a_log_has_relations_that_vote_never_builds(monkeypatch):
    log = {"from": list("abca"), "to": list("bcab"), "type": ["sms", "call", "sms", "sms"], "rating": [1, 2, -3, 1]}
    log["time"] = ["2024-01-01", "2024-02-01", "2024-03-01", None]
    dataset = nl.load(log)
    with monkeypatch.context() as patch:
        patch.setattr(Deferred, "_all", None)
        assert nl.predict(dataset, {"a": "x", "b": "y"}, method="vote")
    expected = {"call": [("b", "c")], "sms": [("a", "b")] * 2, "negative sms": [("c", "a")]}
    assert relations_of(dataset) == relations_of(copy.deepcopy(dataset)) == expected
    assert relations_of(dataset.restrict(window=(None, 1_705_000_000)))["sms"] == [("a", "b")]


def test_graphs_with_kinds_and_relations(tmp_path):
    graph = nx.MultiGraph()
    graph.add_edges_from(SHARED[:8], relation="uses")
    graph.add_edge("c0", "c1", relation="knows")
    nx.set_node_attributes(graph, {node: "customer" if node[0] == "c" else "device" for node in graph}, "type")
    nx.write_graphml(graph, tmp_path / "g.graphml")
    for source in graph, tmp_path / "g.graphml":
        dataset = nl.load(source)
        assert kinds_of(dataset) == {"customer": 4, "device": 2}
        assert [own.name for own in dataset.relations] == ["knows", "uses"]
        assert answered(source, {"c0": "a", "c3": "b"}) == ["c1", "c2"]


def test_a_type_that_is_the_class_is_no_kind():
    graph = nx.karate_club_graph()
    nx.set_node_attributes(graph, dict(graph.nodes(data="club")), "type")
    assert nl.load(graph).kinds is None
