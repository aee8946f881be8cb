"""Labels and columns along each short path of relations, so that the heads can weigh the paths apart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats
from nodelabel.core.errors import counted
from nodelabel.core.graph import Features, Graph
from nodelabel.core.wording import tally
from nodelabel.heads.table import Regime
from nodelabel.sources.contacts import leaning
from nodelabel.sources.forms import shares, total, unchanged
from nodelabel.sources.paths import Route, Step, is_shared, path_name, routes_between, steps_of
from nodelabel.sources.profile import attribute_columns, commonest_levels
from nodelabel.sources.source import Case, Source, Spread, Task
from nodelabel.sources.tallies import tallied
from nodelabel.sources.visible import Visible
from nodelabel.validation.normal_scores import normal_scores

PSEUDO_LABELS = 2
MOST_CARRIED, MOST_COLUMNS = 32, 192


@dataclass(frozen=True, eq=False)
class LabelsAlongPaths(Source):
    routes: tuple[Route, ...] = ()

    def fit(self, task: Task, rng: np.random.Generator) -> LabelsAlongPaths | None:
        cohort = task.graph.same_kind_as(task.target.nodes)
        routes = routes_between(task.graph, cohort, cohort) if task.graph.relations else []
        return LabelsAlongPaths(tuple(routes)) if routes else None

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread | str, Floats]]:
        """Labels add up on the way to the middle of a path, and their lift there is averaged on the way back.

        So a shop with a thousand labels gives a surer rate than a device with one, but no more weight.
        """
        prior = shares(visible.counts)

        @cache
        def summed(steps: tuple[Step, ...]) -> Floats:
            return steps[0].matrix @ summed(steps[1:]) if steps else visible.mass

        for route, steps in self._paths(graph):
            middle = len(steps) // 2
            mass = visible.by_fold(summed(tuple(steps[middle:])))
            count = total(mass)
            logits = np.log((mass + PSEUDO_LABELS * prior) / ((count + PSEUDO_LABELS) * prior))
            carried = np.concatenate([logits, count], axis=2).reshape(len(mass), -1)
            for step in reversed(steps[:middle]):
                carried = step.average(carried)
            yield _signal(route, path_name(steps), len(self.routes)), visible.by_fold(carried)[:, :, :-1]
            yield f"labels by {', '.join(route)}", visible.by_fold(carried)[:, :, -1]

    def cite(self, case: Case) -> pa.Array | None:
        graph = case.task.graph
        steps = next((steps for _, steps in self._paths(graph) if path_name(steps) == case.topic.name), None)
        if steps is None:
            return None
        shared, noun = steps[0].noun or "", steps[-1].noun or "node"

        def sentence(agreeing: int, name: str, labelled: int, links: int) -> str:
            if len(steps) == 1:
                return f"by {steps[0].name}, {tally(agreeing, labelled, name)}"
            if is_shared(steps) and links == 1:
                nodes = f"{counted(agreeing, noun + 's')} that {'is' if agreeing == 1 else 'are'} {name}"
                return (
                    f"shares {'an' if shared[:1].lower() in 'aeio' else 'a'} {shared} with {nodes}"
                    + f", of {labelled:,} labelled" * (labelled > agreeing)
                )
            share = f"{agreeing:,} of them " * (agreeing < labelled)
            return f"by {case.topic.name}, it has {counted(labelled, 'paths')} to labelled {noun}s, {share}{name}"

        return tallied(case, [step.matrix for step in steps], sentence)

    def _paths(self, graph: Graph) -> Iterator[tuple[Route, list[Step]]]:
        steps = steps_of(graph)
        return ((route, [steps[name] for name in route]) for route in self.routes)


@cache
def _signal(route: Route, name: str, routes: int) -> Spread:
    topic, mean = leaning(name, f"labels by {name.replace('{', '{{').replace('}', '}}')}"), 0.5 / routes
    return Spread(
        f"path {', '.join(route)}",
        topic,
        mean,
        0.5,
        True,
        dict.fromkeys((Regime.HOMOPHILY, Regime.SHARED_CONTACTS), mean),
        form=unchanged,
    )


@dataclass(frozen=True, eq=False)
class ColumnsAlongPaths(Source):
    """Each node's links and their amounts in each relation, and the means of those and of attributes along paths."""

    routes: tuple[Route, ...] = ()
    names: tuple[str, ...] = ()

    def fit(self, task: Task, rng: np.random.Generator) -> ColumnsAlongPaths | None:
        graph = task.graph
        if not graph.relations:
            return None
        routes = tuple(routes_between(graph, graph.same_kind_as(task.target.nodes), np.ones(graph.size, bool), 2))
        columns, rows = _along(graph, routes, task), slice(len(task.folds.hidden))
        values = np.nan_to_num(columns.values[rows], nan=-1e30)
        varied = {
            values[:, place].tobytes(): name
            for place, name in reversed([*enumerate(columns.names)])
            if np.ptp(values[:, place])
        }
        return ColumnsAlongPaths(
            routes, tuple(name for name in columns.names if name in varied.values())[:MOST_COLUMNS]
        )

    def transform(self, task: Task) -> Iterator[Features]:
        yield _along(task.graph, self.routes, task).take(np.arange(len(task.rows)), self.names)


def _along(graph: Graph, routes: tuple[Route, ...], task: Task) -> Features:
    steps, nodes = steps_of(graph), task.rows.nodes
    links = graph.cached(_links, lambda: _links(graph))
    attributes = attribute_columns(graph, commonest_levels(graph))
    parts = [links.take(nodes, links.names)]
    carried = Features.joined(
        [own.take(np.arange(graph.size), own.names[:MOST_CARRIED]) for own in (attributes, links)]
    )
    scores = normal_scores(carried.values)
    for route in routes:
        values = scores
        for name in route[:0:-1]:
            values = steps[name].average(values)
        first = steps[route[0]].matrix.among(nodes, np.arange(graph.size))
        means = first @ values / np.where(first.strengths > 0, first.strengths, np.nan).astype(np.float32)[:, None]
        parts.append(Features.unworded(means, [f"{name} by {', '.join(route)}" for name in carried.names]))
    return Features.joined(parts)


def _links(graph: Graph) -> Features:
    columns: dict[str, tuple[Floats, str, str]] = {}
    for name, step in steps_of(graph).items():
        what = f"{step.noun}s" if step.noun else f"links by {name}"
        columns[f"links by {name}"] = step.matrix.degrees.astype(float), f"has few {what}", f"has many {what}"
    for relation in graph.relations:
        for column, values in relation.columns.items():
            filled = ~np.isnan(values)
            ends = {"out": relation.source[filled], "in": relation.target[filled]}
            for way, nodes in (
                ends.items() if f"{relation.name} (in)" in steps_of(graph) else [("", np.append(*ends.values()))]
            ):
                count = np.bincount(nodes, minlength=graph.size)
                mean = np.bincount(nodes, np.resize(values[filled], len(nodes)), graph.size) / np.where(
                    count, count, np.nan
                )
                name = f"mean {column} in {relation.name}" + f" ({way})" * bool(way)
                columns[name] = mean, f"has a low {name}", f"has a high {name}"
    values = np.column_stack([values for values, _, _ in columns.values()])
    return Features(values, tuple(columns), tuple((low, high) for _, low, high in columns.values()))
