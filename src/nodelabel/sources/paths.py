"""Short paths of relations, such as customer to device to customer. They pass through the shared node."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Bools, Floats
from nodelabel.core.graph import Graph, Relation
from nodelabel.sources.ties import as_column, log_weighted

MOST_PATHS, MOST_GROWING, LONGEST = 16, 48, 4
LEAST_REACH = 0.005  # the share of the labelled kind that a path must serve
Route = tuple[str, ...]  # the names of a path's steps, from the node outwards


@dataclass(frozen=True, eq=False)
class Step:
    """One relation, followed one way. Row i of `matrix` holds the nodes that i reaches."""

    relation: str
    way: str  # "out", "in", or empty where the relation has no direction
    matrix: Adjacency
    noun: str | None  # the kind of node that it leads to, where it joins two kinds

    @property
    def name(self) -> str:
        return f"{self.relation} ({self.way})" if self.way else self.relation

    def average(self, values: Floats) -> Floats:
        total = self.matrix @ values
        total /= as_column(np.maximum(self.matrix.strengths, 1e-9))
        return total


def steps_of(graph: Graph) -> dict[str, Step]:
    def compute() -> dict[str, Step]:
        return {step.name: step for relation in graph.relations for step in _steps(graph, relation)}

    return graph.cached(Step, compute)


def _steps(graph: Graph, relation: Relation) -> Iterator[Step]:
    ends = relation.source, relation.target
    is_source, is_target = (np.bincount(end, minlength=graph.size) > 0 for end in ends)
    kinds = [set(np.unique(graph.kinds.codes[marked])) if graph.kinds else {0} for marked in (is_source, is_target)]
    two_kinds = not kinds[0] & kinds[1]
    if not (relation.directed or two_kinds):
        yield Step(
            relation.name,
            "",
            log_weighted(Adjacency.from_edges(graph.size, *ends, relation.weight, symmetric=True)),
            None,
        )
        return
    for way, (near, far), reached in (("out", ends, kinds[1]), ("in", ends[::-1], kinds[0])):
        matrix = log_weighted(Adjacency.from_edges(graph.size, near, far, relation.weight, symmetric=False))
        noun = graph.kinds.names[reached.pop()] if graph.kinds and two_kinds and len(reached) == 1 else None
        yield Step(relation.name, way, matrix, noun)


def routes_between(graph: Graph, starts: Bools, ends: Bools, longest: int = LONGEST) -> list[Route]:
    """The paths from some nodes to others: the shortest first, and among those the ones that serve the most nodes.

    A path of more than two steps may not pass through the first kind, where shorter ones already join up.
    """
    steps, found = steps_of(graph), []
    growing: list[tuple[Route, Floats]] = [((), ends.astype(np.float32))]
    for length in range(1, longest + 1):
        grown = []
        for route, reach in growing:
            for name, step in steps.items():
                if len(step.matrix.indices) and (reached := np.sign(step.matrix @ reach)).any():
                    grown.append(((name, *route), reached))
        shares = [(-reach[starts].mean(), route) for route, reach in grown]
        found += [route for share, route in sorted(shares) if -share >= LEAST_REACH]
        if len(found) >= MOST_PATHS:
            break
        growing = [(route, reach if length == 1 else reach * ~starts) for route, reach in grown]
        growing = sorted((pair for pair in growing if pair[1].any()), key=lambda pair: -pair[1].sum())[:MOST_GROWING]
    return found[:MOST_PATHS]


def is_shared(steps: list[Step]) -> bool:
    """Whether the path goes out to a node of another kind and comes back the same way."""
    return len(steps) == 2 and bool(steps[0].noun) and steps[0].relation == steps[1].relation


def path_name(steps: list[Step]) -> str:
    return f"shared {steps[0].noun}" if is_shared(steps) else ", then ".join(step.noun or step.name for step in steps)
