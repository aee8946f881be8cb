"""One object holds every fitted step, so that all verbs and estimators have the same safeguards."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nodelabel.core.arrays import Ints
from nodelabel.core.columns import Category, Column, Numeric
from nodelabel.core.labels import Known, Labels
from nodelabel.core.scores import Scores
from nodelabel.core.seeds import check_seed
from nodelabel.core.targets import LabelSets, Target
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.protocol import HasWarnings, Predictor, WeighsEvidence
from nodelabel.model.answers import UNTESTED, Answers, Question
from nodelabel.model.assessment import Assessed, first_seen, fit_and_assess
from nodelabel.model.classes import answer_classes
from nodelabel.model.label_sets import answer_label_sets
from nodelabel.model.numbers import answer_numbers
from nodelabel.validation.leaks import Screened, leak_warnings, without_leaks
from nodelabel.validation.support import Histogram, Support, histograms, network_support, with_columns

NEARLY_ALL = 0.9
HISTORY = "having earlier records"


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A method on one graph, with its leak screen, its test on hidden labels, its calibration and its support."""

    method: str
    predictor: Predictor
    seed: int
    dataset: Dataset  # as it was read
    screened: Screened
    asked: Known
    assessed: Assessed
    known_columns: dict[str, Histogram] | None = None  # of a saved model: how they fell where it was fitted
    notes: list[str] = field(default_factory=list)
    drift: dict[str, float] | None = None
    watched: dict[str, Column] | None = None  # the columns of those histograms, here

    @classmethod
    def fit(
        cls, method: str, predictor: Predictor, dataset: Dataset, target: Target, seed: int, **assessing: bool
    ) -> FittedModel:
        """`assessing` holds the options of `fit_and_assess`."""
        asked = rows_to_answer(dataset, target)
        screened = screen(dataset, target, asked, seed, [predictor])
        assessed = fit_and_assess(predictor, screened.dataset, target, seed, asked=asked, **assessing)
        return cls(method, predictor, seed, dataset, screened, asked, assessed)

    @property
    def target(self) -> Target:
        return self.assessed.labels

    @property
    def keys(self) -> Ints:
        """What the fitted method calls the rows: their nodes or, as a node may be asked at many times, their places."""
        return self.asked.nodes if self.asked.times is None else np.arange(len(self.asked))

    def scores(self) -> Scores:
        """Not cached, since they are as large as the probabilities that replace them."""
        return self.assessed.fitted.scores(self.keys)

    @cached_property
    def support(self) -> Support:
        holdout, nodes = self.assessed.holdout, self.asked.nodes
        support = Support.full(len(nodes))
        if holdout is None or not len(nodes):
            return support
        if len(holdout.nearness):
            support = network_support(self.dataset.network, self.target.nodes, nodes, holdout.nearness, holdout.degrees)
        known = self.target.times if len(self.target) else None
        if self.asked.times is not None and known is not None and (first := first_seen(self.dataset)) is not None:
            has_history = np.append(first[self.target.nodes] <= known, first[nodes] <= self.asked.times)
            column, rows = (
                {HISTORY: Numeric(has_history.astype(float))},
                np.split(np.arange(len(has_history)), [len(self.target)]),
            )
            support = with_columns(support, histograms(column, *rows), column, rows[1])
        return with_columns(support, self.histograms, self.columns, nodes)

    @property
    def columns(self) -> dict[str, Column]:
        """The attributes that the method may use."""
        if self.watched or _passes_labels_only(self.predictor):
            return self.watched or {}
        # What the leak screen blanked as a filler may as well be a department that has no labels.
        read = self.dataset.attributes or {}
        full = {name: own for name, own in read.items() if isinstance(own, Category) and own.codes.min() >= 0}
        return {name: full.get(name, own) for name, own in (self.screened.dataset.attributes or {}).items()}

    @cached_property
    def histograms(self) -> dict[str, Histogram]:
        if self.known_columns is not None:
            return self.known_columns
        return histograms(self.columns, self.target.nodes, self.asked.nodes)

    @property
    def evidence(self) -> dict[str, float]:
        fitted = self.assessed.fitted
        return fitted.importances() if isinstance(fitted, WeighsEvidence) else {}

    def question(self, min_confidence: float = 0.0, coverage: float | None = None) -> Question:
        return Question(self.assessed, self.asked, self.scores(), self.support, min_confidence, coverage)

    def answers(self, min_confidence: float = 0.0, coverage: float | None = None) -> Answers:
        target = self.target
        answer = (
            answer_classes
            if isinstance(target, Labels)
            else answer_label_sets
            if isinstance(target, LabelSets)
            else answer_numbers
        )
        found = answer(question := self.question(min_confidence, coverage))
        found.trust.supported_share = float(found.supported.mean()) if len(self.asked) else 1.0
        return replace(found, has_evidence=question.scores.has_evidence, warnings=[*self.warnings(), *found.warnings])

    def warnings(self) -> list[str]:
        """Those that hold whatever is asked of the model."""
        fitted, support, with_records = self.assessed.fitted, self.support, self.screened.with_records
        warnings = [*self.screened.warnings, *(fitted.warnings if isinstance(fitted, HasWarnings) else [])]
        warnings += leak_warnings(self.screened.dataset, self.target, self.asked.nodes, with_records=with_records)
        if self.assessed.holdout is None:
            warnings.append(UNTESTED + ", and several in a class" * isinstance(self.target, Labels) + ".")
        if len(self.asked) and support.supported.mean() < NEARLY_ALL:
            warnings.append(
                f"The labelled nodes differ from the rest: {'; '.join(support.causes)}. So the estimate does not carry "
                "over to the nodes that are not `supported`. To learn which to label next, use `suggest`."
            )
        return warnings


def rows_to_answer(dataset: Dataset, target: Target) -> Known:
    """The unlabelled nodes of the labelled kind, and any other that the labels ask for. With times, only the latter."""
    named = dataset.reading.asked
    if target.times is not None:
        nothing = np.zeros(0, np.int64)
        return named if named is not None and named.times is not None else Known(nothing, times=nothing)
    is_asked = dataset.same_kind_as(target.nodes)
    is_asked[named.nodes if named else []] = True
    is_asked[target.nodes] = False
    return Known(np.flatnonzero(is_asked))


def screen(dataset: Dataset, target: Target, asked: Known, seed: int, predictors: list[Predictor]) -> Screened:
    check_seed(seed)
    return without_leaks(dataset, target, asked.nodes, seed, with_records=not all(map(_passes_labels_only, predictors)))


def _passes_labels_only(predictor: Predictor) -> bool:
    return bool(getattr(predictor, "learns_nothing", False))
