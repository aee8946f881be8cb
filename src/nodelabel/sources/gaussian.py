"""Nyström features: a linear model in them acts as one with a Gaussian kernel."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats


@dataclass(frozen=True)
class GaussianFeatures:
    centres: Floats
    sharpness: float  # similarity is exp(-sharpness * distance ** 2)
    mean: Floats
    whiten: Floats

    @classmethod
    def of(cls, values: Floats, centres: int, sharpness: float, rng: np.random.Generator) -> GaussianFeatures:
        """Around a sample of the rows of `values`, and centred on them all."""
        chosen = values[rng.permutation(len(values))[:centres]]
        sizes, directions = np.linalg.eigh(_similarity(chosen, chosen, sharpness).astype(np.float64))
        whiten = (directions[:, sizes > 1e-3] / np.sqrt(sizes[sizes > 1e-3])).astype(np.float32)
        return cls(chosen, sharpness, _similarity(values, chosen, sharpness).mean(axis=0), whiten)

    def __call__(self, points: Floats) -> Floats:
        return (_similarity(points, self.centres, self.sharpness) - self.mean) @ self.whiten


def _similarity(points: Floats, centres: Floats, sharpness: float) -> Floats:
    distances = 2 * points @ centres.T
    distances -= (points**2).sum(axis=1, keepdims=True)
    distances -= (centres**2).sum(axis=1)
    return np.exp(np.float32(sharpness) * distances)
