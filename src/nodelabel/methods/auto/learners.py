"""Evidence from ordinary supervised models of each node by itself, which can learn that roles differ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features
from nodelabel.methods.auto.attribute_columns import AttributeColumns
from nodelabel.methods.auto.encoded import Attributes
from nodelabel.methods.auto.evidence import Belief, Evidence, Kind, rows_of
from nodelabel.methods.auto.forest import Forest, tree_count
from nodelabel.methods.auto.forms import log_shares, shares
from nodelabel.methods.auto.gaussian import GaussianFeatures
from nodelabel.methods.auto.holdout import NEVER, Holdout
from nodelabel.methods.auto.ridge import Ridge
from nodelabel.methods.auto.traits import Describe, Phrases, Traits

MOST_TRAINING_ROWS = 12_000
MOST_ATTRIBUTE_COLUMNS, MOST_ATTRIBUTE_CELLS = 2000, 4_000_000  # of measurements, and again of indicators
KERNEL_CENTRES, KERNEL_SHARPNESS = 256, 0.3
MOST_IMAGINED = 30
SHARE_TO_LOG_ODDS = 4  # the slope of the logit at one half
FOREST_BELIEF = Belief(Kind.PROFILE, 0.2, 0.4, may_be_negative=False)
KERNEL_BELIEF = Belief(Kind.PROFILE, 0.0, 0.4, may_be_negative=False)  # it helps only with many labels
ATTRIBUTE_BELIEF = Belief(Kind.ATTRIBUTES, 0.3, 0.7, may_be_negative=False)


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


def learned_evidence(
    profile: Features, attributes: Attributes | None, holdout: Holdout, rng: np.random.Generator
) -> tuple[dict[str, Evidence], dict[Kind, Traits]]:
    """A forest and a Gaussian kernel on each node's profile, and a forest on its attributes alone."""
    hidden_first = np.argsort(holdout.fold == NEVER, kind="stable")
    hidden = len(holdout.hidden)
    hidden_first[hidden:] = rng.permutation(hidden_first[hidden:])
    training = holdout.labels[hidden_first[:MOST_TRAINING_ROWS]]
    usual = shares(training.counts.astype(np.float64)).astype(np.float32)

    evidence, traits = {}, {}

    def add_forest(name: str, belief: Belief, describe: Describe, phrases: Phrases) -> None:
        values = describe(training.nodes)
        forest = Forest.fit(values, training.codes, len(usual), tree_count(hidden, holdout.size), rng)
        model = _ForestModel(describe, forest, log_shares(usual))
        evidence[name] = Evidence(belief, log_shares(forest.left_out[:hidden]) - model.usual, model)
        traits[belief.kind] = Traits.of(describe, phrases, values, training, forest.importances)

    add_forest("profile forest", FOREST_BELIEF, partial(rows_of, profile.values), profile.phrases)
    values = profile.values[training.nodes]
    expand = GaussianFeatures.of(values, KERNEL_CENTRES, KERNEL_SHARPNESS / values.shape[1], rng)
    ridge = Ridge.fit(expand(values), np.eye(len(usual))[training.codes] - usual, (0.1, 0.3, 1, 3, 10))
    model = _KernelModel(profile.values, expand, ridge.coefficients)
    evidence["profile kernel"] = Evidence(KERNEL_BELIEF, SHARE_TO_LOG_ODDS * ridge.left_out[:hidden], model)
    if attributes:
        most = min(MOST_ATTRIBUTE_COLUMNS, MOST_ATTRIBUTE_CELLS // len(training))
        columns = AttributeColumns.of(attributes, most, most)
        add_forest("attribute forest", ATTRIBUTE_BELIEF, columns, columns.phrases)
    return evidence, traits


@dataclass(frozen=True)
class _Constant:
    row: Floats

    def __call__(self, nodes: Ints) -> Floats:
        return np.tile(self.row, (len(nodes), 1))


@dataclass(frozen=True)
class _ForestModel:
    describe: Describe
    forest: Forest
    usual: Floats  # the logs of the class shares

    def __call__(self, nodes: Ints) -> Floats:
        return log_shares(self.forest.shares(self.describe(nodes))) - self.usual


@dataclass(frozen=True)
class _KernelModel:
    profiles: Floats
    expand: GaussianFeatures
    coefficients: Floats

    def __call__(self, nodes: Ints) -> Floats:
        return SHARE_TO_LOG_ODDS * self.expand(self.profiles[nodes]) @ self.coefficients
