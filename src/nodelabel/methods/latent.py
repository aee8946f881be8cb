"""Latent supervised classification (Chipman, part II): fit a latent space, then a classifier on the positions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.scores import Scores
from nodelabel.core.wording import phrase, spoken, tally
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.latent.model import Settings
from nodelabel.graph.latent.placement import Placement, project
from nodelabel.graph.latent.space import Space, space_of
from nodelabel.methods.classifiers import IMPORTS, Classifier, train
from nodelabel.methods.registry import LATENT_MODELS

CANDIDATE_DIMS = (2, 4, 8, 16)
FOLDS = 5
MOST_SVM_ROWS = 5_000  # its training time is quadratic
MOST_VALIDATION_ROWS = 1_500
NEAREST = 5


@dataclass(frozen=True)
class Latent:
    """`classifier` is "svm", "lda" or any scikit-learn classifier. Without `dims`, cross-validation chooses.

    The space needs no labels, so it has a `seed` of its own and is fitted once for each dataset.
    """

    classifier: Any = "svm"
    dims: int | None = None
    model: str = "binary"
    effects: bool = False
    optimiser: str = "auto"
    seed: int = 0
    imports: ClassVar[tuple[str, ...]] = (*IMPORTS, "sklearn.discriminant_analysis", "sklearn.neighbors", "sklearn.svm")

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> LatentClassifier:
        check_classifier(self.classifier)
        dims = self.best_dims(dataset, labels, rng) if self.dims is None else self.dims
        return classify_in(space_of(dataset, self.settings(dims)), labels, self.classifier, rng)

    def settings(self, dims: int) -> Settings:
        return Settings(dims, self.model, self.effects, self.optimiser, self.seed)

    def best_dims(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> int:
        """Double the dimensions until cross-validated accuracy falls or cannot rise, up to the root of the size."""
        best, best_hits, seed = CANDIDATE_DIMS[0], -1, rng.integers(2**31)
        for dims in CANDIDATE_DIMS:
            if dims**2 > dataset.network.size:
                break
            space = space_of(dataset, self.settings(dims))
            held, scores = _cross_validate(space, labels, self.classifier, np.random.default_rng(seed))
            hits = int((scores.best(labels.counts) == held.codes).sum())
            if hits > best_hits:
                best, best_hits = dims, hits
            if hits < best_hits or hits == len(held) or len(held) < 2 * FOLDS:
                break
        return best


@dataclass(frozen=True, eq=False)
class InSpace:
    """The predictor for a space that is already fitted."""

    space: Space
    classifier: Any

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> LatentClassifier:
        return classify_in(self.space, labels, self.classifier, rng)


@dataclass(frozen=True, eq=False)
class LatentClassifier:
    space: Space
    labels: Labels  # those of nodes with ties
    classifier: Classifier
    informed: Bools  # the nodes that some path joins to a label; where the others lie is an accident

    @property
    def warnings(self) -> list[str]:
        return self.space.warnings

    def scores(self, nodes: Ints) -> Scores:
        return self.classifier.scores(self.space.positions[nodes], self.informed[nodes])

    def score_new(self, dataset: Dataset, nodes: Ints) -> Scores:
        known = np.arange(dataset.network.size)
        known[len(self.space.ids) :] = -1
        placement = project(self.space, dataset.network, known)
        return self.score_placed(dataset.network, known, placement)[np.searchsorted(placement.nodes, nodes)]

    def score_placed(self, network: Network, known: Ints, placement: Placement) -> Scores:
        informed = network.connected_to(np.flatnonzero((known >= 0) & self.informed[known]))
        return self.classifier.scores(placement.points[:, : self.space.settings.dims], informed[placement.nodes])

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        return self.reasons_at(self.space.positions[nodes], codes)

    def reasons_at(self, positions: Floats, codes: Ints) -> pa.Array:
        from scipy.spatial import KDTree

        nearest = min(NEAREST, len(self.labels))
        if not nearest:
            return pa.nulls(len(codes), pa.large_string())
        _, found = KDTree(self.space.positions[self.labels.nodes]).query(positions, range(1, nearest + 1))
        agreeing, names = (self.labels.codes[found] == codes[:, None]).sum(axis=1), self.labels.classes

        def sentence(count: int, code: int) -> str:
            return (
                f"in the latent region of {spoken(names[code])}; nearby, {tally(count, nearest, names[code], 'node')}"
            )

        return phrase(sentence, agreeing, codes)


def check_classifier(classifier: Any) -> None:
    if isinstance(classifier, str) and classifier not in LATENT_MODELS:
        raise InputError(f"There is no classifier {classifier!r}. Choose svm, lda or a scikit-learn classifier.")


def classify_in(space: Space, labels: Labels, classifier: Any, rng: np.random.Generator) -> LatentClassifier:
    labels = labels[space.placed[labels.nodes]]
    training = _stratified(labels, rng, MOST_SVM_ROWS) if classifier == "svm" else labels
    values = space.positions[training.nodes].astype(float)
    trained = train(_estimator(classifier, values, training.codes), values, training.codes, len(labels.classes), rng)
    return LatentClassifier(space, labels, trained, np.isin(space.components, space.components[labels.nodes]))


def _cross_validate(space: Space, labels: Labels, classifier: Any, rng: np.random.Generator) -> tuple[Labels, Scores]:
    """Some of the labels of nodes with ties, and the scores that each got while it was hidden."""
    held = _stratified(labels[space.placed[labels.nodes]], rng, MOST_VALIDATION_ROWS)
    folds, mass = np.arange(len(held)) % FOLDS, np.zeros((len(held), len(labels.classes)))
    for fold in range(min(FOLDS, len(held))):
        scores = classify_in(space, held[folds != fold], classifier, rng).scores(held.nodes[folds == fold])
        mass[folds == fold] = scores.shares * scores.has_evidence[:, None]
    return held, Scores.from_mass(mass)


def _stratified(labels: Labels, rng: np.random.Generator, most: int) -> Labels:
    """About `most` labels at most, with each class's share rounded up, grouped by class and otherwise shuffled."""
    shuffled = labels[rng.permutation(len(labels))]
    grouped = shuffled[np.argsort(shuffled.codes, kind="stable")]
    ranks = np.arange(len(labels)) - np.searchsorted(grouped.codes, grouped.codes)
    return grouped[ranks * len(labels) < labels.counts[grouped.codes] * most]


def _estimator(classifier: Any, values: Floats, codes: Ints) -> Any:
    if not isinstance(classifier, str):
        return classifier
    _, firsts, members = np.unique(codes, return_index=True, return_inverse=True)
    if np.allclose(values, values[firsts][members], atol=1e-3):  # one place for each class: no spread to estimate
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(1)
    if classifier == "lda":
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        return LinearDiscriminantAnalysis()
    from nodelabel.methods.latent_svm import support_vector_machine

    return support_vector_machine()
