"""A model apart from the graph that it was fitted on. It holds no node id."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.columns import Column, Numeric
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Known
from nodelabel.core.targets import Target
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.auto import Auto, FittedAuto, Heads, TrainedAuto
from nodelabel.model.assessment import Assessed, Holdout, is_newer, is_testable, on_the_newest
from nodelabel.model.model import FittedModel, rows_to_answer
from nodelabel.model.schema import Schema
from nodelabel.validation.leaks import Screened, without_columns
from nodelabel.validation.losses import Loss, Squared
from nodelabel.validation.support import Histogram, histograms

MOST_KEPT = 2000  # hidden labels of each test, without their nodes
CONTACTS = "number of contacts"


@dataclass(frozen=True, eq=False)
class SavedModel:
    trained: TrainedAuto
    schema: Schema
    left_out: tuple[str, ...]
    histograms: dict[str, Histogram]
    with_labels: Holdout | None  # the test of each of the two sets of heads
    without_labels: Holdout | None
    on_newer_nodes: Holdout | None  # for a log

    @classmethod
    def of(cls, model: FittedModel) -> SavedModel:
        fitted, dataset, target = model.assessed.fitted, model.screened.dataset, model.target
        if not isinstance(fitted, FittedAuto):
            raise InputError(
                f"The method {model.method} learns nothing that could be kept. Use auto, or run it again on "
                "the new data."
            )
        rng, holdout = np.random.default_rng([model.seed, 3]), model.assessed.holdout
        trained = fitted.completed(rng)
        assert trained.with_labels and trained.without_labels
        both = trained.with_labels, trained.without_labels
        first, second = (holdout and Holdout.of(dataset.network, target, heads.hidden, heads.scores) for heads in both)
        if holdout and not (holdout.forward and target.times is None):
            holdout = on_the_newest(model.predictor, dataset, target, rng)
        emptied = (Heads(heads.stack, heads.hidden[np.arange(0)], heads.scores[np.arange(0)]) for heads in both)
        return cls(
            replace(trained, with_labels=next(emptied), without_labels=next(emptied)),
            Schema.of(dataset, target),
            tuple(model.screened.left_out),
            histograms(_watched(dataset, target), target.nodes, model.asked.nodes),
            _anonymous(first, rng),
            _anonymous(second and replace(second, nearness=np.zeros(0), contacts=0 * second.contacts), rng),
            _anonymous(holdout, rng),
        )

    def applied(self, dataset: Dataset, given: Target | None, seed: int) -> FittedModel:
        """On another graph, and whatever labels that has."""
        target = self.schema.no_labels if given is None else self.schema.with_own_classes(given)
        screened, notes = self.schema.conformed(without_columns(dataset, self.left_out))
        asked = rows_to_answer(dataset, target)
        if not len(target) and asked.times is None and dataset.kinds and self.schema.kinds:
            wanted = np.isin(dataset.kinds.names, self.schema.kinds)[dataset.kinds.codes]
            asked = asked[wanted[asked.nodes]]
        fitted = self.trained.fit(screened, target, np.random.default_rng(seed), asked)
        holdout, calibrate = self._test_for(fitted, screened, target, asked)
        assessed = Assessed.by(holdout, fitted, dataset.network, target, calibrate=calibrate)
        if not fitted.uses_labels and target.times is None:
            notes.append(
                "With so few labels, the model went by each node's own columns alone. Give it the known labels too."
            )
        columns = _watched(screened, target)
        everyone = asked.nodes if asked.times is not None else np.append(target.nodes, asked.nodes)
        drift = {name: histogram.drift(columns[name], everyone) for name, histogram in self.histograms.items()}
        kept = Screened(screened, [name for name in self.left_out if name in (dataset.attributes or {})], [])
        known = {name: own for name, own in self.histograms.items() if name != CONTACTS or not fitted.uses_labels}
        return FittedModel("auto", Auto(), seed, dataset, kept, asked, assessed, known, notes, drift, columns)

    def _test_for(
        self, fitted: FittedAuto, dataset: Dataset, target: Target, asked: Known
    ) -> tuple[Holdout | None, bool]:
        """The test that speaks for these rows, and whether to calibrate on it.

        Labels that are hidden now may be ones that the heads learned from. So they can show that the model has got
        worse, but not that it has got better. A test with far more labels than there are now shows neither.
        """
        if not fitted.uses_labels:
            return self.without_labels, False
        if self.on_newer_nodes and is_newer(dataset, target, asked):
            return self.on_newer_nodes, True
        if target.times is None and is_testable(target):
            fresh, loss = Holdout.of(dataset.network, target, *fitted.retested()), self.trained.loss
            saved = self.with_labels
            if not saved or 2 * len(target) < saved.label_count or _mean_loss(fresh, loss) > _mean_loss(saved, loss):
                return fresh, True
            return replace(saved, nearness=fresh.nearness, degrees=fresh.degrees), False
        return self.with_labels, False


def _watched(dataset: Dataset, target: Target) -> dict[str, Column]:
    """The columns whose drift is reported."""
    contacts = {CONTACTS: Numeric(dataset.network.adjacency.degrees.astype(float))} if target.times is None else {}
    activity = dataset.activity() if target.times is None else None
    means = zip(activity.names, activity.values.T, activity.origins, strict=True) if activity else ()
    of_records = {name: Numeric(values) for name, values, origin in means if origin and name.endswith("Mean")}
    return {**contacts, **(dataset.attributes or {}), **of_records}


def _mean_loss(holdout: Holdout, loss: Loss) -> float:
    outputs = loss.scaled(holdout.scores.shares) if isinstance(loss, Squared) else holdout.scores.shares
    return loss.total(outputs, loss.truth(holdout.hidden)) / len(outputs)


def _anonymous(holdout: Holdout | None, rng: np.random.Generator) -> Holdout | None:
    """A shuffled sample, without the nodes, and with only the order of the times."""
    if holdout is None:
        return None
    rows = rng.permutation(len(holdout.hidden))[:MOST_KEPT]
    hidden = holdout.hidden[rows]
    times = None if hidden.times is None else np.unique(hidden.times, return_inverse=True)[1]
    hidden = replace(hidden, nodes=0 * hidden.nodes, times=times)
    parts = {
        "contacts": holdout.contacts[rows],
        "degrees": holdout.degrees[rows],
        "nearness": np.sort(holdout.nearness),
    }
    return replace(holdout, hidden=hidden, scores=holdout.scores[rows], **parts)  # type: ignore[arg-type]
