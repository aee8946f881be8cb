"""Any scikit-learn classifier on rows of node features, with tuning by inner cross-validation."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.scores import Scores
from nodelabel.core.threads import one_blas_thread

INNER_FOLDS = 3
MOST_TUNING_ROWS = 5_000

Grid = Mapping[str, Sequence[Any]]
IMPORTS = ("sklearn.model_selection",)  # for a caller that fits on several threads to load beforehand


@dataclass(frozen=True, eq=False)
class Classifier:
    """A fitted estimator that knows the classes in `present`. With one class there is no estimator."""

    estimator: Any
    present: Ints
    class_count: int
    chosen: dict[str, Any] = field(default_factory=dict)

    def scores(self, values: Floats, has_evidence: Bools | None = None) -> Scores:
        """Shares of all the classes for each row; a class that was absent from training gets none."""
        mass = np.zeros((values.shape[0], self.class_count))
        rows = np.arange(len(mass)) if has_evidence is None else np.flatnonzero(has_evidence)
        if len(rows):
            mass[np.ix_(rows, self.present)] = 1 if self.estimator is None else self._shares(values[rows])
        return Scores.from_mass(mass)

    def _shares(self, values: Floats) -> Floats:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(values)
        if not hasattr(self.estimator, "decision_function"):
            return np.eye(len(self.present))[self.estimator.predict(values)]
        margins = self.estimator.decision_function(values)
        margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
        return Scores.from_margins(margins, np.ones(len(margins), bool)).shares


def train(
    estimator: Any, values: Floats, codes: Ints, class_count: int, rng: np.random.Generator, grid: Grid | None = None
) -> Classifier:
    """Fit a copy of `estimator` to `values`, one row for each of `codes`. An unset random_state comes from `rng`.

    With a `grid`, the setting with the least Brier score in inner cross-validation is used. Ties go to the first
    setting, as do labels too few to tune on, so list the safest first.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> values, codes = np.array([[0.0], [1], [8], [9]]), np.array([0, 0, 2, 2])
    >>> train(GaussianNB(), values, codes, 3, np.random.default_rng(0)).scores(np.array([[7.0]])).shares.round()
    array([[0., 0., 1.]])
    """
    from sklearn.base import clone
    from sklearn.model_selection import ParameterGrid

    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params") or isinstance(estimator, type):
        raise InputError(f"{estimator!r} is not a scikit-learn classifier. Pass one such as LogisticRegression().")
    seed = int(rng.integers(2**31))
    unseeded = [key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None]
    estimator = clone(estimator).set_params(**dict.fromkeys(unseeded, seed))
    settings = list(ParameterGrid(dict(grid or {})))
    with one_blas_thread():
        best = _best_setting(estimator, settings, values, codes, class_count, rng) if len(settings) > 1 else settings[0]
        return _fit(estimator, best, values, codes, class_count)


def _fit(estimator: Any, setting: dict[str, Any], values: Floats, codes: Ints, class_count: int) -> Classifier:
    from sklearn.base import clone
    from sklearn.exceptions import ConvergenceWarning

    present, targets = np.unique(codes, return_inverse=True)
    if len(present) < 2:
        return Classifier(None, present, class_count, setting)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return Classifier(clone(estimator).set_params(**setting).fit(values, targets), present, class_count, setting)


def _best_setting(
    estimator: Any,
    settings: list[dict[str, Any]],
    values: Floats,
    codes: Ints,
    class_count: int,
    rng: np.random.Generator,
) -> dict[str, Any]:
    if (np.bincount(codes) >= INNER_FOLDS).sum() < 2:
        return settings[0]
    rows = rng.permutation(len(codes))[:MOST_TUNING_ROWS]
    rows = rows[np.argsort(codes[rows], kind="stable")]  # dealt out in turn, so each fold has its share of a class
    fold = np.arange(len(rows)) % INNER_FOLDS
    losses = np.zeros(len(settings))
    for held in range(INNER_FOLDS):
        seen, unseen = rows[fold != held], rows[fold == held]
        for index, setting in enumerate(settings):
            shares = _fit(estimator, setting, values[seen], codes[seen], class_count).scores(values[unseen]).shares
            losses[index] += (shares**2).sum() - 2 * shares[np.arange(len(unseen)), codes[unseen]].sum()
    return settings[int(losses.argmin())]
