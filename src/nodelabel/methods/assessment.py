"""Fitting a method, and measuring it on hidden labels."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.core.scores import Scores
from nodelabel.core.seeds import check_seed
from nodelabel.core.threads import even_blocks, one_blas_thread, thread_map
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.neighbours import neighbour_votes
from nodelabel.methods.protocol import AssessesItself, Fitted, HasDraft, Predictor, StartsWarm
from nodelabel.validation.calibration import Calibration
from nodelabel.validation.estimate import FEWEST_LABELS, Estimate
from nodelabel.validation.folds import deal_folds

FOLDS = 10
LARGEST_FOLD = 5000
ENOUGH_HIDDEN = 2000  # an interval of about two points either way
FEWEST_HIDDEN = 200
WORK_BUDGET = 6_000_000  # (edges + 10 * nodes) * refits


@dataclass(frozen=True)
class Assessed:
    fitted: Fitted
    labels: Labels
    network: Network
    calibration: Calibration | None  # None where the method calibrates itself
    estimate: Estimate | None = None  # None with too few labels

    def support(self, nodes: Ints) -> Ints:
        """How many labelled contacts each node has."""
        is_known = np.minimum(self.labels.per_node(self.network.size), 0)
        return neighbour_votes(self.network.adjacency, is_known, 1, nodes, weighted=False)[:, 0].astype(np.int64)

    def probabilities(self, scores: Scores, nodes: Ints | None = None) -> Floats:
        """Without evidence, these are the known labels' shares. Without `nodes`, they are for a typical node."""
        probabilities = scores.shares.copy()
        if self.calibration:
            self._calibrate(self.calibration, probabilities, nodes)
        probabilities[~scores.has_evidence] = self.labels.counts / len(self.labels)
        return probabilities

    def _calibrate(self, calibration: Calibration, shares: Floats, nodes: Ints | None) -> None:
        """In place."""
        if nodes is None:
            support = np.full(len(shares), int(np.median(self.support(self.labels.nodes))))
        else:
            support = self.support(nodes)

        def calibrate(block: tuple[int, int]) -> None:
            rows = slice(*block)
            shares[rows] = calibration(shares[rows], support[rows])

        thread_map(calibrate, even_blocks(len(shares), 4 * shares.shape[1]))


def fit_and_assess(
    predictor: Predictor,
    dataset: Dataset,
    labels: Labels,
    seed: int,
    *,
    hide_all: bool = False,
    keep_winner: bool = True,
) -> Assessed:
    """`hide_all` hides every label once, where otherwise a sample may do. `keep_winner` is as in `Calibration`."""
    check_seed(seed)
    # A class's only label cannot be found while it is hidden, so a list of one example for each class tests nothing.
    testable = len(labels) >= FEWEST_LABELS and 2 * np.count_nonzero(labels.counts == 1) <= len(labels)
    held_out, dealing = None, np.random.default_rng([seed, 1])
    with progress("Fitting"):
        if testable and isinstance(predictor, StartsWarm):
            held_out, fitted = _cross_validate(predictor, dataset, labels, dealing, hide_all)
            fitted = predictor.fit_warm(dataset, labels, fitted)
        else:
            fitted = predictor.fit(dataset, labels, np.random.default_rng(seed))
    shares = (labels.counts + 1) / (labels.counts + 1).sum()
    calibration = None if isinstance(fitted, AssessesItself) else Calibration(shares, keep_winner)
    assessed = Assessed(fitted, labels, dataset.network, calibration)
    if not testable:
        return assessed
    held_out = fitted.held_out() if isinstance(fitted, AssessesItself) else held_out
    if held_out is None or (hide_all and len(held_out[0]) < len(labels)):
        held_out, _ = _cross_validate(predictor, dataset, labels, dealing, hide_all)
    hidden, scores = held_out
    if calibration and scores.has_evidence.any():
        tested = hidden[scores.has_evidence]
        with one_blas_thread():
            calibration = calibration.fit(
                scores.shares[scores.has_evidence], assessed.support(tested.nodes), tested.codes
            )
        assessed = replace(assessed, calibration=calibration)
    probabilities = assessed.probabilities(scores, hidden.nodes)
    estimate = Estimate(hidden, probabilities, scores.best(labels.counts), scores.has_evidence, len(labels))
    return replace(assessed, estimate=estimate)


def _cross_validate(
    predictor: Predictor, dataset: Dataset, labels: Labels, rng: np.random.Generator, hide_all: bool
) -> tuple[tuple[Labels, Scores], Fitted]:
    """The hidden labels with their scores, and the last fit."""
    work = dataset.network.edge_count + 10 * dataset.network.size
    folds = (FOLDS if work < WORK_BUDGET else FOLDS // 2) if hide_all else max(FOLDS, len(labels) // LARGEST_FOLD)
    fold = deal_folds(labels.codes, folds, rng)
    size = len(labels) / folds
    affordable = max(WORK_BUDGET // work, np.ceil(FEWEST_HIDDEN / size))
    used = folds if hide_all else int(min(folds, np.ceil(ENOUGH_HIDDEN / size), affordable))
    if work * FOLDS > WORK_BUDGET and isinstance(predictor, HasDraft):
        predictor = predictor.draft()
    positions: list[Ints] = []
    parts: list[Scores] = []
    with progress("Testing on hidden labels", used) as advance:
        for index in range(used):
            positions.append(np.flatnonzero(fold == index))
            fitted = predictor.fit(dataset, labels[fold != index], rng)
            parts.append(fitted.scores(labels.nodes[positions[-1]]))
            advance(1)
    shares, has_evidence = np.vstack([part.shares for part in parts]), np.hstack([part.has_evidence for part in parts])
    return (labels[np.concatenate(positions)], Scores(shares, has_evidence)), fitted
