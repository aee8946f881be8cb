"""Any method on any kind of target, as far as it has a form for that."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import NotApplicableError
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.protocol import Averages, Fitted, Predictor, TakesAnyTarget


def fit_to(predictor: Predictor, dataset: Dataset, target: Target, rng: np.random.Generator, **more: Any) -> Fitted:
    """`more` is for a predictor that takes any target, and others do without it."""
    if isinstance(predictor, TakesAnyTarget):
        return predictor.fit(dataset, target, rng, **more)  # type: ignore[arg-type]
    if target.times is not None:
        raise NotApplicableError("Only auto can keep to the records before each label's time. Use that method.")
    if isinstance(target, Labels):
        return predictor.fit(dataset, target, rng)
    if isinstance(predictor, Averages):
        values = target.values[:, None] if isinstance(target, Values) else target.member.astype(float)
        sums, weights = predictor.averages(dataset, target.nodes, values)
        informed = weights > 0
        means = np.where(informed[:, None], sums / np.where(informed, weights, 1)[:, None], values.mean(axis=0))
        return _Means(means.clip(values.min(axis=0), values.max(axis=0)), informed)
    if isinstance(target, Values):
        raise NotApplicableError("This method predicts classes. For numbers use auto, harmonic or vote.")
    return _OneByOne([_fit_one(predictor, dataset, target, code, rng) for code in range(len(target.classes))])


@dataclass(frozen=True, eq=False)
class _Means:
    means: Floats
    informed: Bools

    def scores(self, nodes: Ints) -> Scores:
        return Scores(self.means[nodes], self.informed[nodes])


@dataclass(frozen=True, eq=False)
class _OneByOne:
    """Each label against the rest. A label that all the known nodes have, or none, is a constant."""

    fits: list[Fitted | float]

    def scores(self, nodes: Ints) -> Scores:
        shares, informed = np.empty((len(nodes), len(self.fits))), np.zeros(len(nodes), bool)
        for code, fitted in enumerate(self.fits):
            if isinstance(fitted, float):
                shares[:, code] = fitted
            else:
                scores = fitted.scores(nodes)
                shares[:, code] = scores.shares[:, 1] * scores.has_evidence
                informed |= scores.has_evidence
        return Scores(shares, informed)


def _fit_one(
    predictor: Predictor, dataset: Dataset, target: LabelSets, code: int, rng: np.random.Generator
) -> Fitted | float:
    labels = target.against_the_rest(code)
    return predictor.fit(dataset, labels, rng) if labels.counts.all() else float(labels.counts[1] > 0)
