"""The report of `embed`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import counted
from nodelabel.core.network import Network
from nodelabel.dataset.nodes import find_nodes
from nodelabel.report.bar_charts import bar_chart
from nodelabel.report.colours import ACCENT, class_colours
from nodelabel.report.explorer import Explorer
from nodelabel.report.latent_map import Stressed, latent_map
from nodelabel.report.maps import Colouring
from nodelabel.report.page import Page, Section, Stat
from nodelabel.report.pages.common import accuracy_stats, accuracy_verdict, input_facts
from nodelabel.report.sampling import some_of
from nodelabel.report.table import KnownLabels, Table
from nodelabel.report.text import file_name, shown

if TYPE_CHECKING:
    from nodelabel.results.embedding import Embedding

MOST_NEW, MOST_MOVED, MOVES_IN_A_CHART = 1000, 25, 15
_TABLES = {
    "fit": ("The positions", "One row for each node."),
    "project": ("The new nodes", "Each was placed by its ties, and no fitted node moved."),
    "drift": (
        "The moves",
        "The longest come first. The gain is the log-likelihood that the new place adds for the later ties.",
    ),
}


def embedding_page(result: Embedding) -> Page:
    overview, labels, tested = result.overview, result.space.labels, result.classification
    colours = class_colours(labels.counts) if labels else []
    source, split, moment = overview.input.rpartition(" from ")
    is_period = result.drift and split and moment[:1].isdigit()
    return Page(
        "Latent space",
        f"{file_name(source)}{split}{moment}" if is_period else file_name(overview.input),
        *_answer(result),
        accuracy_verdict(tested.trust.accuracy_interval, tested.trust.baseline_accuracy or 0, result.warnings)
        if tested
        else None,
        _stats(result),
        result.warnings,
        explorer=_explorer(result, colours),
        sections=[_moves(result) if result.drift else _recall(result)],
        facts=input_facts(overview, seed=result.settings.seed, model=result.model_name),
        notes=overview.notes,
        colours=dict(zip(labels.classes, colours, strict=True)) if labels else {},
        known=KnownLabels(result.space.geometry.ids, labels) if labels else None,
    )


def _answer(result: Embedding) -> tuple[str, str]:
    placed, tested = result.placed, result.classification
    if result.drift:
        return (
            f"{counted(placed, 'nodes')} placed again. The median move is {result.drift.median_move:.2f}.",
            "Each node was placed again from its later ties. A move of 1 changes the odds of a tie by up to 2.7 times.",
        )
    if result.task == "fit":
        headline = f"{counted(placed, 'nodes')} placed in {counted(result.settings.dims, 'dimensions')}"
        lead = "Each node has a position, such that close nodes are likely to be tied. No label moved a position."
    else:
        headline = f"{counted(placed, 'new nodes')} placed among {result.space_nodes:,}"
        lead = "Each new node was placed by its ties, in a space that was fitted earlier."
    if tested and tested.trust.estimated_accuracy is not None:
        lead += f" The classifier ({shown(tested.classifier)}) was tested on {tested.trust.hidden_labels:,} of the"
        lead += " fitted nodes, with their labels hidden."
        if result.task == "fit":
            headline += f". Position gives the right class for {tested.trust.estimated_accuracy:.0%}."
        else:
            lead += " New nodes with fewer ties than those are placed less surely."
    return headline, lead


def _stats(result: Embedding) -> list[Stat]:
    which = {"fit": "nodes with a tie", "project": "new nodes", "drift": "nodes, again"}[result.task]
    stats = [
        Stat("Placed", f"{result.placed:,}", which),
        Stat("Dimensions", str(result.settings.dims), "chosen by cross-validation" * result.dims_chosen),
    ]
    if result.drift:
        return [Stat("Median move", f"{result.drift.median_move:.2f}", "in units of log-odds"), *stats]
    if tested := result.classification:
        return [
            *accuracy_stats(
                tested.trust.estimated_accuracy, tested.trust.accuracy_interval, tested.trust.baseline_accuracy or 0
            ),
            *stats,
        ]
    return stats + [Stat("Log-likelihood", f"{result.fit.log_likelihood:,.0f}", result.model_name)] * (
        result.task == "fit"
    )


def _moves(result: Embedding) -> Section:
    first = result.table.slice(0, MOVES_IN_A_CHART)
    moved, caption = (
        first["moved"].to_numpy(),
        "A node with few ties can move far by chance: see its gain in the table.",
    )
    figures, names = [f"{move:.2f}" for move in moved], first["node"].to_pylist()
    return Section(
        "",
        [bar_chart("moves", "Who moved most", caption, names=names, values=moved, figures=figures, measure="distance")],
    )


def _recall(result: Embedding) -> Section:
    labels, recall = result.space.labels, result.classification and result.classification.trust.recall
    if labels is None or not recall:
        return Section("", [])
    table = pa.table(
        {"class": labels.classes, "known": labels.counts, "recall": [recall[name] for name in labels.classes]}
    )
    caption = "Recall is the share of a class's hidden labels that were found from position alone."
    kinds = {"class": "class", "recall": "share"}
    return Section(
        "How far to trust it", [Table.of("The classes", caption, table.sort_by([("known", "descending")]), kinds)]
    )


def _explorer(result: Embedding, colours: list[str]) -> Explorer:
    space, labels, task, table = result.space, result.space.labels, result.task, result.table
    network, fitted = _with_fitted_nodes(result)
    positions = np.zeros((network.size, result.settings.dims))
    positions[fitted] = space.positions
    stressed, placed = None, np.zeros(network.size, bool)
    placed[fitted] = space.geometry.placed
    if task == "project":
        tied = result.nodes[table["ties"].to_numpy() > 0]
        placed[tied], stressed = True, Stressed("new node", some_of(tied, MOST_NEW))
    elif task == "drift":
        moved = result.nodes[: min(MOST_MOVED, max(len(result) // 5, 1))]
        stressed = Stressed(f"the {len(moved)} that moved most", moved, positions[moved])
    positions[result.nodes] = result.positions

    colouring = Colouring.plain(network.size, ACCENT)
    if labels:
        codes = np.full(network.size, -1)
        codes[fitted[labels.nodes]] = labels.codes
        colouring = Colouring(labels.classes, colours, codes, codes >= 0)
        if task != "drift":
            codes[result.nodes] = pc.index_in(table["label"], pa.array(labels.classes, pa.large_string())).fill_null(-1)
    return Explorer(
        network,
        colouring,
        lambda: latent_map(
            network, positions, np.flatnonzero(placed), colouring, space.regions_at if labels else None, stressed
        ),
        *_TABLES[task],
        table,
        result.nodes,
        {"confidence": "share"} | dict.fromkeys(("label", "region_before", "region_after"), "class"),
        best_first=task == "drift",
        in_notebook=True,
    )


def _with_fitted_nodes(result: Embedding) -> tuple[Network, Ints]:
    """The network, followed by the nodes of the space that it lacks; and the number there of each node of the space."""
    network, ids = result.dataset.network, result.space.geometry.ids
    if result.task == "fit":
        return network, result.nodes
    numbers = np.array(find_nodes(result.dataset, ids))
    absent = np.flatnonzero(numbers < 0)
    numbers[absent] = network.size + np.arange(len(absent))
    adjacency = replace(network.adjacency, indptr=np.pad(network.adjacency.indptr, (0, len(absent)), "edge"))
    return Network(pa.concat_arrays([network.ids, ids.take(absent)]), adjacency), numbers
