"""The competing priors on the pool's weights, from what each signal says of itself."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from nodelabel.core.arrays import Bools, Floats
from nodelabel.heads.table import Basis, Regime, Signal
from nodelabel.validation.log_linear import Prior

JOINT_SPREAD = 0.5  # how far the weights may grow or shrink together, as a share of their means
EXAMPLES_FOR_HALF_TRUST = 10
ODDS_OF_USELESS_ATTRIBUTES = 0.3
GAIN_OF_ATTRIBUTES_ALONE = 1.5  # they no longer share the answer with other evidence
SWITCHED_OFF = 0.045  # the spread of a weight that is all but held at zero
# The spread of the weights that count in a regime, that of the others, and its odds against the general prior.
_REGIMES = {
    Regime.HOMOPHILY: (0.3, 0.1, 0.3),
    Regime.SHARED_CONTACTS: (0.3, 0.12, 0.3),
    Regime.ROLES: (0.25, 0.06, 0.6),
    Regime.NOTHING: (0.04, 0.04, 0.1),
}


def priors_over(signals: Sequence[Signal], examples: int) -> list[Prior]:
    """The general prior first, and then each regime's.

    With attributes, each comes again as if they were useless, and a last one has nothing but them.
    """

    def resting_on(*bases: Basis) -> Bools:
        return np.array([signal.topic.basis in bases for signal in signals])

    means, spreads = np.array([(signal.mean, signal.spread) for signal in signals]).T
    sizes, own = resting_on(Basis.CLASS_SIZES), resting_on(Basis.OWN_ATTRIBUTES)
    attributes = own | resting_on(Basis.ATTRIBUTES_NEARBY)
    cases: list[tuple[Floats, Floats, float]] = [(means, spreads, 1.0)]
    for regime in Regime:
        spread, spread_of_the_rest, odds = _REGIMES[regime]
        theirs = np.array([signal.regimes.get(regime, 0) for signal in signals])
        general, their_spreads = attributes | sizes, np.where(theirs > 0, spread, spread_of_the_rest)
        cases.append((np.where(general, means, theirs), np.where(general, spreads, their_spreads), odds))
    if attributes.any():
        cases += [
            (mean * ~attributes, np.where(attributes, SWITCHED_OFF, spread), odds * ODDS_OF_USELESS_ATTRIBUTES)
            for mean, spread, odds in cases
        ]
        alone = means * (sizes + GAIN_OF_ATTRIBUTES_ALONE * own)
        cases.append((alone, np.where(own | sizes, spreads, SWITCHED_OFF), 1.0))
    # One label says much about its neighbours, but a model of what a class is like needs several examples.
    earned = np.where(resting_on(Basis.PROFILE), examples / (examples + EXAMPLES_FOR_HALF_TRUST), 1)
    bounded, priors = np.array([not signal.signed for signal in signals]), []
    for mean, spread_of_each, odds in cases:
        together = JOINT_SPREAD * mean * earned * ~sizes
        priors.append(Prior(mean * earned, np.diag(spread_of_each**2) + np.outer(together, together), bounded, odds))
    return priors
