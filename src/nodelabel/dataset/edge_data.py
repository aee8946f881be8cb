"""Telling what kind of input DATA is, and building the dataset of those that are lists of edges."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.dataset import logs
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.nodes import resolve_aliases
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.edges import HEADER_WORDS, EdgeList, edges_from_table
from nodelabel.io.graph_objects import edges_from_object
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.mail import is_mail
from nodelabel.io.tables import read_table


def read_network(data: Source, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    if isinstance(data, str | os.PathLike):
        data = Path(data).expanduser()
        if is_mail(data):
            return logs.load_mail(data, options, aliases)
    elif edges := edges_from_object(data, options.get("weight_column")):
        return _from_edges(edges, "matrix" if hasattr(data, "tocoo") else "graph", options, aliases)
    table = read_table(
        data,
        header_words=HEADER_WORDS | logs.HEADER_WORDS,
        header=options.get("header"),
        decimal=options.get("decimal"),
        sheet=options.get("sheet"),
        role="the edges",
    )
    if logs.is_log(table, options):
        return logs.load_log(table, options, aliases)
    with progress("Numbering nodes"):
        edges = edges_from_table(table, *(options.get(f"{end}_column") for end in ("source", "target", "weight")))  # type: ignore[arg-type]
    del table
    pa.default_memory_pool().release_unused()
    return _from_edges(edges, "edge table", options, aliases)


def _from_edges(edges: EdgeList, kind: str, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    for option in ("since", "until", "min_messages"):
        if options.get(option) is not None:
            raise InputError(f"--{option.replace('_', '-')} needs a log or mail, and {edges.name} has no time column.")
    ids, source, target, node_table = edges.ids, edges.source, edges.target, edges.node_table
    if node_table is not None:
        named = node_table.arrow.rename_columns(
            ["node attribute" if name == "node" else name for name in node_table.columns]
        )
        node_table = replace(node_table, arrow=named.add_column(0, "node", ids))
    if aliases:
        ids, (merged,) = sort_ids(*number_ids(resolve_aliases(ids, aliases)))
        source, target = merged[source], merged[target]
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
    counts["repeats_added_up"] = len(source) - counts["self_loops"] - zeros - network.edge_count
    return Dataset(network, aliases=aliases, reading=Reading(edges.name, kind, counts), node_table=node_table)
