"""Answers where each node has a number."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.targets import Values
from nodelabel.model import answers
from nodelabel.model.answers import Answers, Errors, Question, Trust
from nodelabel.model.assessment import Holdout, labelled_contacts
from nodelabel.validation.conformal import Residuals
from nodelabel.validation.losses import Squared

COVERAGE = 0.9
DIGITS = 7


def answer_numbers(question: Question) -> Answers:
    assessed, scores, nodes, holdout = (
        question.assessed,
        question.scores,
        question.asked.nodes,
        question.assessed.holdout,
    )
    labels, coverage = assessed.typical, question.coverage or COVERAGE
    assert isinstance(labels, Values)
    if question.min_confidence:
        raise InputError("`min_confidence` is for classes. A number has an interval instead: filter on its width.")
    levels = np.array([1 - coverage, 1 + coverage]) / 2
    # Without a test, and far from the labels, all that is known is how the labels themselves are spread.
    usual, value = np.quantile(labels.values, levels, method="weibull"), scores.shares[:, 0]
    ends, trust, errors, warnings = np.tile(usual, (len(nodes), 1)), Trust(coverage=coverage), Errors(), []
    supported = scores.has_evidence & question.support.supported
    if holdout and holdout.scores.has_evidence.any():
        is_timed = question.asked.times is not None
        degrees = 0 * nodes if is_timed else assessed.network.adjacency.degrees[nodes]
        context = _context(
            0 * nodes if is_timed else labelled_contacts(assessed.network, assessed.labels, nodes), degrees
        )
        residuals, factor, tested = _fitted_residuals(holdout, labels)
        ends, value = residuals.quantiles(value, context, levels), factor * residuals.means(value, context)
        trust.hidden_labels, trust.tested_forward = len(holdout.hidden), holdout.forward
        if supported.any() or not len(nodes):
            errors = _errors(holdout, tested, answers.strength_of(question.support))
        if not _beats_the_mean(holdout, tested):
            warnings.append(
                "The network does not predict these numbers: the error is not clearly below that of always "
                "giving their mean."
            )
    remoteness = np.where(supported, question.support.remoteness, 1)
    low = ends[:, 0] - remoteness * np.maximum(ends[:, 0] - np.quantile(labels.values, levels[0] / 4), 0)
    high = ends[:, 1] + remoteness * np.maximum(np.quantile(labels.values, 1 - levels[0] / 4) - ends[:, 1], 0)
    outputs = _significant(
        np.column_stack([value, np.minimum(low, value), np.maximum(high, value)]), labels.values.std()
    )
    columns = {
        name: pa.array(column, mask=~scores.has_evidence)
        for name, column in zip(("value", "low", "high"), outputs.T, strict=True)
    }
    confidence = np.clip(1 - (high - low) / max(np.ptp(usual), 1e-300), 0, 1) * scores.has_evidence
    codes = (value > labels.values.mean()).astype(np.int64)
    return Answers(columns, {}, outputs, codes, confidence, scores.has_evidence, supported, trust, warnings, errors)


def hidden_intervals(holdout: Holdout, labels: Values, coverage: float = COVERAGE) -> tuple[Floats, Floats, Floats]:
    """Each hidden label's value, and the ends of its interval."""
    residuals, _, values = _fitted_residuals(holdout, labels)
    levels, context = np.array([1 - coverage, 1 + coverage]) / 2, _context(holdout.contacts, holdout.degrees)
    low, high = residuals.quantiles(holdout.scores.shares[:, 0], context, levels).T
    return values, np.minimum(low, values), np.maximum(high, values)


def _fitted_residuals(holdout: Holdout, labels: Values) -> tuple[Residuals, float, Floats]:
    """Also the factor that brings the means to the hidden labels' total, and each hidden label's value."""
    assert isinstance(holdout.hidden, Values)
    rows, predicted, truth = holdout.scores.has_evidence, holdout.scores.shares[:, 0], holdout.hidden.values
    context = _context(holdout.contacts, holdout.degrees)
    residuals = Residuals.fit(Squared.suited_to(labels.values), predicted[rows], truth[rows], context[rows])
    means = residuals.means(predicted, context)
    is_skewed = residuals.scale.power < 1 and truth.min() >= 0 and means[rows].sum() > 0
    factor = float(np.clip(truth[rows].sum() / means[rows].sum(), 0.8, 1.25)) if is_skewed else 1.0
    return residuals, factor, factor * means


def _context(contacts: Ints, degrees: Ints) -> Floats:
    return np.column_stack([1 / (1 + contacts), np.log1p(degrees)])


def _errors(holdout: Holdout, values: Floats, strength: float) -> Errors:
    assert isinstance(holdout.hidden, Values)
    rows, truth = holdout.scores.has_evidence, holdout.hidden.values
    misses, plain = np.abs(values - truth), np.abs(truth[rows] - truth[rows].mean())
    error = float(misses[rows].mean())
    margin = (
        max(2.4 * misses[rows].std() / np.sqrt(rows.sum()), answers.drift_margin(holdout, misses, rows))
        + 0.25 * strength * error
    )
    r2 = 1 - float((misses[rows] ** 2).sum() / (plain**2).sum()) if plain.any() else None
    return Errors(r2, error, (max(0.0, error - margin), error + margin), float(plain.mean()))


def _beats_the_mean(holdout: Holdout, values: Floats) -> bool:
    """Judged row by row, since a hard period or node is hard for both."""
    assert isinstance(holdout.hidden, Values)
    rows = holdout.scores.has_evidence
    truth = holdout.hidden.values[rows]
    gains = (
        (truth - truth.mean()) ** 2 - (values[rows] - truth) ** 2,
        abs(truth - truth.mean()) - abs(values[rows] - truth),
    )
    return any(gain.mean() > 2.4 * gain.std() / np.sqrt(len(gain)) for gain in gains)


def _significant(values: Floats, spread: float) -> Floats:
    """Without digits that only show rounding."""
    return values.round(DIGITS - int(np.ceil(np.log10(spread or 1))))
