"""Evidence from ordinary supervised models of each node's own profile, which can learn that roles differ."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.dataset.dataset import Features
from nodelabel.predictors.auto.evidence import Belief, Evidence, Kind
from nodelabel.predictors.auto.forest import Forest, tree_count
from nodelabel.predictors.auto.forms import log_shares, shares
from nodelabel.predictors.auto.holdout import NEVER, Holdout
from nodelabel.predictors.auto.ridge import Ridge
from nodelabel.predictors.auto.traits import Traits

MOST_TRAINING_ROWS = 12_000
KERNEL_CENTRES = 256
MOST_IMAGINED = 30
SHARE_TO_LOG_ODDS = 4  # the slope of the logit at one half
FOREST_BELIEF = Belief(Kind.PROFILE, 0.2, 0.4, may_be_negative=False)
KERNEL_BELIEF = Belief(Kind.PROFILE, 0.0, 0.4, may_be_negative=False)  # it helps only with many labels


def class_sizes(holdout: Holdout) -> Evidence:
    counts, hidden = holdout.labels.counts.astype(np.float32), holdout.hidden
    others = counts - np.eye(len(counts), dtype=np.float32)[hidden.codes]
    belief, imagined = Belief(Kind.CLASS_SIZES, 0.9, 0.4, may_be_negative=False), imagined_labels(counts)
    return Evidence(belief, np.log(others + imagined), _Constant(np.log(counts + imagined)))


def imagined_labels(counts: Floats) -> float:
    """How many to add to each class: many where the counts differ no more than chance would make them (Dirichlet).

    >>> imagined_labels(np.array([4, 3, 2, 3])), imagined_labels(np.array([40, 3, 2, 3]))
    (30.0, 1.0)
    """
    beyond_chance = counts.var(ddof=1) / counts.mean() - 1 if len(counts) > 1 else 0
    return float(np.clip(counts.mean() / max(beyond_chance, 0.01), 1, MOST_IMAGINED))


def profile_evidence(
    profile: Features, holdout: Holdout, rng: np.random.Generator
) -> tuple[dict[str, Evidence], Traits]:
    """A forest and a Gaussian kernel on each node's own profile."""
    hidden_first = np.argsort(holdout.fold == NEVER, kind="stable")
    hidden = len(holdout.hidden)
    hidden_first[hidden:] = rng.permutation(hidden_first[hidden:])
    training = holdout.labels[hidden_first[:MOST_TRAINING_ROWS]]
    values, classes = profile.values[training.nodes], len(training.classes)
    usual = shares(training.counts.astype(np.float64)).astype(np.float32)

    forest = Forest.fit(values, training.codes, classes, tree_count(hidden, holdout.size), rng)
    expand = _GaussianFeatures.of(values, rng)
    ridge = Ridge.fit(expand(values), np.eye(classes)[training.codes] - usual, (0.1, 0.3, 1, 3, 10))
    models = _ProfileModels(profile.values, forest, log_shares(usual), expand, ridge.coefficients)
    evidence = {
        "profile forest": Evidence(
            FOREST_BELIEF, log_shares(forest.left_out[:hidden]) - models.usual, models.by_forest
        ),
        "profile kernel": Evidence(KERNEL_BELIEF, SHARE_TO_LOG_ODDS * ridge.left_out[:hidden], models.by_kernel),
    }
    return evidence, Traits.of(values, training, forest.importances, profile.phrases)


@dataclass(frozen=True)
class _Constant:
    row: Floats

    def __call__(self, nodes: Ints) -> Floats:
        return np.tile(self.row, (len(nodes), 1))


@dataclass(frozen=True)
class _ProfileModels:
    profiles: Floats
    forest: Forest
    usual: Floats  # the logs of the class shares
    expand: _GaussianFeatures
    coefficients: Floats

    def by_forest(self, nodes: Ints) -> Floats:
        return log_shares(self.forest.shares(self.profiles[nodes])) - self.usual

    def by_kernel(self, nodes: Ints) -> Floats:
        return SHARE_TO_LOG_ODDS * self.expand(self.profiles[nodes]) @ self.coefficients


@dataclass(frozen=True)
class _GaussianFeatures:
    """Nyström features of a Gaussian kernel, centred."""

    centres: Floats
    mean: Floats
    whiten: Floats

    @classmethod
    def of(cls, values: Floats, rng: np.random.Generator) -> _GaussianFeatures:
        centres = values[rng.permutation(len(values))[:KERNEL_CENTRES]]
        sizes, directions = np.linalg.eigh(_similarity(centres, centres).astype(np.float64))
        whiten = (directions[:, sizes > 1e-3] / np.sqrt(sizes[sizes > 1e-3])).astype(np.float32)
        return cls(centres, _similarity(values, centres).mean(axis=0), whiten)

    def __call__(self, points: Floats) -> Floats:
        return (_similarity(points, self.centres) - self.mean) @ self.whiten


def _similarity(points: Floats, centres: Floats) -> Floats:
    distances = 2 * points @ centres.T
    distances -= (points**2).sum(axis=1, keepdims=True)
    distances -= (centres**2).sum(axis=1)
    return np.exp(np.float32(0.3 / points.shape[1]) * distances)
