"""Telling what kind of input DATA is, and building the dataset of those that are lists of edges."""

import os
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.core.jit import expect_kernels
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.dataset import logs
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.nodes import resolve_aliases
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.cells import sample_text
from nodelabel.io.columns.edges import HEADER_WORDS, edges_from_table
from nodelabel.io.columns.matrices import declared_in_comments, graph_from_table
from nodelabel.io.edge_list import EdgeList
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.graph_files import GraphFile, read_graph_file
from nodelabel.io.formats.graph_objects import edges_from_object
from nodelabel.io.formats.tables import read_table
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.mail import is_mail
from nodelabel.io.paths import user_path
from nodelabel.io.table import Table
from nodelabel.io.transactions import DROPPED


def read_network(data: Source, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    columns = options.get("source_column"), options.get("target_column"), options.get("weight_column")
    if isinstance(data, str | os.PathLike):
        data = user_path(data)
        if graph := read_graph_file(data, columns[2]):
            return _from_graph_file(graph, options, aliases)
        if is_mail(data):
            return logs.load_mail(data, options, aliases)
    elif "pyspark" in library_of(data):
        return logs.load_log(data, options, aliases)
    elif edges := edges_from_object(data, columns[2]):
        return _from_edges(edges, "matrix" if hasattr(data, "tocoo") else "graph", options, aliases)
    expect_kernels()
    table = read_table(
        data,
        header_words=HEADER_WORDS | logs.HEADER_WORDS,
        header=options.get("header"),
        decimal=options.get("decimal"),
        sheet=options.get("sheet"),
        role="the edges",
    )
    ends_or_times_named = any(columns[:2]) or options.get("time_column") not in (None, "none")
    if not ends_or_times_named and (isinstance(data, Mapping) or table.name.lower().endswith(".json")):
        _refuse_adjacency_lists(table)
    if not ends_or_times_named and (graph := graph_from_table(table, columns[2])):
        return _from_graph_file(graph, options, aliases)
    if logs.is_log(table, options):
        return logs.load_log(table, options, aliases)
    with progress("Numbering nodes"):
        edges = edges_from_table(table, *columns)
    if edges.directed is None:
        edges = replace(edges, directed=declared_in_comments(table))
    del table
    pa.default_memory_pool().release_unused()
    return _from_edges(edges, "edge table", options, aliases)


def _refuse_adjacency_lists(table: Table) -> None:
    """Lists of equal length look like columns, but a column's name is seldom a node."""
    if not table.has_header or table.first_of(HEADER_WORDS):
        return
    names = set(table.columns)
    if any(names.intersection(sample_text(column[:500])) for column in table.arrow.columns):
        raise InputError(
            f"{table.name}: the keys are also nodes, as in adjacency lists. Give one (source, target) pair for each "
            "edge, or a networkx graph. If the keys are columns, name them with `source_column` and `target_column`."
        )


def _from_graph_file(graph: GraphFile, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    """A node's second name in the file becomes an alias, so that labels and attributes may use either."""
    node_of = graph.other_names
    aliases = {node_of.get(old, old): node_of.get(new, new) for old, new in aliases.items()}
    dataset = _from_edges(graph, graph.kind, options, aliases)
    dataset.reading.notes += graph.notes
    return replace(dataset, aliases={name: aliases.get(node, node) for name, node in node_of.items()} | aliases)


def _from_edges(edges: EdgeList, kind: str, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    for option in ("since", "until", "min_messages"):
        if options.get(option) is not None:
            raise InputError(f"--{option.replace('_', '-')} needs a log or mail, and {edges.name} has no time column.")
    if not len(edges.ids):
        raise InputError(f"{edges.name} has no nodes. Check that it is the right one.")
    ids, source, target, node_table = edges.ids, edges.source, edges.target, edges.node_table
    if node_table is not None:
        named = node_table.arrow.rename_columns(
            ["node attribute" if name == "node" else name for name in node_table.columns]
        )
        node_table = replace(node_table, arrow=named.add_column(0, "node", ids))
    if aliases:
        ids, (merged,) = sort_ids(*number_ids(resolve_aliases(ids, aliases)))
        source, target = merged[source], merged[target]
        if DROPPED in aliases.values() and (dropped := pc.index(ids, DROPPED).as_py()) >= 0:
            kept = (source != dropped) & (target != dropped)
            source, target = (end[kept] - (end[kept] > dropped) for end in (source, target))
            ids = pa.concat_arrays([ids[:dropped], ids[dropped + 1 :]])
            edges = replace(edges, weight=None if edges.weight is None else edges.weight[kept])
    directed = options.get("directed")
    if directed and edges.directed is False and kind != "edge table":  # each undirected edge runs both ways
        source, target = np.concatenate([source, target]), np.concatenate([target, source])
        edges = replace(edges, weight=None if edges.weight is None else np.tile(edges.weight, 2))
    with progress("Building the network"):
        directed = bool(edges.directed) if directed is None else directed
        network = Network.from_edges(ids, source, target, edges.weight, directed=directed)
    loops = source == target
    zeros = 0 if edges.weight is None else int(np.count_nonzero((edges.weight == 0) & ~loops))
    counts = {"rows": len(source), "self_loops": int(np.count_nonzero(loops)), "zero_weights": zeros}
    if len(source) < len(edges.source):
        counts["rows_dropped_by_aliases"] = len(edges.source) - len(source)
    counts["repeats_added_up"] = len(source) - counts["self_loops"] - zeros - network.edge_count
    return Dataset(network, aliases=aliases, reading=Reading(edges.name, kind, counts), node_table=node_table)
