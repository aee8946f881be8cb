"""Telling what kind of input DATA is, and building the dataset of those that are lists of edges."""

import os
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.core.graph import Relation
from nodelabel.core.jit import expect_kernels
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.dataset import logs
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.kinds import Standing, by_attribute, find_kinds, share_a_node, standing_in
from nodelabel.dataset.naming import with_kinds
from nodelabel.dataset.nodes import resolve_aliases
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.dataset.relations import PLAIN, by_name, by_sign, relation_notes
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
    elif edges := edges_from_object(data, weight, options.get("relation_column")):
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
    if options.get("engine") == "spark" or options.get("master"):
        raise InputError(f"Spark runs the logic of a log's records, and {edges.name} has no time column. Leave it out.")
    if not len(edges.ids):
        raise InputError(f"{edges.name} has no nodes. Check that it is the right one.")
    node_table, given = edges.node_table, edges
    if node_table is not None:
        named = node_table.arrow.rename_columns(
            ["node attribute" if name == "node" else name for name in node_table.columns]
        )
        node_table = replace(node_table, arrow=named.add_column(0, "node", edges.ids))
    edges = _with_aliases(edges, aliases) if aliases else edges
    counts = (
        {"rows_dropped_by_aliases": len(given.source) - len(edges.source)}
        if edges.source.size < given.source.size
        else {}
    )
    directed = options.get("directed")
    if directed and edges.directed is False and edges.kind != "edge table":  # each undirected edge runs both ways
        edges = edges.with_reversed(np.arange(len(edges.source)))
    directed = bool(edges.directed) if directed is None else directed
    ids, source, target, weight = edges.ids, edges.source, edges.target, edges.weight
    listed = Relation(PLAIN, source, target, weight, directed, None, edges.values)
    named_apart = list(by_name(listed, None if options.get("relation_column") == "none" else edges.relation))
    relations = [signed for relation in named_apart for signed in by_sign(relation, relation.weight)]
    is_signed = False
    if weight is not None and (is_signed := bool(weight.min(initial=0) < 0)):
        weight = np.abs(weight)
    with progress("Building the network"):
        network = Network.from_edges(ids, source, target, weight, directed=directed)

    kinds = None
    if options.get("two_mode") is not False:
        kinds = by_attribute(node_table, network, options.get("label_column")) if node_table else None
        kinds = kinds or find_kinds(network, edges.sides, lambda: _standing(network.size, named_apart))
    if kinds and edges.sides and len(edges.sides.names) == 2 and named_apart[0].name == PLAIN:
        relations = [replace(own, name=own.name.replace(PLAIN, "-".join(edges.sides.names))) for own in relations]
    loops = source == target
    zeros = 0 if weight is None else int(np.count_nonzero((weight == 0) & ~loops))
    counts = {"rows": len(source), "self_loops": int(np.count_nonzero(loops)), "zero_weights": zeros} | counts
    counts["repeats_added_up"] = len(source) - counts["self_loops"] - zeros - network.edge_count
    if aliases:
        counts["aliases_merged"] = pc.is_in(given.ids, pa.array(list(aliases), given.ids.type)).true_count
    notes = [*encoding_notes(edges.name, edges.encoding, ids), *edges.notes, *differing_in_case(ids)]
    reading = Reading(edges.name, edges.kind, counts, notes + relation_notes(relations), edges.columns)
    reading.encoding = options.get("encoding")
    says_more = kinds or relations[1:] or is_signed or edges.values
    dataset = Dataset(
        network, None, None, aliases, reading, node_table, relations=tuple(relations) if says_more else ()
    )
    return with_kinds(dataset, kinds, edges.sides)


def _with_aliases(edges: EdgeList, aliases: dict[str, str]) -> EdgeList:
    ids, (merged,) = sort_ids(*number_ids(resolve_aliases(edges.ids, aliases)))
    if DROPPED in aliases.values() and (dropped := pc.index(ids, DROPPED).as_py()) >= 0:
        edges = edges.take(np.flatnonzero((merged[edges.source] != dropped) & (merged[edges.target] != dropped)))
        ids, merged = pa.concat_arrays([ids[:dropped], ids[dropped + 1 :]]), merged - (merged > dropped)
    return replace(edges, ids=ids, source=merged[edges.source], target=merged[edges.target])


def _standing(size: int, relations: list[Relation]) -> Standing | None:
    if not relations or (len(relations) == 1 and share_a_node(size, relations[0].source, relations[0].target)):
        return None
    return standing_in(size, relations)
