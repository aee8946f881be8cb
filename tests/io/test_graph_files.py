import csv
import gzip

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodelabel as nl
from nodelabel.io.formats.graph_files import read_graph_file, write_graph_file

TRIANGLE = {("Zoë", "b&b", 2.5), ("b&b", "c", 1.0), ("Zoë", "c", 1.0)}
GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>1</default></key>
<key id="k" for="node" attr.name="kind" attr.type="string"/>
<graph edgedefault="undirected">
<node id="Zoë"><data key="k">x</data></node><node id="b&amp;b"/>
<node id="c"><data key="k">y</data></node><node id="alone"/>
<edge source="Zoë" target="b&amp;b"><data key="w">2.5</data></edge>
<edge source="b&amp;b" target="c"/>
<edge source="c" target="Zoë"/>
</graph></graphml>
"""
GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph>
<attributes class="node"><attribute id="0" title="kind" type="string"/></attributes>
<nodes><node id="Zoë" label="Z"><attvalues><attvalue for="0" value="x"/></attvalues></node>
<node id="b&amp;b" label="B"/><node id="alone" label="A"/>
<node id="c" label="C"><attvalues><attvalue for="0" value="y"/></attvalues></node></nodes>
<edges><edge source="Zoë" target="b&amp;b" weight="2.5"/>
<edge source="b&amp;b" target="c"/><edge source="c" target="Zoë"/></edges></graph></gexf>
"""
GML = """Creator "me [not a list]"
# a comment
graph [
  node [ id 0 label "Zo&#235;" kind "x" graphics [ x 1.5 label "drawn" ] ]
  node [ id 1 label "b&amp;b" ] node [ id 2 label "c" kind "y" ] node [ id 3 label "alone" ]
  edge [ source 0 target 1 value 2.5 ]
  edge [ source 1 target 2 ]
  edge [ source 2 target 0 ]
]
"""
PAJEK = """% a comment
*Vertices 4
1 "Zoë" 0.1 0.2
2 b&b
3 "c"
4 "alone"
*Arcs
*Edges
1 2 2.5
2 3 c Blue
3 1
"""
MATRIX = ",Zoë,b&b,c,alone\nZoë,0,2.5,1,0\nb&b,2.5,0,1,0\nalone,,,,\nc,1,1,0,0\n"
SAMPLES = {"g.graphml": GRAPHML, "g.gexf": GEXF, "g.gml": GML, "g.net": PAJEK, "g.csv": MATRIX}


def edges_of(dataset):
    ids = dataset.network.ids.to_pylist()
    rows = [(ids[a], ids[b], weight) for a, b, weight in zip(*dataset.network.edges(), strict=True)]
    return set(rows) if dataset.network.directed else {(*sorted(row[:2]), row[2]) for row in rows}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("windows-1252"),
        lambda text: ("\n" + text).replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
@pytest.mark.parametrize("suffix", ["", ".txt"])
def test_every_format_gives_the_same_network_however_it_is_saved(file, name, save, suffix):
    dataset = nl.load(file(name + suffix, save(SAMPLES[name])))
    assert (edges_of(dataset), dataset.network.size, dataset.network.directed) == (TRIANGLE, 4, False)


@pytest.mark.parametrize("name", SAMPLES)
def test_weights_can_be_ignored(file, name):
    assert not nl.load(file(name, SAMPLES[name]), weight_column="none").network.weighted


@pytest.mark.parametrize("name", ["g.graphml", "g.gexf", "g.gml"])
def test_labels_come_from_a_node_attribute(file, name):
    assert nl.predict(file(name, SAMPLES[name]), label_column="kind", method="vote").to_dict()["b&b"] == "x"


@pytest.mark.parametrize(("name", "labels"), [("g.gexf", {"Z": "x", "C": "y"}), ("g.gml", {0: "x", 2: "y"})])
def test_labels_may_use_a_nodes_second_name(file, name, labels):
    assert nl.predict(file(name, SAMPLES[name]), labels, method="vote").to_dict()["b&b"] == "x"


def test_serial_numbers_are_not_second_names_where_they_clash_with_names(file):
    text = 'graph [ node [ id 0 label "1" ] node [ id 1 label "2" ] edge [ source 0 target 1 ] ]'
    dataset = nl.load(file("g.gml", text))
    assert (edges_of(dataset), dataset.aliases) == ({("1", "2", 1)}, {})


def test_repeated_names_do_not_merge_nodes(file):
    assert nl.load(file("g.net", '*Vertices 2\n1 "x"\n2 "x"\n*Edges\n1 2')).network.ids.to_pylist() == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("*Vertices 3\n*Arcs\n1 2 4\n*Edges\n2 3", {("1", "2", 4), ("2", "3", 1), ("3", "2", 1)}),
        ("*Vertices 3\n*Arcslist\n3 1 2", {("3", "1", 1), ("3", "2", 1)}),
        ("*Vertices 2\n*Matrix\n0 0\n10 0.0", {("2", "1", 10)}),
        ("*Vertices 3 1\n*Matrix\n0 5", {("1", "3", 5)}),
        ("*Vertices 3\n*Arcs\n1 2 -1 c Red\n2 3 1", {("2", "3", 1)}),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n2 1 .5\n1 3 2", {("2", "1", 0.5), ("1", "3", 2)}),
        ("%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n", {("1", "2", 1)}),
        ("%%MatrixMarket matrix array integer general\n2 2\n0\n3\n0\n0\n", {("2", "1", 3)}),
        ("% asym positive\n% 2 2 2\n2 1 3 1234567890\n2 1 1 1234567899\n", {("2", "1", 4)}),
        ("% bip unweighted\n1 1\n1 2\n", {("left-1", "right-1", 1), ("left-1", "right-2", 1)}),
        ("# Directed graph: x\n# FromNodeId\tToNodeId\n2\t1\n3\t1\n", {("2", "1", 1), ("3", "1", 1)}),
        ("# Undirected graph: x\n# FromNodeId\tToNodeId\n2\t1\n3\t1\n", {("1", "2", 1), ("1", "3", 1)}),
        ("who;a;b\na;0;1,5\nb;0;0\n", {("a", "b", 1.5)}),
        (",a,b,\na,0,0,\nb,2,0,\n", {("b", "a", 2)}),
        (",7,8\n7,0,0\n8,2,0\n", {("8", "7", 2)}),
        ("0 1 0\n0 0 1\n0 0 0\n", {("0", "1", 1), ("1", "2", 1)}),
        ("a,b,c\n0,1,0\n1,0,0\n0,0,0\n", {("a", "b", 1)}),
        ("1,2,3\n2,4,5\n3,6,7\n", {("1", "2", 3), ("2", "4", 5), ("3", "6", 7)}),  # square, and still a list
        ("graph [ directed 1 edge [ source 2 target 1 ] edge [ source 2 target 1 ] ]", {("2", "1", 2)}),
    ],
)
def test_forms(file, text, edges):
    assert edges_of(nl.load(file("data.txt", text))) == edges


def test_a_pajek_partition_is_a_node_attribute(file):
    text = "*Network n\n*Vertices 2\n1 b\n2 a\n*Edges\n1 2\n*Partition side\n*Vertices 2\n7\n8\n"
    table = nl.load(file("p.paj", text)).node_table.arrow
    assert table.select(["node", "side"]).to_pydict() == {"node": ["a", "b"], "side": ["8", "7"]}


def test_yed_names_and_groups(file):
    def node(key, name, inside=""):
        return f'<node id="{key}"><data key="d"><y:S><y:NodeLabel>{name}</y:NodeLabel></y:S></data>{inside}</node>'

    nodes = node("n0", "Ann") + node("n1", "Team", f"<graph>{node('n1::n0', 'Bob')}</graph>")
    text = f"""<graphml><key id="d" for="node" yfiles.type="nodegraphics"/><graph edgedefault="directed">
        {nodes}<edge source="n1::n0" target="n0"/></graph></graphml>"""
    assert edges_of(nl.load(file("y.graphml", text))) == {("Bob", "Ann", 1)}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.graphml", GRAPHML[:-30], "row 10: not well-formed XML"),
        ("g.graphml", GRAPHML.replace("2.5", "-2"), "row 8: the weight '-2'"),
        ("g.graphml", GRAPHML.replace("2.5", "NaN"), "row 8: the weight 'NaN'"),
        ("g.graphml", GRAPHML.replace("2.5", "heavy"), "row 8: .*'heavy' is not a number"),
        ("g.graphml", GRAPHML.replace('"alone"', '"c"'), "row 7: the node 'c' is listed twice"),
        ("g.graphml", GRAPHML.replace('target="c"', 'target="d"'), "row 9: the edge names 'd'"),
        ("g.graphml", GRAPHML.replace(' target="c"', ""), "row 9: a target is missing"),
        ("g.graphml", GRAPHML.replace("</graph>", "</graph><graph/>"), "second graph"),
        ("g.graphml", GRAPHML.replace("</graph>", "<hyperedge/></graph>"), "hyperedges"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml>&a;</graphml>', "expand without limit"),
        ("g.gexf", "<html></html>", "no nodes and no edges"),
        ("g.gml", GML[:-3], "row 8: the file ends inside 'graph'"),
        ("g.gml", GML.replace('"alone"', '"alone'), "row 5: .* is not GML"),
        ("g.net", PAJEK.replace("3 1\n", "3 9\n"), "row 11: the edge names '9'"),
        ("g.net", PAJEK.replace("2.5", "-1"), "row 9: the weight '-1'"),
        ("g.net", PAJEK.replace("*Arcs\n*Edges\n", ""), "row 7: vertex 1 is listed twice"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1", "3 values where 4"),
        ("g.net", "*Vertices 2000000000\n", "past the limit"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2000000000 2000000000 0\n", "past the limit"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 2000000000\n", "more entries"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n", "not valid"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "square"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 -1\n", "entry 1 2 is -1"),
        ("g.csv", MATRIX.replace("c,1,1", "c,1,-1"), "row 5: the weight '-1'"),
        ("g.csv", MATRIX.replace("alone,,,,\n", ""), "differ in 'alone'"),
        ("g.csv", "Id,Label\na,Ann\nb,Bob\n", "table of nodes"),
    ],
)
def test_bad_files_are_refused_with_the_cause(file, name, text, message):
    with pytest.raises(nl.InputError, match=message):
        nl.load(file(name, text))


def test_a_default_that_would_fill_the_memory_is_refused(file):
    nodes = "".join(f'<node id="{node}"/>' for node in range(5000))
    text = f'<graphml><key id="k"><default>{"x" * 100_000}</default></key><graph>{nodes}</graph></graphml>'
    with pytest.raises(nl.InputError, match="expands past the limit"):
        nl.load(file("g.graphml", text))


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 700), st.integers(0, 12), st.text('<>"[]*-1 \n', max_size=3))
def test_damage_never_crashes_a_reader(tmp_path, name, place, length, insert):
    text = SAMPLES[name]
    place %= len(text)
    (tmp_path / name).write_text(text[:place] + insert + text[place + length :], "utf-8")
    try:
        assert nl.load(tmp_path / name).network.size > 0
    except nl.InputError as error:
        assert name in str(error)


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "pajek"])
@pytest.mark.parametrize("directed", [False, True])
def test_reads_what_networkx_writes(tmp_path, suffix, directed):
    graph = nx.relabel_nodes(nx.gnm_random_graph(30, 80, seed=1, directed=directed), "node {}".format)
    nx.set_edge_attributes(graph, {edge: 0.5 + index for index, edge in enumerate(graph.edges)}, "weight")
    getattr(nx, f"write_{suffix}")(graph, tmp_path / "g")
    assert edges_of(nl.load(tmp_path / "g")) == edges_of(nl.load(graph))


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
@pytest.mark.parametrize("directed", [False, True])
def test_what_we_write_is_read_by_networkx_and_by_us(tmp_path, suffix, directed):
    ids = ['<b a="1">', "Zoë &amp; co", "two\nlines", "alone"]
    network = nl.Network.from_edges(ids, np.array([1, 1]), np.array([0, 2]), np.array([0.1, 3e-9]), directed=directed)
    table = pa.table({"node": ids[2::-2], "label": ["]]>", ""], "p_<x>": [0.25, np.nan], "known": [True, False]})
    path = tmp_path / f"out.{suffix}"
    write_graph_file(path, network, table)
    graph = getattr(nx, f"read_{suffix}")(path)
    assert (list(graph), graph.is_directed(), graph[ids[1]][ids[2]]["weight"]) == (ids, directed, 3e-9)
    assert graph.nodes[ids[2]].items() >= {"class": "]]>", "p_<x>": 0.25, "known": True}.items()
    assert not {"class", "p_<x>"} & set(graph.nodes[ids[0]])
    assert edges_of(nl.load(path)) == edges_of(nl.Dataset(network))


def test_text_that_xml_cannot_hold_is_refused_and_nothing_is_written(tmp_path):
    network = nl.Network.from_edges(["a\x01", "b"], np.array([0]), np.array([1]))
    with pytest.raises(nl.InputError, match="control characters"):
        write_graph_file(tmp_path / "g.gexf", network, pa.table({"node": ["b"]}))
    assert not list(tmp_path.iterdir())


def test_other_files_are_left_to_the_table_reader(file):
    assert read_graph_file(file("edges.net", "graph,node\ngraphml,gexf\n")) is None


def test_real_files_read_to_the_counts_of_their_index(shared):
    folder = shared / "formats"
    entries = list(csv.DictReader((folder / "index.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert entries
    for entry in entries:
        name, attribute = entry["file"], entry["label_attribute"]
        edges = name.replace("nodes.csv", "edges.csv").replace("NODES.csv", "EDGES.csv")
        undeclared = "Media" in name  # nothing in this edge table says that it is directed
        dataset = nl.load(folder / edges, directed=undeclared or None)
        found = dataset.network.size, dataset.reading.counts["rows"], dataset.network.directed
        assert found == (int(entry["nodes"]), int(entry["edges"]), entry["directed"] == "yes"), name
        if attribute or edges != name:
            labels = folder / name if edges != name else None
            result = nl.predict(folder / edges, labels, label_column=attribute or "Label", method="vote")
            assert result.summary["labelled"] == int(entry["nodes"]), name
