"""What a model says about the rows that were asked for, and how far to trust it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.labels import Known, Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import Target, Values
from nodelabel.model.assessment import Assessed, Holdout
from nodelabel.validation.estimate import FEWEST_LABELS, wilson_interval
from nodelabel.validation.support import Support

DECIMALS = 6
UNTESTED = f"Accuracy and confidence are untested: that takes {FEWEST_LABELS} labels"
DOUBT_OF_A_CORRECTION, DOUBT_UNDER_SHIFT = 0.3, 0.06  # what each adds to an interval, either way
EXTRA_VARIANCE = 0.5  # where every label is hidden in turn
PERIODS = 4


@dataclass(frozen=True, eq=False)
class Question:
    assessed: Assessed
    asked: Known
    scores: Scores
    support: Support
    min_confidence: float = 0.0
    coverage: float | None = None


@dataclass
class Trust:
    """The estimates are for the supported nodes. For several labels, accuracy is the mean F1 of a node's set."""

    estimated_accuracy: float | None = None
    accuracy_interval: tuple[float, float] | None = None
    baseline_accuracy: float | None = None
    supported_share: float = 1.0
    hidden_labels: int = 0
    tested_forward: bool = False  # the hidden labels were the newest
    accuracy_when_answered: float | None = None
    hidden_answered: int = 0
    recall: dict[str, float | None] = field(default_factory=dict)
    coverage: float | None = None  # of the sets or intervals


@dataclass
class Errors:
    """For numbers, on hidden labels. Errors are mean absolute ones, and the baseline always gives the mean."""

    estimated_r2: float | None = None
    estimated_error: float | None = None
    error_interval: tuple[float, float] | None = None
    baseline_error: float | None = None


@dataclass(frozen=True, eq=False)
class Answers:
    """`columns` come before the reason, and `details` after it."""

    columns: dict[str, pa.Array | np.ndarray]
    details: dict[str, pa.Array | np.ndarray]
    outputs: Floats  # probabilities or, for numbers, the value and the two ends of its interval
    codes: Ints  # the likeliest class or, for numbers, 1 if it is high
    confidence: Floats  # for numbers, how narrow the interval is beside the spread of the labels
    answered: Bools
    supported: Bools
    trust: Trust
    warnings: list[str]
    errors: Errors | None = None
    chosen: Bools | None = None  # with several labels: (rows, labels)
    has_evidence: Bools = field(default_factory=lambda: np.zeros(0, bool))  # `FittedModel.answers` fills it in


def with_shift(
    figure: float, interval: tuple[float, float], correction: float, strength: float
) -> tuple[float, tuple[float, float]]:
    """A share on hidden labels and its interval, moved by what the confidence says of the supported nodes."""
    moved, doubt = (
        strength * correction,
        DOUBT_OF_A_CORRECTION * abs(strength * correction) + DOUBT_UNDER_SHIFT * strength,
    )
    low, middle, high = np.clip(
        [interval[0] + moved - doubt, figure + moved, interval[1] + moved + doubt], 0, 1
    ).tolist()
    return middle, (low, high)


def interval_of_share(share: float, count: int, holdout: Holdout) -> tuple[float, float]:
    """Hidden labels are evidence for one another, so they count for less than independent trials."""
    return wilson_interval(share, count / (1 + EXTRA_VARIANCE * count / max(holdout.label_count, count)))


def drift_margin(holdout: Holdout, values: Floats | Bools, rows: Bools) -> float:
    """For timed labels: how much the mean of `values` differed between periods, as it will in the next."""
    if (times := holdout.hidden.times) is None or rows.sum() < PERIODS:
        return 0.0
    periods = np.array_split(values[rows][np.argsort(times[rows], kind="stable")], PERIODS)
    return 2 * float(np.std([period.mean() for period in periods], ddof=1))


def strength_of(support: Support) -> float:
    """From 0 to 1: how far the nodes as a whole are from being like the labelled ones."""
    return min(1.0, 4 * float(support.remoteness.mean())) if len(support.far) else 0.0


def joined_names(member: Bools, outputs: Floats, classes: tuple[str, ...]) -> pa.Array:
    """Each row's classes, the likeliest first, joined by semicolons. One that holds any is quoted, as in CSV."""
    rows, codes = np.nonzero(member)
    quoted = ['"' + name.replace('"', '""') + '"' if ";" in name or name[:1] == '"' else name for name in classes]
    names = pa.array(quoted, pa.large_string()).take(codes[np.lexsort((-outputs[rows, codes], rows))])
    lists = pa.LargeListArray.from_arrays(np.append(0, member.sum(axis=1).cumsum()), names)
    return pc.binary_join(lists, pa.scalar(";", pa.large_string()))


def probability_columns(probabilities: Floats, classes: tuple[str, ...]) -> dict[str, pa.Array | np.ndarray]:
    return dict(
        zip((f"p_{name}" for name in classes), np.ascontiguousarray(probabilities.T).round(DECIMALS), strict=True)
    )


def known_names(target: Target) -> pa.Array:
    """Each known label as text."""
    if isinstance(target, Values):
        return pa.array(target.values).cast(pa.large_string())
    if isinstance(target, Labels):
        return pa.array(target.classes, pa.large_string()).take(target.codes)
    return joined_names(target.member, target.member.astype(np.int8), target.classes)
