"""Answers where a node may have several labels."""

from __future__ import annotations

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.core.targets import LabelSets
from nodelabel.model import answers
from nodelabel.model.answers import DECIMALS, Answers, Question, Trust
from nodelabel.validation.label_sets import best_sets, f1_of_each

PULL_WHERE_REMOTE = 0.5


def answer_label_sets(question: Question) -> Answers:
    """A node's confidence is the F1 that its set is expected to have."""
    assessed, scores, labels, holdout = (
        question.assessed,
        question.scores,
        question.assessed.typical,
        question.assessed.holdout,
    )
    assert isinstance(labels, LabelSets)
    if question.coverage:
        raise InputError(
            "`coverage` is for one class or a number a node. With several labels, use each one's probability."
        )
    shares, may_be_empty = labels.counts / len(labels), not labels.member.any(axis=1).all()
    probabilities = assessed.probabilities(scores, question.asked.nodes)
    # Far from the labels, which are common there is unknown.
    probabilities += PULL_WHERE_REMOTE * question.support.remoteness[:, None] * (shares.mean() - probabilities)
    member, confidence = best_sets(probabilities, may_be_empty=may_be_empty)
    confidence *= scores.has_evidence
    answered = scores.has_evidence & (confidence.round(DECIMALS) >= question.min_confidence)
    supported = scores.has_evidence & question.support.supported
    baseline = float(f1_of_each(best_sets(shares[None], may_be_empty=may_be_empty)[0], labels.member).mean())
    trust, warnings = Trust(baseline_accuracy=baseline), []
    if holdout and (tested := holdout.scores.has_evidence).any():
        assert isinstance(holdout.hidden, LabelSets)
        truth = holdout.hidden.member
        chosen, expected = best_sets(assessed.calibrated(holdout.scores, holdout.contacts), may_be_empty=may_be_empty)
        scored, sure = f1_of_each(chosen, truth), tested & (expected >= question.min_confidence)
        mean = float(scored[tested].mean())
        margin = max(2.4 * scored[tested].std() / np.sqrt(tested.sum()), answers.drift_margin(holdout, scored, tested))
        if supported.any() or not len(supported):
            gap = confidence[supported].mean() - expected[tested].mean() if len(supported) else 0
            strength = answers.strength_of(question.support)
            trust.estimated_accuracy, trust.accuracy_interval = answers.with_shift(
                mean, (mean - margin, mean + margin), gap, strength
            )
            trust.accuracy_when_answered = float(scored[sure].mean()) if sure.any() else None
        trust.hidden_labels, trust.tested_forward, trust.hidden_answered = len(truth), holdout.forward, int(sure.sum())
        found = zip(labels.classes, (chosen & truth).sum(axis=0), truth.sum(axis=0), strict=True)
        trust.recall = {name: float(hits / count) if count else None for name, hits, count in found}
        if mean - margin <= baseline:
            warnings.append(
                "The network does not predict these labels: it is not clearly better than giving every node "
                "the commonest ones."
            )
    member &= answered[:, None]
    names = answers.joined_names(member, probabilities, labels.classes)
    columns, details = (
        {"label": names, "confidence": confidence.round(DECIMALS)},
        answers.probability_columns(probabilities, labels.classes),
    )
    return Answers(
        columns,
        details,
        probabilities,
        probabilities.argmax(axis=1),
        confidence,
        answered,
        supported,
        trust,
        warnings,
        chosen=member,
    )
