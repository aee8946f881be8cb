"""Classifiers on how each node talks (Chipman 2008, part I)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError, NotApplicableError
from nodelabel.core.graph import Features
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.classifiers import IMPORTS, Classifier, Grid, train
from nodelabel.validation.normal_scores import NormalScores

TALK_FEATURES = 23
MOST_PERMUTED_ROWS = 2_000
MOST_TREE_ROWS = 10_000


@dataclass(frozen=True)
class Activity:
    """A classifier on the activity features of a log or mailbox.

    `classifier` is "logistic", "tree", "forest" or "boosting", tuned by inner cross-validation unless `tune` is
    false; or any scikit-learn classifier, used as it is. `features` is "all", or "talk" for the talk's 23.
    The classifier sees each feature as a normal score among the nodes, with no missing values.
    """

    classifier: Any = "forest"
    features: str = "all"
    tune: bool = True
    imports: ClassVar[tuple[str, ...]] = (*IMPORTS, "sklearn.ensemble", "sklearn.linear_model", "sklearn.tree")

    @property
    def name(self) -> str:
        return f"activity-{self.classifier if isinstance(self.classifier, str) else type(self.classifier).__name__}"

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> FittedActivity:
        if self.features not in ("all", "talk"):
            raise InputError(f"The parameter features is {self.features!r}, but must be all or talk.")
        features = self._features(dataset)
        scale = dataset.cached(("activity scale", self.features), lambda: NormalScores.fit(features.values))
        named = isinstance(self.classifier, str)
        estimator, grid = _built_in(self.classifier, len(labels)) if named else (self.classifier, {})
        grid = grid if self.tune else {name: values[:1] for name, values in grid.items()}
        known = scale(features.values[labels.nodes])
        model = train(estimator, known, labels.codes, len(labels.classes), rng, grid)
        return FittedActivity(self, features, scale, model, known, labels.codes, int(rng.integers(2**31)))

    def _features(self, dataset: Dataset) -> Features:
        features = dataset.activity()
        if features is None:
            raise NotApplicableError(f"{self.name} needs a log or mail, and {dataset.reading.name} has no times.")
        part = slice(TALK_FEATURES if self.features == "talk" else None)
        return Features(features.values[:, part], features.names[part], features.phrases[part])


@dataclass(frozen=True, eq=False)
class FittedActivity:
    method: Activity
    features: Features
    scale: NormalScores
    model: Classifier
    known: Floats  # the training nodes' scores
    codes: Ints
    seed: int
    argues_for_any_class: ClassVar[bool] = True

    def scores(self, nodes: Ints) -> Scores:
        return self._score(self.features, nodes)

    def score_new(self, dataset: Dataset, nodes: Ints) -> Scores:
        return self._score(self.method._features(dataset), nodes)

    def importances(self) -> dict[str, float]:
        """Each feature that matters, in words and by name."""
        total = self._weights.sum()
        return {
            f"whether it {self.features.phrases[column][1]} ({self.features.names[column]})": float(
                self._weights[column] / total
            )
            for column in np.argsort(-self._weights, kind="stable")
            if self._weights[column] > 0
        }

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        """The two important features in which a node most resembles its class rather than the others."""
        leaning = np.zeros((self.model.class_count, self.known.shape[1]))
        for code in self.model.present if len(self.model.present) > 1 else ():
            leaning[code] = self.known[self.codes == code].mean(axis=0) - self.known[self.codes != code].mean(axis=0)
        traits = telling_traits(self.features, self.scale(self.features.values[nodes]), leaning[codes] * self._weights)
        return traits.fill_null("nothing stands out in how it talks")

    def _score(self, features: Features, nodes: Ints) -> Scores:
        return self.model.scores(self.scale(features.values[nodes]), _has_records(features, nodes))

    @cached_property
    def _weights(self) -> Floats:
        """The estimator's own importances, or else how far its answers move when a feature is shuffled."""
        estimator = self.model.estimator
        if hasattr(estimator, "feature_importances_"):
            return np.asarray(estimator.feature_importances_)
        if hasattr(estimator, "coef_"):
            return np.abs(np.atleast_2d(estimator.coef_)).sum(axis=0)
        rng = np.random.default_rng(self.seed)
        rows = self.known[rng.permutation(len(self.known))[:MOST_PERMUTED_ROWS]]
        usual, moved = self.model.scores(rows).shares, np.zeros(rows.shape[1])
        for column in range(rows.shape[1]):
            shuffled = rows.copy()
            shuffled[:, column] = rng.permutation(rows[:, column])
            moved[column] = np.abs(self.model.scores(shuffled).shares - usual).sum()
        return moved


def telling_traits(features: Features, scores: Floats, leaning: Floats) -> pa.Array:
    """For each row of normal `scores`, the two traits that go furthest the way of `leaning`; null if none does."""
    words: dict[str, int] = {}
    numbers = np.array([[words.setdefault(text, len(words)) for text in pair] for pair in features.phrases])
    said, support = np.where(scores > 0, numbers[:, 1], numbers[:, 0]), scores * leaning
    rows, traits = np.arange(len(scores)), []
    for _ in range(2):
        best = support.argmax(axis=1)
        traits.append(pa.array(list(words)).take(pa.array(said[rows, best], mask=support[rows, best] <= 0)))
        support[said == said[rows, best][:, None]] = 0
    return pc.coalesce(pc.binary_join_element_wise(*traits, "; "), traits[0])


def _has_records(features: Features, nodes: Ints) -> Bools:
    return ~np.isnan(features.values[nodes, features.names.index("PercentOut")])


def _built_in(name: str, rows: int) -> tuple[Any, Grid]:
    """An estimator and the settings to try, the safest first."""
    if name == "logistic":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=300), {"C": [0.1, 0.01, 1.0, 10.0]}
    if name == "tree":
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(min_samples_leaf=min(5, max(1, rows // 10))), {"max_depth": [3, 1, 2, 5, 8, 12]}
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

    if name == "forest":
        forest = RandomForestClassifier(
            150, max_features=1 / 3, max_samples=MOST_TREE_ROWS if rows > MOST_TREE_ROWS else None
        )
        return forest, {"min_samples_leaf": [2, 6] if rows >= 20 else [1]}
    if name == "boosting":
        leaf = min(20, max(1, rows // 15))
        boosting = HistGradientBoostingClassifier(max_features=0.3, min_samples_leaf=leaf, early_stopping=False)
        return boosting.set_params(learning_rate=0.05), {"max_depth": [2, 1, 5]}
    raise InputError(f"There is no activity classifier {name!r}. Choose logistic, tree, forest or boosting.")
