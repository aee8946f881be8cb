"""The counts of `records.counts`, made without a join.

A join writes out every pair of every document before it groups them. Here each entity in turn visits its documents
and adds to one array of counters, which stays in the cache; only pairs that pass the minimum are ever stored.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.jit import kernel, prefetch
from nodelabel.core.threads import row_blocks, thread_map
from nodelabel.records.counts import Counts, Half, Limits
from nodelabel.records.mentions import Mentions
from nodelabel.records.protocol import Engine

_LOOK_AHEAD = 12
_ROWS_PER_CALL = 1 << 16


def count_in_memory(engine: Engine, mentions: Mentions, limits: Limits, half: Half = None) -> Counts:
    """Entities are given by their numbers. Tags and entities are numbered together as items, tags first."""
    tags, size = len(mentions.tags), len(mentions.tags) + len(mentions.entities)
    used = np.full(len(mentions.documents), half is None)
    if half is not None:
        used[np.asarray(pc.sort_indices(mentions.documents))[half::2]] = True
    totals = np.zeros(size, np.int64)
    items, ends = _by_document(mentions)
    length, documents = _tidy(items, ends, used, tags, limits.max_entities, np.full(size, -1, np.int32), totals)

    frequent = (totals >= limits.min_mentions) & (np.arange(size) >= tags)
    starts = np.concatenate([[0], np.cumsum(totals * frequent)])
    places = np.empty(starts[-1], np.uint32 if length < 1 << 32 else np.int64)
    _find_places(items[:length], frequent, starts[:-1].copy(), places)
    least = np.where(frequent, limits.min_cooccurrence, np.iinfo(np.int32).max).astype(np.int32)
    least[:tags] = limits.min_tagged

    def count(block: tuple[int, int]) -> list[Ints]:
        first, stop = block
        parts: list[Ints] = []
        counters, touched = np.zeros(size, np.int32), np.empty(size + 1, np.int32)
        found = np.empty((size + _ROWS_PER_CALL, 3), np.int32)
        while first < stop:
            first, rows = _count_joint(first, stop, starts, places, items, least, counters, touched, found)
            parts.append(found[:rows].copy())
        return parts

    parts = [part for block in thread_map(count, row_blocks(starts)) for part in block]
    lower, entity, joint = np.concatenate([np.empty((0, 3), np.int32), *parts]).T
    entity, is_tag, kept = entity - tags, lower < tags, np.flatnonzero(frequent[tags:]).astype(np.int32)
    tables = [
        {"entity": kept, "documents": totals[tags + kept]},
        {"source": lower[~is_tag] - tags, "target": entity[~is_tag], "joint": joint[~is_tag]},
        {"tag": mentions.tags.filter(totals[:tags] > 0), "tagged": totals[:tags][totals[:tags] > 0]},
        {"entity": entity[is_tag], "tag": mentions.tags.take(lower[is_tag]), "joint": joint[is_tag]},
    ]
    frames = [engine.frame(pa.table(table)) for table in tables]
    return Counts(documents, int(used.sum()) - documents, int(np.count_nonzero(totals[tags:])), *frames)


def _by_document(mentions: Mentions) -> tuple[Ints, Ints]:
    """Each document's items, tags first, after one spare place; and where each document ends."""
    parts = [(mentions.tagged_document, mentions.tag, 0), (mentions.document, mentions.entity, len(mentions.tags))]
    parts = [
        (np.require(rows, np.int32, ["C", "W"]), np.require(codes, np.int32, ["C", "W"]), at)
        for rows, codes, at in parts
    ]
    sizes = np.ones(len(mentions.documents), np.int64)
    for part in parts:
        _deal(*part, sizes, np.empty(0, np.int32))
    cursors, items = sizes.cumsum() - sizes + 1, np.empty(sizes.sum(), np.int32)
    for part in parts:
        _deal(*part, cursors, items)
    return items, cursors


@kernel
def _deal(document: Ints, code: Ints, offset: int, cursors: Ints, items: Ints) -> None:
    """Write each item at its document's cursor. With empty `items`, only advance the cursors, which counts."""
    for row in range(len(document)):
        if len(items):
            items[cursors[document[row]]] = code[row] + offset
        cursors[document[row]] += 1


@kernel
def _tidy(items: Ints, ends: Ints, used: Bools, tags: int, most: int, seen_in: Ints, totals: Ints) -> tuple[int, int]:
    """Rewrite each kept document as -1, its distinct tags, and its distinct entities in order, and count them all.

    Return the new length of `items` and the number of documents kept.
    """
    length = kept = 0
    for document in range(len(ends)):
        if not used[document]:
            continue
        stop, entities = length + 1, 0
        for place in range((ends[document - 1] if document else 0) + 1, ends[document]):
            item = items[place]
            if seen_in[item] != document:
                seen_in[item], items[stop] = document, item
                stop += 1
                entities += item >= tags
        if entities > most:
            continue
        items[length] = -1
        for place in range(length + 1, stop):
            item, slot = items[place], place
            totals[item] += 1
            while item >= tags and items[slot - 1] > item:
                items[slot] = items[slot - 1]
                slot -= 1
            items[slot] = item
        length, kept = stop, kept + 1
    return length, kept


@kernel
def _find_places(items: Ints, wanted: Bools, cursors: Ints, places: Ints) -> None:
    for place in range(len(items)):
        item = items[place]
        if item >= 0 and wanted[item]:
            places[cursors[item]] = place
            cursors[item] += 1


@kernel
def _count_joint(
    first: int,
    stop: int,
    starts: Ints,
    places: Ints,
    items: Ints,
    least: Ints,
    counters: Ints,
    touched: Ints,
    found: Ints,
) -> tuple[int, int]:
    """Write (lower item, entity, joint count) rows until `found` may fill. Return the next entity and the rows."""
    rows = 0
    while first < stop and rows + len(counters) <= len(found):
        distinct = 0
        for entry in range(starts[first], starts[first + 1]):
            prefetch(items, np.int64(places[min(entry + _LOOK_AHEAD, len(places) - 1)]) - 1)
            place = np.int64(places[entry]) - 1
            while items[place] >= 0:
                item = items[place]
                touched[distinct] = item
                distinct += counters[item] == 0
                counters[item] += 1
                place -= 1
        for index in range(distinct):
            item = touched[index]
            if counters[item] >= least[item]:
                found[rows, 0], found[rows, 1], found[rows, 2] = item, first, counters[item]
                rows += 1
            counters[item] = 0
        first += 1
    return first, rows
