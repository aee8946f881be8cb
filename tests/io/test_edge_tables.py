import csv
import gzip
import io
import json
import uuid

import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, csr_matrix

import nodelabel as nl
from nodelabel.io.formats import text

CLEAN = "source,target,weight\nZoë,bob,1.5\nbob,cat,2\ncat,Zoë,3.25\ncat,dan,1\n"
EXPECTED = {("Zoë", "bob"): 1.5, ("bob", "cat"): 2, ("Zoë", "cat"): 3.25, ("cat", "dan"): 1}
BODY = CLEAN.partition("\n")[2]


def edges_of(data, **options):
    network = nl.load(data, **options).network
    ids = network.ids.to_pylist()
    return {(ids[source], ids[target]): weight for source, target, weight in zip(*network.edges(), strict=True)}


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"sheet {index}")
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "  \t "),
    "space after comma": CLEAN.replace(",", ", "),
    "quotes after spaces": CLEAN.replace(",cat", ', "cat"'),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("ë", "e\u0308", 1),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.strip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Contacts from March to May\n\n" + CLEAN,
    "padded title": "Contacts,,\n,,\n" + CLEAN,
    "title over unknown names": "Contacts\nperson,friend,weight\n" + BODY,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("2\n", "2\n\n,,\n  \n") + ",,\n",
    "comments": "# made by hand, mostly\n% second\n" + CLEAN,
    "comments without header": "# an edge list\n" + BODY,
    "commented header": "# list\n# FromNodeId\tToNodeId\tWeight\n" + BODY.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("3.25", '"3,25"'),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "decimal commas without header": BODY.replace(",", ";").replace(".", ","),
    "no header": BODY,
    "upper case": "SOURCE, Target ,Weight\n" + BODY,
    "From and To": "From,To,Weight\n" + BODY,
    "src and dst": "src,dst,count\n" + BODY,
    "sender and recipient": "sender,recipient,weight\n" + BODY,
    "other order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "Gephi": "Source,Target,Type,Weight\n"
    + "".join(",Undirected,".join(line.rsplit(",", 1)) for line in io.StringIO(BODY)),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "row index": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "two files joined": CLEAN.replace("2\n", "2\nsource,target,weight\n"),
    "Parquet": pd.read_csv(io.StringIO(CLEAN)).to_parquet(),
    "workbook": workbook([["Notes"]], [["Contacts"], [], *csv.reader(io.StringIO(CLEAN))]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(file, way):
    assert edges_of(file("g[1].csv", SAVED_AS[way])) == EXPECTED


def test_objects_read_like_the_file():
    frame = pd.read_csv(io.StringIO(CLEAN))
    rows = list(frame.itertuples(index=False, name=None))
    graphs = [nx.from_pandas_edgelist(frame, edge_attr="weight"), igraph.Graph.TupleList(rows, weights=True)]
    tables = [frame, frame.astype({"source": "category"}), pl.from_pandas(frame), pl.from_pandas(frame).lazy()]
    tables.append(pl.from_pandas(frame).cast({"source": pl.Categorical}))
    for data in [*graphs, *tables, pa.table(frame), rows, frame.to_dict("records"), frame.to_dict("list")]:
        assert edges_of(data) == EXPECTED


def test_a_matrix_is_directed_unless_it_is_symmetric():
    assert edges_of(csr_array([[0, 2, 0], [2, 0, 0], [0, 0, 0]])) == {("0", "1"): 2}
    assert edges_of(csr_array([[0, 2], [3, 0]])) == {("0", "1"): 2, ("1", "0"): 3}
    assert nl.load(csr_array((3, 3))).network.size == 3


def test_awkward_ids_stay_as_typed(file):
    ids = ["007", "7", "NA", "null", "C#", "1e3", "Doe, J", "Zoë", "#metoo"]
    content = io.StringIO()
    csv.writer(content).writerows([("source", "target"), *zip(ids, ids[1:] + ids[:1], strict=True)])
    assert sorted(nl.load(file("g.csv", content.getvalue())).network.ids.to_pylist()) == sorted(ids)


def test_hashtags_in_the_first_row_are_not_a_comment(file):
    assert len(edges_of(file("g.csv", "#metoo,#news\n#news,#now\n#now,x\nx,y\n"))) == 4


def test_a_number_is_the_same_node_as_its_digits(file):
    expected = {("7", "8"): 1, ("8", "9"): 1}
    frame = pd.DataFrame({"source": [7, 8], "target": [8.0, 9.0]})
    mixed = pd.DataFrame({"source": ["7", 8.0], "target": [8, "9"]})
    sheet = workbook([["source", "target"], [7, 8.0], ["8", 9]])
    for data in [
        frame,
        mixed,
        file("a.parquet", frame.to_parquet()),
        file("a.xlsx", sheet),
        file("a.csv", frame.to_csv()),
    ]:
        assert edges_of(data) == expected


def test_addresses_ignore_case_and_other_ids_do_not():
    assert nl.load([("Ann@X.org", "Bo"), ("ann@x.org ", "bo")]).network.ids.to_pylist() == ["Bo", "ann@x.org", "bo"]


def test_repeats_add_up_and_what_is_dropped_is_counted():
    dataset = nl.load([("a", "b", 1), ("b", "a", 2), ("a", "a", 5), ("b", "c", 0)])
    assert dataset.reading.counts == {"rows": 4, "self_loops": 1, "zero_weights": 1, "repeats_added_up": 1}
    assert edges_of(dataset) == {("a", "b"): 3}


def test_aliases_merge_nodes():
    assert edges_of([("a", "c"), ("b", "c"), ("a", "b")], aliases={"b": "a"}) == {("a", "c"): 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source,target\na,b\n\nc,d,e\n", "row 4: 3 fields where the table has 2"),
        ("source,target\na,b,c\n", "row 2: 3 fields"),
        ("source,target\na,b\nc\n", "row 3: 1 field "),
        ("a\nb,c\nc,d\nd,b\n", "row 1: 1 field "),
        ("Title\nsource,target\na,b\n,,\nc,\n", "row 5: the column 'target' is empty"),
        ('source,target,note\na,b,"open\nc,d,x\ne,f,y\n', "row 2: a quote"),
        ("source,target,weight\na,b,1\nb,c,-2\n", "row 3: the weight '-2'"),
        ("source,target,weight\na,b,nan\n", "row 2: the weight 'nan'"),
        ("source,target,weight\na,b,inf\n", "row 2: the weight 'inf'"),
        ("source,target,weight\na,b,1\nb,c,\n", "row 3: the weight ''"),
        ("source,target,weight\na,b,1\nb,c,heavy\n", "row 3: in the column 'weight', 'heavy'"),
        ("source;target;weight\na;b;1.234\nb;c;2\n", "row 2: .* `decimal`"),
        ("id,red,green,blue\n1,a,b,c\n", "'red', 'green', 'blue'. Name them.*`source_column"),
        ("source,from,target\na,b,c\n", "'source', 'from'.*`source_column"),
        ("source,target,distance\na,b,4\n", "'distance'. .*`weight_column"),
        ("source,target,paid\na,b,4\n", "'paid'. .*`weight_column"),
        ("1 2 1082040961\n2 3 1082155839\n", "times or weights"),
        ('source,target\nann,"bob\nbob,cat\ndan,eve"\nx,y\n', "row 2: an id runs over several lines"),
        ("node\na\nb\n", "one column"),
        ("source,target\n", "no edges"),
        ("", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut-off"),
        (b"PK\x03\x04 broken", "damaged"),
        (workbook([["source", "target"], ["a", "b"]], [["source", "target"], ["c", "d"]]), "several sheets"),
        (workbook([["Title"], [], ["source", "target", "weight"], ["a", "b", -1]]), "row 4: the weight"),
    ],
)
def test_bad_input_is_refused_with_its_place(file, content, message):
    with pytest.raises(nl.InputError, match=f"edges.csv.*{message}"):
        nl.load(file("edges.csv", content))


def test_options_settle_what_is_ambiguous(file):
    path = file("g.csv", "red;green;blue\na;b;1.234\n")
    columns = {"source_column": "Red", "target_column": "green", "weight_column": "blue"}
    assert edges_of(path, decimal=",", **columns) == {("a", "b"): 1234}
    assert edges_of(path, decimal=".", **columns) == {("a", "b"): 1.234}


def test_unknown_column_names_do_not_become_nodes(file):
    people = ["ann", "bob", "cat", "dan", "eve", "fay", "gus"]
    body = "".join(f"{one},{other}\n" for one in people for other in people if one < other)
    assert len(edges_of(file("a.csv", "hero1,hero2\n" + body))) == 21
    assert len(edges_of(file("b.csv", body))) == 21
    with pytest.raises(nl.InputError, match="`header"):
        nl.load(file("c.csv", "mentor,pupil\n" + body))
    assert len(edges_of(file("c.csv", "mentor,pupil\n" + body), header=True)) == 21
    assert len(edges_of(file("c.csv", "mentor,pupil\n" + body), header=False)) == 22


def test_a_file_that_expands_too_far_is_refused(file, monkeypatch):
    monkeypatch.setattr(text, "_ALWAYS_ALLOWED", 1000)
    with pytest.raises(nl.InputError, match="expands past the limit"):
        nl.load(file("g.csv.gz", gzip.compress(b"a,b\n" * 10**6)))


IDS = st.text('abZ09 ,;"|#é', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(
    st.lists(st.tuples(IDS, IDS), min_size=1, max_size=20), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"])
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter, line_end):
    path = tmp_path_factory.mktemp("csv") / "g.csv"
    with path.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out, delimiter=delimiter, lineterminator=line_end).writerows([("source", "target"), *rows])
    assert edges_of(path) == edges_of(rows)
    assert nl.load(path).network.size == len(np.unique(rows))


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        ("user5,user3\nuser3,user4\nuser1,user2\nuser2,user5\n", 4),
        ("node1,node2\nnode2,node3\n", 2),
        ("NodeA,NodeB\nNodeB,NodeC\n", 2),
        ("Target,Walmart\nWalmart,Costco\n", 2),
        ("u,v\nw,x\n", 2),
        ("node1,node2\nann,bob\n", 1),
        ("employee,manager\nann,bob\n", 1),
        ("u,v\nann,bob\n", 1),
        ("0,1\nann,bob\n", 1),
    ],
)
def test_ids_and_column_names_are_told_apart(file, content, edges):
    assert len(edges_of(file("g.csv", content))) == edges


def test_mail_without_times_has_an_edge_for_each_recipient(file):
    content = 'from,to,cc\nAnn <A@x.org>,"b@x.org; c@x.org",b@x.org\na@x.org,b@x.org,d@x.org\n'
    assert edges_of(file("g.csv", content)) == {
        ("a@x.org", f"{n}@x.org"): w for n, w in zip("bcd", (2, 1, 1), strict=True)
    }


def test_other_shapes_of_edges_in_memory():
    graph = nx.relabel_nodes(nx.path_graph(6), lambda node: 5 * node)
    gappy = pl.DataFrame(
        [*map(tuple, np.array(graph.edges, str).tolist()), (None, None)], ["source", "target"], orient="row"
    )
    for data in (
        graph.edges,
        graph.edges(data=True),
        np.array(graph.edges).T,
        igraph.Graph.from_networkx(graph),
        gappy,
    ):
        assert edges_of(data) == edges_of(graph)


def test_uuids_are_spelt_as_in_text(tmp_path):
    one, other = uuid.UUID(int=1), uuid.UUID(int=2**128 - 1)
    frame = pd.DataFrame({"source": [one, None], "target": [other, None]})
    frame.to_parquet(tmp_path / "g.parquet")
    assert edges_of(frame) == edges_of(tmp_path / "g.parquet") == {(str(one), str(other)): 1}


@pytest.mark.parametrize("extra", [[b"\xff", b"\xfe"], pd.cut([1, 2], 2)], ids=["bytes", "intervals"])
def test_columns_that_are_not_text_may_go_unused(extra):
    frame = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": np.float16([1, 2]), "extra": extra})
    assert edges_of(frame) == {("a", "b"): 1, ("b", "c"): 2}


@pytest.mark.parametrize(
    ("cells", "column"),
    [({"to": "b", "weight": {"x": 1}}, "weight"), ({"to": [{"name": "b"}], "date": "2001-01-01"}, "to")],
)
def test_columns_that_are_not_text_are_named_where_needed(cells, column):
    with pytest.raises(nl.InputError, match=f"the column '{column}' holds struct"):
        nl.load([{"from": "a", **cells}])


def test_a_multigraphs_edge_view_has_no_weights():
    assert edges_of(nx.MultiGraph(["ab", "bc", "bc"]).edges) == {("a", "b"): 1, ("b", "c"): 2}


def test_a_numpy_matrix_is_read_like_an_array():
    dense = csr_matrix(nx.to_numpy_array(nx.path_graph(4))).todense()
    assert edges_of(dense) == {("0", "1"): 1, ("1", "2"): 1, ("2", "3"): 1}


def test_nested_objects_are_refused(file):
    document = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]}).to_dict()
    for data in (document, file("g.json", json.dumps(document))):
        with pytest.raises(nl.InputError, match="list of records"):
            nl.load(data)


def test_r_names_nameless_columns(file):
    edges = file("g.csv", '"","V1","V2"\n"1","a","b"\n"2","b","c"\n')
    assert edges_of(edges) == edges_of(file("h.csv", '"V1","V2"\n"a","b"\n"b","c"\n')) == {("a", "b"): 1, ("b", "c"): 1}
    assert len(edges_of(file("v.csv", "V1,V2\nV3,V4\n"))) == 2
    assert nl.describe(edges, file("l.csv", '"","x"\n"a","p"\n"c","q"\n')).summary["read"]["labels"] == 2


@pytest.mark.parametrize(
    "content",
    [
        "from,to,cc\na@x.org,b@x.org,NA\na@x.org,,c@x.org\nc@x.org,undisclosed-recipients:;,NULL\n",
        "from,to\na@x.org,\"['b@x.org', 'c@x.org']\"\nc@x.org,[]\n",
        "from,to\na@x.org,b@x.org|c@x.org\n",
        "from,to\na@x.org,b@x.org;\na@x.org,c@x.org;\n",
    ],
)
def test_recipients_without_times_are_read_as_in_a_log(file, content):
    assert edges_of(file("g.csv", content)) == {("a@x.org", "b@x.org"): 1, ("a@x.org", "c@x.org"): 1}


def test_one_line_of_names_is_split_at_its_comma(file):
    assert edges_of([("A Lee", "Bo")], aliases=file("a.csv", "A Lee,Ann Lee\n")) == {("Ann Lee", "Bo"): 1}


def test_an_arrow_table_may_repeat_a_column_name():
    assert edges_of(pa.table([["a"], ["b"], ["x"], ["y"]], ["source", "target", "team", "team"])) == {("a", "b"): 1}


def test_round_ids_as_r_writes_them(file):
    edges = file("g.csv", "source,target\n1e+05,7\n7,1.2e+07\n12000000,100000\n1e5,1.234567e+05\n")
    assert set(nl.load(edges).network.ids.to_pylist()) == {"100000", "12000000", "7", "1e5", "1.234567e+05"}
    labels = file("l.csv", "node,label\n1e+05,a\n7,b\n")
    assert nl.predict([(100000, 1), (7, 2)], labels, method="vote").to_dict() == {"1": "a", "2": "b"}
    assert edges_of(file("log.csv", "from,to,time\n1e+05,7,2020-01-01\n100000,7,2020-01-02\n")) == {("100000", "7"): 2}


def test_ids_that_were_rounded_are_refused(file):
    frame = pd.DataFrame({"source": [1, 2], "target": [3.0, 2.0**60]})
    log = frame.assign(time="2020-01-01")
    for data in (
        frame,
        log,
        frame.assign(target=np.float32([3, 2**24 + 1])),
        frame.assign(target=["a", -(2.0**60)]),
        frame.astype("category"),
        log.assign(target=[[3.0, 4.0], [2.0**60]]),
        file("pandas.csv", frame.to_csv(index=False)),
        file("log.csv", log.to_csv(index=False)),
        file("excel.csv", "source,target\n1,1.23457E+11\n"),
    ):
        with pytest.raises(nl.InputError, match=r"row \d: .*'target' .*rounded"):
            nl.load(data)
    with pytest.raises(nl.InputError, match="rounded"):
        nl.load([(1, 2)], attributes=frame.rename(columns={"target": "node"}))
    assert nl.load([(1, 2)], attributes=frame).attributes.keys() == {"target"}
    assert nl.load([(2.0**53 - 1, 2**60 + 1)]).network.ids.to_pylist() == [str(2**53 - 1), str(2**60 + 1)]


@pytest.mark.parametrize("node", [1.2346e17, "1.2346E+17", np.float32(2**24)])
def test_rounded_ids_in_a_graph_are_refused(node):
    for graph in (nx.Graph([("a", node)]), igraph.Graph.TupleList([("a", node)])):
        with pytest.raises(nl.InputError, match=r"the graph: the id 1.* is a rounded number"):
            nl.load(graph)


def test_rounded_ids_in_a_graph_file_are_refused(tmp_path):
    nx.write_graphml(nx.Graph([("a", 1.2346e17)]), path := tmp_path / "g.graphml")
    with pytest.raises(nl.InputError, match=r"row \d: the id 1.2346e\+17 is a rounded number"):
        nl.load(path)


def test_a_workbook_keeps_ids_of_15_digits_and_longer_ones_as_text(tmp_path):
    path, microseconds = tmp_path / "log.xlsx", [1_700_000_000_123_450, 1_700_100_000_000_000]
    log = pd.DataFrame({"from": [1, 10**15 - 1], "to": ["2", "4111111111111111"], "time": microseconds})
    log.to_excel(path, index=False)
    assert nl.features(path).to_pandas().equals(nl.features(log).to_pandas())
    log.assign(to=[2, 4111111111111110]).to_excel(path, index=False)
    with pytest.raises(nl.InputError, match=r"row 3: .*'to' is a rounded number"):
        nl.load(path)


def test_two_lists_whose_keys_are_nodes_are_not_taken_for_columns(file):
    lists = {"a": ["b", "c"], "b": ["d", "e"]}
    for data in (lists, file("g.json", json.dumps(lists))):
        with pytest.raises(nl.InputError, match="adjacency lists"):
            nl.load(data)


def test_a_dict_of_columns_is_not_taken_for_adjacency_lists():
    assert edges_of({"u": ["a"], "v": ["b"]}) == {("a", "b"): 1}
    assert edges_of({"source": ["a"], "target": ["source"]}) == {("a", "source"): 1}
    assert edges_of({"u": ["a"], "v": ["u"]}, source_column="u", target_column="v") == {("a", "u"): 1}


@pytest.mark.parametrize("kind", [pl.Int128, pl.UInt128])
def test_polars_integers_of_128_bits(kind):
    columns = {"source": [1, 2], "target": [2, 2**100 + 1], "weight": [3, 4]}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, kind))
    assert edges_of(frame) == edges_of(frame.lazy()) == {("1", "2"): 3, ("2", str(2**100 + 1)): 4}
    log = frame.select("source", pl.concat_list("target"), time=pl.lit(1_700_000_000, kind))
    assert edges_of(log).keys() == edges_of(frame).keys()
    assert nl.rank(frame, pl.Series([1], dtype=kind), method="vote").summary["positives"] == 1
