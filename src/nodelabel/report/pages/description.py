"""The report of `describe`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.report import shape_charts
from nodelabel.report.chart import Chart
from nodelabel.report.colours import ACCENT, class_colours
from nodelabel.report.explorer import Explorer
from nodelabel.report.maps import Colouring, network_map
from nodelabel.report.page import Page, Section, Stat, Table
from nodelabel.report.pages.common import input_facts
from nodelabel.report.text import file_name, percent

if TYPE_CHECKING:
    from nodelabel.api.describe import Description

CLEAR_ODDS = 1.3


def description_page(result: Description) -> Page:
    summary, network, labels = result.summary, result.dataset.network, result.labels
    colours = class_colours(labels.counts) if labels else []
    shape = [shape_charts.degree_chart(network.adjacency.degrees)] if summary["edges"] else []
    shape += [shape_charts.components_chart(network.components)] if summary["components"] > 1 else []
    sections = [Section("The labels", _label_blocks(result, labels, colours))] if labels else []
    sections.append(Section("The shape of the network", shape))
    if aliases := summary["alias_suggestions"]:
        caption = "Nothing was merged. To merge a pair, list it in `aliases`."
        sections.append(Section("", [Table.of("Ids that may name one node", caption, pa.Table.from_pylist(aliases))]))
    finding, lead = _finding(summary)
    return Page(
        "Description",
        file_name(summary["input"]),
        f"{counted(summary['nodes'], 'nodes')} and {counted(summary['edges'], 'edges')}{finding}",
        lead,
        stats=_stats(summary),
        explorer=_explorer(result, colours),
        sections=sections,
        facts=input_facts(summary),
        notes=summary["notes"],
        colours=dict(zip(labels.classes, colours, strict=True)) if labels else {},
    )


def _finding(summary: Mapping[str, Any]) -> tuple[str, str]:
    lead = (
        "A path joins every two nodes, if direction is ignored."
        if summary["directed"]
        else "A path joins every two nodes."
    )
    if summary["components"] > 1:
        lead = (
            f"They fall into {summary['components']:,} components; the largest has {summary['largest_component']:,}."
            + f" Nodes without an edge: {summary['isolated']:,}." * bool(summary["isolated"])
        )
    if "labelled" not in summary or len(summary["classes"]) < 2:
        return "", lead
    if summary["irregularity"] is None:
        return "", f"{lead} No edge joins two labelled nodes, so irregularity cannot be measured."
    measured, by_chance = summary["irregularity"], summary["irregularity_by_chance"]
    lead += f" Of the weight between labelled nodes, {measured:.1%} joins unlike classes."
    lead += f" By chance it would be {by_chance:.1%}."
    # As odds, since among many classes nearly every link joins unlike ones, even where each class keeps to itself.
    alike, unlike = (1 - measured) * by_chance, measured * (1 - by_chance)
    if alike > CLEAR_ODDS * unlike:
        return ". Links favour a node's own class.", lead
    if unlike > CLEAR_ODDS * alike:
        return ". Links favour other classes than a node's own.", lead
    return ". Classes mix about as much as by chance.", lead


def _stats(summary: Mapping[str, Any]) -> list[Stat]:
    largest = percent(summary["largest_component"] / summary["nodes"])
    stats = [
        Stat(
            "Median contacts",
            f"{summary['median_degree']:,.0f}",
            f"mean {summary['mean_degree']:,.1f}, greatest {summary['max_degree']:,}",
        ),
        Stat("Components", f"{summary['components']:,}", f"the largest has {largest} of the nodes"),
    ]
    if "labelled" not in summary:
        return [Stat("Nodes", f"{summary['nodes']:,}"), Stat("Edges", f"{summary['edges']:,}"), *stats]
    stats.insert(
        0, Stat("Labelled", f"{summary['labelled']:,}", f"nodes, in {counted(len(summary['classes']), 'classes')}")
    )
    if summary["irregularity"] is not None:
        stats.insert(
            0,
            Stat(
                "Irregularity", f"{summary['irregularity']:.1%}", f"by chance {summary['irregularity_by_chance']:.1%}"
            ),
        )
    return stats


def _label_blocks(result: Description, labels: Labels, colours: list[str]) -> list[Chart | Table]:
    blocks: list[Chart | Table] = [shape_charts.class_size_chart(labels.classes, labels.counts, colours)]
    if result.summary["irregularity"] is not None:
        measured, by_chance = (result.table[name].to_numpy() for name in ("irregularity", "irregularity_by_chance"))
        blocks.append(shape_charts.irregularity_chart(labels.classes, labels.counts, measured, by_chance))
    caption = "Among labelled nodes, the cutsize is the weight that leaves a class. Irregularity is its share of all."
    kinds = {"class": "class", "share": "share"} | dict.fromkeys(("irregularity", "irregularity_by_chance"), "percent")
    return [*blocks, Table.of("The classes", caption, result.table.sort_by([("nodes", "descending")]), kinds)]


def _explorer(result: Description, colours: list[str]) -> Explorer:
    network, labels = result.dataset.network, result.labels
    nodes = np.argsort(-network.adjacency.degrees, kind="stable")
    columns = {"node": network.ids.take(nodes)}
    if labels:
        codes = labels.per_node(network.size)
        colouring = Colouring(labels.classes, colours, codes, codes >= 0)
        columns["label"] = pa.array(["", *labels.classes], pa.large_string()).take(codes[nodes] + 1)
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
    )
