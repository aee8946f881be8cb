"""A forest for what the pool missed. It sees each class's evidence apart, so it can learn which classes go together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features
from nodelabel.methods.auto.evidence import Evidence
from nodelabel.methods.auto.forest import Forest, tree_count
from nodelabel.methods.auto.forms import log_shares
from nodelabel.methods.auto.holdout import Holdout
from nodelabel.methods.auto.traits import Traits
from nodelabel.methods.wording import spoken
from nodelabel.validation.log_linear import softmax

MOST_COLUMNS = 128
_PHRASES = {
    "vote": "of its labelled contacts are",
    "in-vote": "of those that link to it are",
    "out-vote": "of those that it links to are",
    "two hops": "of its contacts' contacts are",
}


@dataclass(frozen=True)
class Columns:
    """A node's profile, and its evidence for the `shown` classes on a standard scale."""

    profiles: Floats
    evidence: list[Evidence]
    shown: Ints
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, profiles: Floats, evidence: list[Evidence], shown: Ints) -> Columns:
        hidden = np.hstack([_relative(piece.hidden, shown) for piece in evidence])
        return cls(profiles, evidence, shown, hidden.mean(axis=0), hidden.std(axis=0) + 1e-3)

    def __call__(self, nodes: Ints) -> Floats:
        columns = np.hstack([_relative(piece.at(nodes), self.shown) for piece in self.evidence])
        return np.hstack([self.profiles[nodes], np.clip((columns - self.centre) / self.spread, -6, 6)])


@dataclass(frozen=True)
class Mix:
    describe: Columns
    forest: Forest
    traits: Traits
    hidden: Floats  # the corrections to the logits of the hidden labels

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
        plain = [name for name in _PHRASES if name in evidence]
        names = list(dict.fromkeys([*plain, *evidence])) if classes * len(evidence) <= MOST_COLUMNS else plain
        first_seen = np.argsort(np.unique(np.append(hidden.codes, np.arange(classes)), return_index=True)[1])
        by_size = first_seen[np.argsort(-hidden.counts[first_seen], kind="stable")]  # not by name, even in a tie
        shown = by_size[: 1 if classes == 2 else MOST_COLUMNS // len(names)]
        describe = Columns.of(profile.values, [evidence[name] for name in names], shown)
        wordings = [f"{_PHRASES[name]} {spoken(hidden.classes[code])}" for name in plain for code in shown]
        phrases = (
            *profile.phrases,
            *((f"few {wording}, as is usual for its class", f"many {wording}") for wording in wordings),
        )
        values, trees = describe(hidden.nodes), tree_count(len(hidden), holdout.size)
        forest = Forest.fit(np.hstack([values, _relative(logits, shown)]), hidden.codes, classes, trees, rng)
        traits = Traits.of(describe, phrases, values, hidden, forest.importances)
        return cls(describe, forest, traits, _correction(forest.left_out, logits))

    def correction(self, nodes: Ints, logits: Floats) -> Floats:
        values = np.hstack([self.describe(nodes), _relative(logits, self.describe.shown)])
        return _correction(self.forest.shares(values), logits)


def _correction(shares: Floats, logits: Floats) -> Floats:
    return log_shares(shares) - log_shares(softmax(logits))


def _relative(values: Floats, shown: Ints) -> Floats:
    return values[:, shown] - np.einsum("ij->i", values)[:, None] / values.shape[1]
