"""Evidence in which unlabelled nodes take part with their guessed classes."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.methods.auto.forms import shares, standard, total
from nodelabel.methods.auto.holdout import Seen
from nodelabel.methods.auto.ties import Ties
from nodelabel.methods.auto.view import View, unit_rows
from nodelabel.validation.log_linear import softmax

VOTING_ROUNDS, CENTRING_ROUNDS, PATTERN_ROUNDS = 6, 3, 8
PATTERN_GAIN = 4
USUAL_CONTACTS = 2  # imagined beside the real ones, so that no share is zero


def collective_round(ties: Ties, views: list[View], seen: Seen, guess: Floats) -> Iterator[tuple[str, Floats]]:
    """`guess` holds log-odds, as (nodes, folds, classes)."""
    votes = ties.both @ _beliefs(seen, guess)
    yield "contacts' leanings", _leanings(ties, seen, votes)
    yield "compatible contacts", compatibility(ties, seen, votes)
    for _ in range(VOTING_ROUNDS):
        votes = ties.both @ _beliefs(seen, guess / 4 + 2.5 * _surplus(ties, seen, votes))
    yield "collective vote", votes
    yield from _class_centres([view for view in views if view.pull], seen, guess).items()


def compatibility(ties: Ties, seen: Seen, votes: Floats) -> Floats:
    """The log-likelihood of each node's mix of contacts, under the mix that each class's labelled nodes have."""
    mixes = seen.by_fold(votes / np.sqrt(ties.strength))
    fits = np.empty_like(mixes)
    for fold, visible in enumerate(seen.labels):
        met = seen.by_fold(seen.one_hot)[visible.nodes, fold].T @ mixes[visible.nodes, fold]
        usual = (met.sum(axis=0) + 1e-6) / (met.sum() + 1e-6)
        met += USUAL_CONTACTS * usual
        fits[:, fold] = mixes[:, fold] @ np.log(met / total(met) / usual).T
    return fits.reshape(votes.shape)


def link_pattern(ties: Ties, seen: Seen, own: Floats) -> Floats:
    """Rounds that learn which classes link to which, and guess the classes again from that.

    They start from each node's `own` log-odds, since the usual first guess takes it that like links to like.
    """
    sides = (ties.incoming, ties.outgoing) if ties.incoming and ties.outgoing else (ties.both,)
    fits = np.zeros_like(seen.one_hot)
    for _ in range(PATTERN_ROUNDS):
        believed = _beliefs(seen, own + PATTERN_GAIN * standard(seen.by_fold(fits), seen.counts))
        fits = reduce(np.add, (compatibility(ties, seen, side @ believed) for side in sides))
    return fits


def usual_logits(seen: Seen) -> Floats:
    """What the class sizes alone suggest, as (folds, classes)."""
    return 0.7 * np.log(shares(seen.counts))


def _surplus(ties: Ties, seen: Seen, votes: Floats) -> Floats:
    """Votes beyond each class's share of them all, scaled up so that a faint pattern grows but no class takes over."""
    expected = ties.strength * (np.einsum("ij->j", votes, dtype=np.float64) / ties.strength.sum()).astype(np.float32)
    return standard(seen.by_fold((votes - expected) / np.sqrt(ties.strength)), seen.counts)


def _leanings(ties: Ties, seen: Seen, votes: Floats) -> Floats:
    """Naive Bayes: how much likelier than others each class is to have this node's contacts."""
    volume = shares(seen.by_fold(votes).sum(axis=0)).reshape(-1)
    leaning = np.log((votes + USUAL_CONTACTS * volume) / ((ties.strength + USUAL_CONTACTS) * volume))
    return ties.both @ leaning / np.sqrt(ties.strength)


def _class_centres(views: list[View], seen: Seen, guess: Floats) -> dict[str, Floats]:
    """Soft spherical k-means in all the views at once: each node's cosine to the centre of each class."""
    cosines: dict[str, Floats] = {}
    logits = guess
    for _ in range(CENTRING_ROUNDS if views else 0):
        believed, logits = _beliefs(seen, logits), guess / 2
        for view in views:
            cosines[f"centres of {view.name}"] = cosine = view.values @ unit_rows(believed.T @ view.values).T
            logits += view.pull * seen.by_fold(cosine)
    return cosines


def _beliefs(seen: Seen, logits: Floats) -> Floats:
    return np.where(seen.is_labelled > 0, seen.one_hot, softmax(logits).reshape(len(logits), -1))
