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
    """Nearly the same for faint as for strong evidence. It grows with the classes, as the log-odds of a choice do."""
    scaled = standard(values, counts)
    return scaled * float(np.log(values.shape[-1] + 1) / np.log(5)) ** 1.5 / (np.sqrt(total(scaled**2)) + 0.3)


def total(values: Floats) -> Floats:
    return np.einsum("...k->...", values)[..., None]


def shares(counts: Floats) -> Floats:
    return (counts + 1) / total(counts + 1)
