"""The three ways to test a method. In none does it see a test label before it has predicted that node."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import NotApplicableError
from nodelabel.core.labels import Known, Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.protocol import Fitted, LearnsOnline, ScoresNewNodes
from nodelabel.model.answers import Question
from nodelabel.model.assessment import Assessed
from nodelabel.model.numbers import answer_numbers
from nodelabel.validation.support import Support

Fit = Callable[[Dataset, Target], Fitted]


@dataclass(frozen=True, eq=False)
class AsPredicted:
    """For several labels and for numbers, `predict` corrects a method's scores on hidden labels before it answers."""

    assessed: Assessed
    asked: Known | None  # for timed labels

    def scores(self, nodes: Ints) -> Scores:
        rows = Known(nodes) if self.asked is None else self.asked[nodes]
        return _corrected(self.assessed, self.assessed.fitted.scores(nodes), rows)

    def score_new(self, dataset: Dataset, nodes: Ints) -> Scores:
        scores = _of_new_nodes(self.assessed.fitted, dataset, nodes)
        return _corrected(replace(self.assessed, network=dataset.network), scores, Known(nodes))


def _corrected(assessed: Assessed, scores: Scores, rows: Known) -> Scores:
    if isinstance(assessed.labels, LabelSets):
        return Scores(assessed.probabilities(scores, rows.nodes), scores.has_evidence)
    answers = answer_numbers(Question(assessed, rows, scores, Support.full(len(rows))))
    return Scores(answers.outputs[:, :1], scores.has_evidence)


def transductive(fit: Fit, dataset: Dataset, train: Target, test: Known) -> Scores:
    """The whole network is there during learning. Timed labels are asked for by their places."""
    keys = test.nodes.copy() if test.times is None else np.arange(len(test))
    return _checked(fit(dataset, train).scores(keys), len(test), train)


@dataclass(frozen=True, eq=False)
class Arrival:
    """A dataset before the test nodes arrive, and after, when they come last."""

    before: Dataset
    after: Dataset
    earlier_nodes: Ints

    @classmethod
    def of(cls, dataset: Dataset, test_nodes: Ints) -> Arrival:
        earlier = np.delete(np.arange(dataset.network.size), test_nodes)
        return cls(dataset.restrict(earlier), dataset.restrict(np.append(earlier, test_nodes)), earlier)


def inductive(fit: Fit, arrival: Arrival, train: Target) -> Scores:
    """The test nodes, their edges and their records are absent during learning."""
    fitted = fit(arrival.before, replace(train, nodes=np.searchsorted(arrival.earlier_nodes, train.nodes)))
    new_nodes = np.arange(arrival.before.network.size, arrival.after.network.size)
    return _checked(_of_new_nodes(fitted, arrival.after, new_nodes), len(new_nodes), train)


def _of_new_nodes(fitted: Fitted, dataset: Dataset, nodes: Ints) -> Scores:
    if not isinstance(fitted, ScoresNewNodes):
        raise NotApplicableError("It cannot score nodes that were absent while it learned.")
    return fitted.score_new(dataset, nodes)


def online(
    fit: Fit, dataset: Dataset, labels: Target, train: Ints, test: Ints, order: Ints, refits: int
) -> tuple[Scores, int]:
    """The `test` labels come in this order, and each is revealed once it has been predicted.

    A method that cannot take one more label is fitted anew, at most `refits` times, so it gets labels in batches.
    Also return the size of the largest batch.
    """
    scores = Scores(np.empty((len(test), _width(labels))), np.empty(len(test), bool))
    fitted, coming = fit(dataset, labels[train]), labels[test[order]]
    learns_online = isinstance(fitted, LearnsOnline)
    step = 1 if learns_online else -(-len(order) // refits)
    for done in range(0, len(order), step):
        if done and learns_online and isinstance(coming, Labels):
            fitted.reveal(int(coming.nodes[done - 1]), int(coming.codes[done - 1]))  # type: ignore[attr-defined]
        elif done:
            known = np.append(train, test[order[:done]])
            fitted = fit(dataset, labels[known[np.argsort(labels.nodes[known])]])
        batch = order[done : done + step]
        answer = _checked(fitted.scores(labels.nodes[test[batch]]), len(batch), labels)
        scores.shares[batch], scores.has_evidence[batch] = answer.shares, answer.has_evidence
    return scores, step


def _width(labels: Target) -> int:
    return 1 if isinstance(labels, Values) else len(labels.classes)


def _checked(scores: Scores, count: int, labels: Target) -> Scores:
    if not isinstance(scores, Scores):
        raise TypeError(f"it returned {type(scores).__name__}, not Scores; see Scores.from_mass")
    if scores.shares.shape != (count, _width(labels)):
        raise ValueError(f"its scores have the shape {scores.shares.shape}, not {(count, _width(labels))}")
    if not np.isfinite(scores.shares).all():
        raise ValueError("its scores are not all finite")
    return scores
