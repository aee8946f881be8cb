"""From raw amounts and class counts, both as (rows, ..., classes), to logits of about unit size."""

from collections.abc import Callable

import numpy as np

from nodelabel.core.arrays import Floats

Form = Callable[[Floats, Floats], Floats]
FAINT = 0.02  # of the mean mass: a node with much less gets the prior


def unchanged(values: Floats, counts: Floats) -> Floats:
    return values


def share_of_votes(votes: Floats, counts: Floats) -> Floats:
    mass = total(votes)
    return (votes - mass * shares(counts)) / (mass + 1)


def log_lift(mass: Floats, counts: Floats) -> Floats:
    whole, prior = total(mass), shares(counts)
    pseudo_count = FAINT * whole.mean(axis=0) + 1e-20
    return np.log((mass + pseudo_count * prior) / ((whole + pseudo_count) * prior) + 0.03) / 2


def lift(mass: Floats, counts: Floats) -> Floats:
    whole = total(mass)
    return (mass - whole * shares(counts)) / (whole + FAINT * whole.mean(axis=0) + 1e-20)


def standard(values: Floats, counts: Floats) -> Floats:
    centred = values - total(values) / values.shape[-1]
    centred /= np.sqrt(np.einsum("i...k,i...k->...", centred, centred) / len(centred))[..., None] + 1e-20
    return centred


def direction(values: Floats, counts: Floats) -> Floats:
    """It grows with the number of classes, as the logits of a choice among them do."""
    return _unit_length(standard(values, counts), 0.3) * float(np.log(values.shape[-1] + 1) / np.log(5)) ** 1.5


def per_label(mass: Floats, counts: Floats) -> Floats:
    """As if all classes had equally many labels."""
    return _unit_length(standard(mass / (counts + 0.5), counts), 0.1)


def _unit_length(values: Floats, floor: float) -> Floats:
    """Nearly the same for faint as for strong evidence."""
    return values / (np.sqrt(total(values**2)) + floor)


def total(values: Floats) -> Floats:
    return np.einsum("...k->...", values)[..., None]


def shares(counts: Floats) -> Floats:
    return (counts + 1) / total(counts + 1)
