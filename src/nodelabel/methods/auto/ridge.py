"""Ridge regression, whose leave-one-out predictions are exact and cost nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats


@dataclass(frozen=True)
class Ridge:
    coefficients: Floats  # (features, classes)
    left_out: Floats  # each training row's prediction from the others
    penalty: float

    @classmethod
    def fit(cls, features: Floats, targets: Floats, penalties: Sequence[float]) -> Ridge:
        """With the penalty whose leave-one-out error is least."""
        features = features.astype(np.float64)
        if len(features) < features.shape[1]:
            _, singular, directions = np.linalg.svd(features, full_matrices=False)
            squares, rotation = singular**2, directions.T
        else:
            squares, rotation = np.linalg.eigh(features.T @ features)
        rotated = features @ rotation
        projected, rotated_squares = rotated.T @ targets, rotated**2

        def solve(penalty: float) -> Ridge:
            solution = projected / (squares + penalty)[:, None]
            leverage = (rotated_squares @ (1 / (squares + penalty)))[:, None]
            left_out = (rotated @ solution - leverage * targets) / (1 - leverage)
            return cls((rotation @ solution).astype(np.float32), left_out.astype(np.float32), penalty)

        return min(map(solve, penalties), key=lambda ridge: float(((ridge.left_out - targets) ** 2).sum()))
