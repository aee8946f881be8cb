"""Ways to pass labels along a network's ties. Each takes and gives (nodes, folds * classes) matrices."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.auto.holdout import Seen
from nodelabel.methods.harmonic import Harmonic

WALK_STEPS = 20
SHORT_STEPS = 8
SHORT_FADE, LONG_FADE = 0.6, 0.95
CLAMPED_STEPS = 10
NEGLIGIBLE_FAR_SHARE = 0.01
RIDGE_STEPS = 8


@dataclass(frozen=True, eq=False)
class Ties:
    """A network with its weights on a log scale, where no single heavy edge drowns the others."""

    network: Network
    both: Adjacency
    outgoing: Adjacency | None
    incoming: Adjacency | None

    @classmethod
    def of(cls, network: Network) -> Ties:
        outgoing, incoming = (_tamed(side) if side else None for side in (network.outgoing, network.incoming))
        return cls(network, _tamed(network.adjacency), outgoing, incoming)

    @cached_property
    def strength(self) -> Floats:
        return _column(np.maximum(self.both.strengths, 1e-9))

    def average(self, values: Floats) -> Floats:
        """The weighted mean over each node's neighbours."""
        total = self.both @ values
        total /= self.strength
        return total

    def walks(self, seen: Seen) -> tuple[Floats, Floats]:
        """How often short and long random walks from each class visit a node, for its degree.

        On a sparse network with few labels, the short ones are mostly chance, which the pool learns to subtract.
        """
        step: Floats = seen.one_hot / self.strength
        short, long = np.zeros_like(step), np.zeros_like(step)
        for length in range(1, WALK_STEPS + 1):
            step = self.both @ step
            step *= LONG_FADE / self.strength
            long += step
            if length <= SHORT_STEPS:
                short += (SHORT_FADE / LONG_FADE) ** length * step
        return short, long

    def clamped_walks(self, seen: Seen) -> Floats:
        """The first steps towards the harmonic function: walks end at the first label that they meet."""
        values, is_free = seen.one_hot, 1 - seen.is_labelled
        for _ in range(CLAMPED_STEPS - 1):
            values = self.average(values)
            values *= is_free
            values += seen.one_hot
        return self.average(values)

    def has_far_nodes(self, labels: Labels) -> bool:
        """Whether walks of a few steps leave many nodes without a word from any label, as on roads and grids."""
        reached = np.zeros(self.both.size, np.float32)
        reached[labels.nodes] = 1
        for _ in range(CLAMPED_STEPS):
            before, reached = reached, np.sign(self.both @ reached + reached)
            if reached.mean() >= 1 - NEGLIGIBLE_FAR_SHARE or (before == reached).all():
                return False
        return bool(np.mean(self.network.connected_to(labels.nodes) > reached) > NEGLIGIBLE_FAR_SHARE)

    def harmonic(self, seen: Seen) -> Floats:
        """The end that `clamped_walks` approach, at the price of a solve for each fold."""
        tamed, rng = Dataset(Network(self.network.ids, self.both)), np.random.default_rng(0)
        return np.hstack([Harmonic().draft().fit(tamed, labels, rng).mass for labels in seen.labels], dtype=np.float32)


def shared_contacts(rows: Adjacency, columns: Adjacency, seen: Seen, *, cosine: bool, closed: bool = False) -> Floats:
    """Ridge regression on adjacency rows, solved in its dual. `columns` is the transpose of `rows`.

    With `cosine`, rows have length 1 and popular contacts count for less. With `closed`, a node is its own contact.
    """
    rarity: Floats = (np.maximum(columns.degrees, 1) + 2.0) ** -0.5 if cosine else np.ones(rows.size)
    squares = rows.with_weights(rows.weights**2) @ rarity + closed * rarity + 1e-9
    scale, rarity = _column((squares if cosine else np.full(rows.size, squares.mean())) ** -0.5), _column(rarity)
    penalty = 0.7 if cosine else 1.0

    # Only labelled nodes have dual weights, so the steps need only their rows.
    known, everyone = np.flatnonzero(seen.is_labelled.any(axis=1)), np.arange(rows.size)
    from_known, to_known = columns.among(everyone, known), rows.among(known, everyone)

    def similarity(dual: Floats, matrix: Adjacency, nodes: Ints) -> Floats:
        dual = dual * scale[known]
        primal = from_known @ dual
        if closed:
            primal[known] += dual
        primal *= rarity
        image = matrix @ primal
        if closed:
            image += primal[nodes]
        image *= scale[nodes]
        return image

    is_labelled, residual = seen.is_labelled[known], seen.centred[known]
    dual, direction, size = np.zeros_like(residual), residual.copy(), _dots(residual, residual)
    for _ in range(RIDGE_STEPS):  # conjugate gradients, each column by itself
        image = similarity(direction, to_known, known)
        image *= is_labelled
        image += penalty * direction
        length = size / (_dots(direction, image) + 1e-20)
        dual += length * direction
        residual -= length * image
        size, previous = _dots(residual, residual), size
        direction *= size / (previous + 1e-20)
        direction += residual
    return similarity(dual, rows, everyone)


def _tamed(matrix: Adjacency) -> Adjacency:
    if not len(matrix.weights) or matrix.weights.min() == matrix.weights.max():
        return matrix.unweighted()
    weights = np.log1p(matrix.weights / np.median(matrix.weights[:: 1 + len(matrix.weights) // 1_000_000]))
    return matrix.with_weights(weights / weights.mean())


def _column(values: Floats) -> Floats:
    return values.astype(np.float32)[:, None]


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", first, second)
