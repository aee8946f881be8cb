"""`describe`: what was read, the shape of the network, and how regular its labels are."""

from __future__ import annotations

from dataclasses import asdict
from typing import Unpack

import numpy as np
import pyarrow as pa

from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.targets import LabelSets, Values
from nodelabel.dataset.alias_hints import review_aliases
from nodelabel.dataset.aliases import read_aliases, review_table
from nodelabel.dataset.load import load_any
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.results.description import AliasSuggestion, Description, Mixing, Parts, Shape
from nodelabel.results.overview import Overview
from nodelabel.validation.irregularity import Cuts


def describe(data: Source, labels: Source = None, **options: Unpack[ReadOptions]) -> Description:
    """Size, components and degrees and, with labels, the cutsize and irregularity of each class against the rest.

    These are Tables 3 and 4 of Ali et al. Components and degrees ignore direction. Cuts count only the edges with a
    label at both ends.

    Parameters
    ----------
    data, labels, **options
        As for `predict`. Numbers are described by their quarters, and labels with times by each node's latest.

    Returns
    -------
    Description
        Its summary also counts each kind of node and each relation, and says what was dropped in reading and which
        ids look like aliases. Its `review` has those by person, and the option `aliases` takes it as it is.

    Examples
    --------
    >>> describe([("a", "b", 3), ("b", "c", 1)], {"a": "red", "b": "red", "c": "blue"}).summary["irregularity"]
    0.25
    """
    given = read_aliases(options.get("aliases"), encoding=options.get("encoding"))
    options["aliases"] = (
        pa.table({"alias": [*given.merged], "node": [*given.merged.values()]}) if given.merged else None
    )
    dataset, target = load_any(data, labels, options)
    network = dataset.network
    overview, shape, parts = Overview.of(dataset), Shape.of(network), Parts.of(dataset)
    known = target if isinstance(target, Labels) and target.times is None else None
    review = review_table(review_aliases(dataset, known, given))
    merges = (row for row in review.to_pylist() if row["merge"] == "yes" and row["alias"] not in given.merged)
    aliases = [AliasSuggestion(row["alias"], row["node"], row["evidence"]) for row in merges]
    if target is None:
        table = pa.Table.from_pylist([{"nodes": network.size, "edges": network.edge_count} | asdict(shape)])
        return Description(table, overview, shape, parts, aliases, review, None, dataset, None)
    if target.times is not None:
        overview.notes.append("Of a node's labels at several times, the latest is described.")
        target = target[(rows := target.latest_rows(network.size))[rows >= 0]]
    if isinstance(target, Values):
        overview.notes.append("The labels are numbers, and are described by their quarters.")
        target = _in_quarters(target)
    table, mixing = _mixing(network, target)
    return Description(table, overview, shape, parts, aliases, review, mixing, dataset, known)


def _in_quarters(target: Values) -> Labels:
    quarter = np.searchsorted(np.quantile(target.values, [0.25, 0.5, 0.75]), target.values)
    present, codes = np.unique(quarter, return_inverse=True)
    spans = (target.values[quarter == own] for own in present)
    return Labels(target.nodes, codes, tuple(f"{span.min():,.12g} to {span.max():,.12g}" for span in spans))


def _mixing(network: Network, known: Labels | LabelSets) -> tuple[pa.Table, Mixing]:
    """With several labels a node, each is set against the rest, and the whole is the mean over them."""
    if isinstance(known, Labels):
        cuts = Cuts.of(network.adjacency, known)
        total, cutsizes, by_chance, parts = (
            cuts.total,
            cuts.cutsizes,
            cuts.by_chance,
            2,
        )  # a cut edge leaves two classes
    else:
        each = [Cuts.of(network.adjacency, known.against_the_rest(code)) for code in range(len(known.classes))]
        cutsizes, by_chance = np.array([(cuts.cutsizes[1], cuts.by_chance[1]) for cuts in each]).T
        total, parts = each[0].total, len(each)
    unmeasured = np.full(len(known.classes), not total)
    table = pa.table(
        {
            "class": known.classes,
            "nodes": known.counts,
            "share": known.counts / len(known),
            "cutsize": cutsizes,
            "irregularity": pa.array(cutsizes / (total or 1), mask=unmeasured),
            "irregularity_by_chance": pa.array(by_chance, mask=unmeasured),
        }
    )
    cutsize = float(cutsizes.sum() / parts)
    return table, Mixing(
        labelled=len(known),
        classes=dict(zip(known.classes, known.counts.tolist(), strict=True)),
        cutsize=cutsize,
        irregularity=cutsize / total if total else None,
        irregularity_by_chance=float(by_chance.sum() / parts) if total else None,
        per_class=table.to_pylist(),
    )
