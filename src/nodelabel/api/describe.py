"""`describe`: what was read, the shape of the network, and how regular its labels are."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from nodelabel.api.result import Result, dataset_summary
from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.dataset.alias_hints import suggest_aliases
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load, load_labelled
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.report.page import Page
from nodelabel.validation.irregularity import Cuts

ALIASES_SHOWN = 10


@dataclass(eq=False, repr=False)
class Description(Result):
    """With labels, `table` has a row for each class; without, one row about the network. `summary` has both."""

    dataset: Dataset
    labels: Labels | None

    def page(self) -> Page:
        from nodelabel.report.pages.description import description_page

        return description_page(self)

    def summary_lines(self) -> list[str]:
        facts = self.summary
        lines = [
            *super().summary_lines(),
            f"Components: {facts['components']:,}; the largest has {counted(facts['largest_component'], 'nodes')}. "
            f"Nodes without an edge: {facts['isolated']:,}.",
            f"Degree: mean {facts['mean_degree']:,.1f}, median {facts['median_degree']:,.0f}, "
            f"greatest {facts['max_degree']:,}; mean log degree {facts['mean_log_degree']:.2f}.",
        ]
        if self.labels is not None:
            lines.append(
                f"Labelled: {counted(facts['labelled'], 'nodes')}, in {counted(len(self.labels.classes), 'classes')}."
            )
            lines.append(
                "No edge joins two labelled nodes, so irregularity cannot be measured."
                if facts["irregularity"] is None
                else f"Irregularity: {facts['irregularity']:.1%} of the weight between labelled nodes joins unlike "
                f"classes; by chance it would be {facts['irregularity_by_chance']:.1%}."
            )
        if aliases := facts["alias_suggestions"]:
            lines.append(
                f"Pairs of ids that may name one node: {len(aliases):,}. To merge them, list them in `aliases`."
            )
            lines += [f"  {pair['alias']} = {pair['node']} ({pair['why']})" for pair in aliases[:ALIASES_SHOWN]]
            lines += ["  The JSON summary lists them all."] * (len(aliases) > ALIASES_SHOWN)
        return lines


def describe(data: Source, labels: Source = None, **options: Unpack[ReadOptions]) -> Description:
    """Size, components and degrees and, with labels, the cutsize and irregularity of each class against the rest.

    These are Tables 3 and 4 of Ali et al. Components and degrees ignore direction. Cuts count only the edges with a
    label at both ends. The summary also says what was dropped in reading, and which ids look like aliases.

    >>> describe([("a", "b", 3), ("b", "c", 1)], {"a": "red", "b": "red", "c": "blue"}).summary["irregularity"]
    0.25
    """
    if labels is None and options.get("label_column") is None:
        dataset, known = load(data, **options), None
    else:
        dataset, known = load_labelled(data, labels, options, one_class_ok=True)
    network = dataset.network
    shape = _shape(network)
    aliases = [{"alias": alias, "node": node, "why": why} for alias, node, why in suggest_aliases(dataset)]
    summary = dataset_summary(dataset) | shape | {"alias_suggestions": aliases}
    if known is None:
        table = pa.Table.from_pylist([{"nodes": network.size, "edges": network.edge_count} | shape])
        return Description(table, summary, dataset, None)

    cuts = Cuts.of(network.adjacency, known)
    unmeasured = np.full(len(known.classes), not cuts.total)
    table = pa.table(
        {
            "class": known.classes,
            "nodes": known.counts,
            "share": known.counts / len(known),
            "cutsize": cuts.cutsizes,
            "irregularity": pa.array(cuts.cutsizes / (cuts.total or 1), mask=unmeasured),
            "irregularity_by_chance": pa.array(cuts.by_chance, mask=unmeasured),
        }
    )
    cutsize = float(cuts.cutsizes.sum() / 2)  # each cut edge leaves two classes
    summary |= {
        "labelled": len(known),
        "classes": dict(zip(known.classes, known.counts.tolist(), strict=True)),
        "cutsize": cutsize,
        "irregularity": cutsize / cuts.total if cuts.total else None,
        "irregularity_by_chance": float(cuts.by_chance.sum() / 2) if cuts.total else None,
        "per_class": table.to_pylist(),
    }
    return Description(table, summary, dataset, known)


def _shape(network: Network) -> dict[str, Any]:
    degrees, sizes = network.adjacency.degrees, np.bincount(network.components)
    return {
        "components": len(sizes),
        "largest_component": int(sizes.max()),
        "isolated": int((degrees == 0).sum()),
        "mean_degree": float(degrees.mean()),
        "median_degree": float(np.median(degrees)),
        "max_degree": int(degrees.max()),
        "mean_log_degree": float(np.log1p(degrees).mean()),
        "total_weight": float(network.adjacency.weights.sum() / 2),
    }
