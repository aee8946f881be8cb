import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array

import nodelabel as nl
from nodelabel.dataset.load import load_labelled
from nodelabel.study.split_tables import read_groups

EDGES = [("ann", "bob"), ("bob", "cat"), ("cat", "dan"), ("dan", "7"), ("7", "eve@x.org")]
EXPECTED = {"ann": "senior", "cat": "senior", "dan": "other"}


def labels_of(source, edges=EDGES, **options):
    dataset, labels = load_labelled(edges, source, options, one_class_ok=options.pop("one_class_ok", False))
    return dict(
        zip(dataset.network.ids.take(labels.nodes).to_pylist(), np.take(labels.classes, labels.codes), strict=True)
    )


@pytest.mark.parametrize(
    "content",
    [
        "node,label\nann,senior\ncat,senior\ndan,other\n",
        "ann,senior\ncat,senior\ndan,other\n",
        "ann senior\ncat senior\ndan other\n",
        "senior,ann\nsenior,cat\nother,dan\n",
        "Label;Node\nsenior;ann\nsenior;cat\nother;dan\n",
        "employee,grade\nann,senior\ncat,senior\ndan,other\n",
        "name,id,age,role\nAnn,ann,3,senior\nCat,cat,4,senior\nDan,dan,5,other\n",
        "Staff\n\nnode,label,title\nann,senior,x\nbob,,y\ncat,Senior ,z\ndan,other,\nann,senior,x\n",
    ],
)
def test_label_files_as_people_save_them(file, content):
    assert labels_of(file("labels.csv", content)) == EXPECTED


def test_labels_from_python():
    frame = pd.DataFrame(EXPECTED.items(), columns=["node", "label"])
    with_gap = pd.Series(EXPECTED | {"bob": None})
    for source in [EXPECTED, with_gap, frame, frame.set_index("node"), pl.from_pandas(frame), list(EXPECTED.items())]:
        assert labels_of(source) == EXPECTED
    assert labels_of({7.0: 1, "Eve@X.org": 0}) == {"7": "1", "eve@x.org": "0"}


def test_labels_from_a_node_attribute_or_in_the_order_of_a_matrix():
    graph = nx.Graph(EDGES)
    nx.set_node_attributes(graph, EXPECTED, "rank")
    assert labels_of(None, graph, label_column="rank") == EXPECTED
    assert labels_of(["x", None, "y"], csr_array(np.ones((3, 3)))) == {"0": "x", "2": "y"}


def test_a_plain_list_is_one_class(file):
    edges = [("Ann Lee", "Bo Wu"), ("Bo Wu", "Cy Ho")]
    for source in [["Ann Lee", "Cy Ho"], file("a.txt", "Ann Lee\nCy Ho\n"), file("b.txt", "node\nAnn Lee\nCy Ho\n")]:
        assert labels_of(source, edges, one_class_ok=True) == {"Ann Lee": "positive", "Cy Ho": "positive"}


def test_na_is_missing_among_numbers_and_a_class_among_words():
    assert labels_of({"ann": "1", "bob": "NA", "cat": "2"}) == {"ann": "1", "cat": "2"}
    assert labels_of({"ann": "EU", "bob": "NA"}) == {"ann": "EU", "bob": "NA"}


def test_strangers_are_counted_and_those_asked_for_get_a_row():
    result = nl.predict(EDGES, EXPECTED | {"zed": "other", "yan": ""}, method="vote")
    assert result.summary["read"]["labels_not_in_network"] == 1
    assert "'zed'" in result.summary["notes"][0]
    assert result.table.to_pylist()[-1] | {"label": "", "node": "yan"} == result.table.to_pylist()[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("node,label\nann,a\nbob,b\n\nann,b\n", "rows 2 and 5: the node 'ann' has two labels, 'a' and 'b'"),
        ("node,label\nANN,a\nBOB,b\n", "such as 'ANN', 'BOB'.* has '7', 'ann'"),
        ("node,label\nann,a\nbob,A\n", "use rank"),
        ("node,label\nann,\n", "holds no labels"),
        ("node,label\nann,a\n,b\n", "row 3: the column 'node' is empty"),
        ("node,team,floor\nann,a,1\n", "'team', 'floor'. Name it with `label_column`"),
        ("node\nann\nbob\n", "use rank"),
    ],
)
def test_bad_labels_are_refused(file, content, message):
    with pytest.raises(nl.InputError, match=message):
        labels_of(file("labels.csv", content))


@pytest.mark.parametrize("first", ["group", "user"])
def test_a_class_that_sounds_like_a_column_name(file, first):
    assert labels_of(file("labels.csv", f"ann,{first}\nbob,solo\n")) == {"ann": first, "bob": "solo"}


def test_other_shapes_of_labels_in_memory():
    indexed = pd.DataFrame({"label": EXPECTED, "age": dict.fromkeys(EXPECTED, 7)})
    shuffled = pd.DataFrame(EXPECTED.items(), columns=["employee", "grade"])[::-1]
    for source in (indexed, indexed[["label"]], shuffled, {"senior": ["ann", "cat"], "other": ["dan"]}):
        assert labels_of(source) == EXPECTED
    assert labels_of({(0, 0): "1", (1, 1): "2", (0, 1): "1.0"}, nx.grid_2d_graph(2, 2))["(0, 1)"] == "1"
    assert labels_of({"1.0": "a", "2.0": "b"}, [(1, 2)]) == {"1": "a", "2": "b"}
    with pytest.raises(nl.InputError, match="which column holds the node ids"):
        labels_of(pd.DataFrame({"label": ["a", "b"], "age": [3, 5]}, [0, 33]), nx.karate_club_graph())


def test_a_merged_cell_labels_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [("node", "label"), ("ann", "senior"), ("cat", None), ("dan", "other")]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "labels.xlsx")
    assert labels_of(tmp_path / "labels.xlsx") == EXPECTED


@pytest.mark.parametrize("kind", [tuple, pd.Series, pl.Series])
def test_a_dict_of_collections(kind):
    assert labels_of({"node": kind(list(EXPECTED)), "label": kind(list(EXPECTED.values()))}) == EXPECTED
    assert labels_of({"senior": {"ann", "cat"}, "other": kind(["dan"])}) == EXPECTED


def test_gephi_nodes_without_display_names(file):
    nodes = file("nodes.csv", "Id,Label,timeset,modularity_class\nann,,,0\ncat,,,0\ndan,,,1\n")
    assert labels_of(nodes) == {"ann": "0", "cat": "0", "dan": "1"}


@pytest.mark.parametrize("columns", ["modularity_class", "timeset,Grade", "Category", "Grade"])
def test_display_names_in_a_short_gephi_table_are_not_classes(file, columns):
    rows = "".join(f"{node},{node.title()},{',' * columns.count(',')}{label}\n" for node, label in EXPECTED.items())
    nodes = file("nodes.csv", f"Id,Label,{columns}\n{rows}")
    assert labels_of(nodes) == EXPECTED
    assert f"those of the column '{columns.split(',')[-1]}'" in repr(nl.describe(EDGES, nodes))
    assert labels_of(nodes, label_column="Label")["ann"] == "Ann"


@pytest.mark.parametrize("content", ["Id,Label,timeset\nann,Ann,\ndan,Dan,\n", "Id,Label\nann,ann\ndan,dan\n"])
def test_a_short_gephi_table_without_classes_is_refused(file, content):
    with pytest.raises(nl.InputError, match="seems to hold names"):
        labels_of(file("nodes.csv", content))


@pytest.mark.parametrize("content", ["Id,Label\nann,a\ndan,b\n", "Id,Label,Name,Age\nann,a,Ann,30\ndan,b,Dan,30\n"])
def test_one_label_for_each_class_is_not_taken_for_names(file, content):
    assert labels_of(file("labels.csv", content)) == {"ann": "a", "dan": "b"}


def test_display_names_in_a_small_graph_are_not_classes():
    graph = nx.Graph([("ann", "cat"), ("cat", "dan")])
    nx.set_node_attributes(graph, {node: {"label": node.title(), "grade": EXPECTED[node]} for node in graph})
    assert labels_of(None, graph) == EXPECTED


@pytest.mark.parametrize("kind", [pd.Index, pd.Series])
def test_known_positives_from_pandas(kind):
    assert labels_of(kind(["ann", "cat"], name="customer"), one_class_ok=True) == {"ann": "positive", "cat": "positive"}


def test_a_nameless_series_saved_as_csv(file):
    assert labels_of(file("l.csv", pd.Series(EXPECTED).to_csv())) == EXPECTED
    numbers = file("n.csv", pd.Series([1, 0, 1]).to_csv())
    assert labels_of(numbers, [(0, 1), (1, 2)]) == {"0": "1", "1": "0", "2": "1"}


def test_intervals_are_classes():
    bands = pd.cut(pd.Series({"ann": 20, "bob": None, "cat": 50}), [0, 30, 60])
    for source in (bands, bands.to_frame("label")):
        assert labels_of(source) == {"ann": "(0, 30]", "cat": "(30, 60]"}


def test_a_loaded_dataset_is_left_as_it_was():
    graph = nx.Graph(EDGES)
    nx.set_node_attributes(graph, EXPECTED, "rank")
    dataset = nl.load(graph)
    for _ in range(2):
        assert len(load_labelled(dataset, None, {})[0].reading.notes) == 1
    assert not dataset.reading.notes


@pytest.mark.parametrize("name", ["label", "department"])
def test_a_named_series_saved_as_csv(file, name):
    assert labels_of(file("l.csv", pd.Series(EXPECTED, name=name).to_csv())) == EXPECTED
    numbers = file("n.csv", pd.Series([1, 0, 1], name=name).to_csv())
    assert labels_of(numbers, [(0, 1), (1, 2)]) == {"0": "1", "1": "0", "2": "1"}
    with pytest.raises(nl.InputError, match=r"row 1.*is empty"):
        labels_of(file("damaged.csv", ",senior\ncat,senior\ndan,other\n"))


def test_attributes_saved_from_a_series_keep_their_first_row(file):
    ages = file("ages.csv", pd.Series({"ann": 31, "bob": 45, "cat": 27}, name="age").to_csv())
    attributes = nl.load([("ann", "bob"), ("bob", "cat")], attributes=ages).attributes
    assert next(iter(attributes.values())).values.tolist() == [31, 45, 27]


@pytest.mark.parametrize("index", [range(12), range(3, 39, 3)])
def test_known_positives_whose_row_numbers_are_also_ids(file, index):
    ring = [(node, (node + 1) % 60) for node in range(60)]
    ids = pd.Series(range(40, 52), index, name="customer")
    from_r = '"","x"\n' + "".join(f'"{row}",{node}\n' for row, node in ids.items())
    for source in ids, ids.rename(None), ids.to_frame(), file("p.csv", ids.to_csv()), file("r.csv", from_r):
        assert labels_of(source, ring, one_class_ok=True) == dict.fromkeys(map(str, ids), "positive")
    assert len(labels_of(ids.to_frame(), ring, one_class_ok=True, node_column="customer")) == 12
    assert labels_of(ids % 2, ring, one_class_ok=True) == {str(row): str(node % 2) for row, node in ids.items()}


def test_a_short_series_of_positives_is_not_read_as_classes():
    assert labels_of(pd.Series([2]), [(0, 1), (1, 2)], one_class_ok=True) == {"2": "positive"}


@pytest.mark.parametrize(
    "text",
    [
        "ann, cat",
        "ann,cat,zoe,\n",
        "ann,\ncat,\n",
        "user,banned on\nann,2020-01-05\ncat,2020-01-05\n",
        "found,user,\n2020-01-05 10:00,ann,\n2020-02-11 09:30,cat,\n",
        ",user,found\n0,ann,2020-01-05\n1,cat,2020-03-05\n",
    ],
)
def test_known_positives_as_people_list_them(file, text):
    assert labels_of(file("p.csv", text), one_class_ok=True) == {"ann": "positive", "cat": "positive"}


def test_a_class_or_a_named_column_of_dates_is_no_list(file):
    assert labels_of(file("one.csv", "ann,spy"), one_class_ok=True) == {"ann": "spy"}
    dated = file("dated.csv", "user,intake\nann,2020-01-05\ncat,2021-01-05\n")
    assert labels_of(dated, one_class_ok=True, label_column="intake") == {"ann": "2020-01-05", "cat": "2021-01-05"}


def test_an_unfilled_column_or_nodes_that_are_dates_make_no_list(file):
    with pytest.raises(nl.InputError, match="holds no labels"):
        labels_of(file("blank.csv", "user,fraud\nann,\ncat,\n"), one_class_ok=True)
    days = {"2020-01-05": "wet", "2020-01-06": "dry"}
    path = file("days.csv", "node,weather\n" + "".join(f"{day},{kind}\n" for day, kind in days.items()))
    assert labels_of(path, [tuple(days)], one_class_ok=True) == days


def label_notes(source, edges=EDGES, **options):
    return " ".join(load_labelled(edges, source, options, one_class_ok=True)[0].reading.notes)


def test_a_marker_of_another_sort_than_the_classes_means_unknown():
    assert labels_of({"ann": 1, "bob": "Unknown", "cat": 2}) == {"ann": "1", "cat": "2"}
    assert labels_of({"ann": "owl", "bob": -1, "cat": "bat"}) == {"ann": "owl", "cat": "bat"}
    assert labels_of({"ann": 1, "bob": -1, "cat": "unknown"}) == {"ann": "1", "bob": "-1"}
    assert "'-1' was read as a class" in label_notes({"ann": 0, "bob": -1, "cat": 1})
    assert "'unknown' was read as a class" in label_notes({"ann": "owl", "bob": "unknown"})


@pytest.mark.parametrize("first", [0, 1])
def test_labels_without_ids_go_by_row(file, first):
    path = [(node, node + 1) for node in range(first, first + 5)]
    expected = {str(node + first): label for node, label in zip((0, 1, 3, 4, 5), "11222", strict=True)}
    for ok in (False, True):
        assert labels_of(file("l.txt", "1\n1\nNaN\n2\n2\n2\n"), path, one_class_ok=ok) == expected
    with pytest.raises(nl.InputError, match="node ids are missing"):
        labels_of(file("l.txt", "owl\nowl\nbat\nbat\n"), path)


def test_the_class_after_many_features(file):
    rows = [f"{node} {'0 1 ' * 15}{label}\n" for node, label in EXPECTED.items()]
    assert labels_of(file("nodes.content", "".join(rows))) == EXPECTED
    with pytest.raises(nl.InputError, match=r"'32', '33'\. Name it"):
        labels_of(file("nodes.content", "".join(row.replace("\n", " 7\n") for row in rows)))


def test_merged_classes_and_unused_columns_are_named(file):
    assert "one class: 'BB', 'Bb', 'bb'." in label_notes({"ann": "BB", "bob": "Bb", "cat": "bb", "dan": "x"})
    assert "not used: 'floor'" in label_notes(file("l.csv", "node,floor,label\nann,1,x\nbob,2,y\n"))


@pytest.mark.parametrize("cells", [("p;q", "q;p"), ("p|q", "q"), ("['p', 'q']", "['q']"), ("p, q", "p", "q")])
def test_several_labels_are_not_taken_for_classes(cells):
    labels = dict(zip(("ann", "bob", "cat"), cells, strict=False))
    with pytest.raises(nl.InputError, match=r"several labels.*`task"):
        labels_of(labels)
    assert labels_of(labels, task="classes") == labels


def test_amounts_are_not_taken_for_classes():
    path = [(node, node + 1) for node in range(80)]
    for amounts in (np.linspace(1, 9, 80), 900 * np.arange(80)):
        with pytest.raises(nl.InputError, match=r"amounts.*`task"):
            labels_of(dict(enumerate(amounts)), path)
    assert len(labels_of(dict(enumerate(range(80))), path)) == 80
    assert len(labels_of({"ann": "Director, Sales", "bob": "Director, IT", "cat": "Director"})) == 3


@pytest.mark.parametrize(
    "text", ["user,notes\nann,chargeback\ncat,\n", "ann,seen at the branch twice\ncat,reported by her bank\n"]
)
def test_known_positives_beside_remarks(file, text):
    assert labels_of(file("p.csv", text), one_class_ok=True) == {"ann": "positive", "cat": "positive"}


def test_known_positives_beside_what_could_be_classes(file):
    path = file("p.csv", "user,why\nann,mule\ncat,theft\n")
    with pytest.raises(nl.InputError, match="`label_column='none'`"):
        nl.rank(EDGES, path)
    assert nl.rank(EDGES, path, label_column="none", method="vote").summary["positives"] == 2


def test_na_is_no_group():
    dataset, labels = load_labelled(EDGES, EXPECTED | {"bob": "other"}, {})
    groups, notes = read_groups({"ann": "NA", "bob": "g", "cat": "NA", "dan": "g"}, dataset, labels)
    assert groups.tolist() == [0, 1, 2, 1]
    assert "'NA' was read as no group" in notes[0]
