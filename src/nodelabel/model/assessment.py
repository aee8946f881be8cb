"""Fitting a method, and measuring it on hidden labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Known, Labels
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.core.scores import Scores
from nodelabel.core.seeds import check_seed
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.core.threads import even_blocks, one_blas_thread, thread_map
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.neighbours import neighbour_votes
from nodelabel.methods.adapters import fit_to
from nodelabel.methods.protocol import AssessesItself, Fitted, HasDraft, Predictor, StartsWarm
from nodelabel.validation.calibration import Calibration, SetCalibration
from nodelabel.validation.estimate import FEWEST_LABELS, Estimate
from nodelabel.validation.splitters import AtRandom, Folds, ForwardInTime
from nodelabel.validation.support import sampled_nearness, shift

FOLDS = 10
LARGEST_FOLD = 5000
ENOUGH_HIDDEN = 2000  # an interval of about two points either way
FEWEST_HIDDEN = 200
WORK_BUDGET = 6_000_000  # (edges + 10 * nodes) * refits
OLDER_SHARE = 0.65  # of the labels, from which the newest are predicted
CLEARLY_NEWER = 0.4


@dataclass(frozen=True, eq=False)
class Holdout:
    """Hidden labels, the scores that they got, and how they lay among the labels that the method saw."""

    hidden: Target
    scores: Scores
    label_count: int
    contacts: Ints  # how many labelled ones each has
    degrees: Ints
    nearness: Floats  # of a sample
    forward: bool = False  # the hidden labels were the newest

    @classmethod
    def of(cls, network: Network, seen: Target, hidden: Target, scores: Scores, *, forward: bool = False) -> Holdout:
        adjacency, nodes = network.adjacency, hidden.nodes
        if seen.times is not None:  # the whole network holds later records, so it says nothing about these rows
            return cls(hidden, scores, len(seen), 0 * nodes, 0 * nodes, np.zeros(0), True)
        near = sampled_nearness(adjacency, seen.nodes, nodes)
        return cls(
            hidden, scores, len(seen), labelled_contacts(network, seen, nodes), network.degrees[nodes], near, forward
        )


@dataclass(frozen=True, eq=False)
class Assessed:
    fitted: Fitted
    labels: Target
    network: Network
    calibration: Calibration | SetCalibration | None  # None where the method calibrates itself, and for numbers
    holdout: Holdout | None = None  # None with too few labels

    @classmethod
    def by(
        cls,
        holdout: Holdout | None,
        fitted: Fitted,
        network: Network,
        labels: Target,
        *,
        calibrate: bool,
        keep_winner: bool = True,
    ) -> Assessed:
        """With `calibrate`, the scores are calibrated on the holdout."""
        plain = cls(fitted, labels, network, None, holdout)
        if not calibrate or isinstance(labels, Values):
            return plain
        shares, is_rough = (plain.counts + 1) / (plain.label_count + 2), not isinstance(fitted, AssessesItself)
        calibration: Calibration | SetCalibration = SetCalibration(shares)
        if isinstance(labels, Labels):
            calibration = Calibration.unfitted(shares / shares.sum(), keep_winner and is_rough, is_rough)
        if holdout and (rows := holdout.scores.has_evidence).any():
            with one_blas_thread():
                calibration = calibration.fit(holdout.scores.shares[rows], holdout.contacts[rows], holdout.hidden[rows])  # type: ignore[arg-type]
        return replace(plain, calibration=calibration)

    @property
    def typical(self) -> Target:
        """The labels or, where a saved model was given hardly any, those that it was tested on."""
        return self.holdout.hidden if self.holdout and len(self.labels) < FEWEST_LABELS else self.labels

    @property
    def counts(self) -> Ints:
        assert isinstance(self.typical, Labels | LabelSets)
        return self.typical.counts

    @property
    def label_count(self) -> int:
        return len(self.typical)

    @cached_property
    def estimate(self) -> Estimate | None:
        """For classes."""
        if (holdout := self.holdout) is None or not isinstance(holdout.hidden, Labels):
            return None
        probabilities, scores = self.calibrated(holdout.scores, holdout.contacts), holdout.scores
        best = self.winners(scores, probabilities)
        return Estimate(holdout.hidden, probabilities, best, scores.has_evidence)

    def winners(self, scores: Scores, probabilities: Floats) -> Ints:
        """A single method keeps its own choice. A calibrated one goes by the corrected probabilities."""
        is_calibrated = isinstance(self.fitted, AssessesItself)
        return (Scores(probabilities, scores.has_evidence) if is_calibrated else scores).best(self.counts)

    def probabilities(self, scores: Scores, nodes: Ints | None = None) -> Floats:
        """Without `nodes`, they are for a typical node."""
        if self.calibration is None or self.labels.times is not None:
            return self.calibrated(scores, np.zeros(len(scores.shares), np.int64))
        contacts = labelled_contacts(self.network, self.labels, self.labels.nodes if nodes is None else nodes)
        return self.calibrated(
            scores, np.full(len(scores.shares), int(np.median(contacts))) if nodes is None else contacts
        )

    def calibrated(self, scores: Scores, contacts: Ints) -> Floats:
        """Without evidence, the probabilities are the known labels' shares."""
        shares, calibration = scores.shares.copy(), self.calibration

        def calibrate(block: tuple[int, int]) -> None:
            assert calibration is not None
            rows = slice(*block)
            shares[rows] = calibration(shares[rows], contacts[rows])

        if calibration:
            thread_map(calibrate, even_blocks(len(shares), 4 * shares.shape[1]))
        shares[~scores.has_evidence] = self.counts / self.label_count
        return shares


def labelled_contacts(network: Network, known: Known, nodes: Ints) -> Ints:
    is_known = np.full(network.size, -1, np.int32)
    is_known[known.nodes] = 0
    return neighbour_votes(network.adjacency, is_known, 1, nodes, weighted=False)[:, 0].astype(np.int64)


def is_testable(target: Target) -> bool:
    """A class's only label cannot be found while it is hidden, so one example for each class tests nothing."""
    lone = int(np.count_nonzero(target.counts == 1)) if isinstance(target, Labels) else 0
    return len(target) >= FEWEST_LABELS and 2 * lone <= len(target)


def fit_and_assess(
    predictor: Predictor,
    dataset: Dataset,
    target: Target,
    seed: int,
    *,
    asked: Known | None = None,
    hide_all: bool = False,
    keep_winner: bool = True,
    test: bool = True,
) -> Assessed:
    """`hide_all` hides every label once, where otherwise a sample may do. `keep_winner` is as in `Calibration`."""
    check_seed(seed)
    testable, held_out, dealing = test and is_testable(target), None, np.random.default_rng([seed, 1])
    with progress("Fitting"):
        if testable and isinstance(predictor, StartsWarm) and isinstance(target, Labels) and target.times is None:
            held_out, fitted = _cross_validate(predictor, dataset, _folds(dataset, target, dealing, hide_all), dealing)
            fitted = predictor.fit_warm(dataset, target, fitted)
        else:
            fitted = fit_to(predictor, dataset, target, np.random.default_rng(seed), asked=asked, hide_all=hide_all)
    holdout, calibrate = None, not isinstance(fitted, AssessesItself)
    if testable and asked and is_newer(dataset, target, asked):
        holdout = on_the_newest(predictor, dataset, target, dealing)
        calibrate |= holdout is not None
    if testable and holdout is None:
        if isinstance(fitted, AssessesItself):
            held_out = fitted.held_out()
        elif held_out is None:
            held_out, _ = _cross_validate(predictor, dataset, _folds(dataset, target, dealing, hide_all), dealing)
        holdout = Holdout.of(dataset.network, target, *held_out)
    return Assessed.by(holdout, fitted, dataset.network, target, calibrate=calibrate, keep_winner=keep_winner)


def first_seen(dataset: Dataset) -> Floats | None:
    """The time of each node's first record, in a log. A node without any is newer than all."""
    records = dataset.records
    return records and dataset.cached(
        first_seen, lambda: np.nan_to_num(records.first_seen(dataset.network.ids), nan=np.inf)
    )  # type: ignore[return-value]


def is_newer(dataset: Dataset, target: Target, asked: Known) -> bool:
    """Whether a log shows that the nodes that are asked for came later than the labelled ones."""
    if target.times is not None or (times := first_seen(dataset)) is None:
        return False
    return shift(times[asked.nodes], times[target.nodes]) >= CLEARLY_NEWER


def on_the_newest(predictor: Predictor, dataset: Dataset, target: Target, rng: np.random.Generator) -> Holdout | None:
    """The newest labelled nodes, predicted from the older ones. None where either are too few."""
    if (times := first_seen(dataset)) is None or target.times is not None:
        return None
    ranks = np.unique(times[target.nodes], return_inverse=True)[1]
    is_older = ForwardInTime(ranks, (OLDER_SHARE,)).split(target, rng).visible_in(1)
    older, newest = target[is_older], target[~is_older]
    if len(newest) < FEWEST_LABELS or not is_testable(older):
        return None
    with progress("Testing on the newest labels"):
        scores = fit_to(predictor, dataset, older, rng).scores(newest.nodes)
    return Holdout.of(dataset.network, older, newest, scores, forward=True)


def _work(dataset: Dataset) -> int:
    return dataset.network.edge_count + 10 * dataset.size


def _folds(dataset: Dataset, target: Target, rng: np.random.Generator, hide_all: bool) -> Folds:
    if hide_all:
        count = FOLDS if _work(dataset) < WORK_BUDGET else FOLDS // 2
        return AtRandom(count, count).split(target, rng)
    count = max(FOLDS, len(target) // LARGEST_FOLD)
    size = len(target) / count
    affordable = max(WORK_BUDGET // _work(dataset), np.ceil(FEWEST_HIDDEN / size))
    return AtRandom(count, int(min(count, np.ceil(ENOUGH_HIDDEN / size), affordable))).split(target, rng)


def _cross_validate(
    predictor: Predictor, dataset: Dataset, folds: Folds, rng: np.random.Generator
) -> tuple[tuple[Target, Scores], Fitted]:
    """The hidden labels with their scores, and the last fit."""
    if _work(dataset) * FOLDS > WORK_BUDGET and isinstance(predictor, HasDraft):
        predictor = predictor.draft()
    positions, parts = [np.flatnonzero(folds.fold == fold) for fold in range(folds.count)], []
    with progress("Testing on hidden labels", folds.count) as advance:
        for fold, hidden in enumerate(positions):
            fitted = fit_to(predictor, dataset, folds.target[folds.visible_in(fold)], rng)
            parts.append(fitted.scores(folds.target.nodes[hidden]))
            advance(1)
    shares, has_evidence = np.vstack([part.shares for part in parts]), np.hstack([part.has_evidence for part in parts])
    return (folds.target[np.concatenate(positions)], Scores(shares, has_evidence)), fitted
