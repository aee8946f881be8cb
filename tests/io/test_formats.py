"""Encodings, the formats of other programs, and tables in several files."""

import bz2
import io
import json
import lzma
import os
import subprocess
import sys
from decimal import Decimal

import networkx as nx
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import nodelabel as nl
from nodelabel.io.dates import read_times
from nodelabel.io.formats import output
from tests.io.test_columns import notes_of
from tests.io.test_graph_files import edges_of

PATH = {("a", "b", 1), ("b", "c", 1)}
ROWS = "source,target\na,b\nb,c\n"


def ids_of(data, **options):
    return set(nl.load(data, **options).network.ids.to_pylist())


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk", "iso2022_jp", "utf-16-le"])
def test_a_named_encoding_holds_for_every_file(file, encoding):
    edges = file("g.csv", "source,target\n山口,森\n森,池田\n池田,工藤\n".encode(encoding))
    labels = file("l.csv", "node,label\n山口,北\n加藤,南\n".encode(encoding))
    aliases = file("a.csv", "alias,node\n加藤,工藤\n".encode(encoding))
    result = nl.predict(edges, labels, aliases=aliases, encoding=encoding, method="vote")
    assert result.to_dict() == {"森": "北", "池田": "南"}


def test_a_decoding_that_would_lose_bytes_is_refused(file):
    path = file("g.csv", "source,target\n森,工藤\n後藤,森\n斉藤,秋山\n松本,小林\n".encode("shift_jis"))
    for encoding, message in (None, "another encoding"), ("utf-8", "row 2: this is not in"), ("klingon", "no text enc"):
        with pytest.raises(nl.InputError, match=f"{message}.*`encoding`"):
            nl.load(path, encoding=encoding)


def test_the_summary_shows_how_a_file_was_decoded(file):
    polish = file("g.csv", "source,target\nBożena,Rafał\n".encode("cp1250"))
    assert "read as windows-1252, which gives 'Bo¿ena', 'Rafa³'" in notes_of(polish)
    assert ids_of(polish, encoding="cp1250") == {"Bożena", "Rafał"}
    mixed = file("h.csv", "from,to\nAndré,Björk\nCécile,Éva\n".encode("cp1252") + "Renée,André\n".encode())
    assert "which gives 'AndrÃ©'" in notes_of(mixed)
    assert "'né'" in notes_of([("a", "b")], file("l.csv", "node,label\na,né\nb,x\n".encode("cp1252")))
    assert not notes_of(file("u.csv", "source,target\nBożena,Rafał\n"))


def test_what_a_file_declares_overrides_the_option(file):
    xml = '<?xml version="1.0" encoding="ISO-8859-2"?>'
    xml += '<graphml><graph><edge source="Paweł" target="Jiří"/></graph></graphml>'
    for path in file("g.graphml", xml.encode("iso8859_2")), file("g.csv", "Paweł,Jiří\n".encode("utf-8-sig")):
        assert ids_of(path) == ids_of(path, encoding="cp1251") == {"Paweł", "Jiří"}


GRAPHML = '<graphml><key id="k" attr.name="k"/><graph edgedefault="undirected">{}</graph></graphml>'
VERTICES = '*Vertices 2\n1 "a"\n2 "b"\n'
ARC = {("b", "a", 1)}


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        ("g.sif", "b\tpp\ta\tc\nb\tpp\ta\nd\n", PATH),
        ("g.sif", "a 0.5 b\nb 2 c\n", {("a", "b", 0.5), ("b", "c", 2)}),
        ("g.txt", "3 4\n0 1\n1 2\n2 1\n1 0\n", {("0", "1", 2), ("1", "2", 2)}),
        ("g.txt", "0704.01 0704.02 3\n0704.02 0705.01 1\n", {("0704.01", "0704.02", 3), ("0704.02", "0705.01", 1)}),
        ("g.sif", "a -1 b\nb 1 c\n", PATH),
        ("g.sif", "a b 1\nb c 1\n", PATH),
        ("g.sif", "source\tinteraction\ttarget\na\tpp\tb\nb\tpp\tc\n", PATH),
        ("g.txt", "a b {}\nb c {'weight': np.float64(1.0)}\n", PATH),
        ("g.txt", "DL n=3\nformat = edgelist1\ndata:\n1 2 4\n3 2\n", {("1", "2", 4), ("3", "2", 1)}),
        ("g.txt", "dl n 3 format=el1\nlabels embedded:\ndata:\nb a\n", ARC),
        ("g.txt", "dl n=3\nlabels:\na,b\nc\ndata:\n0 1 0 1\n0 1 0 1 0\n", PATH),
        ("g.txt", "dl n=2 labels embedded\ndata:\na b\nb 1 0\na 0 0\n", ARC),
        ("g.txt", "dl n=3 format=lowerhalf diagonal=absent\nlabels: a b c\ndata:\n1\n0 1\n", PATH),
        ("g.txt", "dl n=3, format=nodelist1\nlabels: a b c\ndata:\n2 1 3\n", {("b", "a", 1), ("b", "c", 1)}),
        ("g.txt", "dl nr=2, nc=1\nrow labels:\na c\ncolumn labels:\nb\ndata:\n1\n1\n", PATH),
        ("g.txt", "dl nr=1 nc=2 format=edgelist2\ndata:\n1 1\n", {("column:1", "row:1", 1)}),
        ("g.txt", "dl n=2 nm=2\nlabels: a b\nmatrix labels: x y\ndata:\n0 0 1 0\n0 0 2 0\n", {("b", "a", 3)}),
        ("g.json", '{"nodes": [{"name": "b"}, {"name": "a"}], "links": [{"source": 0, "target": 1}]}', {("a", "b", 1)}),
        (
            "g.json",
            '{"nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"from": "b", "to": "a", "value": 2}]}',
            {("a", "b", 2)},
        ),
        (
            "g.json",
            '{"graph": {"directed": true, "nodes": {"a": {}, "b": {}}, "edges": [{"source": "b", "target": "a"}]}}',
            ARC,
        ),
        ("g.jsonl", '{"from": "a", "to": "b", "links": []}\n{"from": "b", "to": "c", "links": []}', PATH),
        (
            "g.xml",
            GRAPHML.format(
                '<node id="g"><graph edgedefault="directed"><node id="a"/><node id="b"/>'
                '<edge source="b" target="a"/></graph></node>'
            ),
            ARC,
        ),
        ("g.paj", f"*Partition p\n*Vertices 2\n5\n6\n*Network n\n{VERTICES}*Arcs\n2 1\n", ARC),
        ("g.paj", f"{VERTICES}*Arcs\n2 1\n*Permutation p\n*Vertices 2\n2\n1\n*Cluster c\n1\n", ARC),
        ("g.net", f"{VERTICES}*Arcs\n3: 2 1 4\n7: 1 2 5\n", {("b", "a", 4), ("a", "b", 5)}),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n% D\n2 2 1\n2 1 2.5D+01\n", {("2", "1", 25)}),
    ],
)
def test_formats(file, name, text, edges):
    assert edges_of(nl.load(file(name, text))) == edges


@pytest.mark.parametrize(
    "write", [lambda graph: nx.node_link_data(graph, edges="links"), nx.cytoscape_data, nx.adjacency_data]
)
def test_json_as_networkx_writes_it(file, write):
    graph = nx.DiGraph([("b", "a", {"weight": 3}), ("b", "c", {"weight": 1})])
    nx.set_node_attributes(graph, {"a": "x", "c": "y"}, "side")
    for data in write(graph), file("g.json", json.dumps(write(graph))):
        assert edges_of(nl.load(data, directed=None)) in (edges_of(nl.load(graph)), {("a", "b", 3), ("b", "c", 1)})
        assert nl.predict(data, label_column="side", method="vote").to_dict() == {"b": "x"}


def test_the_data_of_a_port_is_not_its_nodes(file):
    node = '<node id="a"><data key="k">own</data><port name="p"><data key="k">other</data></port></node>'
    assert nl.load(file("g.graphml", GRAPHML.format(node))).node_table.arrow["k"].to_pylist() == ["own"]


def test_a_declared_weight_overrides_that_of_the_edge_in_gexf(file):
    text = """<gexf><graph><attributes class="edge"><attribute id="weight" title="Weight" type="float"/></attributes>
        <edges><edge source="a" target="b" weight="9"><attvalues><attvalue for="weight" value="4"/></attvalues></edge>
        <edge source="b" target="c" weight="3"/></edges></graph></gexf>"""
    assert edges_of(nl.load(file("g.gexf", text))) == {("a", "b", 4), ("b", "c", 3)}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.txt", "// made by hand\nstrict graph net {\n a -- b;\n}\n", "Graphviz DOT.*gv2gml"),
        ("g.txt", "nodedef>name VARCHAR\na\nedgedef>node1 VARCHAR,node2 VARCHAR\na,b\n", "GDF.*Gephi"),
        ("g.txt", "<http://x/a> <http://x/p> <http://x/b> .\n", "RDF"),
        ("g.txt", "c a graph\np edge 2 1\ne 1 2\n", "DIMACS"),
        ("g.csv", "<!DOCTYPE html>\n<html>", "web page"),
        ("g.bin", b"\x80\x04\x95 anything", "pickle"),
        ("g.txt", "(1, 2)\n(2, 3)\n", "Python tuples"),
        ("g.csv", ",x,y,Total\na,0,1,1\nb,1,0,1\nc,0,0,0\n", "totals"),
        ("g.lgl", "# a\nb\n", "igraph"),
        ("g.dl", "dl n=3\ndata:\n0 1\n", "cut off"),
        ("g.dl", "dl n=2 format=edgelist1\ndata:\nann bo\n", "labels embedded"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 2,5\n", "commas"),
        ("g.json", '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "z"}]}', "entry 1: .*'z'"),
    ],
)
def test_what_is_not_read_is_named(file, name, content, message):
    with pytest.raises(nl.InputError, match=message):
        nl.load(file(name, content))


@pytest.mark.parametrize("packer", [bz2, lzma])
def test_other_packers(file, packer):
    assert edges_of(nl.load(file("g", packer.compress(ROWS.encode())))) == PATH
    with pytest.raises(nl.InputError, match="cut-off"):
        nl.load(file("g", packer.compress(ROWS.encode())[:-9]))


def test_decimals_and_views_of_strings_in_parquet(tmp_path):
    decimals = pa.array([Decimal(0), Decimal(30)], pa.decimal128(38, 12))
    views = pa.array(["0", "30"], pa.string_view())
    for source in decimals, views:
        parquet.write_table(pa.table({"source": source, "target": [30, 0]}), tmp_path / "g.parquet")
        assert ids_of(tmp_path / "g.parquet") == {"0", "30"}


def test_a_zone_that_is_a_fixed_offset():
    times = read_times(pa.chunked_array([pa.array([3600, None], pa.timestamp("s", "-03:30"))]))
    assert (times.utc[0], times.offset.tolist()) == (3600 * 10**6, [-210, 0])


@pytest.mark.parametrize("partitions", [None, ["source"]])
def test_a_folder_of_parquet_parts(tmp_path, partitions):
    for row in ("a", "b"), ("b", "c"):
        parquet.write_to_dataset(pa.table({"source": row[:1], "target": row[1:]}), tmp_path, partitions)
    (tmp_path / "_SUCCESS").touch()
    assert edges_of(nl.load(tmp_path)) == edges_of(nl.load(f"{tmp_path}/**/*.parquet")) == PATH


def test_parts_are_matched_by_the_names_of_their_columns(file, tmp_path, cli):
    parts = [file("1.csv", "from,to,time\na,b,2024-01-05\n"), file("2.csv", "time;to;from\n2024-01-06;c;b\n")]
    for data in tmp_path, tmp_path / "*.csv", parts, list(map(str, parts)):
        assert edges_of(nl.load(data)) == PATH
        assert len(nl.network(data)) == 2
    assert "is an input" in cli("network", tmp_path, "--out", parts[1]).err
    file("3.csv", "from,to,time\nc,d,2024-01-07\n,a,2024-01-08\n")
    with pytest.raises(nl.InputError, match=r"3\.csv, row 3: the column 'from' is empty"):
        nl.load(tmp_path)
    file("3.csv", "node,label\na,x\n")
    with pytest.raises(nl.InputError, match="is not one table"):
        nl.load(tmp_path)
    with pytest.raises(nl.InputError, match="matches that pattern"):
        nl.load(tmp_path / "*.tsv")


def test_parts_may_differ_in_type(tmp_path):
    pd.DataFrame({"source": [2**60 + 1], "target": [7]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"source": [7.0], "target": ["x"]}).to_parquet(tmp_path / "2.parquet")
    assert ids_of(tmp_path) == {str(2**60 + 1), "7", "x"}


def test_standard_input_needs_no_device(monkeypatch, cli):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(ROWS.encode()))))
    assert json.loads(cli("describe", "-", "--json").out)["edges"] == 2


def test_a_console_that_lacks_letters(monkeypatch, cli, file):
    streams = [io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2)]
    monkeypatch.setattr(streams[0], "isatty", lambda: True, raising=False)
    monkeypatch.setattr(sys, "stdout", streams[0])
    monkeypatch.setattr(sys, "stderr", streams[1])
    edges, labels = file("g.csv", "from,to\na,森\n森,b\nb,c\n"), file("l.csv", "node,label\na,北\nc,南\n池,南\n")
    assert cli("predict", edges, labels, "--method", "vote").status == 0
    assert b"\\u68ee" in streams[0].buffer.getvalue()
    assert b"\\u6c60" in streams[1].buffer.getvalue()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no device that is always full")  # noqa: PTH110
def test_a_workbook_on_a_full_disk_is_one_message(file, tmp_path):
    (tmp_path / "out.xlsx").symlink_to("/dev/full")
    command = [sys.executable, "-m", "nodelabel", "describe", file("g.csv", ROWS), "--out", tmp_path / "out.xlsx"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize("verb", [("predict",), ("rank", "--target", "x")])
def test_too_many_rows_for_a_sheet_are_refused_before_the_work(monkeypatch, cli, file, tmp_path, verb):
    edges = file("g.csv", "".join(f"{node},{node + 1}\n" for node in range(9)))
    command = *verb, edges, file("l.csv", "node,label\n0,x\n9,y\n"), "--out", tmp_path / "out.xlsx"
    assert cli(*command, "--method", "vote").status == 0
    monkeypatch.setattr(output, "SHEET_ROWS", 8)
    assert "8 rows is larger than a sheet" in cli(*command, "--method", "no such method").err
