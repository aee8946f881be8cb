"""Plain columns about each node, for the trees and for reasons: its place, its activity and its attributes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import as_matrix
from nodelabel.core.columns import Category, Numeric
from nodelabel.core.graph import Features, Graph
from nodelabel.graph.structure import structural_features
from nodelabel.heads.table import Basis, Topic
from nodelabel.sources.source import Source, Task
from nodelabel.sources.ties import Ties
from nodelabel.validation.normal_scores import normal_scores

MOST_LEVELS = 32  # of all categories together. Rarer ones count as words
MOST_AVERAGED = 64
MOST_CELLS = 64_000_000  # of measurements. Further ones count only through their leading directions
PROFILE = Topic("own profile", Basis.PROFILE, "its profile is typical of {}")
Levels = tuple[tuple[str, str], ...]  # each a column and one of its values


@dataclass(frozen=True, eq=False)
class Profile(Source):
    levels: Levels = ()

    def fit(self, task: Task, rng: np.random.Generator) -> Profile:
        return Profile(commonest_levels(task.graph))

    def transform(self, task: Task) -> Iterator[Features]:
        columns = described(task.graph, self.levels)
        yield columns.take(task.rows.nodes, columns.names)


def structure(graph: Graph) -> Features:
    return graph.cached(structure, lambda: structural_features(graph.network))


def described(graph: Graph, levels: Levels | None = None) -> Features:
    """The structure first. Then activity and attributes, each with its mean over the contacts."""
    levels = commonest_levels(graph) if levels is None else levels

    def compute() -> Features:
        parts = [structure(graph)]
        for own in (graph.activity(), attribute_columns(graph, levels)):
            if own and own.names:
                names = tuple(f"contacts' {name}" for name in own.names[:MOST_AVERAGED])
                around = Ties.of(graph).average(normal_scores(own.values[:, :MOST_AVERAGED]))
                parts += [own, Features.unworded(around, names)]
        return Features.joined(parts)

    return graph.cached((described, levels), compute)


def commonest_levels(graph: Graph) -> Levels:
    counted = []
    for name, column in (graph.attributes or {}).items():
        if isinstance(column, Category):
            counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:]
            commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
            counted += [(-counts[code], name, column.levels[code]) for code in commonest if counts[code] > 1]
    return tuple((name, level) for _, name, level in sorted(counted)[:MOST_LEVELS])


def attribute_columns(graph: Graph, levels: Levels) -> Features:
    """The measurements, and a column of 0 and 1 for each of these values of categories."""
    return graph.cached((attribute_columns, levels), lambda: _attribute_columns(graph, levels))


def _attribute_columns(graph: Graph, levels: Levels) -> Features:
    attributes = graph.attributes or {}
    measured, columns = [item for item in attributes.items() if isinstance(item[1], Numeric)], {}
    for name, column in measured[: MOST_CELLS // graph.size]:
        low, high = ("an early", "a late") if getattr(column, "is_date", False) else ("low", "high")
        columns[name] = column.as_numbers(), f"has {low} {name}", f"has {high} {name}"
    for name, level in levels:
        if isinstance(category := attributes.get(name), Category):
            having = category.codes == (category.levels.index(level) if level in category.levels else -2)
            values = np.where(category.codes >= 0, having, np.nan)
            columns[f"{name} is {level}"] = values, f"does not have {name} {level}", f"has {name} {level}"
    matrix = (
        as_matrix([values for values, _, _ in columns.values()]) if columns else np.empty((graph.size, 0), np.float32)
    )
    return Features(matrix, tuple(columns), tuple((low, high) for _, low, high in columns.values()))
