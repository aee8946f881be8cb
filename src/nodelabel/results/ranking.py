"""The result of `rank`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.model.advice import key_columns
from nodelabel.results.outcome import evidence_lines
from nodelabel.results.overview import Overview
from nodelabel.results.result import FLATTENED, UNLISTED, Result
from nodelabel.validation.lift import Curves, Lift, average_precision, curves, lift
from nodelabel.validation.significance import LEVEL

if TYPE_CHECKING:
    from nodelabel.core.arrays import Bools, Floats, Ints
    from nodelabel.core.labels import Known, Labels
    from nodelabel.core.targets import LabelSets
    from nodelabel.dataset.dataset import Dataset
    from nodelabel.model.ranking import Order
    from nodelabel.report.page import Page

SHORTEST_TOP = 10
REVIEW_SIZES = (10, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)
SIZES_IN_WORDS = 5
NEARLY_ALL = 0.99  # of the targets. A longer list is not worth naming


@dataclass
class Review:
    """What to expect from reviewing the first `top` nodes."""

    top: int
    expected_hits: float | None  # unknown from positives alone, which do not show how many there are
    expected_share: float  # of all the targets among the ranked nodes


@dataclass
class Performance:
    """On hidden labels. The figures at `k` are for the same share of them as the kept top is of the ranked nodes."""

    auc_prime: float | None = None
    alc_prime: float | None = None
    alc_prime_k: float | None = None
    k: int | None = None
    lift: dict[str, Lift] | None = None
    average_precision: float | None = None
    precision_at_k: float | None = None
    recall_at_k: float | None = None
    hidden_labels: int = 0
    hidden_positives: int = 0
    found_in_top_k: float = 0
    chance_in_top_k: float = 0

    @classmethod
    def of(cls, scores: Floats, positive: Bools, top_share: float | None, seed: int) -> Performance:
        count = int(positive.sum())
        k = count if top_share is None else max(SHORTEST_TOP, round(top_share * len(scores)))
        whole, head, corners = (
            lift(scores, positive, seed=seed),
            lift(scores, positive, k, seed=seed),
            curves(scores, positive),
        )
        found, lifts = float(np.interp(head.k, corners.selected, corners.found)), {"all": whole, "top": head}
        at_k = average_precision(corners), found / head.k, found / count
        return cls(
            whole.value,
            whole.value,
            head.value,
            head.k,
            lifts,
            *at_k,
            len(scores),
            count,
            found,
            head.k * count / len(scores),
        )

    @property
    def beats_chance(self) -> bool:
        return bool(self.lift and min(part.p_value for part in self.lift.values()) <= LEVEL / 2)

    @property
    def top_beats_chance(self) -> bool:
        return bool(self.lift and self.lift["top"].p_value <= LEVEL)


@dataclass(eq=False, repr=False)
class Ranking(Result):
    """The unlabelled nodes, those likeliest to be of the target class first.

    The table has `rank`, `node`, `score`, `reason` and `supported`. With labelled negatives the score is the
    probability of the target. From positives alone it only orders the nodes.

    Examples
    --------
    >>> import nodelabel as nl
    >>> made = nl.simulate.network(300, 1500)
    >>> nl.rank(made.table, made.known(0.5), target="A", method="harmonic").auc_prime > 0.5
    True
    """

    overview: Overview = field(metadata=FLATTENED)
    method: str
    seed: int
    target: str
    positives_only: bool
    labelled: int
    positives: int
    ranked: int
    supported_share: float
    performance: Performance = field(metadata=FLATTENED)
    review: list[Review]
    evidence: dict[str, float]
    attributes_left_out: list[str]
    attributes_thinned: list[str]
    warnings: list[str]
    dataset: Dataset = field(metadata=UNLISTED)
    labels: Labels = field(metadata=UNLISTED)
    given: Labels | LabelSets = field(metadata=UNLISTED)  # with all the user's classes
    asked: Known = field(metadata=UNLISTED)
    nodes: Ints = field(metadata=UNLISTED)  # of the table's rows
    tested: tuple[Floats, Bools] | None = field(metadata=UNLISTED)

    @classmethod
    def of(cls, order: Order, method: str, seed: int, labels: Labels, given: Labels | LabelSets) -> Ranking:
        dataset, rows, ranked, positives = order.screened.dataset, order.rows, len(order.asked), int(labels.codes.sum())
        performance, warnings = Performance(), order.warnings
        if order.tested:
            performance = Performance.of(*order.tested, len(rows) / ranked if len(rows) < ranked else None, seed)
            if not performance.beats_chance:
                warnings.append("On hidden labels this ranking is not clearly better than chance.")
            elif not performance.top_beats_chance:
                warnings.append(
                    "On hidden labels the top of this ranking is not clearly better than chance, though the whole is."
                )
        columns = {"score": order.scores[rows].round(9), "reason": order.reasons, "supported": order.supported[rows]}
        return cls(
            pa.table({"rank": np.arange(1, len(rows) + 1), **key_columns(dataset, order.asked[rows]), **columns}),
            Overview.of(dataset),
            method,
            seed,
            labels.classes[1],
            positives == len(labels),
            len(labels),
            positives,
            ranked,
            float(order.supported.mean()) if ranked else 1.0,
            performance,
            _reviews(order, positives == len(labels)),
            order.evidence,
            order.screened.left_out,
            order.screened.thinned,
            warnings,
            dataset,
            labels,
            given,
            order.asked,
            order.asked.nodes[rows],
            order.tested,
        )

    @property
    def curves(self) -> Curves | None:
        """The lift and ROC curves on hidden labels; None where the ranking is untested."""
        return curves(*self.tested) if self.tested else None

    @property
    def auc_prime(self) -> float | None:
        """Twice the AUC less 1, on hidden labels: 0 is chance and 1 is perfect. None where the ranking is untested."""
        return self.performance.auc_prime

    @property
    def alc_prime_k(self) -> float | None:
        """The like of `auc_prime` for the top of the ranking alone."""
        return self.performance.alc_prime_k

    @property
    def advice(self) -> str | None:
        """How many to review, in words."""
        worthwhile = 1 + sum(own.expected_share < NEARLY_ALL for own in self.review)
        steps = self.review[: min(worthwhile, SIZES_IN_WORDS)]
        if not steps:
            return None
        if self.positives_only:
            return (
                "Of the positives not yet known, expect "
                + ", ".join(f"{own.expected_share:.0%} in the top {own.top:,}" for own in steps)
                + "."
            )
        hits = ", ".join(f"{own.expected_hits:,.0f} of the top {own.top:,}" for own in steps)
        share = f"{steps[-1].expected_share:.0%}"
        return f"Expect about {hits} to be {self.target}. That would find {share} of those still unknown."

    def page(self) -> Page:
        from nodelabel.report.pages.ranking import ranking_page

        return ranking_page(self)

    def summary_lines(self) -> list[str]:
        basis, test = (
            "known positives alone" if self.positives_only else f"of {self.labelled:,} labels",
            self.performance,
        )
        line = f"Ranked {self.ranked:,} nodes for {self.target} with {self.method}, from {self.positives:,} {basis}."
        lines = [
            *self.overview.lines(),
            line + f" The list is cut after {len(self):,}." * (len(self) < self.ranked),
            *filter(None, [self.advice]),
        ]
        if test.lift:
            against = "unlabelled nodes" if self.positives_only else "other labels"
            lines += [
                f"Tested on {test.hidden_positives:,} hidden positives among "
                f"{test.hidden_labels - test.hidden_positives:,} {against}:",
                f"  The top {test.k:,} held {test.found_in_top_k:,.0f} positives, where chance gives "
                f"{test.chance_in_top_k:,.1f}: "
                f"precision {test.precision_at_k:.0%}, recall {test.recall_at_k:.0%}. Average precision is "
                f"{test.average_precision:.2f}.",
                f"  AUC' = ALC', where 0 is chance and 1 is perfect: {_spoken(test.lift['all'])}",
                f"  ALC' of the top {test.k:,}: {_spoken(test.lift['top'])}",
            ]
        return [*lines, *evidence_lines(self.evidence), *self.warnings]


def _reviews(order: Order, positives_only: bool) -> list[Review]:
    if not order.tested:
        return []
    scores, sizes = np.sort(order.scores)[::-1], [size for size in REVIEW_SIZES if size <= len(order.scores)]
    if positives_only:  # as many of the hidden positives as would have scored that high
        hidden = order.tested[0][order.tested[1]]
        return [Review(size, None, float(np.mean(hidden >= scores[size - 1]))) for size in sizes]
    hits = scores.cumsum()
    return [Review(size, float(hits[size - 1]), float(hits[size - 1] / hits[-1])) for size in sizes]


def _spoken(figures: Lift) -> str:
    chance = "p < 0.001" if figures.p_value < 0.001 else f"p = {figures.p_value:.2g}"
    return f"{figures.value:.2f} (standard error {figures.standard_error:.2f}, {chance})"
