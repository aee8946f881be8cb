"""The facts of a prediction, which its audit and its suggestions repeat."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.core.wording import amount
from nodelabel.results.overview import Overview
from nodelabel.results.result import FLATTENED

if TYPE_CHECKING:
    from nodelabel.model.answers import Answers, Errors, Trust
    from nodelabel.model.model import FittedModel

CLASSES_LISTED = 12
NEARLY_ALL, CLEAR_DRIFT = 0.9, 0.2
NOTHING_TO_PREDICT = "Every node has a label, so there is nothing to predict. Leave unknown labels empty."
NOTHING_ASKED = "No row asks for an answer, so there is nothing to predict. Add rows with a time and no label."
TASKS = {Labels: "classes", LabelSets: "multilabel", Values: "numeric"}


@dataclass
class Outcome:
    overview: Overview = field(metadata=FLATTENED)
    method: str
    seed: int
    task: str
    labelled: int
    classes: dict[str, int]
    predicted: int
    unanswered: int
    trust: Trust = field(metadata=FLATTENED)
    errors: Errors | None = field(metadata=FLATTENED)
    evidence: dict[str, float]
    attributes_left_out: list[str]
    attributes_thinned: list[str]
    drift: dict[str, float] | None  # with a saved model: for each column, the share of its values that have moved
    warnings: list[str]

    @classmethod
    def of(cls, model: FittedModel, answers: Answers) -> Outcome:
        target, overview, answered = model.target, Overview.of(model.dataset), int(answers.answered.sum())
        overview.notes += model.notes
        nothing = NOTHING_TO_PREDICT if target.times is None else NOTHING_ASKED
        return cls(
            overview,
            model.method,
            model.seed,
            TASKS[type(target)],
            len(target),
            {} if isinstance(target, Values) else dict(zip(target.classes, target.counts.tolist(), strict=True)),
            answered,
            len(model.asked) - answered,
            answers.trust,
            answers.errors,
            model.evidence,
            model.screened.left_out,
            model.screened.thinned,
            model.drift,
            [nothing] * (not len(model.asked)) + answers.warnings,
        )

    def needing_no_answers(self) -> Outcome:
        """For a run that has another purpose than the answers, where having none is no cause for a warning."""
        unneeded = NOTHING_TO_PREDICT, NOTHING_ASKED
        return replace(self, warnings=[line for line in self.warnings if line not in unneeded])

    @property
    def is_from_saved_model(self) -> bool:
        return self.drift is not None

    @property
    def has_drifted(self) -> bool:
        return any(share > CLEAR_DRIFT for share in (self.drift or {}).values())

    @property
    def scope(self) -> str | None:
        """What to expect where the estimate leaves out many of the answers."""
        trust, rows = self.trust, self.predicted + self.unanswered
        if not trust.hidden_labels or trust.supported_share * rows >= NEARLY_ALL * self.predicted:
            return None
        if not trust.supported_share:
            return "None of these nodes is like your labelled ones, so all the answers are guesses."
        nodes = f"the {max(trust.supported_share, 0.01):.0%} of nodes that are near or like your labelled ones"
        if trust.estimated_accuracy is None or self.task != "classes":
            return f"The estimate holds for {nodes}; the rest are guesses."
        return f"About {trust.estimated_accuracy:.0%} right on {nodes}; the rest are guesses."

    def lines(self) -> list[str]:
        what = {"classes": f" in {len(self.classes)} classes", "multilabel": f" from {len(self.classes)} labels"}.get(
            self.task, ""
        )
        left = f", and left {self.unanswered:,} unanswered." if self.unanswered else "."
        lines = [
            *self.overview.lines(),
            *filter(None, [self.scope]),
            f"Predicted {counted(self.predicted, 'nodes')}{what} with {self.method}{left}",
        ]
        return [*lines, *self._estimate_lines(), *evidence_lines(self.evidence), *self.drift_lines(), *self.warnings]

    def _estimate_lines(self) -> list[str]:
        trust, errors = self.trust, self.errors
        basis = f"on {'the newest ' * trust.tested_forward}{trust.hidden_labels:,} hidden labels"
        if errors and errors.error_interval:
            explained = "" if errors.estimated_r2 is None else f", and R² is {errors.estimated_r2:.2f}"
            return [
                f"Estimated error: {amount(errors.estimated_error or 0)} on average (95% interval "
                f"{' to '.join(map(amount, errors.error_interval))}, {basis}){explained}. "
                f"Always giving the mean errs by {amount(errors.baseline_error or 0)}.",
                f"Each node's interval should hold the truth {trust.coverage:.0%} of the time.",
            ]
        if trust.accuracy_interval is None:
            return []
        (low, high), several = trust.accuracy_interval, self.task == "multilabel"
        lines = [
            f"Estimated {'F1 of the chosen labels' if several else 'accuracy'}: "
            f"{trust.estimated_accuracy:.1%} (95% interval "
            f"{low:.1%} to {high:.1%}, {basis}). Always guessing the commonest "
            f"{'labels' if several else 'class'} gives "
            f"{trust.baseline_accuracy:.1%}."
        ]
        if trust.accuracy_when_answered not in (None, trust.estimated_accuracy):
            tested = counted(trust.hidden_answered, "hidden labels")
            lines.append(f"Among the nodes that get an answer: {trust.accuracy_when_answered:.1%} (on {tested}).")
        recall = {name: share for name, share in trust.recall.items() if share is not None}
        worst = sorted(recall, key=recall.__getitem__)[:CLASSES_LISTED]
        title = "Recall by class" if len(worst) == len(recall) else "Lowest recall"
        return [*lines, f"{title}: {', '.join(f'{name} {recall[name]:.0%}' for name in recall if name in worst)}."]

    def drift_lines(self) -> list[str]:
        if not self.drift:
            return []
        moved = sorted(self.drift.items(), key=lambda item: -item[1])
        listed = ", ".join(f"{name} {share:.0%}" for name, share in moved[:3])
        return [
            f"Drift since the fit, as the share of values that have moved: {listed}."
            + " Consider a new fit." * self.has_drifted
        ]


def evidence_lines(evidence: dict[str, float]) -> list[str]:
    mattered = [f"{name} ({share:.0%})" for name, share in evidence.items() if share >= 0.05]
    return [f"Evidence that mattered: {', '.join(mattered[:5])}."] * bool(mattered)
