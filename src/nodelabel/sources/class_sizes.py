"""The prior: how common each class is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nodelabel.core.arrays import Floats
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Target
from nodelabel.heads.table import Basis, Signal, Topic
from nodelabel.sources.source import UNSAVED, Source, Task
from nodelabel.validation.splitters import NEVER

MOST_PSEUDO_LABELS = 30
SIZES = Topic("class sizes", Basis.CLASS_SIZES, "nothing else speaks for it, but {} is common")
PRIOR = Signal("class sizes", SIZES, 0.9, 0.4, portable=True)
INTERCEPT = Signal("intercept", SIZES, 0, 2, signed=True, portable=True)


@dataclass(frozen=True, eq=False)
class ClassSizes(Source):
    timed = True
    logits: Floats | None = None
    out_of_fold: Floats | None = field(default=None, metadata=UNSAVED)

    def fit(self, task: Task, rng: np.random.Generator) -> ClassSizes:
        folds = task.folds
        if folds.forward:  # the first fold sees no label at all
            return ClassSizes(_prior_logits(folds.target))
        by_fold = np.array([_prior_logits(folds.target[folds.visible_in(fold)]) for fold in range(folds.count)])
        return ClassSizes(_prior_logits(folds.target), by_fold[folds.fold[folds.fold != NEVER]])

    def transform(self, task: Task) -> Iterator[tuple[Signal, Floats]]:
        logits = np.tile(np.asarray(self.logits, np.float32), (len(task.rows), 1))
        if self.out_of_fold is not None:
            logits[: len(self.out_of_fold)] = self.out_of_fold
        yield PRIOR, logits
        if not task.loss.exclusive:
            yield INTERCEPT, np.ones_like(logits)


def _prior_logits(target: Target) -> Floats:
    if isinstance(target, Labels):
        return np.log(target.counts + pseudo_count(target.counts))
    if isinstance(target, LabelSets):
        return np.log((target.counts + 0.5) / (len(target) - target.counts + 0.5))
    return np.zeros(1)


def pseudo_count(counts: np.ndarray) -> float:
    """How many labels to add to each class: many where the counts differ no more than chance would make them.

    >>> pseudo_count(np.array([4, 3, 2, 3])), pseudo_count(np.array([40, 3, 2, 3]))
    (30.0, 1.0)
    """
    beyond_chance = counts.var(ddof=1) / counts.mean() - 1 if len(counts) > 1 and counts.any() else 0
    return float(np.clip(counts.mean() / max(beyond_chance, 0.01), 1, MOST_PSEUDO_LABELS))
