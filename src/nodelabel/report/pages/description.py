"""The report of `describe`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.report import shape_charts
from nodelabel.report.chart import Chart
from nodelabel.report.colours import ACCENT, class_colours
from nodelabel.report.explorer import Explorer
from nodelabel.report.maps import Colouring, network_map
from nodelabel.report.page import Page, Section, Stat
from nodelabel.report.pages.common import colours_of, input_facts
from nodelabel.report.table import KnownLabels, Table
from nodelabel.report.text import file_name, percent

if TYPE_CHECKING:
    from nodelabel.results.description import Description, Mixing

CLEAR_ODDS = 1.3


def description_page(result: Description) -> Page:
    overview, network, labels = result.overview, result.dataset.network, result.labels
    colours = class_colours(labels.counts) if labels else []
    shape = [shape_charts.degree_chart(network.adjacency.degrees)] if overview.edges else []
    shape += [shape_charts.components_chart(network.components)] if result.shape.components > 1 else []
    sections = [Section("The labels", _label_blocks(result, labels, colours))] if labels else []
    opening, warnings = [], []
    if aliases := result.alias_suggestions:
        warnings = [f"In {counted(len(aliases), 'pairs')}, two ids may name one node. Each id is counted as a node."]
        caption = "Nothing was merged. To merge some, download their rows and give that file as `aliases`."
        table = pa.Table.from_pylist([vars(pair) for pair in aliases])
        opening = [Section("", [Table.of("Ids that may name one node", caption, table)])]
    return Page(
        "Description",
        file_name(overview.input),
        overview.size + _leaning(result.mixing),
        _lead(result),
        stats=_stats(result),
        warnings=warnings,
        opening=opening,
        explorer=_explorer(result, colours),
        sections=[*sections, Section("The shape of the network", shape)],
        facts=input_facts(overview, result.dataset),
        notes=overview.notes,
        colours=colours_of(labels) if labels else {},
        known=KnownLabels(network.ids, labels) if labels else None,
    )


def _lead(result: Description) -> str:
    shape, mixing = result.shape, result.mixing
    lead = "A path joins every two nodes" + ", if direction is ignored" * result.overview.directed + "."
    if shape.components > 1:
        lead = f"They fall into {shape.components:,} components; the largest has {shape.largest_component:,}."
        lead += f" Nodes without an edge: {shape.isolated:,}." * bool(shape.isolated)
    return f"{lead} {mixing.sentence()}" if mixing and len(mixing.classes) > 1 else lead


def _leaning(mixing: Mixing | None) -> str:
    if not mixing or len(mixing.classes) < 2 or mixing.irregularity is None or mixing.irregularity_by_chance is None:
        return ""
    measured, by_chance = mixing.irregularity, mixing.irregularity_by_chance
    # As odds, since among many classes nearly every link joins unlike ones, even where each class keeps to itself.
    alike, unlike = (1 - measured) * by_chance, measured * (1 - by_chance)
    if alike > CLEAR_ODDS * unlike:
        return ". Links favour a node's own class."
    if unlike > CLEAR_ODDS * alike:
        return ". Links favour other classes than a node's own."
    return ". Classes mix about as much as by chance."


def _stats(result: Description) -> list[Stat]:
    overview, shape, mixing = result.overview, result.shape, result.mixing
    stats = [Stat("Nodes", f"{overview.nodes:,}"), Stat("Edges", f"{overview.edges:,}")]
    if mixing:
        stats = [Stat("Labelled", f"{mixing.labelled:,}", f"nodes, in {counted(len(mixing.classes), 'classes')}")]
        if mixing.irregularity is not None:
            by_chance = f"by chance {mixing.irregularity_by_chance:.1%}"
            stats.insert(0, Stat("Irregularity", f"{mixing.irregularity:.1%}", by_chance))
    degrees = f"mean {shape.mean_degree:,.1f}, greatest {shape.max_degree:,}"
    largest = f"the largest has {percent(shape.largest_component / overview.nodes)} of the nodes"
    return [
        *stats,
        Stat("Median contacts", f"{shape.median_degree:,.0f}", degrees),
        Stat("Components", f"{shape.components:,}", largest),
    ]


def _label_blocks(result: Description, labels: Labels, colours: list[str]) -> list[Chart | Table]:
    blocks: list[Chart | Table] = [shape_charts.class_size_chart(labels.classes, labels.counts, colours)]
    if result.mixing and result.mixing.irregularity is not None:
        measured, by_chance = (result.table[name].to_numpy() for name in ("irregularity", "irregularity_by_chance"))
        blocks.append(shape_charts.irregularity_chart(labels.classes, labels.counts, measured, by_chance))
    caption = "Among labelled nodes, the cutsize is the weight that leaves a class. Irregularity is its share of all."
    kinds = {"class": "class", "share": "share"} | dict.fromkeys(("irregularity", "irregularity_by_chance"), "percent")
    return [*blocks, Table.of("The classes", caption, result.table.sort_by([("nodes", "descending")]), kinds)]


def _explorer(result: Description, colours: list[str]) -> Explorer:
    network, labels = result.dataset.network, result.labels
    nodes = np.argsort(-network.adjacency.degrees, kind="stable")
    columns = {"node": network.ids.take(nodes)}
    if kinds := result.dataset.kinds:
        columns["kind"] = pa.array(kinds.names).take(kinds.codes[nodes])
    if labels:
        codes = labels.per_node(network.size)
        colouring = Colouring(labels.classes, colours, codes, codes >= 0)
        columns["label"] = pa.array(["", *labels.classes], pa.large_string()).take(codes[nodes] + 1)
        colouring = colouring.beside_other_kinds(result.dataset, labels.nodes)
    elif kinds:
        colours = class_colours(np.bincount(kinds.codes, minlength=len(kinds.names)))
        colouring = Colouring(kinds.names, colours, kinds.codes, np.zeros(network.size, bool))
    else:
        colouring = Colouring.plain(network.size, ACCENT)
    columns["contacts"] = network.adjacency.degrees[nodes]
    if network.weighted:
        columns["weight"] = network.adjacency.strengths[nodes]
    caption = (
        "Linked nodes are drawn close"
        + "; the labels play no part in that" * bool(labels)
        + ". Larger nodes have more contacts."
    )
    return Explorer(
        network,
        colouring,
        lambda: network_map(network, colouring, caption),
        "The nodes",
        "Those with the most contacts come first.",
        pa.table(columns),
        nodes,
        {"label": "class"},
        best_first=True,
        relations=result.dataset.relations,
    )
