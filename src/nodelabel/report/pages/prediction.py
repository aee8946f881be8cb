"""The report of `predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from nodelabel.core.errors import counted
from nodelabel.core.targets import Values
from nodelabel.core.wording import amount
from nodelabel.report.bar_charts import drift_chart, evidence_chart
from nodelabel.report.chart import HALF_WIDTH
from nodelabel.report.page import Page, Section, Stat
from nodelabel.report.pages.answer_map import answer_explorer
from nodelabel.report.pages.common import colours_of, input_facts, trust_stats, trust_verdict
from nodelabel.report.pages.hidden_labels import class_table, findings
from nodelabel.report.table import KnownLabels
from nodelabel.report.text import file_name, percent
from nodelabel.validation.estimate import FEWEST_LABELS

if TYPE_CHECKING:
    from nodelabel.results.outcome import Outcome
    from nodelabel.results.prediction import Prediction

CONFIDENT = 0.9
_NAME_IN_A_SET = '"([^"]|"")*"|[^;]+'


def prediction_page(result: Prediction) -> Page:
    outcome, target, found = result.outcome, result.model.target, findings(result)
    charts = sorted([*found.charts, *evidence_chart(outcome.evidence)], key=lambda chart: chart.width > HALF_WIDTH)
    rows = counted(len(result), "unlabelled nodes" if target.times is None else "rows")
    return Page(
        "Predicted numbers" if isinstance(target, Values) else "Predicted labels",
        file_name(outcome.overview.input),
        _headline(outcome),
        _lead(outcome),
        trust_verdict(outcome),
        [*_accuracy(outcome), Stat("Answered", f"{outcome.predicted:,}", f"of {rows}"), *_sharpness(result)],
        [*outcome.warnings, *outcome.drift_lines() * outcome.has_drifted],
        explorer=answer_explorer(result),
        sections=[
            Section("How far to trust it", [*charts, *drift_chart(outcome.drift or {})]),
            Section("", [] if isinstance(target, Values) else [class_table(result, target, found.counts)]),
        ],
        facts=input_facts(outcome.overview, result.dataset, method=outcome.method, seed=outcome.seed),
        notes=outcome.overview.notes,
        colours=colours_of(target),
        known=KnownLabels(result.dataset.network.ids, target, result.model.asked),
    )


def _headline(outcome: Outcome) -> str:
    trust, errors = outcome.trust, outcome.errors
    noun = {"classes": "labels", "multilabel": "sets of labels", "numeric": "numbers"}[outcome.task]
    predicted = f"{outcome.predicted:,} {noun if outcome.predicted != 1 else noun.replace('s', '', 1)} predicted"
    figure = errors.estimated_error if errors else trust.accuracy_when_answered
    if not outcome.predicted:
        return "No node got an answer" if outcome.unanswered else "There is nothing to predict"
    if outcome.scope:
        return outcome.scope
    if figure is None:
        return f"{predicted}, with accuracy untested"
    if trust_verdict(outcome).tone == "poor":
        return f"{predicted}, but not clearly better than by guessing"
    if not errors and trust.hidden_answered < FEWEST_LABELS:
        return f"{predicted}, with too few like them in the test to give an accuracy"
    if errors:
        tested, expected = f"they were off by {amount(figure, 3)} on average", f"an error of about {amount(figure, 2)}"
    elif outcome.task == "multilabel":
        tested, expected = f"their F1 was {percent(figure)}", f"an F1 of about {percent(figure)}"
    else:
        share = f"about {percent(figure)}" if 0.005 < figure < 0.995 else "nearly all" if figure > 0.5 else "hardly any"
        tested, expected = f"{percent(figure)} were right", f"{share} to be right"
    if outcome.warnings or outcome.has_drifted:  # the test may not carry over, so nothing is promised
        return f"{predicted}. In the test, {tested}."
    return f"{predicted}. Expect {expected}."


def _lead(outcome: Outcome) -> str:
    trust, count = outcome.trust, len(outcome.classes)
    known = {
        "classes": f"{counted(outcome.labelled, 'known labels')} in {counted(count, 'classes')}",
        "multilabel": f"{counted(outcome.labelled, 'known sets')} of {counted(count, 'possible labels')}",
        "numeric": counted(outcome.labelled, "known numbers"),
    }[outcome.task]
    sentences = [f"The method learned from {known}."]
    if outcome.is_from_saved_model:
        sentences = [f"A saved model was applied, with {known if outcome.labelled else 'no known label'}."]
        sentences += [f"Its estimate comes from {trust.hidden_labels:,} hidden labels."] * bool(trust.hidden_labels)
    elif trust.tested_forward:
        sentences.append(f"To test it, the newest {trust.hidden_labels:,} were predicted from older ones alone.")
    elif trust.hidden_labels:
        tested = "these" if trust.hidden_labels == outcome.labelled else f"{trust.hidden_labels:,} of them"
        sentences.append(f"To test it, {tested} were hidden, a part at a time, and predicted like the rest.")
    if outcome.task == "multilabel":
        sentences.append(
            "F1 measures the overlap of a node's chosen and true labels, and is 100% if they are the same."
        )
    if outcome.unanswered:
        sentences.append(f"It left {outcome.unanswered:,} unanswered, for lack of evidence or confidence.")
    return " ".join(sentences)


def _accuracy(outcome: Outcome) -> list[Stat]:
    trust, (overall, *others) = outcome.trust, trust_stats(outcome)
    if not outcome.unanswered or trust.accuracy_when_answered in (None, trust.estimated_accuracy):
        return [overall, *others]
    name = "F1 when answered" if outcome.task == "multilabel" else "Accuracy when answered"
    answered = Stat(
        name, percent(trust.accuracy_when_answered, 1), f"on {counted(trust.hidden_answered, 'hidden labels')}"
    )
    return [answered, overall._replace(name="If all were answered"), *others]


def _sharpness(result: Prediction) -> list[Stat]:
    """How narrow or sure the answers are."""
    answers, estimate, rows = result.answers, result.model.assessed.estimate, result.answers.answered
    if not rows.any():
        return []
    holds = f"it holds the truth {percent(answers.trust.coverage)} of the time"
    if answers.errors:
        width = float(np.median(answers.outputs[rows, 2] - answers.outputs[rows, 1]))
        return [Stat("Interval width", amount(width, 3), f"typically; {holds}")]
    if answers.chosen is not None:
        return [Stat("Labels in a set", f"{answers.chosen.sum() / rows.sum():.1f}", "on average")]
    if "label_set" in answers.details:
        size = pc.mean(pc.count_substring_regex(result.table["label_set"], _NAME_IN_A_SET)).as_py()
        return [Stat("Classes in a label set", f"{size:.1f}", f"on average; {holds}")]
    if estimate is None:
        return []
    right = estimate.right[estimate.has_evidence & (estimate.confidence >= CONFIDENT)]
    detail = f"{percent(right.mean())} right in the test" if len(right) >= FEWEST_LABELS else "too few to test"
    return [Stat(f"At least {CONFIDENT:.0%} confident", f"{(answers.confidence[rows] >= CONFIDENT).sum():,}", detail)]
