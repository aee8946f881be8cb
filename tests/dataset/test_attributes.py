import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, save_npz

import nodelabel as nl
from nodelabel.core.columns import Category, Counts, Numeric, Text

EDGES = [(0, 1), (1, 2), (2, 3)]


def numbers(attributes):
    return np.column_stack([column.values for column in attributes.values() if isinstance(column, Numeric)])


def test_numbers_categories_and_gaps(file):
    path = file("a.csv", "age;node;city;note\n1,5;2;Rome;x\nNA;0;rome;y\n4;1;;z\n9;77;Oslo;w\n")
    dataset = nl.load(EDGES, attributes=path)
    np.testing.assert_array_equal(numbers(dataset.attributes)[:, 0], [np.nan, 4, 1.5, np.nan, 9])
    city = dataset.attributes["city"]
    assert (city.levels, city.codes.tolist()) == (("Oslo", "Rome"), [1, -1, 1, -1, 0])
    assert "no two nodes share a value: 'note'" in dataset.reading.notes[1]
    assert "without a row" in dataset.reading.notes[0]


def test_row_i_of_a_matrix_is_the_node_named_i(tmp_path):
    save_npz(tmp_path / "a.npz", csr_array(np.eye(11, 50) * np.isin(np.arange(50), [0, 2, 5, 10])))
    attributes = nl.load([(10, 2), (2, 0)], attributes=tmp_path / "a.npz").attributes
    assert attributes["the sparse columns"].matrix.indices.tolist() == [0, 2, 5, 10]


@pytest.mark.parametrize(("rare_value", "measurements"), [(3, 0), (1, 2)])
def test_filled_columns_are_measurements_among_flags_but_words_among_counts(rare_value, measurements):
    matrix = np.hstack([np.full((40, 2), 5.0), rare_value * np.eye(40)])
    attributes = nl.load([(node, node + 1) for node in range(39)], attributes=matrix).attributes
    assert (len(attributes) - 1, len(attributes["the sparse columns"].names)) == (measurements, 42 - measurements)


def test_a_pickle_inside_a_matrix_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", format=np.array(["csr"], dtype=object))
    with pytest.raises(nl.InputError, match="cannot be read"):
        nl.load(EDGES, attributes=tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("node,age\n0,1\n1,2\n0,3\n", "row 4: its 'age' differs from row 2"),
        ("node,age\n0,1\n1,2\n2,old\n", "row 4: in the column 'age', 'old'"),
        ("node,age\n0,1\n1,2\n2,3-4\n", "row 4: in the column 'age', '3-4'"),
        ("node,age\na,1\n", "No node of the network"),
    ],
)
def test_bad_attributes_are_refused(file, content, message):
    with pytest.raises(nl.InputError, match=message):
        nl.load(EDGES, attributes=file("a.csv", content))


def test_ids_in_the_index_no_header_and_dates(file):
    ages = [31.0, 40.0, 22.0, 18.0]
    for source in (pd.DataFrame({"age": ages}), file("a.csv", "0,31\n1,40\n2,22\n3,18\n")):
        assert numbers(nl.load(EDGES, attributes=source).attributes)[:, 0].tolist() == ages
    dated = file("b.csv", "node,joined\n0,2020-03-01\n1,2019-01-01\n2,2021-01-01\n3,2018-05-05\n")
    assert numbers(nl.load(EDGES, attributes=dated).attributes)[:, 0].argsort().tolist() == [3, 1, 0, 2]


def test_a_matrix_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save_npz(tmp_path / "a.npz", csr_array(np.eye(4)))
    assert numbers(nl.load(EDGES, attributes="~/a.npz").attributes).shape == (4, 4)


def test_a_frame_of_vectors_is_indexed_by_node():
    vectors = pd.DataFrame([[0.1, 0.2], [0.3, 0.4]], index=["b", "a"])
    assert numbers(nl.load([("a", "b")], attributes=vectors).attributes).tolist() == [[0.3, 0.4], [0.1, 0.2]]


@pytest.mark.parametrize("index", [[3, 0, 2, 1], range(4), range(3, -1, -1), pd.RangeIndex(4, name="node")])
def test_an_index_saved_in_parquet_holds_the_ids(file, index):
    frame = pd.DataFrame({"children": [1, 0, 2, 1], "age": [30, 40, 50, 60]}, index)
    attributes = nl.load(EDGES, attributes=file("a.parquet", frame.to_parquet())).attributes
    assert numbers(attributes).tolist() == frame.sort_index().to_numpy().tolist()


def test_an_index_of_row_numbers_in_parquet_yields_to_a_column(file):
    frame = pd.DataFrame({"employee": [3, 0, 2, 1], "age": [30, 40, 50, 60]})
    for saved in (frame, frame.rename(columns={"employee": "node"}).sort_values("node")):
        attributes = nl.load(EDGES, attributes=file("a.parquet", saved.to_parquet())).attributes
        assert numbers(attributes).tolist() == [[40], [60], [50], [30]]


def test_an_index_of_integers_above_nameless_columns():
    frame = pd.DataFrame([[1, 30], [0, 40], [2, 50], [7, 60]], [3, 0, 2, 1])
    assert numbers(nl.load(EDGES, attributes=frame).attributes).tolist() == frame.sort_index().to_numpy().tolist()


def test_an_index_does_not_win_because_one_id_is_absent():
    shuffled = pd.DataFrame([(node + 1, 0.5) for node in range(20)])[::-1]
    with pytest.raises(nl.InputError, match="which column holds the node ids"):
        nl.load([(node, node + 1) for node in range(19)], attributes=shuffled)


def test_row_numbers_do_not_displace_ids_of_which_many_are_absent(file):
    frame = pd.DataFrame({"employee": [3, 2, 77, 88], "age": [30, 40, 50, 60]})
    for source in (frame, file("a.parquet", frame.to_parquet())):
        with pytest.raises(nl.InputError, match="which column holds the node ids"):
            nl.load(EDGES, attributes=source)
        assert numbers(nl.load(EDGES, attributes=source, node_column="employee").attributes)[3] == 30


@pytest.mark.parametrize("code", ["10001-1234", "(555) 010 2222", "5+", "10.0.0.1"])
def test_codes_among_numbers_are_categories(file, code):
    dataset = nl.load(EDGES, attributes=file("a.csv", f"node,x\n0,{code}\n1,{code}\n2,1\n3,2\n4,3\n"))
    assert code in dataset.attributes["x"].levels
    assert "'x' was read as categories" in dataset.reading.notes[0]


def test_a_series_is_indexed_by_node():
    assert numbers(nl.load([("a", "b")], attributes=pd.Series({"b": 30, "a": 40})).attributes).tolist() == [[40], [30]]


def test_row_numbers_that_pandas_saved_twice_are_no_attribute(file):
    path = file("a.csv", ",Unnamed: 0,node,age\n0,0,3,30\n1,1,2,40\n")
    assert list(nl.load(EDGES, attributes=path).attributes) == ["age"]


def test_an_id_that_names_no_node_yields_to_an_address(file):
    path = file("a.csv", "id,email,age\n1,b@x.org,30\n2,a@x.org,40\n")
    assert numbers(nl.load([("a@x.org", "b@x.org")], attributes=path).attributes)[:, -1].tolist() == [40, 30]


def test_sentences_are_text_and_repeated_names_are_categories():
    words = np.random.default_rng(0).choice(["red", "green", "tea", "lamp", "über"], (40, 4))
    frame = pd.DataFrame({"node": range(40), "bio": map(" ".join, words), "city": ["New York", "San Jose"] * 20})
    frame["title"] = ["".join(chr(0x4E00 + node + step) for step in range(5)) for node in range(40)]
    attributes = nl.load([(node, node + 1) for node in range(40)], attributes=frame).attributes
    assert [type(column) for column in attributes.values()] == [Text, Category, Text]
    assert attributes["bio"].values.to_pylist().count("") == 1


def test_a_wide_table_that_is_mostly_zero_reads_as_the_same_matrix_does():
    counts = np.random.default_rng(0).poisson(0.1, (50, 40))
    edges = [(node, node + 1) for node in range(49)]
    table, matrix = (
        nl.load(edges, attributes=form).attributes for form in (pd.DataFrame(counts).add_prefix("w"), counts)
    )
    assert [type(column) for column in table.values()] == [Counts]
    assert (table["the sparse columns"].matrix != matrix["the sparse columns"].matrix).nnz == 0
