"""GraphML and GEXF with a table of node attributes attached, for Gephi and Cytoscape."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.io import cells
from nodelabel.io.formats.output import atomic_path

ROWS_AT_A_TIME = 1 << 15
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
Text: TypeAlias = str | pa.Array


def is_graph_output(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in (".graphml", ".gexf")


def write_graph_file(path: str | os.PathLike[str], network: Network, node_table: pa.Table) -> list[str]:
    """Write a network, with columns about its nodes, for Gephi or Cytoscape.

    Parameters
    ----------
    path : path
        A name that ends in .graphml or .gexf.
    network : Network
        Such as `nl.load(data).network`.
    node_table : pyarrow.Table
        A column `node`, and rows for any of the nodes. A column `label` is written as `class`, since Gephi
        takes that name for the node's own.

    Returns
    -------
    list of str
        Notes for the user.

    Examples
    --------
    >>> write_graph_file("out.gexf", nl.load("edges.csv").network, table)  # doctest: +SKIP
    """
    if not is_graph_output(path):
        raise InputError(f"{path}: cannot write a graph in this format. End the name with .graphml or .gexf.")
    rows = pc.index_in(network.ids, node_table["node"].cast(pa.large_string()).combine_chunks())
    table, notes = node_table.drop_columns("node").take(rows), []
    if "label" in table.column_names and "class" not in table.column_names:
        table = table.rename_columns({"label": "class"})
        notes.append("Each node's label is in the attribute 'class'.")
    document = _gexf if Path(path).suffix.lower() == ".gexf" else _graphml
    with atomic_path(path) as partial, progress(f"Writing {Path(path).name}"), partial.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        for lines in document(network, _escaped(network.ids), table):
            offsets, content = cells.string_buffers(pa.array([lines]) if isinstance(lines, str) else lines)
            file.write(content[offsets[0] : offsets[-1]].data)
    return notes


def _graphml(network: Network, ids: pa.Array, table: pa.Table) -> Iterator[Text]:
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for key, (name, kind) in enumerate(_declarations(table)):
        yield f'  <key id="d{key}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    named = "name" not in table.column_names  # Cytoscape and igraph take a node's name from this attribute
    yield '  <key id="name" for="node" attr.name="name" attr.type="string"/>\n' * named
    yield '  <key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield f'  <graph id="G" edgedefault="{_direction(network)}">\n'
    for nodes, columns in _node_batches(ids, table):
        data = [_join(f'<data key="d{key}">', values, "</data>").fill_null("") for key, values in enumerate(columns)]
        names = ['<data key="name">', nodes, "</data>"] * named
        yield _join('    <node id="', nodes, '">', *names, *data, "</node>\n")
    for _, source, target, weight in _edge_batches(network, ids):
        ends = '    <edge source="', source, '" target="', target
        yield _join(*ends, '"><data key="weight">', weight, "</data></edge>\n")
    yield "  </graph>\n</graphml>\n"


def _gexf(network: Network, ids: pa.Array, table: pa.Table) -> Iterator[Text]:
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'  # the newest that networkx also reads
    yield f'  <graph mode="static" defaultedgetype="{_direction(network)}">\n    <attributes class="node">\n'
    for key, (name, kind) in enumerate(_declarations(table)):
        yield f'      <attribute id="{key}" title="{name}" type="{kind}"/>\n'
    yield "    </attributes>\n    <nodes>\n"
    for nodes, columns in _node_batches(ids, table):
        data = [_join(f'<attvalue for="{key}" value="', text, '"/>').fill_null("") for key, text in enumerate(columns)]
        yield _join('      <node id="', nodes, '" label="', nodes, '"><attvalues>', *data, "</attvalues></node>\n")
    yield "    </nodes>\n    <edges>\n"
    for number, source, target, weight in _edge_batches(network, ids):
        ends = '" source="', source, '" target="', target
        yield _join('      <edge id="', number, *ends, '" weight="', weight, '"/>\n')
    yield "    </edges>\n  </graph>\n</gexf>\n"


def _direction(network: Network) -> str:
    return "directed" if network.directed else "undirected"


def _declarations(table: pa.Table) -> Iterator[tuple[str, str]]:
    """Each column's name and type. The two formats call these types the same."""
    kinds = {"double": pa.types.is_floating, "long": pa.types.is_integer, "boolean": pa.types.is_boolean}
    for column in table.schema:
        kind = next((kind for kind, fits in kinds.items() if fits(column.type)), "string")
        yield _escaped(pa.array([column.name]))[0].as_py(), kind


def _node_batches(ids: pa.Array, table: pa.Table) -> Iterator[tuple[pa.Array, list[pa.Array]]]:
    """Ids and attribute values as XML text, null where a node has no value."""
    for start in range(0, len(ids), ROWS_AT_A_TIME):
        texts = [_escaped(column.combine_chunks()) for column in table.slice(start, ROWS_AT_A_TIME).columns]
        yield ids.slice(start, ROWS_AT_A_TIME), [pc.if_else(pc.equal(text, ""), None, text) for text in texts]


def _edge_batches(network: Network, ids: pa.Array) -> Iterator[tuple[pa.Array, ...]]:
    source, target, weight = network.edges()
    for start in range(0, len(source), ROWS_AT_A_TIME):
        rows = np.arange(start, min(start + ROWS_AT_A_TIME, len(source)))
        yield pa.array(rows), ids.take(source[rows]), ids.take(target[rows]), pa.array(weight[rows])


def _escaped(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        return pc.if_else(pc.is_finite(values), values, None).cast(pa.large_string())
    text = values.cast(pa.large_string())
    if len(unfit := text.filter(pc.match_substring_regex(text, _NOT_IN_XML))):
        raise InputError(f"XML cannot hold the control characters in {examples(unfit.to_pylist())}. Write CSV instead.")
    for character, escape in _ESCAPES.items():
        text = pc.replace_substring(text, character, escape)
    return text


def _join(*pieces: Text) -> pa.Array:
    kind = pa.large_string()
    texts = [pa.scalar(piece, kind) if isinstance(piece, str) else piece.cast(kind) for piece in (*pieces, "")]
    return pc.binary_join_element_wise(*texts)
