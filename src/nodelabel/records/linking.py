"""From counts to a labelled network, step by step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.network import Network
from nodelabel.records.cooccurrence import (
    chi_squared_threshold,
    pair_count,
    significant_pairs,
    thin,
    unlikely_by_chance,
)
from nodelabel.records.counts import Counts, Half, Limits
from nodelabel.records.protocol import Engine
from nodelabel.records.tags import LOCATION, TOPIC, split_tags
from nodelabel.records.thresholds import ENOUGH_NODES, MAIN_COMPONENT, SMALL_CORPUS, WORTHWHILE, Settings
from nodelabel.records.topic_odds import significant_tags


@dataclass(frozen=True)
class Step:
    step: str
    nodes: int
    edges: int


@dataclass(frozen=True)
class Funnel:
    """How much each step kept. The thresholds are of chi-squared, before and after the degree filter."""

    documents: int
    crowded_documents: int
    entities: int
    frequent_entities: int
    frequent_pairs: int
    threshold: float
    final_threshold: float
    steps: list[Step]


@dataclass(frozen=True, eq=False)
class Linked:
    edges: pa.Table  # source, target, weight
    nodes: pa.Table  # node, documents, degree
    strongest: dict[str, pa.Table]  # for each kind of tag, node and label: the strongest of each node that has one
    topics: pa.Table  # node, label: every significant topic of each node, the strongest first
    associations: pa.Table  # node, kind, tag, documents, log_odds, score; also for entities outside the network
    links: pa.Table  # source, target, documents, chi_squared: all significant pairs, before the degree filter
    settings: Settings  # as they were chosen
    funnel: Funnel


@dataclass(frozen=True, eq=False)
class _Pairs:
    """The significant pairs under some settings, and which of them each later step keeps."""

    settings: Settings
    counts: Counts
    threshold: float
    nodes: pa.Table  # node, documents, degree; of all frequent entities
    source: Ints
    target: Ints
    joint: Ints
    strength: Floats
    thinned: Bools
    kept: Bools

    def size(self, kept: Bools) -> int:
        return _linked_nodes(self.source[kept], self.target[kept])


def link(
    engine: Engine, count: Callable[[Limits, Half], Counts], settings: Settings, names: pa.Array | None = None
) -> Linked:
    """`count` counts some or all of the documents. Where it gives entities as numbers, `names` spells them."""
    count = cache(count)
    half_for_links: Half = 0 if settings.disjoint_labels else None
    pairs = _pairs(engine, count(settings.limits, half_for_links), settings, names)
    for looser in settings.looser_for_links():
        if pairs.size(pairs.kept) >= ENOUGH_NODES or pairs.counts.documents > SMALL_CORPUS:
            break
        more = _pairs(engine, count(looser.limits, half_for_links), looser, names)
        if more.size(more.kept) > WORTHWHILE * pairs.size(pairs.kept):
            pairs = more
    settings, nodes = pairs.settings, pairs.nodes.filter(pc.field("degree") > 0)
    tag_counts = count(settings.limits, 1 if settings.disjoint_labels else None)
    tags = engine.collect(tag_counts.tags)["tag"].to_pylist()
    settings, associations = _labelling(engine, tag_counts, tags, settings, names, nodes["node"])

    kinds = dict.fromkeys([TOPIC, LOCATION, *sorted({tag.partition(":")[0] for tag in tags})])
    labels = {kind: _labels(associations, kind, nodes["node"]) for kind in kinds}
    weight = {"log": np.log(pairs.strength), "chi-squared": pairs.strength, "count": pairs.joint}[settings.weights]
    ends = {"source": pairs.nodes["node"].take(pairs.source), "target": pairs.nodes["node"].take(pairs.target)}
    return Linked(
        pa.table(ends | {"weight": weight}).filter(pairs.kept),
        nodes,
        {kind: _first_of_each(rows, nodes["node"]) for kind, rows in labels.items()},
        labels[TOPIC],
        associations,
        pa.table(ends | {"documents": pairs.joint.astype(np.int64), "chi_squared": pairs.strength}),
        settings,
        _funnel(engine, pairs),
    )


def _pairs(engine: Engine, counts: Counts, settings: Settings, names: pa.Array | None) -> _Pairs:
    entities = engine.collect(counts.entities).sort_by("entity")
    known = entities["entity"].combine_chunks()
    ids = known if names is None else names.take(known)
    threshold = chi_squared_threshold(settings.link_p, len(ids) if settings.bonferroni else None)
    rows = engine.collect(significant_pairs(counts, threshold))
    source, target = (np.asarray(pc.index_in(rows[end], known)) for end in ("source", "target"))
    order = np.argsort(source.astype(np.int64) * len(ids) + target)
    if "min_cooccurrence" in settings.chosen:
        totals, tests = entities["documents"].to_numpy(), pair_count(len(ids)) if settings.bonferroni else 1
        margins = totals[source], totals[target], counts.documents
        order = order[unlikely_by_chance(rows["joint"].to_numpy(), *margins, settings.link_p / tests)[order]]
    source, target = source[order], target[order]
    joint, strength = (rows[name].to_numpy()[order] for name in ("joint", "chi_squared"))

    kept = thinned = thin(source, target, strength, settings.target_degree)
    if not settings.all_components:
        largest = _in_largest_component(ids, source, target, thinned)
        in_largest, in_all = (_linked_nodes(source[part], target[part]) for part in (largest, thinned))
        settings = settings.choosing(all_components=in_largest < MAIN_COMPONENT * in_all)
        kept = thinned if settings.all_components else largest
    degrees = _degrees(source[kept], target[kept], len(ids))
    nodes = pa.table({"node": ids, "documents": entities["documents"], "degree": degrees})
    return _Pairs(settings, counts, threshold, nodes, source, target, joint, strength, thinned, kept)


def _funnel(engine: Engine, pairs: _Pairs) -> Funnel:
    counts, thinned = pairs.counts, pairs.thinned
    steps = {"significant": np.ones_like(thinned), "thinned": thinned, "connected": pairs.kept}
    was_thinned = thinned.any() and not thinned.all()
    return Funnel(
        documents=counts.documents,
        crowded_documents=counts.crowded,
        entities=counts.distinct_entities,
        frequent_entities=pairs.nodes.num_rows,
        frequent_pairs=engine.collect(counts.pairs.select(nw.len()))[0][0].as_py(),
        threshold=pairs.threshold,
        final_threshold=float(pairs.strength[thinned].min()) if was_thinned else pairs.threshold,
        steps=[Step(name, pairs.size(kept), int(kept.sum())) for name, kept in steps.items()],
    )


def _degrees(source: Ints, target: Ints, size: int) -> Ints:
    return np.bincount(source, minlength=size) + np.bincount(target, minlength=size)


def _linked_nodes(source: Ints, target: Ints) -> int:
    return int(np.count_nonzero(np.bincount(np.concatenate([source, target]))))


def _in_largest_component(ids: pa.Array, source: Ints, target: Ints, kept: Bools) -> Bools:
    if not kept.any():
        return kept
    component = Network.from_edges(ids, source[kept], target[kept]).components
    return kept & (component[source] == np.bincount(component).argmax())


def _labelling(
    engine: Engine, counts: Counts, tags: list[str], settings: Settings, names: pa.Array | None, nodes: pa.ChunkedArray
) -> tuple[Settings, pa.Table]:
    """The strictest level that gives half of the nodes a topic, or else the first; and the associations at it."""
    topics = [tag for tag in tags if tag.startswith(f"{TOPIC}:")]
    wanted = topics if settings.topics is None else _chosen_topics(topics, settings.topics)
    tried = []
    for level in (settings, *settings.looser_for_labels(len(wanted))):
        rows = _associations(engine, counts, level.label_p, set(topics) - set(wanted), names)
        if 2 * len(_labels(rows, TOPIC, nodes)["node"].unique()) >= len(nodes):
            return level, rows
        tried.append(rows)
    return settings, tried[0]


def _associations(engine: Engine, counts: Counts, p: float, unwanted: set[str], names: pa.Array | None) -> pa.Table:
    rows = engine.collect(significant_tags(counts, p))
    rows = rows.filter(pc.invert(pc.is_in(rows["tag"], pa.array(unwanted, rows["tag"].type))))
    parts = pc.split_pattern(rows["tag"], ":", max_splits=1)
    table = {
        "node": rows["entity"] if names is None else names.take(rows["entity"]),
        "kind": pc.list_element(parts, 0),
        "tag": pc.list_element(parts, 1),
        "documents": rows["joint"].cast(pa.int64()),
        "log_odds": rows["log_odds"],
        "score": rows["score"],
    }
    order = [("node", "ascending"), ("kind", "descending"), ("score", "descending"), ("tag", "ascending")]
    return pa.table(table).sort_by(order)


def _chosen_topics(tags: list[str], topics: str | Sequence[str]) -> list[str]:
    present = {tag.partition(":")[2].casefold(): tag for tag in sorted(tags)}
    asked = split_tags(topics) if isinstance(topics, str) else [str(topic) for topic in topics]
    if (absent := [topic for topic in asked if topic.casefold() not in present]) or not asked:
        raise InputError(
            f"`topics`: no document has the topic {examples(absent)}. Choose from {examples(present, 20)}."
        )
    return [present[topic.casefold()] for topic in asked]


def _labels(associations: pa.Table, kind: str, nodes: pa.ChunkedArray) -> pa.Table:
    rows = associations.filter(pc.field("kind") == kind).select(["node", "tag"]).rename_columns(["node", "label"])
    return rows.filter(pc.is_in(rows["node"], nodes.cast(rows["node"].type).combine_chunks()))


def _first_of_each(labels: pa.Table, nodes: pa.ChunkedArray) -> pa.Table:
    return labels.take(pc.index_in(nodes.cast(labels["node"].type), labels["node"].combine_chunks()).drop_null())
