"""Turning a method's class shares into probabilities."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.validation.log_linear import Prior, most_probable, softmax

FLOOR = 0.02
MOST_CELLS = 100_000
# Factors on log shares and then on plain shares, each at four corners: a node with few or many labelled contacts,
# whose winning class is rare or common. Last comes the weight of the class sizes themselves.
_MEAN = np.array([0.5] * 4 + [0.3] * 4 + [0])
_FORM = np.array([0] * 4 + [1] * 4 + [2])
_PRIOR = Prior(_MEAN, (np.eye(9) / 2 + np.equal.outer(_FORM, _FORM)) * np.where(_FORM == 1, 9, 1), np.ones(9, bool))


@dataclass(frozen=True)
class Calibration:
    """Sharpens or flattens each row: one vote of one is not twenty of twenty, and a rare class needs more proof.

    With `keep_winner` the classes stay in the method's order. Otherwise class sizes may overturn it.
    """

    class_shares: Floats
    keep_winner: bool
    weights: Floats = field(default_factory=_MEAN.copy)

    def fit(self, shares: Floats, support: Ints, truth: Ints) -> Calibration:
        """To hidden labels. `support` is each node's number of labelled contacts."""
        rows = slice(None, None, 1 + shares.size // MOST_CELLS)
        forms, context = self._parts(shares[rows], support[rows])
        sizes = np.broadcast_to(np.log(self.class_shares) * (not self.keep_winner), forms[0].shape)
        values = np.stack(
            [*(form * column[:, None] for form in forms for column in context.T), sizes], axis=-1, dtype=np.float32
        )
        weights, _ = most_probable(values - values.mean(axis=1, keepdims=True), truth[rows], _PRIOR, _MEAN)
        return Calibration(self.class_shares, self.keep_winner, weights)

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
