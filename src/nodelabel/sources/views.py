"""Coordinates of the nodes that need no labels, and the sources that learn the classes in them for each fold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.sources.lookalikes import Lookalikes
from nodelabel.sources.source import Source, Spread
from nodelabel.sources.visible import Visible

MOST_RIDGE_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class View:
    """Coordinates in which a linear model may tell the classes apart. Rows have a length of about 1."""

    values: Floats
    ridges: dict[Spread, float]  # each with its penalty
    lookalikes: tuple[Spread, Lookalikes] | None = None
    centres: tuple[Spread, float] | None = None  # where classes form clusters: logits for each unit of cosine to one

    def regressed(self, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        """Folds share most rows, so the products of all are summed once, and each fold takes its own out."""
        sample = slice(None, None, 1 + len(visible.nodes) // MOST_RIDGE_ROWS)
        values, seen = self.values[visible.nodes[sample]], visible.seen[sample]
        targets = visible.by_fold(visible.centred[sample])
        few = len(values) < values.shape[1]  # then the dual is the smaller system
        whole, fits = values @ values.T if few else values.T @ values, {signal: [] for signal in self.ridges}  # type: ignore[var-annotated]
        for fold, rows in enumerate(seen.T):
            gram = whole[rows][:, rows] if few else whole - (hidden := values[~rows]).T @ hidden
            right = targets[rows, fold] if few else values.T @ targets[:, fold]
            for signal, penalty in self.ridges.items():
                solution = np.linalg.solve(gram + penalty * np.eye(len(gram), dtype=np.float32), right)
                fits[signal].append(values[rows].T @ solution if few else solution)
        for signal, coefficients in fits.items():
            yield signal, self.values @ np.hstack(coefficients, dtype=np.float32)


class ViewSource(Source):
    def views(self, graph: Graph) -> list[View]:
        raise NotImplementedError

    def cached_views(self, graph: Graph) -> list[View]:
        return graph.cached(type(self), lambda: self.views(graph))

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        for view in self.cached_views(graph):
            yield from view.regressed(visible)
            if view.lookalikes:
                yield view.lookalikes[0], view.lookalikes[1].walks(visible)


def centred_rows(values: Floats) -> Floats:
    """Centred, with rows of length 1 on average."""
    values = values - values.mean(axis=0)
    values /= np.sqrt(np.einsum("ij,ij->", values, values, dtype=np.float64) / len(values)) + 1e-20
    return np.ascontiguousarray(values)


def unit_rows(values: Floats) -> Floats:
    return (values / (np.sqrt(np.einsum("ij,ij->i", values, values))[:, None] + 1e-9)).astype(np.float32, copy=False)
