"""Several tables, one table of nodes, databases and PyG graphs."""

import json
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import nodelabel as nl
from nodelabel.core.targets import LabelSets, Values
from nodelabel.dataset.load import load_target
from tests.dataset.test_kinds import answered, kinds_of, relations_of

FOUR = "customer_id,device_id,phone,address\nk1,d1,p1,a1\nk2,d2,p1,a2\nk3,d3,p3,a3\nk4,d4,p4,a3\n"


@pytest.fixture(scope="module")
def customers():
    """Each device and phone is shared, mostly within a class. The last ten have neither, and half have no label."""
    rng = np.random.default_rng(0)
    truth = np.arange(400) // 4 % 3 == 0
    table = pd.DataFrame({"customer_id": np.arange(400), "spend": (rng.normal(size=400) + truth).round(3)})
    table["device_id"] = pd.array(np.arange(400) // 4, "Int64")
    table["phone_id"] = pd.array(rng.permutation(400) // 5, "Int64")
    table.loc[388:, ["device_id", "phone_id"]] = None
    table.loc[table.groupby("phone_id").spend.transform("size") < 2, "phone_id"] = None
    return table.assign(fraud=np.where(rng.random(400) < 0.5, np.where(truth, "yes", "no"), None)), truth


def sqlite_file(path, script, **frames):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
        for name, frame in frames.items():
            frame.to_sql(name, database, if_exists="append", index=False)
        database.commit()
    return path


def test_a_table_of_customers_is_linked_by_what_they_share(file, cli):
    path, labels = file("c.csv", FOUR), file("l.csv", "customer_id,label\nk1,fraud\nk3,ok\n")
    assert relations_of(nl.load(path, link_by="device_id,phone,address")) == {
        "customer-address": [("k3", "a3"), ("k4", "a3")],
        "customer-device": [],
        "customer-phone": [("k1", "p1"), ("k2", "p1")],
    }
    rows = cli("predict", path, labels, "--link-by", "device_id, Phone,address").out.splitlines()
    assert [row.split(",")[:2] for row in rows[1:]] == [["k2", "fraud"], ["k4", "ok"]]


@pytest.mark.parametrize(
    "filler", ["", "0000000", "0", "000-000-0000", "9999999999", "N/A", "Unknown", "123456789", "--"]
)
def test_fillers_link_nobody(filler):
    table = {"id": list("abcde"), "phone": [filler, filler, "(555) 010-2030", "555.010.2030", "5550102031"]}
    dataset = nl.load(table, link_by=["phone"])
    assert relations_of(dataset) == {"node-phone": [("c", "5550102030"), ("d", "5550102030")]}
    assert "most often '5550102030' (2). Empty cells and fillers link nobody" in " ".join(dataset.reading.notes)


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from(["x", "X ", "y", "z", ""])), min_size=1))
def test_two_nodes_are_two_steps_apart_just_where_they_share_a_value(rows):
    network = nl.load(pd.DataFrame(rows, columns=["user_id", "tag"]), link_by="tag").network
    two_steps = np.linalg.matrix_power(network.adjacency.to_scipy().toarray(), 2)
    values = {user: {tag.strip().lower() for own, tag in rows if own == user and tag} for user, _ in rows}
    for one, first in zip(values, network.index_of(list(values)), strict=True):
        for other, second in zip(values, network.index_of(list(values)), strict=True):
            assert one == other or two_steps[first, second] == len(values[one] & values[other])


def test_one_table_several_tables_and_a_database_give_the_same_answers(customers, tmp_path):
    table, truth = customers
    own, links = (
        table[["customer_id", "spend", "fraud"]],
        [table[["customer_id", name]].dropna() for name in ("device_id", "phone_id")],
    )
    schema = """
        CREATE TABLE devices (id INTEGER PRIMARY KEY); CREATE TABLE phones (id INTEGER PRIMARY KEY);
        CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, spend DOUBLE, device_id INTEGER REFERENCES devices,
                                phone_id INTEGER REFERENCES phones (id), fraud TEXT);"""
    frames = {f"{kind}s": pd.DataFrame({"id": table[f"{kind}_id"].dropna().unique()}) for kind in ("device", "phone")}
    frames["customers"] = table
    with duckdb.connect(tmp_path / "shop.duckdb") as database:
        database.execute(schema)
        for name, frame in frames.items():
            database.from_df(frame).insert_into(name)
    expected = nl.predict(table, link_by="device_id,phone_id", label_column="fraud").to_pandas()
    assert expected.node.tolist() == table.customer_id[table.fraud.isna()].astype(str).tolist()
    assert roc_auc_score(truth[table.fraud.isna()], expected.p_yes) > 0.9
    assert expected.reason.str.contains(r"shares a device with \d customers that are yes").any()
    for found in (
        nl.predict(table.sample(frac=1, random_state=0), own[["customer_id", "fraud"]], link_by="phone_id,device_id"),
        nl.predict(links[0], edges=links[1], attributes=own, label_column="fraud"),
        nl.predict(links[1], own[["customer_id", "fraud"]], edges=[links[0]], attributes=own[["customer_id", "spend"]]),
        nl.predict(frames, label_column="customers.fraud"),
        nl.predict(nl.load(frames), label_column="fraud"),
        nl.predict(sqlite_file(tmp_path / "shop.db", schema, **frames), label_column="fraud"),
        nl.predict(tmp_path / "shop.duckdb", label_column="fraud"),
    ):
        pd.testing.assert_frame_equal(found.to_pandas(), expected, atol=1e-5)


def test_attributes_of_customers_count_in_full_beside_devices_that_have_none(customers):
    table, _ = customers
    result = nl.predict(
        table[["customer_id", "device_id"]].dropna(),
        table[["customer_id", "fraud"]].dropna(),
        attributes=table[["customer_id", "spend"]],
    )
    assert not result.summary["attributes_left_out"] and not result.summary["attributes_thinned"]
    assert result.summary["read"]["labels"] == table.fraud.count()
    assert all(result.to_dict().get(str(node)) for node in table.index[388:] if pd.isna(table.fraud[node]))


def test_a_saved_model_scores_tomorrows_table_without_labels(customers):
    table, _ = customers
    model = nl.fit(table, link_by="device_id,phone_id", label_column="fraud")
    found = model.predict(
        table.drop(columns="fraud").assign(customer_id=table.customer_id + 1), link_by="device_id,phone_id"
    )
    assert found.table["node"].to_pylist() == [str(node + 1) for node in range(400)]


def test_further_files_are_relations_and_columns_of_their_own(file, cli):
    friends, calls = file("g.csv", "a,b\nb,c\n"), file("calls_2024-May.csv", "from,to,time\na,c,2024-05-01\n")
    shops = file("shops.csv", "customer,shop\na,s\nc,s\n")
    ages = [
        file("1.csv", "customer,age\na,30\nz,40\n"),
        file("2.csv", "shop,age\ns,5\n"),
        file("3.csv", "customer,age\nb,9\n"),
    ]
    arguments = [
        "--edges",
        calls,
        "--edges",
        f"buys={shops}",
        *(part for path in ages for part in ("--attributes", path)),
    ]
    summary = json.loads(cli("describe", friends, *arguments, "--json").out)
    assert summary["kinds"] == {"customer": 4, "shop": 1}
    assert summary["relations"] == {"buys": 2, "calls": 1, "link": 2}
    attributes = nl.load(friends, edges=[calls, shops], attributes=ages).attributes
    np.testing.assert_array_equal(attributes["age (customer)"].values, [30, 9, np.nan, 40, np.nan])
    np.testing.assert_array_equal(attributes["age (shop)"].values, [np.nan] * 4 + [5])
    for command, path in (
        ("predict", shops),
        ("rank", calls),
        ("describe", ages[1]),
        ("compare", shops),
        ("embed", ages[2]),
    ):
        assert "is an input" in cli(command, friends, file("l.csv", "a,x\nb,y\n"), *arguments, "--out", path).err


def test_plain_numbers_beside_kinds_that_share_them_are_asked_about():
    typed = {"user_id": [1, 2, 3, 4], "item_id": [1, 2, 2, 1]}
    assert kinds_of(nl.load(typed, edges=[(1, 3), (3, 4), (4, 2)])) == {"item": 2, "user": 4}
    with pytest.raises(nl.InputError, match="of the kind 'item' or 'user'"):
        nl.load(typed, edges=[(1, 2)])


def test_a_log_keeps_its_records_beside_other_edges():
    log = {"customer_id": [1, 2], "shop_id": [1, 1], "time": ["2024-01-01", "2024-03-01"]}
    dataset, _ = load_target(
        log, {"customer": [1, 3], "label": ["a", "b"]}, {"edges": {"customer_id": [2, 3], "device_id": [1, 1]}}
    )
    assert dataset.network.ids.to_pylist() == ["1", "2", "3", "device:1", "shop:1"]
    assert [len(own.source) for own in dataset.records.relations(dataset.network.ids)] == [2, 2]
    assert dataset.restrict(window=(None, 1_705_000_000)).network.edge_count == 1 + 2 * 2


BANK = """
    CREATE TABLE "Accounts" (id INTEGER PRIMARY KEY, code TEXT UNIQUE, tier TEXT, referrer INTEGER REFERENCES accounts);
    CREATE TABLE payments (id INTEGER PRIMARY KEY, sender_id REFERENCES accounts, receiver_id REFERENCES accounts,
                           amount REAL, created_at TEXT);
    CREATE TABLE logins (account TEXT REFERENCES accounts (code), device_id TEXT, PRIMARY KEY (account, device_id));
    CREATE TABLE labels (account_id INTEGER, day TEXT, label TEXT);
    CREATE TABLE "no "" rows" (x);
    CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n;
    INSERT INTO accounts VALUES (1, 'p', 'gold', NULL), (2, 'q', 'gold', 1), (3, 'r', 'plain', 1);
    INSERT INTO payments VALUES (1, 1, 2, 9.5, '2024-03-01'), (2, 2, 3, 4, '2024-01-01');
    INSERT INTO logins VALUES ('p', 'x'), ('r', 'x');
    INSERT INTO labels VALUES (1, '2024-02-01', 'ok'), (2, '2024-03-01', 'bad'), (2, '2024-04-01', NULL);
"""


def test_a_database_is_read_by_its_keys_and_left_untouched(tmp_path):
    path = sqlite_file(tmp_path / "bank #1?.db", BANK)
    before, dataset = path.read_bytes(), nl.load(path)
    assert relations_of(dataset) == {
        "account-referrer": [("account:2", "account:1"), ("account:3", "account:1")],
        "logins": [("account:1", "device:x"), ("account:3", "device:x")],
        "payment-receiver": [("payment:1", "account:2"), ("payment:2", "account:3")],
        "payment-sender": [("payment:1", "account:1"), ("payment:2", "account:2")],
        "payments": [("account:1", "account:2"), ("account:2", "account:3")],
    }
    assert set(dataset.attributes) == {"tier", "amount", "created_at"}
    assert dataset.relations[-1].columns["amount"].tolist() == [4, 9.5]
    assert "Table 'payments': nodes of the kind payment, by 'id'; 'sender_id' refers to account" in " ".join(
        dataset.reading.notes
    )
    assert answered(path) == ["3"]
    assert answered(path, label_time_column="day") == ["2"]
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"label_column": "risk"}, "no column 'risk'.*'Accounts.tier'"), ({"link_by": "zip"}, "has a column 'zip'")],
)
def test_a_column_that_no_table_has_is_refused(tmp_path, options, message):
    with pytest.raises(nl.InputError, match=message):
        nl.predict(sqlite_file(tmp_path / "bank.db", BANK), **options)


def test_a_damaged_database_is_refused(tmp_path, file):
    with duckdb.connect(tmp_path / "d.duckdb") as database:
        database.execute("CREATE TABLE t AS SELECT 1 AS x")
    for whole in sqlite_file(tmp_path / "bank.db", BANK), tmp_path / "d.duckdb":
        with pytest.raises(nl.InputError, match="cannot be read as a"):
            nl.load(file("cut.db", whole.read_bytes()[:5000]))


def test_a_dict_of_frames_with_typed_keys():
    data = {
        "users": pd.DataFrame({"id": [1, 2, 3], "age": [20, 30, 40]}),
        ("user", "rates", "film"): pd.DataFrame({"who": [1, 2], "what": [1, 1], "rating": [5, -1]}),
        "follows": pd.DataFrame({"source": [2, 3], "target": [3, 2]}),
    }
    assert relations_of(nl.load(data)) == {
        "follows": [("user:2", "user:3"), ("user:3", "user:2")],
        "negative rates": [("user:2", "film:1")],
        "rates": [("user:1", "film:1")],
    }


class Store(SimpleNamespace):
    """Stands in for PyG's classes, of which the reader knows only the package and a few methods."""

    __module__ = "torch_geometric.data"

    def to_dict(self):
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


def test_a_pyg_graph_whose_masks_hide_the_test_labels():
    ends = np.array([[0, 1, 1, 2], [1, 0, 2, 1]])
    masks = {"train_mask": np.array([1, 0, 1, 0], bool), "test_mask": np.array([0, 1, 0, 1], bool)}
    graph = Store(num_nodes=4, x=np.eye(4, 2), y=np.array([0, 0, 1, 1]), edge_index=ends, **masks)
    dataset, target = load_target(graph, None, {})
    assert (dataset.network.directed, dataset.network.edges()[2].tolist(), len(dataset.attributes)) == (
        False,
        [1, 1],
        2,
    )
    assert target.nodes.tolist() == [0, 2] and answered(graph) == ["1", "3"]
    graph.y = np.array([[1, 1], [0, 1], [0, 1], [0, 0]])
    assert isinstance(load_target(graph, None, {})[1], LabelSets)
    assert "torch" not in sys.modules


def test_a_pyg_graph_of_several_kinds():
    ends = np.array([[0, 1, 2], [0, 0, 1]])
    nodes = {
        "author": Store(num_nodes=3, y=np.array([0.5, np.nan, 2]), x=np.eye(3, 1)),
        "paper": Store(num_nodes=2, x=np.eye(2, 1)),
    }
    edges = {
        ("author", "writes", "paper"): Store(edge_index=ends),
        ("paper", "rev_writes", "author"): Store(edge_index=ends[::-1]),
    }
    dataset, target = load_target(Store(node_items=nodes.items, edge_items=edges.items), None, {"task": "numeric"})
    assert relations_of(dataset) == {"writes": [("0", "paper:0"), ("1", "paper:0"), ("2", "paper:1")]}
    assert list(dataset.attributes) == ["attribute 0 (author)", "attribute 0 (paper)"]
    assert isinstance(target, Values) and target.values.tolist() == [0.5, 2]


def test_describe_takes_every_kind_of_target(tmp_path):
    path = [(node, node + 1) for node in range(39)]
    results = [
        nl.describe(path, {node: ["low" if node < 20 else "high", *["even"] * (node % 2)] for node in range(40)}),
        nl.describe(path, {node: node + 0.5 for node in range(40)}),
        nl.describe(
            path,
            {"node": [0, 0, 1], "label": list("abb"), "t": ["2024-01-01", "2024-02-01", "2024-01-01"]},
            label_time_column="t",
        ),
    ]
    assert results[0].table["cutsize"].to_pylist() == [39, 1, 1]
    assert results[1].table["class"][0].as_py() == "0.5 to 9.5" and results[1].summary["cutsize"] == 3
    assert results[2].summary["classes"] == {"a": 0, "b": 2}
    for result in results:
        result.report(tmp_path / "page.html")


def test_a_row_of_totals_is_no_node(file):
    path = file("c.csv", "id,phone,spend\na,p,1\nb,p,2\nTotal,,3\n")
    for dataset in nl.load(path, link_by="phone"), nl.load([("a", "b"), ("b", "p")], attributes=path):
        assert set(dataset.network.ids.to_pylist()) == {"a", "b", "p"}
        assert "'Total', was passed over" in " ".join(dataset.reading.notes)
