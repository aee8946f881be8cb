import gzip
import io
import json
import sys
import tracemalloc
from unittest import mock

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import csv, parquet

import nodelabel as nl
from nodelabel.graph.trees.streamed import maximum_forest
from nodelabel.io.formats import tables, text

RING = [(f"n{node}", f"n{(node + step) % 60}", 1000 * step + node + 0.5) for node in range(60) for step in (1, 7, 19)]


def lines(form, rows=RING):
    return "".join(form.format(*row) for row in rows)


def edges_of(tree):
    return {frozenset((row["source"], row["target"])): row["weight"] for row in tree.table.to_pylist()}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(text, "PIECE_BYTES", 700)
    monkeypatch.setattr(tables, "PIECE_ROWS", 25)


@given(
    rows=st.lists(st.tuples(st.integers(0, 24), st.integers(0, 24), st.integers(0, 6)), min_size=1, max_size=150),
    piece_bytes=st.integers(40, 400),
    seed=st.integers(0, 9),
)
def test_the_forest_is_as_heavy_as_that_of_the_heaviest_rows_in_memory(tmp_path_factory, rows, piece_bytes, seed):
    path = tmp_path_factory.mktemp("stream") / "edges.csv"
    path.write_text("source,target,weight\n" + lines("n{},n{},{}\n", rows))
    with mock.patch.object(text, "PIECE_BYTES", piece_bytes):
        streamed = nl.spanning_tree(path, stream=True, seed=seed)
    heaviest = {frozenset((f"n{a}", f"n{b}")): weight for a, b, weight in sorted(rows, key=lambda row: row[2])}
    whole = nl.spanning_tree([(min(pair), max(pair), weight) for pair, weight in heaviest.items()])
    assert streamed.ids == whole.ids
    assert sorted(edges_of(streamed).values()) == sorted(edges_of(whole).values())
    assert edges_of(streamed).items() <= heaviest.items()
    assert nx.is_forest(streamed.to_networkx())
    loops, zeros = sum(a == b for a, b, _ in rows), sum(a != b and not weight for a, b, weight in rows)
    assert streamed.summary["read"] == {"rows": len(rows), "self_loops": loops, "zero_weights": zeros}


def test_ties_do_not_favour_the_first_rows():
    pieces = [(np.array([node], np.int32), np.array([(node + 1) % 3], np.int32), np.ones(1)) for node in range(3)]
    left_out = [3 - maximum_forest(pieces, seed).source.sum() for seed in range(300)]
    assert np.bincount(left_out).min() > 70


FILES = {
    "no header": lines("{} {} {}\n"),
    "no last line end": "from,to,weight\n" + lines("{},{},{}\n").rstrip(),
    "a title, in German style": "My network\r\n\r\nTo;Weight;From\r\n" + lines("{1};{2};{0}\r\n").replace(".", ","),
    "old Mac line ends": "source\ttarget\tweight\r" + lines("{}\t{}\t{}\r"),
    "cells over several lines": "source,note,target,weight\n" + lines('{},"one\n""two""\nthree",{},{}\n'),
    "a lone quote": 'source,target,weight,note\nn0,n0,1,5" disk\n' + lines("{},{},{},\n"),
    "files joined": ("source,target,weight\n" + lines("{},{},{}\n", RING[:90]))
    + ("source,target,weight\n" + lines("{},{},{}\n", RING[90:])),
    "KONECT": "% bip weighted\n" + lines("{} {} {}\n").replace("n", ""),
    "kinds that share ids late": "user,movie,weight\n" + lines("u{},{},{}\n") + "n1,n1,3\n",
    "kinds by side": "source,target,weight\n" + lines("a{},b{},{}\n"),
    "a late thousand": "source\ttarget\tweight\na\tb\t1,5\n" + lines("{}\t{}\t{:.0f}\n", RING[::2]) + "y\tz\t1.234\n",
    "one late sign": "source,target,weight\na,b,-1\nb,c,-2\n" + lines("{},{},{}\n") + "y,z,-3\n",
    "lists in cells": "source,targets,weight\nx,n0;n1,0.1\ny,x;n1,0.2\nz,x;y,0.3\n" + lines("{},{},{}\n") + "w,w;z,4\n",
    "spellings": "source,target,weight\nAnn@X.org,n0,1\n" + lines("{},{},{}\n") + " ann@x.org ,Zoë,2\n",
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_is_understood_as_the_ordinary_reader_does(tmp_path, small_pieces, content, pack):
    path = tmp_path / "edges.txt"
    path.write_bytes(pack(content.encode("cp1252")))
    streamed, whole = nl.spanning_tree(path, stream=True), nl.spanning_tree(path)
    assert streamed.ids == whole.ids
    assert sorted(edges_of(streamed).values()) == sorted(edges_of(whole).values())
    assert streamed.summary["columns"] == whole.summary["columns"]
    assert streamed.summary["read"]["rows"] == whole.summary["read"]["rows"]
    kinds = [tree.dataset.kinds and tree.dataset.kinds.codes.tolist() for tree in (streamed, whole)]
    assert kinds[0] == kinds[1]


def test_parquet_parts_and_standard_input_are_streamed(tmp_path, small_pieces, monkeypatch):
    table = pa.table(list(zip(*RING, strict=True)), ["source", "target", "weight"])
    parquet.write_table(table[:100], tmp_path / "part-0.parquet")
    csv.write_csv(table[100:].select([2, 1, 0]), tmp_path / "part-1.csv")
    assert edges_of(nl.spanning_tree(tmp_path, stream=True)) == edges_of(nl.spanning_tree(table))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FILES["no header"].encode())))
    assert edges_of(nl.spanning_tree("-", stream=True)) == edges_of(nl.spanning_tree(table))


def test_aliases_join_nodes_before_the_forest_is_chosen(tmp_path, small_pieces):
    (path := tmp_path / "edges.txt").write_text(FILES["no header"])
    streamed, whole = (nl.spanning_tree(path, aliases={"n59": "n30"}, stream=stream) for stream in (True, False))
    assert edges_of(streamed) == edges_of(whole)


@pytest.mark.parametrize("bad", ["a,b", "a,b,heavy", "a,b,-1", ",b,1", 'a,b,"1'])
def test_a_bad_row_in_a_later_piece_is_named(tmp_path, small_pieces, bad):
    (path := tmp_path / "edges.csv").write_text("# note\nsource,target,weight\n\n" + lines("{},{},{}\n") + bad + "\n")
    with pytest.raises(nl.InputError, match="row 184:"):
        nl.spanning_tree(path, stream=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"sender,recipient,time\na,b,2020-01-01\n", "time_column='none'"),
        (b",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", "matrix"),
        (b'*Vertices 2\n1 "a"\n2 "b"\n*Edges\n1 2\n', "is none"),
        ("source,target\na,b\n".encode("utf-16"), "a piece at a time"),
        (b'{"source": "a", "target": "b"}\n', "a piece at a time"),
        (("60 180\n" + lines("{} {}\n").replace("n", "")).encode(), "numbers of nodes and edges"),
        (gzip.compress(FILES["no header"].encode())[:-20], "cut-off"),
        (b"", "no rows"),
    ],
    ids=range(8),
)
def test_what_cannot_be_streamed_is_refused(tmp_path, small_pieces, content, cause):
    (path := tmp_path / "edges.txt").write_bytes(content)
    with pytest.raises(nl.InputError, match=cause):
        nl.spanning_tree(path, stream=True)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    made, path = nl.simulate.network(3000, 30_000, weighted=True), tmp_path_factory.mktemp("stream") / "edges.csv"
    distinct = np.random.default_rng(0).permutation(len(made.table)) + 1
    csv.write_csv(made.table.set_column(2, "weight", [distinct]), path)
    return made, path


@pytest.mark.parametrize("method", ["wta-mst", "gpa-mst", "shazoo-mst"])
def test_without_ties_or_repeats_the_labels_are_those_from_memory(network, monkeypatch, method):
    monkeypatch.setattr(text, "PIECE_BYTES", 50_000)
    made, path = network
    streamed, whole = (nl.predict(path, made.known(0.3), method=method, stream=stream) for stream in (True, False))
    assert streamed.to_dict() == whole.to_dict()
    assert streamed.table["reason"] == whole.table["reason"]
    assert streamed.estimated_accuracy == pytest.approx(whole.estimated_accuracy, abs=0.02)


def test_labels_on_hubs_are_noticed_though_the_forest_hides_the_degrees(network):
    made, path = network
    whole, truth = nl.load(path).network, dict(zip(*made.labels.to_pydict().values(), strict=True))
    hubs = whole.ids.take(np.argsort(-whole.degrees)[:300]).to_pylist()
    known = {node: truth[node] for node in hubs} | {"without edges": None}
    streamed, in_memory = (nl.predict(path, known, method="wta-mst", stream=stream) for stream in (True, False))
    assert streamed.supported_share == pytest.approx(in_memory.supported_share, abs=0.1)
    assert streamed.supported_share < 0.7


def test_memory_does_not_grow_with_the_edges(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_BYTES", 100_000)
    block, peaks = lines("n{},n{},{}\n", np.random.default_rng(0).integers(1, 500, (20_000, 3))), []
    for copies in (2, 2, 20):
        (path := tmp_path / "edges.csv").write_text("source,target,weight\n" + block * copies)
        tracemalloc.start()
        nl.spanning_tree(path, stream=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


def test_the_command_says_how_repeats_count_and_refuses_other_methods(cli, network, tmp_path):
    made, path = network
    csv.write_csv(made.known(0.3), labels := tmp_path / "labels.csv")
    run = cli("predict", path, labels, "--method", "wta-mst", "--stream", "--json", "--out", tmp_path / "out.xlsx")
    summary = json.loads(run.out)
    assert summary["read"]["rows"] == 30_000 > summary["nodes"] > summary["edges"]
    assert any("the heaviest counts" in note for note in summary["notes"])
    assert "wta-mst" in cli("predict", path, labels, "--stream").err
