"""From counts to a labelled network, step by step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.network import Network
from nodelabel.records.cooccurrence import chi_squared_threshold, significant_pairs, thin
from nodelabel.records.counts import Counts, Half, Limits
from nodelabel.records.engine import Engine
from nodelabel.records.tags import LOCATION, TOPIC, split_tags
from nodelabel.records.topic_odds import significant_tags

WEIGHTS = ("log", "chi-squared", "count")
LARGEST_P = 0.25  # keeps the threshold above 1, and so the log weights above 0


@dataclass(frozen=True)
class Settings:
    """Each is also a command-line option, with hyphens for underscores."""

    min_mentions: int = 5
    min_cooccurrence: int = 5
    min_tagged: int = 3
    max_entities: int = 200
    link_p: float = 0.01
    label_p: float = 0.001
    bonferroni: bool = True
    target_degree: float = 1.4
    all_components: bool = False
    weights: str = "log"
    topics: str | Sequence[str] | None = None
    disjoint_labels: bool = False

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(Limits)):
            value = getattr(self, name)
            self._need(name, isinstance(value, int | np.integer) and 1 <= value < 2**31, "a whole number above 0")
        for name in ("link_p", "label_p"):
            value = getattr(self, name)
            self._need(name, isinstance(value, float) and 1e-200 <= value <= LARGEST_P, "a p-value such as 0.01")
        degree = self.target_degree
        self._need(
            "target_degree", isinstance(degree, int | float) and degree > 0, "a number above 0, or inf for no filter"
        )
        self._need("weights", self.weights in WEIGHTS, f"one of {', '.join(WEIGHTS)}")

    def _need(self, name: str, is_met: object, wanted: str) -> None:
        if not is_met:
            raise InputError(f"--{name.replace('_', '-')} is {getattr(self, name)!r}. Give {wanted}.")

    @property
    def limits(self) -> Limits:
        return Limits(self.min_mentions, self.min_cooccurrence, self.min_tagged, self.max_entities)


@dataclass(frozen=True, eq=False)
class Linked:
    edges: pa.Table  # source, target, weight
    nodes: pa.Table  # node, documents, degree
    labels: pa.Table  # node, label: the strongest topic of each node that has one
    locations: pa.Table  # the same for locations
    associations: pa.Table  # node, kind, tag, documents, log_odds, score; also for entities outside the network
    links: pa.Table  # source, target, documents, chi_squared: all significant pairs, before the degree filter
    facts: dict[str, Any]


def link(engine: Engine, count: Callable[[Half], Counts], settings: Settings, names: pa.Array | None = None) -> Linked:
    """`count` counts some or all of the documents. Where it gives entities as numbers, `names` spells them."""
    counts = count(0 if settings.disjoint_labels else None)
    entities = engine.collect(counts.entities).sort_by("entity")
    known = entities["entity"].combine_chunks()
    ids = known if names is None else names.take(known)
    threshold = chi_squared_threshold(settings.link_p, len(ids) if settings.bonferroni else None)
    pairs = engine.collect(significant_pairs(counts, threshold))
    source, target = (np.asarray(pc.index_in(pairs[end], known)) for end in ("source", "target"))
    order = np.argsort(source.astype(np.int64) * len(ids) + target)
    source, target = source[order], target[order]
    joint, strength = (pairs[name].to_numpy()[order] for name in ("joint", "chi_squared"))

    def step(name: str, kept: Bools) -> dict[str, Any]:
        nodes = int(np.count_nonzero(_degrees(source[kept], target[kept], len(ids))))
        return {"step": name, "nodes": nodes, "edges": int(kept.sum())}

    thinned = thin(source, target, strength, settings.target_degree)
    kept = thinned if settings.all_components else _in_largest_component(ids, source, target, thinned)
    degrees = _degrees(source[kept], target[kept], len(ids))
    nodes = pa.table({"node": ids, "documents": entities["documents"], "degree": degrees}).filter(degrees > 0)
    weight = {"log": np.log(strength), "chi-squared": strength, "count": joint}[settings.weights]
    ends = {"source": ids.take(source), "target": ids.take(target)}
    associations = _associations(engine, count(1) if settings.disjoint_labels else counts, settings, names)
    facts = {
        "documents": counts.documents,
        "crowded_documents": counts.crowded,
        "entities": counts.distinct_entities,
        "frequent_entities": len(ids),
        "frequent_pairs": engine.collect(counts.pairs.select(nw.len()))[0][0].as_py(),
        "threshold": threshold,
        "final_threshold": float(strength[thinned].min()) if thinned.any() and not thinned.all() else threshold,
        "steps": [step("significant", np.ones_like(kept)), step("thinned", thinned), step("connected", kept)],
    }
    return Linked(
        pa.table(ends | {"weight": weight}).filter(kept),
        nodes,
        _strongest(associations, TOPIC, nodes["node"]),
        _strongest(associations, LOCATION, nodes["node"]),
        associations,
        pa.table(ends | {"documents": joint.astype(np.int64), "chi_squared": strength}),
        facts,
    )


def _degrees(source: Ints, target: Ints, size: int) -> Ints:
    return np.bincount(source, minlength=size) + np.bincount(target, minlength=size)


def _in_largest_component(ids: pa.Array, source: Ints, target: Ints, kept: Bools) -> Bools:
    if not kept.any():
        return kept
    component = Network.from_edges(ids, source[kept], target[kept]).components
    return kept & (component[source] == np.bincount(component).argmax())


def _associations(engine: Engine, counts: Counts, settings: Settings, names: pa.Array | None) -> pa.Table:
    rows = engine.collect(significant_tags(counts, settings.label_p))
    if settings.topics is not None:
        wanted = _chosen_topics(engine.collect(counts.tags)["tag"].to_pylist(), settings.topics)
        rows = rows.filter(pc.or_(pc.is_in(rows["tag"], pa.array(wanted)), pc.starts_with(rows["tag"], LOCATION)))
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
    present = {tag.partition(":")[2].casefold(): tag for tag in sorted(tags) if tag.startswith(TOPIC)}
    asked = split_tags(topics) if isinstance(topics, str) else [str(topic) for topic in topics]
    if (absent := [topic for topic in asked if topic.casefold() not in present]) or not asked:
        raise InputError(
            f"`topics`: no document has the topic {examples(absent)}. Choose from {examples(present, 20)}."
        )
    return [present[topic.casefold()] for topic in asked]


def _strongest(associations: pa.Table, kind: str, nodes: pa.ChunkedArray) -> pa.Table:
    rows = associations.filter(pc.field("kind") == kind)
    first = pc.index_in(nodes.cast(rows["node"].type), rows["node"].combine_chunks()).drop_null()
    return rows.take(first).select(["node", "tag"]).rename_columns(["node", "label"])
