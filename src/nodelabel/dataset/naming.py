"""Which nodes get answers and keep their plain ids, once the labels show their kind."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.graph import Kinds
from nodelabel.core.labels import Known
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.kinds import in_order
from nodelabel.io.edge_list import Sides
from nodelabel.io.ids import number_ids

_KINDS = "Kinds of node: "


def kind_notes(kinds: Kinds | None, reading: Reading) -> list[str]:
    if kinds is None:
        return []
    sizes = [f"{name} ({size:,})" for name, size in zip(kinds.names, np.bincount(kinds.codes), strict=True)]
    shown = ", ".join(sizes[:12]) + ", ..." * (len(sizes) > 12)
    is_declared = reading.kind in ("mail", "table of nodes", "database", "tables", "PyG graph")
    advice = " If all are one kind, use `two_mode=False`." * (not is_declared)
    return [f"{_KINDS}{shown}. Only the kinds with labels get answers.{advice}"]


def without_kind_notes(notes: list[str]) -> list[str]:
    return [note for note in notes if not note.startswith((_KINDS, "The kinds share ids"))]


def with_kinds(dataset: Dataset, kinds: Kinds | None, sides: Sides | None = None) -> Dataset:
    """With its kinds in the summary. The ids keep the prefixes that reading gave them only if they need them."""
    ids, reading = dataset.network.ids, dataset.reading
    prefixed = sides.names if sides and sides.prefixed else ()
    if kinds and not prefixed:
        firsts = ids.take(np.unique(kinds.codes, return_index=True)[1]).to_pylist()
        prefixed = kinds.names * all(
            first.startswith(f"{name}:") for first, name in zip(firsts, kinds.names, strict=True)
        )
    is_made = reading.has_made_prefixes or bool(sides and sides.prefixed)
    reading = replace(
        reading, prefixed=prefixed, has_made_prefixes=is_made, notes=reading.notes + kind_notes(kinds, reading)
    )
    dataset = replace(dataset, kinds=kinds, reading=reading)
    if sides and sides.prefixed and (dataset := with_plain_ids(dataset, prefixed)).reading.prefixed:
        reading.notes.append(
            f"The kinds share ids, so nodes are written as {ids[0].as_py()!r} is, unless LABELS has them plain."
        )
    return dataset


def with_plain_ids(dataset: Dataset, kinds: Collection[str]) -> Dataset:
    """With the nodes of these kinds called 1 and not user:1, unless two nodes would then share an id."""
    kinds = [kind for kind in kinds if kind in dataset.reading.prefixed]
    if not kinds:
        return dataset

    def plain(ids: pa.Array) -> pa.Array:
        given = ids
        for kind in kinds:
            ids = pc.if_else(pc.starts_with(given, f"{kind}:"), pc.utf8_slice_codeunits(given, len(kind) + 1), ids)
        return ids

    network, records = dataset.network, dataset.records
    if len(number_ids(ids := plain(network.ids))[0]) < network.size:
        return dataset
    others, mains = (
        plain(pa.array(list(side), pa.string())).to_pylist() for side in (dataset.aliases, dataset.aliases.values())
    )
    return replace(
        dataset,
        network=replace(network, ids=ids),
        records=records and records.renamed(plain),
        aliases=dict(zip(others, mains, strict=True)),
        reading=replace(dataset.reading, prefixed=tuple(own for own in dataset.reading.prefixed if own not in kinds)),
    )


def with_kinds_settled(dataset: Dataset, labelled: Known) -> Dataset:
    """Kinds that were only guessed yield to the labels: the nodes that these name are of one kind."""
    kinds, reading = dataset.kinds, dataset.reading
    if kinds is None or not kinds.guessed or not len(labelled):
        return dataset
    named = np.append(labelled.nodes, reading.asked.nodes if reading.asked else []).astype(np.int64)
    first, *rest = np.flatnonzero(np.bincount(kinds.codes[named]))
    if rest:
        kinds = in_order(np.where(np.isin(kinds.codes, rest), first, kinds.codes), kinds.names, guessed=True)
        notes = without_kind_notes(reading.notes) + kind_notes(kinds, reading)
        return replace(dataset, kinds=kinds, reading=replace(reading, notes=notes))
    is_labelled_kind = kinds.codes == first
    if labelled.times is None and is_labelled_kind.sum() == len(labelled) and not dataset.attributes:
        others = Known(np.flatnonzero(~is_labelled_kind))
        note = f"Each node of the kind {kinds.names[first]!r} has a label, so the others get answers."
        return dataset.with_reading(replace(reading, notes=[*reading.notes, note], asked=others))
    return dataset
