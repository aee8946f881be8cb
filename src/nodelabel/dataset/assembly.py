"""One graph from several parts, each with its own numbering of nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.graph import Relation
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.kinds import find_kinds, in_order, standing_in
from nodelabel.dataset.log_records import LogRecords
from nodelabel.dataset.naming import with_kinds, without_kind_notes
from nodelabel.dataset.nodes import CLEAR_LEAD, resolve_aliases
from nodelabel.dataset.relations import flattened, relation_notes
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.transactions import DROPPED

UNTYPED = "node"


@dataclass(frozen=True, eq=False)
class Part:
    """Node i is called `ids[i]`, which may repeat, and is of the kind `kinds[codes[i]]` if there are any."""

    name: str
    ids: pa.Array
    codes: Ints
    kinds: tuple[str, ...]
    relations: Sequence[Relation] = ()
    prefixed: bool = False  # the input has its ids as kind:id, and so will the graph
    log: Dataset | None = None  # whose records the graph keeps

    @classmethod
    def of(cls, dataset: Dataset, *, keep_records: bool = False) -> Part:
        ids, kinds, prefixed = dataset.network.ids, dataset.kinds, dataset.reading.prefixed
        log = dataset if keep_records and dataset.records else None
        if kinds is None or kinds.guessed:
            return cls(dataset.reading.name, ids, np.zeros(len(ids), np.int32), (), dataset.relations, log=log)
        bare, is_typed_so = ids, bool(prefixed) and not dataset.reading.has_made_prefixes
        for kind in prefixed:
            bare = pc.if_else(pc.starts_with(ids, f"{kind}:"), pc.utf8_slice_codeunits(ids, len(kind) + 1), bare)
        return cls(dataset.reading.name, bare, kinds.codes, kinds.names, dataset.relations, is_typed_so, log)


def assemble(
    parts: list[Part], reading: Reading, aliases: dict[str, str], directed: bool, *, one_kind: bool
) -> Dataset:
    """The nodes go by kind and then by id, so that the same data gives the same graph however it was split up."""
    typed = [part for part in parts if part.kinds]
    parts = [part if part.kinds else _with_kinds_of(part, typed) for part in parts]
    parts = [replace(part, kinds=(UNTYPED,) * len(part.kinds)) for part in parts] if one_kind else parts
    names = sorted({kind for part in parts for kind in part.kinds})
    numbers, blocks = [np.full(len(part.ids), -1, np.int32) for part in parts], list[pa.Array]()
    for kind in names:
        rows = [np.flatnonzero(np.array([own == kind for own in part.kinds])[part.codes]) for part in parts]
        listed = [part.ids.take(own) for part, own in zip(parts, rows, strict=True)]
        ids, codes = _numbered(listed, _aliases_of(kind, aliases, names, reading.main_kind))
        for number, own, found in zip(numbers, rows, codes, strict=True):
            number[own] = np.where(found < 0, -1, found + sum(map(len, blocks)))
        blocks.append(ids)
    ids = pa.concat_arrays(blocks)
    if not len(ids):
        raise InputError(f"{reading.name} has no nodes. Check that it is the right one.")
    kinds = in_order(np.repeat(np.arange(len(names)), list(map(len, blocks))), names)
    if is_prefixed := bool(kinds) and (any(part.prefixed for part in parts) or len(number_ids(ids)[0]) < len(ids)):
        ids = pa.concat_arrays(
            [pc.utf8_replace_slice(own, 0, 0, f"{kind}:") for kind, own in zip(names, blocks, strict=True)]
        )
        main = f"{reading.main_kind}:"
        aliases = aliases | {
            main + old: main * (new != DROPPED) + new for old, new in aliases.items() if reading.main_kind
        }

    taken: set[str] = set()
    by_part = [
        [_named_apart(own.among(number), taken) for own in part.relations]
        for part, number in zip(parts, numbers, strict=True)
    ]
    relations = sorted((own for listed in by_part for own in listed), key=lambda own: own.name)
    records, summed = None, relations
    if (log := parts[0].log) and isinstance(log.records, LogRecords):
        beside = [own for listed in by_part[1:] for own in listed]
        records = log.records.within(ids, log.network.ids, numbers[0], beside)
        summed = [Relation("", *log.network.edges(), log.network.directed).among(numbers[0]), *beside]
    network = flattened(ids, summed, directed)
    if kinds is None and relations and not one_kind:
        kinds = find_kinds(network, None, lambda: standing_in(len(ids), relations))
    notes = [note for note in without_kind_notes(reading.notes) if not note.startswith("Relations: ")]
    reading = replace(reading, notes=list(dict.fromkeys(notes + relation_notes(relations))))
    reading.has_made_prefixes = is_prefixed and not any(part.prefixed for part in parts)
    reading.notes += [
        f"The kinds share ids, so nodes are written as {ids[0].as_py()!r} is, unless LABELS has them plain."
    ] * reading.has_made_prefixes
    if not (kinds or relations[1:] or any(own.columns or own.times is not None for own in relations)):
        relations = []
    return with_kinds(Dataset(network, None, records, aliases, reading, relations=tuple(relations)), kinds)


def _numbered(listed: list[pa.Array], aliases: dict[str, str]) -> tuple[pa.Array, list[Ints]]:
    ids, codes = number_ids(*(resolve_aliases(own.cast(pa.large_string()), aliases) for own in listed))
    ids, codes = sort_ids(ids, codes) if len(ids) else (ids, codes)
    if DROPPED in aliases.values() and (dropped := pc.index(ids, DROPPED).as_py()) >= 0:
        ids = pa.concat_arrays([ids[:dropped], ids[dropped + 1 :]])
        codes = [np.where(own == dropped, -1, own - (own > dropped)) for own in codes]
    return ids, codes


def _aliases_of(kind: str, aliases: dict[str, str], kinds: list[str], main: str | None) -> dict[str, str]:
    """Those written as kind:id, and plain ones. A plain number may be of any kind, so it counts for the main one."""
    is_main, prefix = len(kinds) == 1 or kind == main, f"{kind}:"
    return {
        old.removeprefix(prefix): new.removeprefix(prefix)
        for old, new in aliases.items()
        if is_main or not old.isdecimal()
    }


def _named_apart(relation: Relation, taken: set[str]) -> Relation:
    names = (relation.name, *(f"{relation.name} {count}" for count in range(2, len(taken) + 2)))
    taken.add(name := next(name for name in names if name not in taken))
    return replace(relation, name=name)


def _with_kinds_of(part: Part, typed: list[Part]) -> Part:
    """Each node is of the kind that has its id. The others are of the kind of those on their side of a relation."""
    names, ids = sorted({kind for other in typed for kind in other.kinds}), part.ids
    codes, has = np.full(len(ids), -1), np.zeros((len(names), len(ids)), bool)
    for code, kind in enumerate(names):
        is_written = pc.starts_with(part.ids, f"{kind}:")
        codes[np.asarray(is_written)] = code
        ids = pc.if_else(is_written, pc.utf8_slice_codeunits(part.ids, len(kind) + 1), ids)
        for other in typed:
            of_kind = other.ids.filter(np.array([own == kind for own in other.kinds])[other.codes])
            has[code] |= np.asarray(pc.is_in(part.ids, of_kind))
    sides = [np.unique(end) for relation in part.relations for end in (relation.source, relation.target)]
    for nodes in [*sides, np.arange(len(ids))] if names else ():
        counts, unsettled = has[:, nodes].sum(axis=1), nodes[codes[nodes] < 0]
        if not len(unsettled) or not counts.any():
            continue
        is_unique = has[:, unsettled].sum(axis=0) == 1
        if not (has[:, nodes].sum(axis=0) > 1).any():
            codes[unsettled[is_unique]] = has[:, unsettled[is_unique]].argmax(axis=0)
        elif len(rivals := np.flatnonzero(counts >= CLEAR_LEAD * counts.max())) > 1:
            raise InputError(
                f"{part.name}: cannot tell whether ids such as {examples(ids.take(nodes[:3]).to_pylist())} are of the "
                f"kind {' or '.join(repr(names[code]) for code in rivals)}. Write each as {names[rivals[0]]}:ID."
            )
        codes[unsettled[codes[unsettled] < 0]] = counts.argmax()
    return replace(part, ids=ids, codes=np.where(codes < 0, len(names), codes), kinds=(*names, UNTYPED))
