"""Small simulated data for each kind of target."""

from dataclasses import replace
from functools import cache

import numpy as np

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.graph import Kinds, Relation
from nodelabel.core.labels import Known, Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.dataset.dataset import Dataset, Reading

DAY = 86_400_000_000
START = 19_723 * DAY  # 2024-01-01


@cache
def untimed(kind, size=300, known=0.6, prefix=""):
    """A dataset, and the "sets" or "numbers" of a share of its nodes. Both follow the nodes' communities."""
    made, rng = simulate.network(size, 6 * size, 4, homophily=0.85), np.random.default_rng(1)
    nodes = np.sort(rng.permutation(size)[: round(known * size)])
    codes, dataset = made.truth.codes[nodes], Dataset(made.network)
    if kind == "numbers":
        return dataset, Values(nodes, np.exp(7 + 0.6 * codes + rng.normal(0, 0.25, len(nodes))).round())
    chances = 0.04 + 0.9 * np.eye(4, 5) + np.outer([0.6, 0.4, 0, 0], np.eye(5)[4])
    names = tuple(prefix + name for name in ("art", "law", "sport", "trade", "travel"))
    member = rng.random((len(nodes), 5)) < chances[codes]
    member[np.arange(len(nodes)), codes] |= ~member.any(axis=1)
    return dataset, LabelSets(nodes, member, names)


@cache
def timed(kind, size=60, weeks=20, prefix=""):
    """Each week, every node has "classes", "sets" or "numbers" that follow its payments. The last two are asked for."""
    rng = np.random.default_rng(2)
    risk, count = rng.normal(size=size), 3 * size * weeks
    source, times = rng.integers(size, size=count), START + np.sort(rng.integers(7 * weeks * DAY, size=count))
    target = (source + rng.integers(1, 6, count)) % size
    payments = Relation(
        "payments", source, target, None, True, times, {"amount": risk[source] + rng.normal(size=count)}
    )
    network = nl.Network.from_edges([f"{prefix}n{node}" for node in range(size)], source, target, directed=True)
    nodes, when = np.tile(np.arange(size), weeks), START + 7 * DAY * np.repeat(np.arange(1, weeks + 1), size)
    level = risk[nodes] + 0.5 * rng.normal(size=len(nodes))
    names = (f"{prefix}good", f"{prefix}late")
    labels = {
        "classes": Labels(nodes, (level > 0.3).astype(np.int64), names, times=when),
        "sets": LabelSets(nodes, np.column_stack([level < 0.8, level > -0.3]), names, times=when),
        "numbers": Values(nodes, (50 + 10 * level).round(1), times=when),
    }[kind]
    asked = Known(nodes[-2 * size :], times=when[-2 * size :])
    return Dataset(network, relations=(payments,), reading=Reading(asked=asked)), labels[: -2 * size]


@cache
def customers(size=200):
    """Customers who use devices and buy at shops. Half of the customers have a label."""
    rng, others = np.random.default_rng(3), size // 5
    fraud = rng.random(size) < 0.3
    relations = []
    for place, name in enumerate(("uses", "buys at")):
        source = np.repeat(np.arange(size), 2)
        side = np.where(rng.random(2 * size) < 0.9, fraud[source], ~fraud[source])
        relations.append(
            Relation(name, source, size + place * others + 2 * rng.integers(others // 2, size=2 * size) + side)
        )
    kinds = Kinds(np.repeat([0, 1, 2], [size, others, others]), ("customer", "device", "shop"))
    ids = [f"{kinds.names[code]}:{node}" for node, code in enumerate(kinds.codes)]
    network = nl.Network.from_edges(ids, *np.hstack([(own.source, own.target) for own in relations]))
    labels = Labels(np.arange(size // 2), fraud[: size // 2].astype(np.int64), ("honest", "fraud"))
    return replace(Dataset(network), kinds=kinds, relations=tuple(relations)), labels
