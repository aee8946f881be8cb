"""Evidence from ordinary supervised models, which can learn that roles differ and that unlike classes link."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Features
from nodelabel.predictors.auto.evidence import Belief, Evidence, Kind
from nodelabel.predictors.auto.forest import Forest
from nodelabel.predictors.auto.holdout import NEVER, Holdout
from nodelabel.predictors.auto.ridge import Ridge
from nodelabel.predictors.wording import spoken
from nodelabel.scoring.log_linear import softmax

MOST_TRAINING_ROWS = 12_000
FEWEST_TREES, USUAL_TREES, MOST_TREES = 24, 128, 384
TREE_VISIT_BUDGET, TREE_ROW_BUDGET = 8_000_000, 128_000  # trees times nodes, and times hidden labels
LANDMARKS = 256
MOST_MIX_COLUMNS = 128
SHARE_TO_LOG_ODDS = 4  # the slope of the logit at one half
_MIX_PHRASES = {
    "vote": "of its labelled contacts are",
    "in-vote": "of those that link to it are",
    "out-vote": "of those that it links to are",
    "two hops": "of its contacts' contacts are",
}
PROFILE_BELIEF = Belief(Kind.PROFILE, 0.2, 0.4, may_be_negative=False)


@dataclass(frozen=True)
class Traits:
    """Which feature is the most telling for a node of a class: one that is unusual in the way that the class is."""

    phrases: tuple[tuple[str, str], ...]
    leaning: Floats  # (classes, features)

    @classmethod
    def of(cls, values: Floats, labels: Labels, importances: Floats, phrases: tuple[tuple[str, str], ...]) -> Traits:
        values = values[:, : len(phrases)]
        sums = np.eye(len(labels.classes), dtype=np.float32)[labels.codes].T @ (values - values.mean(axis=0))
        return cls(phrases, (sums / (labels.counts[:, None] + 2) * importances[: len(phrases)] ** 2).astype(np.float32))

    def most_telling(self, values: Floats, codes: Ints) -> Ints:
        """Twice the feature, plus 1 if it is high; -1 where no feature stands out."""
        values = values[:, : len(self.phrases)]
        support = values * self.leaning[codes] * (np.abs(values) > 0.25)
        best, rows = support.argmax(axis=1), np.arange(len(values))
        return np.where(support[rows, best] > 0, 2 * best + (values[rows, best] > 0), -1)

    def phrase(self, trait: int) -> str:
        return self.phrases[trait // 2][trait % 2]


def class_sizes(holdout: Holdout) -> Evidence:
    counts, hidden = holdout.labels.counts.astype(np.float32), holdout.hidden
    others = counts - np.eye(len(counts), dtype=np.float32)[hidden.codes]
    return Evidence(
        Belief(Kind.CLASS_SIZES, 0.7, 0.4, may_be_negative=False),
        np.log1p(others),
        lambda nodes: np.tile(np.log1p(counts), (len(nodes), 1)),
    )


def profile_evidence(
    profile: Features, holdout: Holdout, rng: np.random.Generator
) -> tuple[dict[str, Evidence], Traits]:
    """A forest and a Gaussian kernel on each node's own profile."""
    hidden_first = np.argsort(holdout.fold == NEVER, kind="stable")
    hidden = len(holdout.hidden)
    hidden_first[hidden:] = rng.permutation(hidden_first[hidden:])
    training = holdout.labels[hidden_first[:MOST_TRAINING_ROWS]]
    values, classes = profile.values[training.nodes], len(training.classes)
    shares = ((training.counts + 1) / (len(training) + classes)).astype(np.float32)

    forest = Forest.fit(values, training.codes, classes, _tree_count(holdout), rng)
    expand = _gaussian_features(values, rng)
    ridge = Ridge.fit(expand(values), np.eye(classes)[training.codes] - shares, (0.1, 0.3, 1, 3, 10))
    evidence = {
        "profile forest": Evidence(
            PROFILE_BELIEF,
            _logs(forest.left_out[:hidden]) - _logs(shares),
            lambda nodes: _logs(forest.shares(profile.values[nodes])) - _logs(shares),
        ),
        "profile kernel": Evidence(
            PROFILE_BELIEF,
            SHARE_TO_LOG_ODDS * ridge.left_out[:hidden],
            lambda nodes: SHARE_TO_LOG_ODDS * expand(profile.values[nodes]) @ ridge.coefficients,
        ),
    }
    return evidence, Traits.of(values, training, forest.importances, profile.phrases)


@dataclass(frozen=True)
class Mix:
    """Models of what the pool missed, from each node's profile and its evidence for each class apart."""

    describe: Callable[[Ints], Floats]
    ridge: Ridge
    forest: Forest
    traits: Traits
    shown: Ints  # the classes that have columns
    hidden: list[Floats]  # both models' corrections to the logits of the hidden labels

    @classmethod
    def fit(
        cls,
        profile: Features,
        evidence: dict[str, Evidence],
        logits: Floats,
        holdout: Holdout,
        rng: np.random.Generator,
    ) -> Mix:
        hidden, classes = holdout.hidden, len(holdout.labels.classes)
        plain = [name for name in _MIX_PHRASES if name in evidence]
        names = list(dict.fromkeys([*plain, *evidence])) if classes * len(evidence) <= MOST_MIX_COLUMNS else plain
        first_seen = np.argsort(np.unique(np.append(hidden.codes, np.arange(classes)), return_index=True)[1])
        by_size = first_seen[np.argsort(-hidden.counts[first_seen], kind="stable")]  # not by name, even in a tie
        shown = by_size[: 1 if classes == 2 else MOST_MIX_COLUMNS // len(names)]
        columns = np.hstack([_relative(evidence[name].hidden, shown) for name in names])
        centre, spread = columns.mean(axis=0), columns.std(axis=0) + 1e-3

        def describe(nodes: Ints) -> Floats:
            columns = np.hstack([_relative(evidence[name].at(nodes), shown) for name in names])
            return np.hstack([profile.values[nodes], np.clip((columns - centre) / spread, -6, 6)])

        wordings = [f"{_MIX_PHRASES[name]} {spoken(hidden.classes[code])}" for name in plain for code in shown]
        phrases = (
            *profile.phrases,
            *((f"few {wording}, as is usual for its class", f"many {wording}") for wording in wordings),
        )
        values = describe(hidden.nodes)
        # The ridge gets plain counts only. From fitted evidence beside its inputs, it could solve for a hidden label.
        ridge = Ridge.fit(
            values[:, : len(phrases)],
            np.eye(classes)[hidden.codes] - softmax(logits),
            np.geomspace(10, 1e5, 9).tolist(),
        )
        forest = Forest.fit(
            np.hstack([values, _relative(logits, shown)]), hidden.codes, classes, _tree_count(holdout), rng
        )
        corrections = [SHARE_TO_LOG_ODDS * ridge.left_out, _logs(forest.left_out) - _logs(softmax(logits))]
        return cls(describe, ridge, forest, Traits.of(values, hidden, forest.importances, phrases), shown, corrections)

    def correction(self, values: Floats, logits: Floats, weights: Floats) -> Floats:
        correction = weights[0] * SHARE_TO_LOG_ODDS * values[:, : len(self.traits.phrases)] @ self.ridge.coefficients
        if weights[1]:
            shares = self.forest.shares(np.hstack([values, _relative(logits, self.shown)]))
            correction += weights[1] * (_logs(shares) - _logs(softmax(logits)))
        return correction


def _relative(values: Floats, shown: Ints) -> Floats:
    return values[:, shown] - np.einsum("ij->i", values)[:, None] / values.shape[1]


def _logs(shares: Floats) -> Floats:
    return np.log(shares + 0.1 / shares.shape[-1])


def _tree_count(holdout: Holdout) -> int:
    cheap_to_grow = np.clip(TREE_ROW_BUDGET // len(holdout.hidden), USUAL_TREES, MOST_TREES)
    return int(np.clip(TREE_VISIT_BUDGET // holdout.size, FEWEST_TREES, cheap_to_grow))


def _gaussian_features(values: Floats, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """Nyström features of a Gaussian kernel, centred."""
    landmarks, width = values[rng.permutation(len(values))[:LANDMARKS]], np.float32(0.3 / values.shape[1])

    def similarity(points: Floats) -> Floats:
        distances = 2 * points @ landmarks.T
        distances -= (points**2).sum(axis=1, keepdims=True)
        distances -= (landmarks**2).sum(axis=1)
        return np.exp(width * distances)

    sizes, directions = np.linalg.eigh(similarity(landmarks).astype(np.float64))
    whiten = (directions[:, sizes > 1e-3] / np.sqrt(sizes[sizes > 1e-3])).astype(np.float32)
    centre = similarity(values).mean(axis=0)
    return lambda points: (similarity(points) - centre) @ whiten
