"""Log-linear models with one weight for each feature, shared by all classes."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Prior:
    """A Gaussian over all the weights, some of which are held at or above zero."""

    mean: Floats
    covariance: Floats
    bounded: Bools
    odds: float = 1.0  # of this prior against the others


def softmax(logits: Floats) -> Floats:
    mass = np.exp(logits - row_max(logits)[..., None])
    mass /= np.einsum("...k->...", mass)[..., None]  # faster than sum along a short axis
    return mass


def row_max(values: Floats) -> Floats:
    """NumPy's own is ten times slower on many short rows."""
    is_tall = values.shape[-1] <= 32 and values.size > 200 * values.shape[-1]
    return reduce(np.maximum, np.moveaxis(values, -1, 0)) if is_tall else values.max(axis=-1)


def most_probable(values: Floats, truth: Ints, prior: Prior, start: Floats) -> tuple[Floats, float]:
    """The posterior's mode by projected Newton steps, and Laplace's approximation of the log marginal likelihood.

    `values` is (rows, classes, evidence).
    """
    mean, precision, bounded = prior.mean, np.linalg.inv(prior.covariance), prior.bounded
    rows, flat = np.arange(len(truth)), values.reshape(-1, values.shape[2])
    observed = values[rows, truth].sum(axis=0, dtype=np.float64)

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        shares = softmax((flat @ weights.astype(np.float32)).reshape(values.shape[:2]))
        loss = -np.log(shares[rows, truth] + 1e-30).sum(dtype=np.float64)
        return loss + (weights - mean) @ precision @ (weights - mean) / 2, shares

    weights = start.astype(np.float64)
    loss, shares = evaluate(weights)
    for _ in range(30):
        expected = (shares[:, None, :] @ values)[:, 0]
        gradient = expected.sum(axis=0, dtype=np.float64) - observed + precision @ (weights - mean)
        scaled = flat * np.sqrt(shares).reshape(-1, 1)
        curvature = scaled.T @ scaled - expected.T @ expected + precision
        free = ~(bounded & (weights <= 0) & (gradient > 0))
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        if gradient @ step < 1e-3:
            break
        for length in 0.5 ** np.arange(12):
            trial = np.maximum(weights - length * step, np.where(bounded, 0, -np.inf))
            trial_loss, trial_shares = evaluate(trial)
            if trial_loss < loss:
                break
        else:
            break
        weights, loss, shares = trial, trial_loss, trial_shares
    return weights, -loss - np.linalg.slogdet(prior.covariance @ curvature)[1] / 2
