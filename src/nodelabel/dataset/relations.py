"""From the edges as they were listed to one relation for each name and sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats
from nodelabel.core.columns import Category
from nodelabel.core.errors import examples
from nodelabel.core.graph import Relation
from nodelabel.core.network import Network

PLAIN, OTHERS = "link", "other relations"
MOST_RELATIONS = 50


def by_name(edges: Relation, names: Category | None) -> Iterator[Relation]:
    """In order of name. Edges without one keep that of `edges`, and the rarest of very many are pooled."""
    if names is None:
        yield edges
        return
    counts = np.bincount(names.codes, minlength=len(names.levels))
    by_size = sorted(np.flatnonzero(counts), key=lambda code: (-counts[code], names.levels[code]))
    for code in sorted(by_size[:MOST_RELATIONS], key=lambda code: names.levels[code]):
        name = names.levels[code] or edges.name
        yield replace(edges[names.codes == code] if by_size[1:] else edges, name=name)
    if rest := by_size[MOST_RELATIONS:]:
        yield replace(edges[np.isin(names.codes, rest)], name=OTHERS)


def by_sign(edges: Relation, signs: Floats | None) -> Iterator[Relation]:
    """The edges whose `signs` are negative are a relation of their own. No weight stays negative."""
    if signs is None or not (is_negative := signs < 0).any():
        yield edges
        return
    edges = replace(edges, weight=None if edges.weight is None else np.abs(edges.weight))
    if not is_negative.all():
        yield edges[~is_negative]
    yield replace(edges[is_negative], name=f"negative {edges.name}")


def flattened(ids: pa.Array, relations: Sequence[Relation], directed: bool) -> Network:
    """All relations added up. In a directed network, one without a direction runs both ways."""
    relations = [
        *relations,
        *(replace(own, source=own.target, target=own.source) for own in relations if directed and not own.directed),
    ]
    source, target = (
        np.concatenate([np.zeros(0, np.int32), *(getattr(own, end) for own in relations)])
        for end in ("source", "target")
    )
    weight = None
    if any(own.weight is not None for own in relations):
        weight = np.concatenate([np.ones(len(own.source)) if own.weight is None else own.weight for own in relations])
    return Network.from_edges(ids, source, target, weight, directed=directed)


def relation_notes(relations: list[Relation]) -> list[str]:
    names = [relation.name for relation in relations]
    notes = [f"Relations: {examples(names, 8)}. auto weighs them apart, and other methods add them up."] * (
        len(names) > 1
    )
    if any(name.startswith("negative ") for name in names):
        notes.append("Other methods than auto see no sign: to them an edge of weight -2 is one of weight 2.")
    return notes + [f"All but the {MOST_RELATIONS} commonest relations are pooled."] * (OTHERS in names)
