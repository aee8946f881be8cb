"""What a prediction method must do, and what it may do.

A predictor is a frozen dataclass whose fields are its parameters. It never sees a hidden label.
"""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import Target
from nodelabel.dataset.dataset import Dataset


class Fitted(Protocol):
    def scores(self, nodes: Ints) -> Scores:
        """Class shares for these nodes, none of which had a visible label."""


@runtime_checkable
class Predictor(Protocol):
    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> Fitted:
        """Learn from the visible labels. Raise NotApplicableError if the dataset is of the wrong kind."""


@runtime_checkable
class TakesAnyTarget(Protocol):
    """Its `fit` also takes several labels, numbers and labels with times, and the rows that are `asked` for."""

    takes_any_target: bool


@runtime_checkable
class Averages(Protocol):
    """A predictor with a natural form for numbers, which also serves for several labels."""

    def averages(self, dataset: Dataset, known: Ints, values: Floats) -> tuple[Floats, Floats]:
        """At every node, a weighted sum of the `known` nodes' rows of `values`, and the sum of the weights."""


@runtime_checkable
class HasDraft(Protocol):
    def draft(self) -> Predictor:
        """A quicker form with nearly the same labels, for estimating accuracy on a large network."""


@runtime_checkable
class StartsWarm(Protocol):
    def fit_warm(self, dataset: Dataset, labels: Labels, earlier: Any) -> Fitted:
        """As `fit`, but sooner done from what this method or its draft fitted to nearly the same labels."""


@runtime_checkable
class GivesReasons(Protocol):
    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        """For each node, a few words on why it got that class.

        Where `argues_for_any_class` is true, as it is taken to be for `AssessesItself`, the class may be one that
        lost. The words must then still hold, as "1 of 3 contacts is B" does and "the nearest is B" does not.
        """


@runtime_checkable
class WeighsEvidence(Protocol):
    def importances(self) -> dict[str, float]:
        """Which evidence mattered: plain words, to shares that sum to 1, largest first."""


@runtime_checkable
class HasWarnings(Protocol):
    warnings: list[str]
    """Sentences for the summary, such as that a solver did not converge."""


@runtime_checkable
class AssessesItself(Protocol):
    def held_out(self) -> tuple[Target, Scores]:
        """Some known labels, and the scores that each got while hidden. All its scores are calibrated."""


@runtime_checkable
class ShowsEvidence(Protocol):
    def evidence(self, node: int, code: int) -> dict[str, float]:
        """How much each kind of evidence added to the log-odds of this class."""


@runtime_checkable
class LearnsOnline(Protocol):
    def reveal(self, node: int, code: int) -> None:
        """Take one more label, faster than a new fit would."""


@runtime_checkable
class ScoresNewNodes(Protocol):
    def score_new(self, dataset: Dataset, nodes: Ints) -> Scores:
        """Score nodes that were absent from the fit. `dataset` starts with the fitted nodes, in their order."""


@runtime_checkable
class LearnsNothing(Protocol):
    """A predictor whose fit only passes labels along edges. To score new nodes, fit it again with them present."""

    learns_nothing: bool
