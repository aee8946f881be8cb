"""How far to trust a prediction: the figures and warnings of its summary."""

from typing import Any

import numpy as np

from nodelabel.api.leaks import leak_warnings
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.assessment import Assessed
from nodelabel.methods.protocol import HasWarnings, WeighsEvidence
from nodelabel.methods.wording import spoken
from nodelabel.validation.estimate import FEWEST_LABELS, Estimate

RARE_SHARE = 0.05
LARGE_DEGREE_GAP = 0.2  # between the two cumulative distributions
LARGE_CONFIDENCE_GAP = 0.08
LARGE_CLASS_GAP = 0.1
RARELY_EXCEEDED = 3.3  # standard errors, at 0.001


def trust_summary(
    assessed: Assessed, dataset: Dataset, nodes: Ints, confidence: Floats, probabilities: Floats, min_confidence: float
) -> tuple[dict[str, Any], list[str]]:
    """Summary entries and warnings, given the confidence and class probabilities at each predicted node."""
    labels, estimate, fitted = assessed.labels, assessed.estimate, assessed.fitted
    baseline = float(labels.counts.max() / len(labels))
    summary: dict[str, Any] = {
        "estimated_accuracy": None,
        "accuracy_interval": None,
        "baseline_accuracy": baseline,
        "evidence": fitted.importances() if isinstance(fitted, WeighsEvidence) else {},
    }
    warnings = [*(fitted.warnings if isinstance(fitted, HasWarnings) else []), *leak_warnings(dataset, labels)]
    if estimate is None:
        return summary, [
            *warnings,
            f"Accuracy and confidence are untested: that takes {FEWEST_LABELS} labels, and several in a class.",
        ]
    answered = estimate.has_evidence & (estimate.confidence >= min_confidence)
    summary |= {
        "estimated_accuracy": estimate.accuracy,
        "accuracy_interval": list(estimate.interval),
        "hidden_labels": len(estimate.hidden),
        "accuracy_when_answered": float(estimate.right[answered].mean()) if answered.any() else None,
        "hidden_answered": int(answered.sum()),
        "recall": estimate.recall,
    }
    rarest = int(labels.counts.argmin())
    is_rare = (labels.counts < RARE_SHARE * len(labels)) & (baseline >= 0.8)
    if is_rare.any():
        name, recall = labels.classes[rarest], estimate.recall[labels.classes[rarest]]
        warnings.append(
            f"Only {labels.counts[rarest] / len(labels):.1%} of the labels are {name}, so accuracy says little: "
            f"the recall of {name} is {'untested' if recall is None else format(recall, '.0%')}. "
            f"To find such nodes, use rank `target={name!r}`."
        )
    # Where every class but one is rare, even a useful method is hardly more accurate than guessing.
    if estimate.interval[0] <= baseline and (~is_rare).sum() > 1:
        warnings.append(
            "The network does not predict these labels: the accuracy is not clearly above that of always guessing "
            "the commonest class." + " Another method, such as auto, may do better." * bool(assessed.calibration)
        )
    return summary, [*warnings, *unlike_the_rest(dataset, estimate, labels, nodes, confidence, probabilities)]


def unlike_the_rest(
    dataset: Dataset, estimate: Estimate, labels: Labels, nodes: Ints, confidence: Floats, probabilities: Floats
) -> list[str]:
    """A warning if the labelled nodes are no fair test of `nodes`. A gap must be both large and more than chance."""
    if len(nodes) >= FEWEST_LABELS and (
        difference := _degree_gap(dataset, labels, nodes)
        or _confidence_gap(estimate, confidence)
        or _class_gap(estimate, probabilities)
    ):
        return [f"The labelled nodes differ from the rest ({difference}), so the estimate may not carry over."]
    return []


def unusual_positives(dataset: Dataset, positives: Labels, nodes: Ints) -> list[str]:
    """Without negatives, a trait of the class cannot be told from a trait of how its members came to be known."""
    if len(nodes) >= FEWEST_LABELS and (gap := _degree_gap(dataset, positives, nodes)):
        return [
            f"The known positives differ from the rest ({gap}). If that is why they are known, and not a trait of "
            "all positives, the ranking will find the others less well than the test says."
        ]
    return []


def _class_gap(estimate: Estimate, probabilities: Floats) -> str | None:
    """A class that was sampled more than its share is predicted less among the rest."""
    ours, theirs = estimate.probabilities.mean(axis=0), probabilities.mean(axis=0)
    error = estimate.probabilities.std(axis=0) * np.sqrt(1 / len(estimate.hidden) + 1 / len(probabilities))
    excess = np.abs(ours - theirs) - np.maximum(LARGE_CLASS_GAP, RARELY_EXCEEDED * error)
    if excess.max() <= 0:
        return None
    code = int(np.where(excess > 0, ours - theirs, -np.inf).argmax())
    return f"{ours[code]:.0%} of them look like {spoken(estimate.hidden.classes[code])}, against {theirs[code]:.0%}"


def _confidence_gap(estimate: Estimate, confidence: Floats) -> str | None:
    tested = estimate.confidence * estimate.has_evidence
    chance = RARELY_EXCEEDED * np.sqrt(tested.var() / len(tested) + confidence.var() / len(confidence))
    if tested.mean() - confidence.mean() > max(LARGE_CONFIDENCE_GAP, chance):
        return f"their mean confidence when hidden is {tested.mean():.0%} against {confidence.mean():.0%}"
    return None


def _degree_gap(dataset: Dataset, labels: Labels, nodes: Ints) -> str | None:
    degrees = dataset.network.adjacency.degrees
    known, rest = degrees[labels.nodes], degrees[nodes]
    below = [np.bincount(part, minlength=degrees.max() + 1).cumsum() / len(part) for part in (known, rest)]
    chance = 1.95 * np.sqrt(1 / len(known) + 1 / len(rest))  # Kolmogorov-Smirnov, at 0.001
    gaps = np.abs(below[0] - below[1])
    if gaps.max() > max(LARGE_DEGREE_GAP, chance):
        least = int(gaps.argmax()) + 1
        ours, theirs = (known >= least).mean(), (rest >= least).mean()
        return f"{ours:.0%} of them have at least {counted(least, 'contacts')}, against {theirs:.0%}"
    return None
