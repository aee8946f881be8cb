"""Turning a method's class shares into probabilities."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets
from nodelabel.validation.log_linear import Prior, most_probable
from nodelabel.validation.losses import Sigmoid, Softmax, sigmoid, softmax

FLOOR = 0.02
MOST_CELLS = 100_000
# Factors on log shares and then on plain shares, each at four corners: a node with few or many labelled contacts,
# whose winning class is rare or common. Last comes the weight of the class sizes themselves.
_ROUGH = np.array([0.5] * 4 + [0.3] * 4 + [0])
_FORM = np.array([0] * 4 + [1] * 4 + [2])
_IS_FACTOR = _FORM < 2
_COVARIANCE = (np.eye(9) / 2 + np.equal.outer(_FORM, _FORM)) * np.where(_FORM == 1, 9, 1)


@dataclass(frozen=True)
class Calibration:
    """Sharpens or flattens each row: one vote of one is not twenty of twenty, and a rare class needs more proof.

    With `keep_winner` the classes stay in the method's order. Otherwise class sizes may overturn it.
    """

    class_shares: Floats
    keep_winner: bool
    is_rough: bool  # or else the shares are taken for probabilities, until the hidden labels show otherwise
    weights: Floats

    @classmethod
    def unfitted(cls, class_shares: Floats, keep_winner: bool, is_rough: bool) -> Calibration:
        return cls(class_shares, keep_winner, is_rough, _ROUGH if is_rough else np.array([1.0] * 4 + [0] * 5))

    def fit(self, shares: Floats, support: Ints, hidden: Labels) -> Calibration:
        """To hidden labels. `support` is each node's number of labelled contacts."""
        rows = slice(None, None, 1 + shares.size // MOST_CELLS)
        forms, context = self._parts(shares[rows], support[rows])
        sizes = np.broadcast_to(np.log(self.class_shares) * (not self.keep_winner), forms[0].shape)
        values = np.stack(
            [*(form * column[:, None] for form in forms for column in context.T), sizes], axis=-1, dtype=np.float32
        )
        prior, truth = Prior(self.weights, _COVARIANCE, _IS_FACTOR | self.is_rough), Softmax().truth(hidden[rows])
        weights, _ = most_probable(values - values.mean(axis=1, keepdims=True), truth, Softmax(), prior, self.weights)
        return replace(self, weights=weights)

    def __call__(self, shares: Floats, support: Ints) -> Floats:
        (logs, plain), context = self._parts(shares, support)
        logs *= (context @ self.weights[:4] + 1e-3)[:, None]
        logs += plain * (context @ self.weights[4:8])[:, None]
        return softmax(logs + self.weights[8] * np.log(self.class_shares))

    def _parts(self, shares: Floats, support: Ints) -> tuple[tuple[Floats, Floats], Floats]:
        few = 1 / (1 + support / 4)
        common = (self.class_shares / self.class_shares.max())[shares.argmax(axis=1)]
        corners = [by_support * by_size for by_support in (few, 1 - few) for by_size in (common, 1 - common)]
        return (np.log(shares + FLOOR), shares), np.column_stack(corners)


@dataclass(frozen=True)
class SetCalibration:
    """For several labels: a logistic regression that they all share, on each one's share and its prior."""

    label_shares: Floats
    weights: tuple[float, ...] = (0.7, 0, 0.3, 0, 0, 0, 0)

    def fit(self, shares: Floats, support: Ints, hidden: LabelSets) -> SetCalibration:
        rows, start = slice(None, None, 1 + shares.size // MOST_CELLS), np.array(self.weights)
        prior, values = (
            Prior(start, np.eye(len(start)), np.zeros(len(start), bool)),
            self._parts(shares[rows], support[rows]),
        )
        weights, _ = most_probable(values, Sigmoid().truth(hidden[rows]), Sigmoid(), prior, start)
        return SetCalibration(self.label_shares, tuple(weights))

    def __call__(self, shares: Floats, support: Ints) -> Floats:
        return sigmoid(self._parts(shares, support) @ np.array(self.weights))

    def _parts(self, shares: Floats, support: Ints) -> Floats:
        logits, prior = (np.log((own + FLOOR / 2) / (1 - own + FLOOR / 2)) for own in (shares, self.label_shares))
        few = 1 / (1 + support[:, None] / 4)
        parts = logits, logits * few, prior, prior * few, 1, 4 * shares, 4 * shares**2
        return np.stack(np.broadcast_arrays(*parts), axis=-1).astype(np.float32)
