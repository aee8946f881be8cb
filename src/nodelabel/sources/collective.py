"""A second round, in which unlabelled nodes take part with their guessed classes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import Self

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.core.targets import Values
from nodelabel.heads.table import Basis, Regime, Topic
from nodelabel.sources.forms import direction, lift, shares, standard, total
from nodelabel.sources.source import Source, Spread, Task
from nodelabel.sources.ties import Ties
from nodelabel.sources.visible import Visible
from nodelabel.sources.walks import NEARBY
from nodelabel.validation.losses import softmax

VOTING_ROUNDS, FEWEST_PATTERN_ROUNDS, FURTHER_PATTERN_ROUNDS = 4, 4, 6
PATTERN_GAIN = 4
PSEUDO_CONTACTS = 2  # so that no share is zero

COMPATIBLE = Topic(
    "likely classes of contacts", Basis.LABELS_IN_REACH, "its contacts are of the classes that {} nodes link to"
)
LEANINGS = Spread("contacts' leanings", NEARBY, 0.15, 0.8, True, {Regime.HOMOPHILY: 0.3}, form=direction)
COMPATIBLE_CONTACTS = Spread("compatible contacts", COMPATIBLE, 0.1, regimes={Regime.HOMOPHILY: 0.15})
COLLECTIVE_VOTE = Spread("collective vote", NEARBY, signed=True, form=lift)
PATTERN = Spread("pattern of links", COMPATIBLE, 0.05)


class SecondRound(Source):
    second_round = True

    def fit(self, task: Task, rng: np.random.Generator) -> Self | None:
        return None if isinstance(task.target, Values) else self


class Collective(SecondRound):
    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        ties, guess = Ties.of(graph), visible.guess
        assert guess is not None
        votes = ties.both @ beliefs(visible, guess)
        yield LEANINGS, _leanings(ties, visible, votes)
        yield COMPATIBLE_CONTACTS, compatibility(ties, visible, votes)
        for _ in range(visible.steps(VOTING_ROUNDS)):
            votes = ties.both @ beliefs(visible, guess / 4 + 2.5 * _surplus(ties, visible, votes))
        yield COLLECTIVE_VOTE, votes


class LinkPattern(SecondRound):
    """Rounds that learn which classes link to which, and guess the classes again from that.

    They start from each node's own attributes, since the usual first guess takes it that like links to like.
    """

    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        ties = Ties.of(graph)
        sides = (ties.incoming, ties.outgoing) if ties.incoming and ties.outgoing else (ties.both,)
        assert visible.own_guess is not None
        fits = np.zeros_like(visible.mass)
        for _ in range(FEWEST_PATTERN_ROUNDS + visible.steps(FURTHER_PATTERN_ROUNDS)):
            logits = visible.own_guess + PATTERN_GAIN * standard(visible.by_fold(fits), visible.counts)
            believed = beliefs(visible, logits)
            fits = reduce(np.add, (compatibility(ties, visible, side @ believed) for side in sides))
        yield PATTERN, fits


def beliefs(visible: Visible, logits: Floats) -> Floats:
    """Each node's label where it is visible, and otherwise its guessed classes."""
    return np.where(visible.is_labelled > 0, visible.mass, softmax(logits).reshape(len(logits), -1))


def compatibility(ties: Ties, visible: Visible, votes: Floats) -> Floats:
    """The log-likelihood of each node's mix of contacts, under the mix that each class's labelled nodes have."""
    mixes = visible.by_fold(votes / np.sqrt(ties.strength))
    fits, of_labelled = np.empty_like(mixes), mixes.take(visible.nodes, axis=0) * visible.by_fold(visible.mask)
    for fold in range(len(visible.counts)):
        met = visible.label_mass.T @ of_labelled[:, fold]
        prior = (met.sum(axis=0) + 1e-6) / (met.sum() + 1e-6)
        met += PSEUDO_CONTACTS * prior
        fits[:, fold] = mixes[:, fold] @ np.log(met / total(met) / prior).T
    return fits.reshape(votes.shape)


def _surplus(ties: Ties, visible: Visible, votes: Floats) -> Floats:
    """Votes beyond each class's share of them all, scaled up so that a faint pattern grows but no class takes over."""
    expected = ties.strength * (np.einsum("ij->j", votes, dtype=np.float64) / ties.strength.sum()).astype(np.float32)
    return standard(visible.by_fold((votes - expected) / np.sqrt(ties.strength)), visible.counts)


def _leanings(ties: Ties, visible: Visible, votes: Floats) -> Floats:
    """Naive Bayes: how much likelier than others each class is to have this node's contacts."""
    volume = shares(visible.by_fold(votes).sum(axis=0)).reshape(-1)
    leaning = np.log((votes + PSEUDO_CONTACTS * volume) / ((ties.strength + PSEUDO_CONTACTS) * volume))
    return ties.both @ leaning / np.sqrt(ties.strength)
