"""The three ways to test a method. In none does it see a test label before it has predicted that node."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import NotApplicableError
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.protocol import Fitted, LearnsOnline, ScoresNewNodes

Fit = Callable[[Dataset, Labels], Fitted]


def transductive(fit: Fit, dataset: Dataset, train: Labels, test_nodes: Ints) -> Scores:
    """The whole network is there during learning."""
    return _checked(fit(dataset, train).scores(test_nodes.copy()), len(test_nodes), train)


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


def inductive(fit: Fit, arrival: Arrival, train: Labels) -> Scores:
    """The test nodes, their edges and their records are absent during learning."""
    fitted = fit(
        arrival.before, Labels(np.searchsorted(arrival.earlier_nodes, train.nodes), train.codes, train.classes)
    )
    if not isinstance(fitted, ScoresNewNodes):
        raise NotApplicableError("It cannot score nodes that were absent while it learned.")
    new_nodes = np.arange(arrival.before.network.size, arrival.after.network.size)
    return _checked(fitted.score_new(arrival.after, new_nodes), len(new_nodes), train)


def online(fit: Fit, dataset: Dataset, train: Labels, test: Labels, order: Ints, refits: int) -> tuple[Scores, int]:
    """The test nodes come in this order, and each label is revealed once it has been predicted.

    A method that cannot take one more label is fitted anew, at most `refits` times, so it gets labels in batches.
    Also return the size of the largest batch.
    """
    scores = Scores(np.empty((len(test), len(test.classes))), np.empty(len(test), bool))
    fitted = fit(dataset, train[np.arange(len(train))])
    learns_online = isinstance(fitted, LearnsOnline)
    step = 1 if learns_online else -(-len(order) // refits)
    for done in range(0, len(order), step):
        if done and learns_online:
            fitted.reveal(int(test.nodes[order[done - 1]]), int(test.codes[order[done - 1]]))  # type: ignore[attr-defined]
        elif done:
            seen = test[order[:done]]
            known = Labels(np.append(train.nodes, seen.nodes), np.append(train.codes, seen.codes), train.classes)
            fitted = fit(dataset, known[np.argsort(known.nodes)])
        batch = order[done : done + step]
        answer = _checked(fitted.scores(test.nodes[batch]), len(batch), train)
        scores.shares[batch], scores.has_evidence[batch] = answer.shares, answer.has_evidence
    return scores, step


def _checked(scores: Scores, count: int, labels: Labels) -> Scores:
    if not isinstance(scores, Scores):
        raise TypeError(f"it returned {type(scores).__name__}, not Scores; see Scores.from_mass")
    if scores.shares.shape != (count, len(labels.classes)):
        raise ValueError(f"its scores have the shape {scores.shares.shape}, not {(count, len(labels.classes))}")
    if not np.isfinite(scores.shares).all():
        raise ValueError("its scores are not all finite")
    return scores
