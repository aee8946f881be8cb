"""Sets of classes and intervals of numbers that hold the truth as often as asked, by the errors on hidden labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.validation.losses import Squared

ROWS_PER_BAND, MOST_BANDS = 250, 8
SMEARING_LEVELS = (np.arange(16) + 0.5) / 16
PENALTY = 30.0  # in rows


def class_sets(probabilities: Floats, of_truth: Floats, coverage: float, remoteness: Floats) -> Bools:
    """Every class above one threshold, which gives the smallest sets (Sadinle et al. 2019), and always the likeliest.

    `of_truth` is the probability that each hidden label got. The threshold falls to zero for remote nodes.
    """
    below = int((1 - coverage) * (len(of_truth) + 1))
    threshold = np.sort(of_truth)[below - 1] if below else 0.0
    member = probabilities >= threshold * (1 - remoteness[:, None]) ** 3
    member[np.arange(len(member)), probabilities.argmax(axis=1)] = True
    return member


@dataclass(frozen=True, eq=False)
class Residuals:
    """How hidden numbers fell around their predictions, on a scale without much skew.

    Their size is modelled from some context, such as the number of labelled contacts. Their shape is taken apart for
    each band of predictions, since it differs near a bound such as zero.
    """

    scale: Squared
    sizes: Floats  # the weights of the context in the log of a residual's size
    centres: Floats  # of the bands
    bands: tuple[Floats, ...]  # each with its residuals, over their modelled sizes
    bounds: tuple[float, float]

    @classmethod
    def fit(cls, scale: Squared, predicted: Floats, truth: Floats, context: Floats) -> Residuals:
        at, residuals = scale.scaled(predicted), scale.scaled(truth) - scale.scaled(predicted)
        design, sizes = context - context.mean(axis=0), np.abs(residuals)
        penalties = PENALTY * np.diag(design.var(axis=0) + 1e-9)
        weights = np.linalg.solve(design.T @ design + penalties, design.T @ np.log(sizes + 0.3 * sizes.mean() + 1e-12))
        parts: list[Ints] = np.array_split(
            np.argsort(at, kind="stable"), np.clip(len(at) // ROWS_PER_BAND, 1, MOST_BANDS)
        )
        bands = tuple(residuals[part] / np.exp(context[part] @ weights) for part in parts)
        # A bound is real if many numbers sit on it, or if it is zero.
        low, high = (
            float(end) if np.mean(truth == end) > 0.02 + 1 / len(truth) else np.inf
            for end in (truth.min(), truth.max())
        )
        low = low if np.isfinite(low) else 0.0 if truth.min() >= 0 else -np.inf
        return cls(scale, weights, np.array([at[part].mean() for part in parts]), bands, (low, high))

    def quantiles(self, predicted: Floats, context: Floats, levels: Floats) -> Floats:
        """(rows, levels)."""
        at, size = self.scale.scaled(predicted), np.exp(context @ self.sizes)
        by_band = np.array([np.quantile(band, levels, method="weibull") for band in self.bands])
        shifts = np.column_stack([np.interp(at, self.centres, column) for column in by_band.T])
        return self.scale.unscaled(at[:, None] + size[:, None] * shifts).clip(*self.bounds)

    def means(self, predicted: Floats, context: Floats) -> Floats:
        """On a log scale a prediction is a median, and the mean lies above it (Duan 1983)."""
        if self.scale.power == 1:
            return predicted.clip(*self.bounds)
        return self.quantiles(predicted, context, SMEARING_LEVELS).mean(axis=1)
