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
from nodelabel.io.columns.layouts import edges_unless_log, read_data_table, refuse_doubtful_lists
from nodelabel.io.edge_list import EdgeList
from nodelabel.io.formats.file_sets import file_set
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.graph_files import GraphFile, read_graph_file
from nodelabel.io.formats.graph_files.node_link import from_document
from nodelabel.io.formats.graph_objects import edges_from_object
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.mail import is_mail
from nodelabel.io.paths import user_path
from nodelabel.io.slack import is_slack_export
from nodelabel.io.spellings import differing_in_case, encoding_notes
from nodelabel.io.transactions import DROPPED


def read_network(data: Source, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    weight = options.get("weight_column")
    if is_slack_export(data):
        return logs.load_log(data, options, aliases)
    if files := file_set(data):
        if len(files.parts) > 1 and is_mail(files.parts[0]):
            raise InputError(f"{files.name} is mail in several files. Give the folder that holds them.")
        data = files if len(files.parts) > 1 or os.path.isdir(files.name) else files.parts[0]  # noqa: PTH112
    if isinstance(data, str | os.PathLike):
        data = user_path(data)
        is_table = any(options.get(name) for name in ("source_column", "target_column", "layout"))
        if graph := read_graph_file(data, weight, options.get("encoding"), by_suffix=not is_table):
            return _from_graph_file(graph, options, aliases)
        if is_mail(data):
            return logs.load_log(data, options, aliases)
    elif "pyspark" in library_of(data):
        return logs.load_log(data, options, aliases)
    elif graph := from_document("the graph", data, weight):
        return _from_graph_file(graph, options, aliases)
    elif edges := edges_from_object(data, weight):
        return _from_edges(replace(edges, kind="matrix" if hasattr(data, "tocoo") else "graph"), options, aliases)
    expect_kernels()
    table = read_data_table(data, options, "the edges")
    if isinstance(data, Mapping) or table.name.lower().endswith(".json"):
        refuse_doubtful_lists(table, options)
    with progress("Numbering nodes"):
        edges = edges_unless_log(table, options)
    if edges is None:
        return logs.load_log(table, options, aliases)
    del table
    pa.default_memory_pool().release_unused()
    return _from_edges(edges, options, aliases)


def _from_graph_file(graph: GraphFile, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    """A node's second name in the file becomes an alias, so that labels and attributes may use either."""
    node_of = graph.other_names
    aliases = {node_of.get(old, old): node_of.get(new, new) for old, new in aliases.items()}
    dataset = _from_edges(graph, options, aliases)
    return replace(dataset, aliases={name: aliases.get(node, node) for name, node in node_of.items()} | aliases)


def _from_edges(edges: EdgeList, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    for option in ("since", "until", "min_messages"):
        if options.get(option) is not None:
            raise InputError(f"`{option}` needs a log or mail, and {edges.name} has no time column.")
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
    if directed and edges.directed is False and edges.kind != "edge table":  # each undirected edge runs both ways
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
    if aliases:
        counts["aliases_merged"] = pc.is_in(edges.ids, pa.array(list(aliases), edges.ids.type)).true_count
    notes = [*encoding_notes(edges.name, edges.encoding, ids), *edges.notes, *differing_in_case(ids)]
    reading = Reading(edges.name, edges.kind, counts, notes, edges.columns, edges.node_kinds, options.get("encoding"))
    return Dataset(network, aliases=aliases, reading=reading, node_table=node_table)
