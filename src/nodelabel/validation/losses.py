"""Each kind of target as a matrix of numbers, and the loss by which heads learn it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Target, Values

SPREAD = 2.0  # numbers are scaled to this deviation, about that of logits, so that the same priors serve both
MOST_SKEW = 1.5
FARTHEST = 4.0  # deviations, beyond which an outlier spreads no more than one at this distance


def softmax(logits: Floats) -> Floats:
    mass = np.exp(logits - row_max(logits)[..., None])
    mass /= np.einsum("...k->...", mass)[..., None]  # faster than sum along a short axis
    return mass


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))


def row_max(values: Floats) -> Floats:
    """NumPy's own is ten times slower on many short rows."""
    if values.shape[-1] > 32 or values.size <= 200 * values.shape[-1]:
        return values.max(axis=-1)
    largest = values[..., 0].copy()
    for column in range(1, values.shape[-1]):
        np.maximum(largest, values[..., column], out=largest)
    return largest


@dataclass(frozen=True)
class Softmax:
    """For one class a node: the multinomial log loss."""

    exclusive: ClassVar[bool] = True  # one output rises only as the others fall

    def truth(self, target: Target) -> Floats:
        """(rows, outputs): what `mean` would be at its best."""
        assert isinstance(target, Labels)
        matrix = np.zeros((len(target), len(target.classes)), np.float32)
        matrix[np.arange(len(target)), target.codes] = 1
        return matrix

    def mass(self, target: Target) -> Floats:
        """What each labelled node sends out over the network. It is never negative."""
        return self.truth(target)

    def mean(self, logits: Floats) -> Floats:
        return softmax(logits)

    def curvature(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def total(self, mean: Floats, truth: Floats) -> float:
        return -float(np.log(np.einsum("ij,ij->i", mean, truth) + 1e-30).sum(dtype=np.float64))


@dataclass(frozen=True)
class Sigmoid:
    """For several labels a node: a binary log loss for each label."""

    exclusive: ClassVar[bool] = False

    def truth(self, target: Target) -> Floats:
        assert isinstance(target, LabelSets)
        return target.member.astype(np.float32)

    def mass(self, target: Target) -> Floats:
        """A node with many labels says less about each."""
        truth = self.truth(target)
        return truth / np.sqrt(np.maximum(truth.sum(axis=1, keepdims=True), 1))

    def mean(self, logits: Floats) -> Floats:
        return sigmoid(logits)

    def curvature(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def total(self, mean: Floats, truth: Floats) -> float:
        return -float(np.log(np.abs(1 - truth - mean) + 1e-7).sum(dtype=np.float64))


@dataclass(frozen=True)
class Squared:
    """For numbers: the squared error, on a scale where they are not too skewed.

    With a `power` of 0.5 or 0, numbers beyond `knee` count by their square root or their logarithm.
    """

    power: float = 1
    knee: float = 1
    centre: float = 0
    deviation: float = 1
    exclusive: ClassVar[bool] = False

    @classmethod
    def suited_to(cls, values: Floats) -> Squared:
        sizes = np.abs(values[values != 0])
        knee = float(np.quantile(sizes, 0.1)) if len(sizes) else 1.0
        choices = []
        for power in (1, 0.5, 0):
            scaled = cls(power, knee).scaled(values) / SPREAD
            fitted = cls(power, knee, float(scaled.mean()), float(scaled.std()) or 1.0)
            choices.append((max(abs(np.mean((fitted.scaled(values) / SPREAD) ** 3)), MOST_SKEW), -power, fitted))
        return min(choices, key=lambda choice: choice[:2])[2]

    def scaled(self, values: Floats) -> Floats:
        sizes = np.abs(values) / self.knee
        sizes = sizes if self.power == 1 else np.log1p(sizes) if self.power == 0 else np.sqrt(1 + sizes) - 1
        return SPREAD * (np.sign(values) * sizes - self.centre) / self.deviation

    def unscaled(self, scaled: Floats) -> Floats:
        signed = scaled.astype(np.float64) / SPREAD * self.deviation + self.centre
        sizes = np.abs(signed)
        sizes = sizes if self.power == 1 else np.expm1(sizes) if self.power == 0 else (sizes + 1) ** 2 - 1
        return np.sign(signed) * sizes * self.knee

    def truth(self, target: Target) -> Floats:
        assert isinstance(target, Values)
        return self.scaled(target.values).astype(np.float32)[:, None]

    def mass(self, target: Target) -> Floats:
        """Each number is shared between two classes, "low" and "high", so that all evidence for classes applies."""
        high = np.clip(0.5 + self.truth(target) / (2 * FARTHEST * SPREAD), 0, 1)
        return np.hstack([1 - high, high])

    def mean(self, logits: Floats) -> Floats:
        return logits

    def curvature(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def total(self, mean: Floats, truth: Floats) -> float:
        return float(((mean - truth) ** 2).sum(dtype=np.float64)) / 2


Loss: TypeAlias = Softmax | Sigmoid | Squared


def loss_for(target: Target) -> Loss:
    if isinstance(target, Values):
        return Squared.suited_to(target.values)
    return Sigmoid() if isinstance(target, LabelSets) else Softmax()
