"""Evidence that passes from labelled nodes to others, computed afresh for each fold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.progress import progress
from nodelabel.predictors.auto.evidence import Belief, Evidence, Kind
from nodelabel.predictors.auto.holdout import Holdout, Seen
from nodelabel.predictors.auto.ridge import Ridge, ridge_coefficients
from nodelabel.predictors.auto.ties import Ties, shared_contacts
from nodelabel.predictors.auto.views import View
from nodelabel.scoring.log_linear import softmax

COLLECTIVE_ROUNDS = 3
MOST_RIDGE_ROWS = 20_000
Form = Callable[[Floats, Floats], Floats]
"""From raw amounts and class counts, as (..., classes), to log-odds of about unit size."""


def _share_of_votes(votes: Floats, counts: Floats) -> Floats:
    total = _total(votes)
    return (votes - total * _shares(counts)) / (total + 1)


def _log_lift(mass: Floats, counts: Floats) -> Floats:
    total, shares = _total(mass), _shares(counts)
    faint = 0.02 * total.mean(axis=0) + 1e-20
    return np.log((mass + faint * shares) / ((total + faint) * shares) + 0.03) / 2


def _lift(mass: Floats, counts: Floats) -> Floats:
    total, shares = _total(mass), _shares(counts)
    return (mass - total * shares) / (total + 0.02 * total.mean(axis=0) + 1e-20)


def _per_label(mass: Floats, counts: Floats) -> Floats:
    """As if all classes had equally many labels, and nearly the same for faint as for strong evidence."""
    return _direction(mass / (counts + 0.5), counts, 0.1)


def _standard(values: Floats, counts: Floats) -> Floats:
    centred = values - _total(values) / values.shape[-1]
    return centred / (np.sqrt(_total(centred**2).mean(axis=0)) + 1e-20)


def _direction(values: Floats, counts: Floats, faint: float = 0.3) -> Floats:
    standard = _standard(values, counts)
    return standard / (np.sqrt(_total(standard**2)) + faint)


SOURCES: dict[str, tuple[Form, Belief]] = {
    "vote": (_share_of_votes, Belief(Kind.CONTACTS, 0.0)),
    "in-vote": (_share_of_votes, Belief(Kind.SOURCES, 0.0)),
    "out-vote": (_share_of_votes, Belief(Kind.TARGETS, 0.0)),
    "two hops": (_lift, Belief(Kind.SHARED, 0.0)),
    "short walks": (_per_label, Belief(Kind.NEARBY, 0.0)),
    "long walks": (_log_lift, Belief(Kind.NEARBY, 0.7, may_be_negative=False)),
    "clamped walks": (_log_lift, Belief(Kind.NEARBY, 0.2)),
    "rows": (_standard, Belief(Kind.SHARED, 0.1, 1.0, may_be_negative=False)),
    "cosine rows": (_standard, Belief(Kind.SHARED, 0.3, may_be_negative=False)),
    "in-rows": (_standard, Belief(Kind.SHARED, 0.0, may_be_negative=False)),
    "out-rows": (_standard, Belief(Kind.SHARED, 0.0, may_be_negative=False)),
    "fine communities": (_standard, Belief(Kind.COMMUNITY, 0.2, may_be_negative=False)),
    "coarse communities": (_standard, Belief(Kind.COMMUNITY, 0.3, may_be_negative=False)),
    "profile and contacts": (_standard, Belief(Kind.PROFILE, 0.2, may_be_negative=False)),
    "attributes": (_standard, Belief(Kind.ATTRIBUTES, 0.3, may_be_negative=False)),
    "contacts' attributes": (_standard, Belief(Kind.ATTRIBUTES_NEARBY, 0.1)),
    "attributes nearby": (_standard, Belief(Kind.ATTRIBUTES_NEARBY, 0.6, may_be_negative=False)),
    "contacts' leanings": (_direction, Belief(Kind.NEARBY, 0.15, 0.8)),
    "collective vote": (_lift, Belief(Kind.NEARBY, 0.0)),
}
# The collective round starts from these. Fixed weights, since learned ones would carry hidden labels back in.
FIRST_GUESS = {"long walks": 2.4, "cosine rows": 0.6, "coarse communities": 0.6, "attributes nearby": 2.0}


def network_evidence(ties: Ties, views: list[View], holdout: Holdout) -> dict[str, Evidence]:
    """A hidden node takes its row from the fold that hides it, and an unlabelled node from all the labels."""
    labels, classes = holdout.labels, len(holdout.labels.classes)
    sample = labels[:: 1 + len(labels) // MOST_RIDGE_ROWS]
    targets = np.eye(classes)[sample.codes] - sample.counts / len(sample)
    penalties = [
        view.penalty or Ridge.fit(view.values[sample.nodes], targets, view.PENALTIES).penalty for view in views
    ]
    raw: dict[str, Floats] = {}
    counts = np.zeros((holdout.size, classes), np.float32)
    with progress("Gathering evidence"):
        for seen, served in holdout.batches():
            for fold, nodes in enumerate(served):
                counts[nodes] = seen.counts[fold]
            for name, values in _gather(ties, list(zip(views, penalties, strict=True)), seen):
                merged = raw.setdefault(name, np.zeros((holdout.size, classes), np.float32))
                for fold, nodes in enumerate(served):
                    merged[nodes] = seen.by_fold(values)[nodes, fold]
    in_use = np.flatnonzero(counts.any(axis=1))  # labels that are never hidden have no rows
    counts, evidence = counts[in_use], {}
    for name, values in raw.items():
        form, belief = SOURCES[name]
        values[in_use] = form(values[in_use], counts)
        evidence[name] = Evidence(belief, values[holdout.hidden.nodes], partial(_rows_of, values))
    return evidence


def _gather(ties: Ties, views: list[tuple[View, float]], seen: Seen) -> Iterator[tuple[str, Floats]]:
    guess = np.zeros_like(seen.by_fold(seen.one_hot)) + 0.7 * np.log(_shares(seen.counts))
    for name, values in _first_round(ties, views, seen):
        if name in FIRST_GUESS:
            guess += FIRST_GUESS[name] * SOURCES[name][0](seen.by_fold(values), seen.counts)
        yield name, values
    yield from _collective_round(ties, seen, guess)


def _first_round(ties: Ties, views: list[tuple[View, float]], seen: Seen) -> Iterator[tuple[str, Floats]]:
    votes = ties.both @ seen.one_hot
    yield "vote", votes
    yield "two hops", ties.both @ (votes / ties.strength)
    yield from zip(("short walks", "long walks"), ties.walks(seen), strict=True)
    yield "clamped walks", ties.clamped_walks(seen)
    yield "rows", shared_contacts(ties.both, ties.both, seen, cosine=False)
    yield "cosine rows", shared_contacts(ties.both, ties.both, seen, cosine=True, closed=True)
    if ties.outgoing and ties.incoming:
        yield "in-vote", ties.incoming @ seen.one_hot
        yield "out-vote", ties.outgoing @ seen.one_hot
        yield "in-rows", shared_contacts(ties.incoming, ties.outgoing, seen, cosine=True)
        yield "out-rows", shared_contacts(ties.outgoing, ties.incoming, seen, cosine=True)
    centred = seen.by_fold(seen.centred)
    for view, penalty in views:
        training = [visible.nodes[:: 1 + len(visible) // MOST_RIDGE_ROWS] for visible in seen.labels]
        fits = [
            ridge_coefficients(view.values[rows], centred[rows, fold], penalty) for fold, rows in enumerate(training)
        ]
        yield view.name, view.values @ np.hstack(fits)


def _collective_round(ties: Ties, seen: Seen, guess: Floats) -> Iterator[tuple[str, Floats]]:
    """Unlabelled nodes vote too, with their guessed classes."""

    def beliefs(logits: Floats) -> Floats:
        return np.where(seen.is_labelled > 0, seen.one_hot, softmax(logits).reshape(len(logits), -1))

    believed = beliefs(guess)
    votes = ties.both @ believed
    # Naive Bayes: how much likelier than others each class is to have this node as a contact.
    volume = _shares(seen.by_fold(votes).sum(axis=0)).reshape(-1)
    leaning = np.log((votes + 2 * volume) / ((ties.strength + 2) * volume))
    yield "contacts' leanings", ties.both @ leaning / np.sqrt(ties.strength)
    for _ in range(COLLECTIVE_ROUNDS):
        votes = ties.both @ beliefs(0.6 * guess + 4 * seen.by_fold(votes / (ties.strength + 0.5)))
    yield "collective vote", votes


def _rows_of(values: Floats, nodes: Ints) -> Floats:
    return values.take(nodes, axis=0)


def _total(values: Floats) -> Floats:
    return np.einsum("...k->...", values)[..., None]


def _shares(counts: Floats) -> Floats:
    return (counts + 1) / _total(counts + 1)
