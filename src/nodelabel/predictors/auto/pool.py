"""A log-linear pool: one weight for each piece of evidence, shared by all classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.threads import thread_map
from nodelabel.predictors.auto.evidence import Belief, Kind
from nodelabel.scoring.calibration import softmax

CROSS_FITS = 5
ROWS_PER_WEIGHT_TO_TRUST = 200  # with more, a weight's fit to its own rows flatters nothing
MOST_CELLS = 200_000  # rows times classes


@dataclass(frozen=True)
class Pool:
    weights: Floats
    hidden: Floats  # the logits of each hidden label, from weights that were fitted without it

    @classmethod
    def fit(cls, parts: list[tuple[Belief, Floats]], truth: Ints, usable: Bools, joint_spread: float = 0) -> Pool:
        """The most probable weights, given the beliefs and the `usable` hidden labels.

        `joint_spread` is how far the weights may grow or shrink together, as a share of their prior means.
        """
        values = np.stack([hidden for _, hidden in parts], axis=-1, dtype=np.float32)
        values -= values.mean(axis=1, keepdims=True)
        beliefs = [belief for belief, _ in parts]
        mean = np.array([belief.mean for belief in beliefs])
        together = mean * [belief.kind != Kind.CLASS_SIZES for belief in beliefs] * joint_spread
        precision = np.linalg.inv(np.diag([belief.spread**2 for belief in beliefs]) + np.outer(together, together))
        bounded = np.array([not belief.may_be_negative for belief in beliefs])
        rows = np.flatnonzero(usable)
        rows = rows[:: 1 + len(rows) * values.shape[1] // MOST_CELLS]

        def fit_on(rows: Ints, start: Floats) -> Floats:
            return _newton(values[rows], truth[rows], start, mean, precision, bounded)

        weights = fit_on(rows, mean)
        hidden = values @ weights
        if len(rows) < ROWS_PER_WEIGHT_TO_TRUST * len(parts):
            folds = [rows[fold::CROSS_FITS] for fold in range(CROSS_FITS)]
            refits = thread_map(lambda fold: fit_on(rows[~np.isin(rows, fold)], weights), folds)
            for fold, refit in zip(folds, refits, strict=True):
                hidden[fold] = values[fold] @ refit
        return cls(weights, hidden)


def _newton(values: Floats, truth: Ints, start: Floats, mean: Floats, precision: Floats, bounded: Bools) -> Floats:
    """Projected Newton steps on the log-loss plus the prior. `values` is (rows, classes, evidence)."""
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
    return weights.astype(np.float32)
