"""Random walks from the labelled nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Graph
from nodelabel.graph.laplacian import DRAFT_TOLERANCE, harmonic_extension
from nodelabel.heads.table import Regime
from nodelabel.sources.contacts import leaning
from nodelabel.sources.forms import log_lift, per_label
from nodelabel.sources.source import Source, Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.visible import Visible

LONG_STEPS, SHORT_STEPS, ABSORBING_STEPS = 20, 8, 10
SHORT_FADE, LONG_FADE = 0.6, 0.95
NEGLIGIBLE_FAR_SHARE = 0.01
MOST_SOLVER_STEPS = 2000

NEARBY = leaning("labels nearby", "labels a few steps away")
# On a sparse network with few labels, short walks are mostly chance, which the pool learns to subtract.
SHORT = Spread("short walks", NEARBY, signed=True, form=per_label)
LONG = Spread("long walks", NEARBY, 0.5, regimes={Regime.HOMOPHILY: 0.8}, form=log_lift, first_guess=2.4)
ABSORBED = Spread("absorbed walks", NEARBY, 0.2, signed=True, regimes={Regime.HOMOPHILY: 0.3}, form=log_lift)
HARMONIC = Spread("harmonic", NEARBY, 1.5, regimes={Regime.HOMOPHILY: 2.0}, form=log_lift)


@dataclass(frozen=True, eq=False)
class Walks(Source):
    far: bool = False  # whether walks of a few steps leave many nodes without word of any label, as on roads

    def fit(self, task: Task, rng: np.random.Generator) -> Walks:
        return Walks(_has_far_nodes(task.graph, task.target.nodes))

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        ties = Ties.of(graph)
        yield from zip((SHORT, LONG), _visits(ties, visible), strict=True)
        yield ABSORBED, _absorbed(ties, visible)
        if self.far:
            yield HARMONIC, np.hstack([_harmonic(ties, visible, fold) for fold in range(len(visible.counts))])


def _visits(ties: Ties, visible: Visible) -> tuple[Floats, Floats]:
    """How often short and long random walks from each class visit a node, for its degree."""
    step: Floats = visible.mass / ties.strength
    short, long, fade = np.zeros_like(step), np.zeros_like(step), LONG_FADE / ties.strength
    for length in range(1, visible.steps(LONG_STEPS) + 1):
        step = ties.both @ step
        step *= fade
        long += step
        if length <= SHORT_STEPS:
            short += (SHORT_FADE / LONG_FADE) ** length * step
    return short, long


def _absorbed(ties: Ties, visible: Visible) -> Floats:
    """The first steps towards the harmonic function: walks end at the first label that they meet."""
    values, passing = visible.mass, (1 - visible.is_labelled) / ties.strength
    for _ in range(visible.steps(ABSORBING_STEPS)):
        values = ties.both @ values
        values *= passing
        values += visible.mass
    return ties.average(values)


def _harmonic(ties: Ties, visible: Visible, fold: int) -> Floats:
    """The end that `_absorbed` approaches, at the price of a solve."""
    known, mass = visible.nodes[visible.seen[:, fold]], visible.by_fold(visible.mass)[:, fold]
    return np.maximum(harmonic_extension(ties.both, known, mass, DRAFT_TOLERANCE, MOST_SOLVER_STEPS), 0)


def _has_far_nodes(graph: Graph, labelled: Ints) -> bool:
    reached = np.zeros(graph.size, np.float32)
    reached[labelled] = 1
    for _ in range(ABSORBING_STEPS):
        before, reached = reached, np.sign(Ties.of(graph).both @ reached + reached)
        if reached.mean() >= 1 - NEGLIGIBLE_FAR_SHARE or (before == reached).all():
            return False
    return bool(np.mean(graph.network.connected_to(labelled) > reached) > NEGLIGIBLE_FAR_SHARE)
