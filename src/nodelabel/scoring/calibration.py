"""Turning a method's class shares into probabilities, without changing their order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints

FLOORS = (1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0)


@dataclass(frozen=True)
class Calibration:
    """Probabilities in proportion to (share + floor) ** power."""

    floor: float = 0.1
    power: float = 1.0

    @classmethod
    def fit(cls, shares: Floats, truth: Ints) -> Calibration:
        """By maximum likelihood on hidden labels."""
        fits = [(*fit_power(np.log(shares + floor), truth), floor) for floor in FLOORS]
        _, power, floor = min(fits)
        return cls(floor, power)

    def __call__(self, shares: Floats) -> Floats:
        mass = ((shares + self.floor) / (1 + self.floor)) ** self.power
        return mass / np.einsum("ij->i", mass)[:, None]


def softmax(logits: Floats) -> Floats:
    mass = np.exp(logits - logits.max(axis=-1, keepdims=True))
    mass /= np.einsum("...k->...", mass)[..., None]  # faster than sum along a short axis
    return mass


def fit_power(logits: Floats, truth: Ints) -> tuple[float, float]:
    """(log-loss, factor) for the best factor on the logits.

    One imagined error is spread over the sample, so that a flawless sample does not give certainty.
    """
    doubt = 1 / (len(truth) + 2)
    wanted = float(((1 - doubt) * logits[np.arange(len(truth)), truth] + doubt * logits.mean(axis=1)).sum())
    low, high = np.log(0.01), np.log(50)
    for _ in range(12):  # the loss is convex, so its slope changes sign once
        power = np.exp((low + high) / 2)
        probabilities = softmax(power * logits)
        low, high = (low, np.log(power)) if (probabilities * logits).sum() > wanted else (np.log(power), high)
    best = logits.argmax(axis=1)[:, None]
    normaliser = power * np.take_along_axis(logits, best, 1) - np.log(np.take_along_axis(probabilities, best, 1))
    return float(normaliser.sum() - power * wanted), float(power)
