"""Generalised linear models with one weight for each feature, shared by all classes."""

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats
from nodelabel.validation.losses import Loss


@dataclass(frozen=True)
class Prior:
    """A Gaussian over all the weights, some of which are held at or above zero."""

    mean: Floats
    covariance: Floats
    bounded: Bools
    odds: float = 1.0  # of this prior against the others


def most_probable(values: Floats, truth: Floats, loss: Loss, prior: Prior, start: Floats) -> tuple[Floats, float]:
    """The posterior's mode by projected Newton steps, and Laplace's approximation of the log marginal likelihood.

    `values` is (rows, outputs, features), and `truth` is (rows, outputs).
    """
    centre, precision, bounded = prior.mean, np.linalg.inv(prior.covariance), prior.bounded
    flat = values.reshape(-1, values.shape[2])

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        mean = loss.mean((flat @ weights.astype(np.float32)).reshape(values.shape[:2]))
        return loss.total(mean, truth) + float((weights - centre) @ precision @ (weights - centre)) / 2, mean

    weights = start.astype(np.float64)
    cost, mean = evaluate(weights)
    for _ in range(30):
        gradient = (mean - truth).reshape(-1) @ flat + precision @ (weights - centre)
        scaled = flat * np.sqrt(mean if loss.exclusive else loss.curvature(mean)).reshape(-1, 1)
        curvature = scaled.T @ scaled + precision
        if loss.exclusive:
            expected = (mean[:, None, :] @ values)[:, 0]
            curvature -= expected.T @ expected
        free = ~(bounded & (weights <= 0) & (gradient > 0))
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        if gradient @ step < 1e-2:
            break
        for length in 0.5 ** np.arange(12):
            trial = np.maximum(weights - length * step, np.where(bounded, 0, -np.inf))
            trial_cost, trial_mean = evaluate(trial)
            if trial_cost < cost:
                break
        else:
            break
        weights, cost, mean = trial, trial_cost, trial_mean
    return weights, -cost - np.linalg.slogdet(prior.covariance @ curvature)[1] / 2
