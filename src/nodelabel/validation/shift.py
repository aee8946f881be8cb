"""Correcting class probabilities where the labelled nodes are unlike the rest."""

from __future__ import annotations

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.validation.losses import softmax
from nodelabel.validation.support import Support

BY_CHANCE = 1.8  # standard errors, and more with many classes. The correction starts there, and is full after one more
OTHER_SHIFTS = 0.015  # by how much a class's mean probability moves for other causes than the class's share
MOST_SAMPLED = 20_000
FEWEST_TO_COMPARE, TAIL, OUTGROWN = 50, 0.02, 0.15
PRIOR_OFF_WHERE_UNLIKE, TEMPERING_WHERE_UNLIKE = 0.7, 0.15
GUESSED_WHERE_FAR = 0.2  # the weight of an even guess, which keeps any confidence there below 0.9
EVENING_ROUNDS, EVENING_STEP = 3, 0.45


def oversampled(hidden: Floats, asked: Floats) -> tuple[int, float, float]:
    """The class that the labels overstate most clearly, its weight among the rest, and from 0 to 1 how clear that is.

    The weight is the likeliest for the rest's probabilities (Saerens et al. 2002). Fitting one for every class would
    follow their noise.
    """
    asked = asked[:: 1 + len(asked) // MOST_SAMPLED]
    if len(asked) < 2:
        return 0, 1.0, 0.0
    ours, theirs = hidden.mean(axis=0), asked.mean(axis=0)
    variance = np.maximum(hidden.var(axis=0), asked.var(axis=0)) * (1 / len(hidden) + 1 / len(asked))
    excess = (ours - theirs) / (np.sqrt(variance) + 0.001)
    code = int(excess.argmax())
    if not (strength := float(np.clip(excess[code] - BY_CHANCE - 0.2 * np.log(len(ours)), 0, 1))):
        return code, 1.0, 0.0
    weights = np.exp(np.linspace(-6, 0, 121))
    fits = np.log1p(np.outer(weights - 1, asked[:, code])).mean(axis=1) - np.log1p((weights - 1) * ours[code])
    # The fit is worth little with few labels, or with probabilities so flat that any other shift would move them more.
    worth = 1 / (1 / min(len(hidden), len(asked)) + OTHER_SHIFTS**2 / (hidden[:, code].var() + 1e-9))
    posterior = fits * worth - np.log(weights) ** 2 / (2 * 2.0**2)
    return code, float(weights[posterior.argmax()] ** strength), strength


def reweighted(probabilities: Floats, code: int, weight: float) -> Floats:
    if weight == 1:
        return probabilities
    mass = probabilities.copy()
    mass[:, code] *= weight
    return mass / mass.sum(axis=1, keepdims=True)


def for_remote_nodes(probabilities: Floats, counts: Ints, support: Support) -> Floats:
    """Far from the labels, their class shares say nothing, so those are taken out and the classes evened.

    With two classes the commoner one keeps a small lead, since a rare class is then the likelier cause of unequal
    shares. The constants were fitted to biased samples of real networks: see docs/trust.md.
    """
    remoteness = support.remoteness
    if not len(rows := np.flatnonzero(remoteness)):
        return probabilities
    far, unlike, classes = support.far[rows, None], support.unlike[rows, None], len(counts)
    exponent = np.minimum((1.2 - 0.8 / classes) * far + PRIOR_OFF_WHERE_UNLIKE * unlike, 1.4 - 1 / classes)
    logits = np.log(probabilities[rows] + 1e-6) - exponent * np.log((counts + 1) / (counts + 1).sum())
    logits /= 1 + TEMPERING_WHERE_UNLIKE * unlike
    for _ in range(EVENING_ROUNDS):
        shares = remoteness[rows] @ softmax(logits) / remoteness.sum()
        logits -= EVENING_STEP * (1 - 2 / classes) * far * np.log(shares + 0.01 / classes)
    corrected = probabilities.copy()
    guessed = GUESSED_WHERE_FAR * far**4
    corrected[rows] = (1 - guessed) * softmax(logits) + guessed / classes
    return corrected


def outgrown(latest: Floats, asked: Floats) -> Bools:
    """The columns in which many of the `asked` rows lie beyond nearly all of the `latest` labelled ones.

    Running totals do that, and so do amounts after a change of prices. A model could only extrapolate in them.
    """
    if min(len(latest), len(asked)) < FEWEST_TO_COMPARE:
        return np.zeros(latest.shape[1], bool)
    ordered = np.sort(latest[:: 1 + len(latest) // MOST_SAMPLED], axis=0)  # missing values come last
    filled, asked = (~np.isnan(ordered)).sum(axis=0), asked[:: 1 + len(asked) // MOST_SAMPLED]
    low, high = (ordered[(share * (filled - 1)).astype(int), np.arange(len(filled))] for share in (TAIL, 1 - TAIL))
    return np.maximum((asked < low).mean(axis=0), (asked > high).mean(axis=0)) > OUTGROWN
