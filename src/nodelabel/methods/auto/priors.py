"""What to expect of the weights before any label is seen.

A few dozen labels cannot fix twenty weights, but they can tell which of a few kinds of network this is.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from nodelabel.methods.auto.evidence import Belief, Kind
from nodelabel.validation.log_linear import Prior

JOINT_SPREAD = 0.5
EXAMPLES_FOR_HALF_TRUST = 10
ODDS_OF_USELESS_ATTRIBUTES = 0.3
GAIN_OF_ATTRIBUTES_ALONE = 1.5  # they no longer share the answer with other evidence
_OF_ATTRIBUTES = (Kind.ATTRIBUTES, Kind.ATTRIBUTES_NEARBY)
_IN_EVERY_REGIME = (*_OF_ATTRIBUTES, Kind.CLASS_SIZES)


def prior_of(beliefs: list[Belief], joint_spread: float = 0, odds: float = 1) -> Prior:
    """`joint_spread` is how far the weights may grow or shrink together, as a share of their means."""
    mean = np.array([belief.mean for belief in beliefs])
    together = mean * [belief.kind != Kind.CLASS_SIZES for belief in beliefs] * joint_spread
    covariance = np.diag([belief.spread**2 for belief in beliefs]) + np.outer(together, together)
    return Prior(mean, covariance, np.array([not belief.may_be_negative for belief in beliefs]), odds)


@dataclass(frozen=True)
class Regime:
    """A kind of network: the evidence that counts there, and how sure that is."""

    means: dict[str, float]
    spread: float
    spread_of_the_rest: float
    odds: float = 0.3  # against the general beliefs

    def belief(self, name: str, general: Belief) -> Belief:
        if general.kind in _IN_EVERY_REGIME:
            return general
        spread = self.spread if name in self.means else self.spread_of_the_rest
        return replace(general, mean=self.means.get(name, 0.0), spread=spread)


REGIMES = {
    "like links to like": Regime(
        {
            "long walks": 0.8,
            "centres of communities": 0.25,
            "look-alikes in communities": 0.25,
            "compatible contacts": 0.15,
            "clamped walks": 0.3,
            "harmonic": 2.0,
            "cosine rows": 0.4,
            "communities": 0.35,
            "landmarks": 0.75,
            "contacts' leanings": 0.3,
            "profile and contacts": 0.25,
        },
        spread=0.3,
        spread_of_the_rest=0.1,
    ),
    "like shares contacts with like": Regime(
        {
            "rows": 0.3,
            "cosine rows": 0.4,
            "in-rows": 0.3,
            "out-rows": 0.2,
            "communities": 0.2,
            "profile and contacts": 0.5,
        },
        spread=0.3,
        spread_of_the_rest=0.12,
    ),
    "classes are roles": Regime(
        {"profile and contacts": 1.0, "profile forest": 0.35},
        spread=0.25,
        spread_of_the_rest=0.06,
        odds=0.6,
    ),
    "the network says nothing": Regime({}, spread=0.04, spread_of_the_rest=0.04, odds=0.1),
}


def priors_over(beliefs: dict[str, Belief], examples: int) -> list[Prior]:
    """The general beliefs first, and then each regime.

    With attributes, each comes again as if they were useless, and a last one has nothing but them.
    """
    cases = [(list(beliefs.values()), 1.0)]
    cases += [([regime.belief(*item) for item in beliefs.items()], regime.odds) for regime in REGIMES.values()]
    if any(belief.kind in _OF_ATTRIBUTES for belief in beliefs.values()):
        cases += [(list(map(_without_attributes, listed)), odds * ODDS_OF_USELESS_ATTRIBUTES) for listed, odds in cases]
        cases.append((list(map(_with_attributes_alone, beliefs.values())), 1.0))
    return [prior_of([earned(belief, examples) for belief in listed], JOINT_SPREAD, odds) for listed, odds in cases]


def _without_attributes(belief: Belief) -> Belief:
    return replace(belief, mean=0.0, spread=0.05) if belief.kind in _OF_ATTRIBUTES else belief


def _with_attributes_alone(belief: Belief) -> Belief:
    if belief.kind == Kind.ATTRIBUTES:
        return replace(belief, mean=belief.mean * GAIN_OF_ATTRIBUTES_ALONE)
    return belief if belief.kind == Kind.CLASS_SIZES else replace(belief, mean=0.0, spread=0.04)


def earned(belief: Belief, examples: int) -> Belief:
    """One label says much about its neighbours, but a model of what a class is like needs several examples."""
    if belief.kind not in (Kind.PROFILE, Kind.MIX):
        return belief
    return replace(belief, mean=belief.mean * examples / (examples + EXAMPLES_FOR_HALF_TRUST))
