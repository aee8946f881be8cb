"""A log-linear pool: one weight for each piece of evidence, shared by all classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.validation.log_linear import Prior, most_probable, softmax

MOST_ROWS_FOR_REGIMES = 1000
TEMPERING = 0.6  # hidden labels are not independent, so they count for less in choosing a regime
CROSS_FITS = 5
ROWS_PER_WEIGHT_TO_TRUST = 200  # with more, a weight's fit to its own rows flatters nothing
MOST_CELLS = 200_000  # rows times classes


@dataclass(frozen=True)
class Pool:
    weights: Floats
    hidden_weights: Floats  # for each hidden label, weights that were fitted without it
    hidden: Floats  # and the logits that they give it

    @classmethod
    def fit(
        cls, evidence: list[Floats], priors: list[Prior], truth: Ints, usable: Bools, unseen: Bools | None = None
    ) -> Pool:
        """The most probable weights under each prior, averaged by how well each explains the `usable` labels.

        With many labels the first prior alone is used. An `unseen` label is scored as a class of average evidence.
        """
        values = np.stack(evidence, axis=-1, dtype=np.float32)
        values -= values.mean(axis=1, keepdims=True)
        rows, fitted = np.flatnonzero(usable), values
        if unseen is not None and unseen.any():
            rows, fitted = np.flatnonzero(usable | unseen), values.copy()
            fitted[unseen, truth[unseen]] = 0  # the mean over the classes
        priors = priors if len(rows) < MOST_ROWS_FOR_REGIMES else priors[:1]
        rows = rows[:: 1 + len(rows) * values.shape[1] // MOST_CELLS]

        def fit_on(rows: Ints, starts: list[Floats]) -> tuple[Floats, list[Floats]]:
            fits = [most_probable(fitted[rows], truth[rows], *pair) for pair in zip(priors, starts, strict=True)]
            modes = [mode for mode, _ in fits]
            shares = softmax(TEMPERING * np.array([fit for _, fit in fits]) + np.log([prior.odds for prior in priors]))
            return (shares @ np.array(modes)).astype(np.float32), modes

        weights, modes = fit_on(rows, [prior.mean for prior in priors])
        hidden_weights = np.tile(weights, (len(values), 1))
        if len(rows) < ROWS_PER_WEIGHT_TO_TRUST * len(evidence):
            for fold in range(CROSS_FITS):
                hidden_weights[rows[fold::CROSS_FITS]], _ = fit_on(np.delete(rows, np.s_[fold::CROSS_FITS]), modes)
        return cls(weights, hidden_weights, (values @ hidden_weights[:, :, None])[:, :, 0])
