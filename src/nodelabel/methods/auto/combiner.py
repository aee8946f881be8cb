"""From evidence to log-odds: a pool of all the evidence, and then a correction for what the pool missed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features
from nodelabel.methods.auto.encoded import Attributes
from nodelabel.methods.auto.evidence import Belief, Evidence, Kind
from nodelabel.methods.auto.holdout import Holdout
from nodelabel.methods.auto.learners import class_sizes, learned_evidence
from nodelabel.methods.auto.mix import Mix
from nodelabel.methods.auto.pool import Pool
from nodelabel.methods.auto.priors import earned, prior_of, priors_over
from nodelabel.methods.auto.traits import Traits
from nodelabel.validation.log_linear import row_max, softmax

TRUST_IN_POOL = Belief(Kind.MIX, 0.97, 0.1, may_be_negative=False)
TRUST_IN_MIX = Belief(Kind.MIX, 0.03, 0.2, may_be_negative=False)
# With many classes, the pool is too sure of its clear cases and too unsure of the rest.
TRUST_IN_SURENESS, USUAL_SURENESS = Belief(Kind.MIX, 0.0, 0.2), 0.7


@dataclass(frozen=True)
class Combiner:
    evidence: list[Evidence]
    pool: Pool
    traits: dict[Kind, Traits]
    mix: Mix
    final: Pool  # of the first pool, the same times its sureness, and the mix's correction

    @classmethod
    def fit(
        cls,
        passed: dict[str, Evidence],
        profile: Features,
        attributes: Attributes | None,
        holdout: Holdout,
        rng: np.random.Generator,
    ) -> Combiner:
        own, traits = learned_evidence(profile, attributes, holdout, rng)
        evidence, truth = passed | own | {"class sizes": class_sizes(holdout)}, holdout.hidden.codes
        # When the only label of a class is hidden, nothing can point to it, and that says nothing about the evidence.
        usable = holdout.labels.counts[truth] > 1
        priors = priors_over({name: piece.belief for name, piece in evidence.items()}, int(usable.sum()))
        pool = Pool.fit([piece.hidden for piece in evidence.values()], priors, truth, usable)
        # Class sizes leave out each hidden label's own count, and from that dent a forest could read the label.
        sizes = evidence["class sizes"]
        undented = pool.hidden + pool.hidden_weights[:, -1:] * (sizes.at(holdout.hidden.nodes) - sizes.hidden)
        mix = Mix.fit(profile, passed, undented, holdout, rng)
        trust = prior_of([TRUST_IN_POOL, TRUST_IN_SURENESS, earned(TRUST_IN_MIX, int(usable.sum()))])
        # A class's only label stands for the classes that have none yet (Good and Turing), so it tempers confidence.
        unseen = ~usable & (2 * usable.sum() >= len(usable))
        pieces = [pool.hidden, pool.hidden * _sureness(pool.hidden), mix.hidden]
        final = Pool.fit(pieces, [trust], truth, usable, unseen)
        return cls(list(evidence.values()), pool, traits | {Kind.MIX: mix.traits}, mix, final)

    def terms(self, nodes: Ints) -> dict[Kind, Floats]:
        """The parts that sum to the nodes' log-odds."""
        pooled = _by_kind((piece.belief.kind, weight * piece.at(nodes)) for piece, weight in self._weighted())
        logits = np.sum(list(pooled.values()), axis=0)
        trust, trust_in_mix = self._trust(logits)
        terms: dict[Kind, Floats] = {kind: trust * term for kind, term in pooled.items()}
        if trust_in_mix:
            terms[Kind.MIX] = trust_in_mix * self.mix.correction(nodes, logits)
        return terms

    def hidden_terms(self) -> dict[Kind, Floats]:
        trust, trust_in_mix = self._trust(self.pool.hidden)
        pooled = [(piece.belief.kind, trust * weight * piece.hidden) for piece, weight in self._weighted()]
        return _by_kind([*pooled, (Kind.MIX, trust_in_mix * self.mix.hidden)])

    def is_contrary(self, kind: Kind) -> bool:
        """Whether, on this network, evidence of this kind for a class speaks against that class."""
        return sum(weight for piece, weight in self._weighted() if piece.belief.kind == kind) < 0

    def _trust(self, logits: Floats) -> tuple[Floats, float]:
        """The weight of the pool's `logits` at each node, as a column, and that of the correction."""
        usual, slope, in_mix = self.final.weights.tolist()
        return np.maximum(usual + slope * _sureness(logits), 0), in_mix

    def _weighted(self) -> list[tuple[Evidence, float]]:
        """Evidence without weight is never computed."""
        return [
            (piece, weight) for piece, weight in zip(self.evidence, self.pool.weights.tolist(), strict=True) if weight
        ]


def _sureness(logits: Floats) -> Floats:
    return row_max(softmax(logits))[:, None] - USUAL_SURENESS


def _by_kind(terms: Iterable[tuple[Kind, Floats]]) -> dict[Kind, Floats]:
    sums: dict[Kind, Floats] = {}
    for kind, term in terms:
        sums[kind] = sums[kind] + term if kind in sums else term
    return sums
