"""Fitting a method, and measuring it on hidden labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.progress import progress
from nodelabel.core.scores import Scores
from nodelabel.dataset.dataset import Dataset
from nodelabel.predictors.protocol import AssessesItself, Fitted, Predictor
from nodelabel.scoring.calibration import Calibration
from nodelabel.scoring.estimate import FEWEST_LABELS, Estimate
from nodelabel.scoring.folds import deal_folds

FOLDS = 10
LARGEST_FOLD = 5000
ENOUGH_HIDDEN = 2000  # an interval of about two points either way
FEWEST_HIDDEN = 200
EDGE_BUDGET = 5_000_000  # edges times refits


@dataclass(frozen=True)
class Assessed:
    fitted: Fitted
    labels: Labels
    calibration: Calibration | None  # None where the method calibrates itself
    estimate: Estimate | None  # None with too few labels

    def probabilities(self, scores: Scores) -> Floats:
        """Without evidence, these are the shares of the classes among the known labels."""
        probabilities = self.calibration(scores.shares) if self.calibration else scores.shares.copy()
        probabilities[~scores.has_evidence] = self.labels.counts / len(self.labels)
        return probabilities


def fit_and_assess(
    predictor: Predictor, dataset: Dataset, labels: Labels, seed: int, *, hide_all: bool = False
) -> Assessed:
    """`hide_all` hides every label once, where otherwise a sample may do."""
    with progress("Fitting"):
        fitted = predictor.fit(dataset, labels, np.random.default_rng(seed))
    calibration = None if isinstance(fitted, AssessesItself) else Calibration()
    # A class's only label cannot be found while it is hidden, so a list of one example for each class tests nothing.
    if len(labels) < FEWEST_LABELS or 2 * np.count_nonzero(labels.counts == 1) > len(labels):
        return Assessed(fitted, labels, calibration, None)
    held_out = fitted.held_out() if isinstance(fitted, AssessesItself) else None
    if held_out is None or (hide_all and len(held_out[0]) < len(labels)):
        held_out = _cross_validate(predictor, dataset, labels, np.random.default_rng([seed, 1]), hide_all)
    hidden, scores = held_out
    sample = np.flatnonzero(scores.has_evidence)
    if calibration and len(sample):
        sample = sample[:: 1 + len(sample) * len(labels.classes) // 100_000]
        calibration = Calibration.fit(scores.shares[sample], hidden.codes[sample])
    probabilities = Assessed(fitted, labels, calibration, None).probabilities(scores)
    estimate = Estimate(hidden, probabilities, scores.best(labels.counts), scores.has_evidence)
    return Assessed(fitted, labels, calibration, estimate)


def _cross_validate(
    predictor: Predictor, dataset: Dataset, labels: Labels, rng: np.random.Generator, hide_all: bool
) -> tuple[Labels, Scores]:
    folds = FOLDS if hide_all else max(FOLDS, len(labels) // LARGEST_FOLD)
    fold = deal_folds(labels.codes, folds, rng)
    size = len(labels) / folds
    affordable = max(EDGE_BUDGET // max(dataset.network.edge_count, 1), np.ceil(FEWEST_HIDDEN / size))
    used = folds if hide_all else int(min(folds, np.ceil(ENOUGH_HIDDEN / size), affordable))
    positions: list[Ints] = []
    parts: list[Scores] = []
    with progress("Testing on hidden labels", used) as advance:
        for index in range(used):
            positions.append(np.flatnonzero(fold == index))
            parts.append(predictor.fit(dataset, labels[fold != index], rng).scores(labels.nodes[positions[-1]]))
            advance(1)
    shares, has_evidence = np.vstack([part.shares for part in parts]), np.hstack([part.has_evidence for part in parts])
    return labels[np.concatenate(positions)], Scores(shares, has_evidence)
