"""LINK (Zheleva and Getoor 2009): logistic regression on the rows of the adjacency matrix."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.threads import one_blas_thread
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.everywhere import MassEverywhere
from nodelabel.validation.losses import softmax

STEPS_REMEMBERED = 5


@dataclass(frozen=True)
class Link:
    """Learns what a tie to each single node says. It wins where friends of friends are alike and friends are not.

    A node that shares no neighbour with a labelled node has no evidence. Weights are ignored.
    """

    penalty: float = 1.0
    tolerance: float = 1e-3
    max_steps: int = 1000

    def __post_init__(self) -> None:
        if not self.penalty > 0:
            raise InputError(f"The parameter penalty is {self.penalty}, but must be above 0.")

    def draft(self) -> Self:
        return replace(self, tolerance=max(self.tolerance, 0.01))

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> MassEverywhere:
        network, size = dataset.network, dataset.network.size
        sides = [side.unweighted() for side in (network.outgoing or network.adjacency, network.incoming) if side]
        present = np.flatnonzero(labels.counts)
        rows, codes = np.arange(len(labels)), np.searchsorted(present, labels.codes)

        # The coefficients have a row for each node on each side, and a last row of intercepts.
        def forward(coefficients: Floats) -> Floats:
            parts = np.split(coefficients[:-1], len(sides))
            return sum((side @ part for side, part in zip(sides, parts, strict=True)), coefficients[-1:])

        def backward(at_labels: Floats) -> Floats:
            spread = np.zeros((size, at_labels.shape[1]))
            spread[labels.nodes] = at_labels
            return np.vstack([*(side @ spread for side in reversed(sides)), at_labels.sum(axis=0)])

        def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
            shares, penalised = softmax(forward(coefficients).take(labels.nodes, axis=0)), coefficients[:-1]
            loss = self.penalty * np.vdot(penalised, penalised) / 2 - np.log(shares[rows, codes] + 1e-300).sum()
            shares[rows, codes] -= 1
            gradient = backward(shares)
            gradient[:-1] += self.penalty * penalised
            return float(loss), gradient

        uses = backward(np.ones((len(labels), 1)))
        mass, converged = np.zeros((size, len(labels.classes))), True
        if len(labels):
            with one_blas_thread():
                start, curvature = np.zeros((len(uses), len(present))), self.penalty + uses / 8
                coefficients, converged = _minimise(loss_and_gradient, start, curvature, self.tolerance, self.max_steps)
            uses[-1] = 0
            mass[:, present] = softmax(forward(coefficients)) * (forward(uses) > 0)
        notes = [] if converged else ["The classifier did not converge. Raise its limit with `params` max_steps=N."]
        wording = "given its shared contacts and the class sizes, {name} is likeliest"
        return MassEverywhere(network, labels, mass, wording, notes)


def _minimise(
    objective: Callable[[Floats], tuple[float, Floats]], point: Floats, curvature: Floats, tolerance: float, steps: int
) -> tuple[Floats, bool]:
    """L-BFGS that starts from a guess at the Hessian's diagonal. SciPy's cannot, and hubs then slow it tenfold."""
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=STEPS_REMEMBERED)
    loss, gradient = objective(point)
    goal, scale = tolerance**2 * np.vdot(gradient, gradient / curvature), 1.0
    for _ in range(steps):
        if np.vdot(gradient, gradient / curvature) <= goal + 1e-20:
            return point, True
        direction, amounts = -gradient, []
        for moved, changed, overlap in reversed(history):
            amounts.append(np.vdot(moved, direction) / overlap)
            direction -= amounts[-1] * changed
        direction *= scale / curvature
        for (moved, changed, overlap), amount in zip(history, reversed(amounts), strict=True):
            direction += (amount - np.vdot(changed, direction) / overlap) * moved
        while (trial := objective(point + direction))[0] > loss + 1e-4 * np.vdot(gradient, direction):
            direction /= 2
        changed = trial[1] - gradient
        if (overlap := float(np.vdot(direction, changed))) <= 0:  # rounding has taken over
            return point, True
        history.append((direction, changed, overlap))
        point, (loss, gradient), scale = point + direction, trial, overlap / np.vdot(changed, changed / curvature)
    return point, False
