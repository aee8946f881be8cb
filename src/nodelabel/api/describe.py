"""`describe`: what was read, the shape of the network, and how regular its labels are."""

from __future__ import annotations

from dataclasses import asdict
from typing import Unpack

import numpy as np
import pyarrow as pa

from nodelabel.dataset.alias_hints import review_aliases
from nodelabel.dataset.aliases import read_aliases, review_table
from nodelabel.dataset.load import load, load_labelled
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.results.description import AliasSuggestion, Description, Mixing, Shape
from nodelabel.results.overview import Overview
from nodelabel.validation.irregularity import Cuts


def describe(data: Source, labels: Source = None, **options: Unpack[ReadOptions]) -> Description:
    """Size, components and degrees and, with labels, the cutsize and irregularity of each class against the rest.

    These are Tables 3 and 4 of Ali et al. Components and degrees ignore direction. Cuts count only the edges with a
    label at both ends. The summary also says what was dropped in reading, and which ids look like aliases.
    The result's `review` has those by person, with the near misses, and the option `aliases` takes it as it is.

    >>> describe([("a", "b", 3), ("b", "c", 1)], {"a": "red", "b": "red", "c": "blue"}).summary["irregularity"]
    0.25
    """
    given = read_aliases(options.get("aliases"), encoding=options.get("encoding"))
    options["aliases"] = (
        pa.table({"alias": [*given.merged], "node": [*given.merged.values()]}) if given.merged else None
    )
    if labels is None and options.get("label_column") is None:
        dataset, known = load(data, **options), None
    else:
        dataset, known = load_labelled(data, labels, options, one_class_ok=True)
    network = dataset.network
    overview, shape = Overview.of(dataset), Shape.of(network)
    review = review_table(review_aliases(dataset, known, given))
    merges = (row for row in review.to_pylist() if row["merge"] == "yes" and row["alias"] not in given.merged)
    aliases = [AliasSuggestion(row["alias"], row["node"], row["evidence"]) for row in merges]
    if known is None:
        table = pa.Table.from_pylist([{"nodes": network.size, "edges": network.edge_count} | asdict(shape)])
        return Description(table, overview, shape, aliases, review, None, dataset, None)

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
    mixing = Mixing(
        labelled=len(known),
        classes=dict(zip(known.classes, known.counts.tolist(), strict=True)),
        cutsize=cutsize,
        irregularity=cutsize / cuts.total if cuts.total else None,
        irregularity_by_chance=float(cuts.by_chance.sum() / 2) if cuts.total else None,
        per_class=table.to_pylist(),
    )
    return Description(table, overview, shape, aliases, review, mixing, dataset, known)
