"""What the test on hidden labels showed, for each kind of target."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.model.numbers import hidden_intervals
from nodelabel.report.chart import Chart
from nodelabel.report.number_charts import interval_chart, scatter_chart
from nodelabel.report.table import Table
from nodelabel.report.trust_charts import (
    calibration_chart,
    chances_chart,
    confusion_chart,
    coverage_chart,
    time_chart,
)
from nodelabel.study.measures import losses_of_guessing
from nodelabel.validation.label_sets import best_sets, f1_of_each

if TYPE_CHECKING:
    from nodelabel.model.assessment import Holdout
    from nodelabel.results.prediction import Prediction


class Findings(NamedTuple):
    charts: list[Chart]
    counts: tuple[Ints, Ints, Ints] | None = None  # for each class: how often it was found, true and predicted


def findings(result: Prediction) -> Findings:
    holdout = result.model.assessed.holdout
    if holdout is None:
        return Findings([])
    hidden, typical = holdout.hidden, result.model.assessed.typical
    if isinstance(hidden, Values):
        if not holdout.scores.has_evidence.any():
            return Findings([])
        (found, marks), name = _of_numbers(result, holdout, hidden), "mean absolute error"
    elif isinstance(hidden, LabelSets):
        (found, marks), name = _of_label_sets(result, holdout, hidden), "F1"
    else:
        (found, marks), name = _of_classes(result), "accuracy"
    if hidden.times is not None and np.ptp(hidden.times):
        guessed, are_shares = losses_of_guessing(typical, hidden).astype(float), not isinstance(hidden, Values)
        guessed, has_dates = 1 - guessed if are_shares else guessed, not result.outcome.is_from_saved_model
        found.charts.insert(0, time_chart(hidden.times, marks, guessed, name, are_shares, has_dates))
    return found


def _of_classes(result: Prediction) -> tuple[Findings, Floats]:
    estimate = result.model.assessed.estimate
    assert estimate is not None
    baseline, confusion = result.outcome.trust.baseline_accuracy or 0, estimate.confusion
    charts = [
        *([calibration_chart(estimate)] if estimate.has_evidence.any() else []),
        coverage_chart(estimate.confidence * estimate.has_evidence, estimate.right, baseline),
        confusion_chart(estimate),
    ]
    return Findings(
        charts, (confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0))
    ), estimate.right.astype(float)


def _of_label_sets(result: Prediction, holdout: Holdout, hidden: LabelSets) -> tuple[Findings, Floats]:
    assessed, tested = result.model.assessed, holdout.scores.has_evidence
    assert isinstance(assessed.typical, LabelSets)
    chances = assessed.calibrated(holdout.scores, holdout.contacts)
    chosen, expected = best_sets(chances, may_be_empty=not assessed.typical.member.any(axis=1).all())
    marks = f1_of_each(chosen, hidden.member)
    charts = [
        *([chances_chart(chances[tested], hidden.member[tested])] if tested.any() else []),
        coverage_chart(expected * tested, marks, result.outcome.trust.baseline_accuracy or 0, "F1"),
    ]
    return Findings(charts, ((chosen & hidden.member).sum(axis=0), hidden.counts, chosen.sum(axis=0))), marks


def _of_numbers(result: Prediction, holdout: Holdout, hidden: Values) -> tuple[Findings, Floats]:
    labels, coverage, tested = result.model.assessed.typical, result.outcome.trust.coverage, holdout.scores.has_evidence
    assert isinstance(labels, Values) and coverage
    values, low, high = hidden_intervals(holdout, labels, coverage)
    held = ((low <= hidden.values) & (hidden.values <= high))[tested]
    charts = [
        scatter_chart(hidden.values[tested], values[tested], held),
        interval_chart(values[tested], held, coverage),
    ]
    return Findings(charts), np.abs(values - hidden.values)


def class_table(result: Prediction, labels: Labels | LabelSets, counts: tuple[Ints, Ints, Ints] | None) -> Table:
    answers = result.answers
    noun, title = ("class", "The classes") if isinstance(labels, Labels) else ("label", "The labels")
    predicted = np.bincount(answers.codes[answers.answered], minlength=len(labels.classes))
    if answers.chosen is not None:
        predicted = answers.chosen.sum(axis=0)
    columns = {noun: labels.classes, "known": labels.counts, "predicted": predicted}
    caption = f"How often each {noun} is known, and predicted."
    if counts:
        found, true, said = counts
        for name, total in (("recall", true), ("precision", said), ("F1", (true + said) / 2)):
            columns[name] = pa.array(found / np.where(total, total, 1), mask=total == 0)
        caption += (
            f" In the test, recall is how much of a {noun} was found, and precision is how often predicting it was "
            "right. F1 combines the two."
        )
    kinds = {noun: "class"} | dict.fromkeys(("recall", "precision", "F1"), "share")
    return Table.of(title, caption, pa.table(columns).sort_by([("known", "descending")]), kinds)
