"""From raw amounts and class counts, both as (..., classes), to log-odds of about unit size."""

from collections.abc import Callable

import numpy as np

from nodelabel.core.arrays import Floats

Form = Callable[[Floats, Floats], Floats]


def share_of_votes(votes: Floats, counts: Floats) -> Floats:
    mass = total(votes)
    return (votes - mass * shares(counts)) / (mass + 1)


def log_lift(mass: Floats, counts: Floats) -> Floats:
    whole, usual = total(mass), shares(counts)
    faint = 0.02 * whole.mean(axis=0) + 1e-20
    return np.log((mass + faint * usual) / ((whole + faint) * usual) + 0.03) / 2


def lift(mass: Floats, counts: Floats) -> Floats:
    whole = total(mass)
    return (mass - whole * shares(counts)) / (whole + 0.02 * whole.mean(axis=0) + 1e-20)


def standard(values: Floats, counts: Floats) -> Floats:
    centred = values - total(values) / values.shape[-1]
    return centred / (np.sqrt(total(centred**2).mean(axis=0)) + 1e-20)


def direction(values: Floats, counts: Floats) -> Floats:
    """It grows with the number of classes, as the log-odds of a choice among them do."""
    return _levelled(standard(values, counts), 0.3) * float(np.log(values.shape[-1] + 1) / np.log(5)) ** 1.5


def per_label(mass: Floats, counts: Floats) -> Floats:
    """As if all classes had equally many labels."""
    return _levelled(standard(mass / (counts + 0.5), counts), 0.1)


def log_shares(values: Floats) -> Floats:
    """Of a forest's class shares, which may be zero."""
    return np.log(values + 0.1 / values.shape[-1])


def _levelled(values: Floats, faint: float) -> Floats:
    """Nearly the same for faint as for strong evidence."""
    return values / (np.sqrt(total(values**2)) + faint)


def total(values: Floats) -> Floats:
    return np.einsum("...k->...", values)[..., None]


def shares(counts: Floats) -> Floats:
    return (counts + 1) / total(counts + 1)
