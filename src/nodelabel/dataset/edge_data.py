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
from nodelabel.core.memory import release_freed_memory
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


def read_network(data: Source, options: ReadOptions, aliases: dict[str, str], *, as_part: bool = False) -> Dataset:
    """`as_part` of a larger graph, it always has its `relations`, and ends that share no id are taken for two kinds."""
    read = _read(data, options)
    if isinstance(
        read, GraphFile
    ):  # a node's second name becomes an alias, so that labels and attributes may use either
        node_of = read.other_names
        aliases = {node_of.get(old, old): node_of.get(new, new) for old, new in aliases.items()}
        dataset = from_edges(read, options, aliases, as_part)
        return replace(dataset, aliases={name: aliases.get(node, node) for name, node in node_of.items()} | aliases)
    if isinstance(read, EdgeList):
        return from_edges(read, options, aliases, as_part)
    with logs.open_log(read, options, aliases, keep_engine=True) as log:
        return log.dataset(one_kind=options.get("two_mode") is False, as_part=as_part)


def _read(data: Source, options: ReadOptions) -> Source:
    """An EdgeList, or else a log as `open_log` takes it."""
    weight = options.get("weight_column")
    is_for_spark = options.get("engine") == "spark" or options.get("master")
    if is_slack_export(data) or (is_for_spark and isinstance(data, str) and "://" in data):
        return data
    if files := file_set(data):
        if len(files.parts) > 1 and is_mail(files.parts[0]):
            raise InputError(f"{files.name} is mail in several files. Give the folder that holds them.")
        data = files if len(files.parts) > 1 or os.path.isdir(files.name) else files.parts[0]  # noqa: PTH112
    if isinstance(data, str | os.PathLike):
        data = user_path(data)
        is_table = any(options.get(name) for name in ("source_column", "target_column", "layout"))
        if graph := read_graph_file(data, weight, options.get("encoding"), by_suffix=not is_table):
            return graph
        if is_mail(data):
            return data
    elif "pyspark" in library_of(data):
        return data
    elif graph := from_document("the graph", data, weight):
        return graph
    elif edges := edges_from_object(data, weight, options.get("relation_column")):
        return replace(edges, kind="matrix" if hasattr(data, "tocoo") else "graph")
    expect_kernels()
    table = read_data_table(data, options, "the edges")
    if isinstance(data, Mapping) or table.name.lower().endswith(".json"):
        refuse_doubtful_lists(table, options)
    with progress("Numbering nodes"):
        edges = edges_unless_log(table, options)
    if edges is None:
        return table
    del table
    release_freed_memory()
    return edges


def from_edges(
    edges: EdgeList, options: ReadOptions, aliases: dict[str, str], as_part: bool, standing: Standing | None = None
) -> Dataset:
    """Give the `standing` of the nodes where the edges are only some of those that were read."""
    for option in ("since", "until", "min_messages"):
        if options.get(option) is not None and not (as_part and options.get("edges") is None):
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
    edges = with_aliases(edges, aliases) if aliases else edges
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

    kinds, sides = None, edges.sides
    if as_part and sides and not sides.differ and not np.isin(source, target).any():
        edges = replace(edges, sides=replace(sides, differ=True))
    if options.get("two_mode") is not False:
        kinds = by_attribute(node_table, network, options.get("label_column")) if node_table else None
        kinds = kinds or find_kinds(network, edges.sides, lambda: standing or _standing(network.size, named_apart))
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
    says_more = as_part or kinds or relations[1:] or is_signed or edges.values
    dataset = Dataset(
        network, None, None, aliases, reading, node_table, relations=tuple(relations) if says_more else ()
    )
    return with_kinds(dataset, kinds, edges.sides)


def with_aliases(edges: EdgeList, aliases: dict[str, str]) -> EdgeList:
    ids, (merged,) = sort_ids(*number_ids(resolve_aliases(edges.ids, aliases)))
    if DROPPED in aliases.values() and (dropped := pc.index(ids, DROPPED).as_py()) >= 0:
        edges = edges.take(np.flatnonzero((merged[edges.source] != dropped) & (merged[edges.target] != dropped)))
        ids, merged = pa.concat_arrays([ids[:dropped], ids[dropped + 1 :]]), merged - (merged > dropped)
    return replace(edges, ids=ids, source=merged[edges.source], target=merged[edges.target])


def _standing(size: int, relations: list[Relation]) -> Standing | None:
    if not relations or (len(relations) == 1 and share_a_node(size, relations[0].source, relations[0].target)):
        return None
    return standing_in(size, relations)
