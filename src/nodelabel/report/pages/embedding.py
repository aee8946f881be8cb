"""The report of `embed`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import counted
from nodelabel.core.network import Network
from nodelabel.dataset.nodes import find_nodes
from nodelabel.report.bar_charts import bar_chart
from nodelabel.report.colours import ACCENT, class_colours
from nodelabel.report.explorer import Explorer
from nodelabel.report.latent_map import Stressed, latent_map
from nodelabel.report.maps import Colouring
from nodelabel.report.page import Page, Section, Stat, Table
from nodelabel.report.pages.common import accuracy_stats, accuracy_verdict, input_facts
from nodelabel.report.pages.prediction import class_codes
from nodelabel.report.sampling import some_of
from nodelabel.report.text import file_name, shown

if TYPE_CHECKING:
    from nodelabel.api.embedding import Embedding

MODEL_WORDS = {"binary": "the distance model", "poisson": "the Poisson distance model", "mds": "plain MDS"}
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
    summary, labels, task = result.summary, result.space.labels, result.summary["task"]
    colours = class_colours(labels.counts) if labels else []
    tested = "estimated_accuracy" in summary
    source, split, moment = summary["input"].rpartition(" from ")
    source = (
        f"{file_name(source)}{split}{moment}"
        if task == "drift" and moment[:1].isdigit() and split
        else file_name(summary["input"])
    )
    model = MODEL_WORDS[summary["model"]] + " with node effects" * summary["effects"]
    return Page(
        "Latent space",
        source,
        *_answer(summary),
        accuracy_verdict(summary) if tested else None,
        [*(accuracy_stats(summary) if tested else []), *_stats(summary)],
        summary["warnings"],
        explorer=_explorer(result, colours),
        sections=[_moves(result) if task == "drift" else _recall(result)],
        facts=[*input_facts(summary), ("Model", model)],
        notes=summary["notes"],
        colours=dict(zip(labels.classes, colours, strict=True)) if labels else {},
    )


def _answer(summary: Mapping[str, Any]) -> tuple[str, str]:
    placed, accuracy = summary["placed"], summary.get("estimated_accuracy")
    if summary["task"] == "drift":
        lead = (
            "Each node was placed again from its later ties. A move of 1 changes the odds of a tie by up to 2.7 times."
        )
        return f"{counted(placed, 'nodes')} placed again. The median move is {summary['median_move']:.2f}.", lead
    if summary["task"] == "fit":
        headline = f"{counted(placed, 'nodes')} placed in {counted(summary['dims'], 'dimensions')}"
        lead = "Each node has a position, such that close nodes are likely to be tied. No label moved a position."
    else:
        headline = f"{counted(placed, 'new nodes')} placed among {summary['space_nodes']:,}"
        lead = "Each new node was placed by its ties, in a space that was fitted earlier."
    if accuracy is not None:
        lead += f" The classifier ({shown(summary['classifier'])}) was tested on {summary['hidden_labels']:,} of the"
        lead += " fitted nodes, with their labels hidden."
        if summary["task"] == "fit":
            headline += f". Position gives the right class for {accuracy:.0%}."
        else:
            lead += " New nodes with fewer ties than those are placed less surely."
    return headline, lead


def _stats(summary: Mapping[str, Any]) -> list[Stat]:
    stats = [
        Stat(
            "Placed",
            f"{summary['placed']:,}",
            {"fit": "nodes with a tie", "project": "new nodes", "drift": "nodes, again"}[summary["task"]],
        ),
        Stat("Dimensions", str(summary["dims"]), "chosen by cross-validation" * summary["dims_chosen"]),
    ]
    if summary["task"] == "drift":
        stats.insert(0, Stat("Median move", f"{summary['median_move']:.2f}", "in units of log-odds"))
    elif summary["task"] == "fit" and "estimated_accuracy" not in summary:
        stats.append(Stat("Log-likelihood", f"{summary['log_likelihood']:,.0f}", MODEL_WORDS[summary["model"]]))
    return stats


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
    labels, recall = result.space.labels, result.summary.get("recall")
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
    space, labels, task, table = result.space, result.space.labels, result.summary["task"], result.table
    network, fitted = _with_fitted_nodes(result)
    positions = np.zeros((network.size, result.summary["dims"]))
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
            codes[result.nodes] = class_codes(table["label"], labels)
    wording = [name for name in table.column_names if not (name[0] == "z" and name[1].isdigit())]
    coordinates = [name for name in table.column_names if name not in wording]
    return Explorer(
        network,
        colouring,
        lambda: latent_map(
            network, positions, np.flatnonzero(placed), colouring, space.probabilities_at if labels else None, stressed
        ),
        *_TABLES[task],
        table.select(wording + coordinates * (len(coordinates) <= 3 or len(wording) == 1)),
        result.nodes,
        {"confidence": "share"} | dict.fromkeys(("label", "region_before", "region_after"), "class"),
        best_first=task == "drift",
        in_notebook=True,
    )


def _with_fitted_nodes(result: Embedding) -> tuple[Network, Ints]:
    """The network, followed by the nodes of the space that it lacks; and the number there of each node of the space."""
    network, ids = result.dataset.network, result.space.geometry.ids
    if result.summary["task"] == "fit":
        return network, result.nodes
    numbers = np.array(find_nodes(result.dataset, ids))
    absent = np.flatnonzero(numbers < 0)
    numbers[absent] = network.size + np.arange(len(absent))
    adjacency = replace(network.adjacency, indptr=np.pad(network.adjacency.indptr, (0, len(absent)), "edge"))
    return Network(pa.concat_arrays([network.ids, ids.take(absent)]), adjacency), numbers
