"""Answers where each node has one class."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats
from nodelabel.core.labels import Known, Labels
from nodelabel.core.scores import Scores
from nodelabel.core.wording import spoken
from nodelabel.methods.protocol import AssessesItself
from nodelabel.model import answers
from nodelabel.model.answers import DECIMALS, UNTESTED, Answers, Question, Trust
from nodelabel.model.assessment import Assessed
from nodelabel.validation.conformal import class_sets
from nodelabel.validation.estimate import FEWEST_LABELS, Estimate
from nodelabel.validation.shift import for_remote_nodes, oversampled, reweighted
from nodelabel.validation.support import Support

RARE_SHARE = 0.05
BY_CHANCE = 3.0  # standard errors


def corrected(question: Question, *, even_out: bool = True) -> tuple[Floats, float, list[str]]:
    """The probabilities of the rows, from 0 to 1 how unlike the labelled ones those are, and a warning if they are."""
    assessed, scores, support = question.assessed, question.scores, question.support
    probabilities, estimate = assessed.probabilities(scores, question.asked.nodes), assessed.estimate
    strength, warnings = answers.strength_of(support), []
    # Class shares can be compared only between scores of one model, on one graph at one time.
    is_alike = assessed.holdout and not assessed.holdout.forward and assessed.typical is assessed.labels
    if estimate and is_alike and len(probabilities) >= FEWEST_LABELS and (strength < 1 or not even_out):
        code, weight, clarity = oversampled(estimate.probabilities, probabilities)
        probabilities = reweighted(probabilities, code, weight ** (1 - strength * even_out))
        strength = max(strength, clarity)
        if clarity == 1:
            warnings.append(
                f"{estimate.hidden.counts[code] / len(estimate.hidden):.0%} of the labels are "
                f"{spoken(estimate.hidden.classes[code])}, but only about {probabilities[:, code].mean():.0%} "
                "of the other "
                "nodes seem to be. The probabilities and the estimate allow for that, as far as the network shows it."
            )
    return for_remote_nodes(probabilities, assessed.counts, support) if even_out else probabilities, strength, warnings


def answer_classes(question: Question) -> Answers:
    assessed, scores, labels = question.assessed, question.scores, question.assessed.labels
    assert isinstance(labels, Labels)
    probabilities, strength, warnings = corrected(question)
    codes, estimate = assessed.winners(scores, probabilities), assessed.estimate
    confidence = probabilities[np.arange(len(codes)), codes] * scores.has_evidence
    answered = scores.has_evidence & (confidence.round(DECIMALS) >= question.min_confidence)
    supported = scores.has_evidence & question.support.supported
    names = pa.array(["", *labels.classes], pa.large_string()).take((codes + 1) * answered)
    details = answers.probability_columns(probabilities, labels.classes)
    if question.coverage:
        of_truth = (
            estimate.probabilities[np.arange(len(estimate.hidden)), estimate.hidden.codes] if estimate else np.zeros(0)
        )
        member = class_sets(
            probabilities, of_truth, question.coverage, np.where(supported, question.support.remoteness, 1)
        )
        member[np.arange(len(codes)), codes] = True
        details["label_set"] = answers.joined_names(member, probabilities, labels.classes)
    trust = Trust(baseline_accuracy=float(assessed.counts.max() / assessed.label_count), coverage=question.coverage)
    if estimate:
        _estimate(trust, question, estimate, probabilities, confidence, strength)
        warnings += _warnings(trust, question, estimate)
    columns = {"label": names, "confidence": confidence.round(DECIMALS)}
    return Answers(columns, details, probabilities, codes, confidence, answered, supported, trust, warnings)


def trust_without_rows(assessed: Assessed) -> tuple[Trust, list[str]]:
    """What the hidden labels alone say, and its warnings."""
    nothing = np.zeros(0, np.int64)
    scores = Scores(np.zeros((0, len(assessed.counts))), nothing > 0)
    found = answer_classes(Question(assessed, Known(nothing), scores, Support.full(0)))
    return found.trust, [UNTESTED + ", and several in a class."] * (assessed.holdout is None) + found.warnings


def _estimate(
    trust: Trust, question: Question, estimate: Estimate, outputs: Floats, confidence: Floats, strength: float
) -> None:
    supported = question.scores.has_evidence & question.support.supported
    holdout, informed = question.assessed.holdout, estimate.has_evidence
    assert holdout is not None
    trust.hidden_labels, trust.tested_forward, trust.recall = len(estimate.hidden), holdout.forward, estimate.recall

    def accuracy(tested: Bools, asked: Bools) -> tuple[float, tuple[float, float]]:
        share, ours, theirs = float(estimate.right[tested].mean()), estimate.confidence[tested], confidence[asked]
        low, high = answers.interval_of_share(share, len(ours), holdout)
        margin = answers.drift_margin(holdout, estimate.right, tested)
        interval = max(0, min(low, share - margin)), min(1, max(high, share + margin))
        if not len(theirs):
            return share, interval
        # Confidence that is clearly lower than in the test shows a shift of some kind that support does not measure.
        gap, error = theirs.mean() - ours.mean(), np.sqrt(ours.var() * (1 / len(ours) + 1 / len(theirs))) + 0.01
        clarity = max(
            strength, float(np.clip(-gap / error - BY_CHANCE, 0, 1)), holdout.forward and question.asked.times is None
        )
        return answers.with_shift(share, interval, gap, clarity)

    if supported.any() or not question.scores.has_evidence.any():
        tested = informed if informed.any() else ~informed
        trust.estimated_accuracy, trust.accuracy_interval = accuracy(tested, supported)
        if not tested.all():  # the nodes with evidence may be richer in the commonest class
            trust.baseline_accuracy = float(estimate.hidden[tested].counts.max() / tested.sum())
        if (strength or holdout.forward) and supported.any():  # so that both figures speak of the same nodes
            trust.baseline_accuracy = float(outputs[supported].mean(axis=0).max())
    sure = informed & (estimate.confidence >= question.min_confidence)
    trust.hidden_answered = int(sure.sum())
    if sure.any() and trust.estimated_accuracy is not None:
        trust.accuracy_when_answered = accuracy(sure, supported & (confidence >= question.min_confidence))[0]


def _warnings(trust: Trust, question: Question, estimate: Estimate) -> list[str]:
    counts, total, warnings = question.assessed.counts, question.assessed.label_count, []
    baseline, rarest = counts.max() / total, int(np.where(counts, counts, total).argmin())
    is_rare = (counts < RARE_SHARE * total) & (baseline >= 0.8)
    if is_rare[rarest]:
        name = estimate.hidden.classes[rarest]
        recall = trust.recall[name]
        warnings.append(
            f"Only {counts[rarest] / total:.1%} of the labels are {name}, so accuracy says little: "
            f"the recall of {name} is {'untested' if recall is None else format(recall, '.0%')}. "
            f"To find such nodes, use rank `target={name!r}`."
        )
    # Where every class but one is rare, even a useful method is hardly more accurate than guessing.
    assert question.assessed.holdout is not None
    tested = estimate.has_evidence if estimate.has_evidence.any() else ~estimate.has_evidence
    low, _ = answers.interval_of_share(
        float(estimate.right[tested].mean()), int(tested.sum()), question.assessed.holdout
    )
    if low <= estimate.hidden[tested].counts.max() / tested.sum() and (~is_rare).sum() > 1:
        warnings.append(
            "The network does not predict these labels: the accuracy is not clearly above that of always guessing the "
            "commonest class."
            + " Another method, such as auto, may do better."
            * (not isinstance(question.assessed.fitted, AssessesItself))
        )
    return warnings
