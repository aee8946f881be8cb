"""The estimators that learn from labels."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load
from nodelabel.dataset.nodes import find_nodes
from nodelabel.dataset.options import Source
from nodelabel.io.formats.frames import column_of
from nodelabel.methods import registry
from nodelabel.methods.protocol import Predictor, TakesAnyTarget
from nodelabel.model.export import features_of
from nodelabel.model.model import FittedModel
from nodelabel.model.saved import SavedModel
from nodelabel.sklearn.base import OnNetwork, ids_of
from nodelabel.validation.label_sets import best_sets
from nodelabel.validation.losses import loss_for


class _Supervised(OnNetwork):
    """Fits a model as `nodelabel.fit` does, and applies it again once the network has grown."""

    seed: int

    def _fit(self, X: Any, y: Any, method: str | Predictor, params: Mapping[str, Any] | None, *, numeric: bool) -> None:
        predictor, y = registry.create(method, params), np.asarray(y.toarray() if hasattr(y, "toarray") else y)
        y = y if y.ndim == 2 and y.shape[1] > 1 and not numeric else column_or_1d(y, warn=True)
        if missing := column_of(y.ravel()).null_count:
            raise InputError(f"Rows of y without a label: {missing:,}. Leave unlabelled nodes out of X and y.")
        if not numeric:
            check_classification_targets(y)
        nodes = self._start_fit(X)
        check_consistent_length(nodes, y)
        distinct, first, repeat = np.unique(nodes, return_index=True, return_inverse=True)
        if (clash := (y[first][repeat] != y).reshape(len(y), -1).any(axis=1) & (nodes >= 0)).any():
            ids = self.dataset_.network.ids.take(np.unique(nodes[clash]))
            raise InputError(f"These nodes have two labels in y: {examples(ids[:4].to_pylist())}. Keep one.")
        target = self._target(distinct, y, first, numeric)[distinct >= 0]
        if isinstance(target, Labels) and np.count_nonzero(target.counts) < 2:
            raise InputError("The nodes of X that are in the network all have one class. Label some of another.")
        options = {"test": isinstance(predictor, TakesAnyTarget), "hide_all": isinstance(self, TransformerMixin)}
        self.model_ = FittedModel.fit(registry.name_of(method), predictor, self.dataset_, target, self.seed, **options)
        self._fitted_on, self._current = self.network, self.model_
        for warning in self.model_.screened.warnings:
            warnings.warn(warning, stacklevel=3)

    def _target(self, nodes: Ints, y: NDArray[Any], rows: Ints, numeric: bool) -> Target:
        if numeric:
            return Values(nodes, check_array(y, ensure_2d=False, dtype=np.float64)[rows])
        if y.ndim == 2:
            if not np.isin(y, (0, 1)).all():
                raise InputError("With several labels a node, y must hold 0 or 1 for each. See MultiLabelBinarizer.")
            self.classes_ = np.arange(y.shape[1])
            return LabelSets(nodes, y[rows] == 1, tuple(map(str, self.classes_)))
        self.classes_, codes = np.unique(y, return_inverse=True)
        return Labels(nodes, codes[rows].astype(np.int64), tuple(map(str, self.classes_)))

    def _model_for(self, X: Any) -> tuple[FittedModel, Ints]:
        """The model on the network as it is now, and each row's node in that, or -1."""
        check_is_fitted(self)
        ids = ids_of(X)
        if self.network is not self._fitted_on or (find_nodes(self._current.dataset, ids) < 0).any():
            now, before = load(self.network), self._current.dataset
            if self.network is not self._fitted_on or not now.network.ids.equals(before.network.ids):
                self._fitted_on, self._current = self.network, self._moved_to(now)
        return self._current, self._matched(self._current.dataset, ids)

    def _moved_to(self, dataset: Dataset) -> FittedModel:
        first = self.model_
        nodes = find_nodes(dataset, first.dataset.network.ids.take(first.target.nodes))
        target = replace(first.target, nodes=nodes)[np.unique(nodes, return_index=True)[1][int(nodes.min() < 0) :]]
        if isinstance(first.predictor, TakesAnyTarget):
            return SavedModel.of(first).applied(dataset, target, self.seed)
        return FittedModel.fit(first.method, first.predictor, dataset, target, self.seed, test=False)

    def _outputs(self, X: Any) -> Floats:
        """Probabilities, or one column of values. A node that was in `fit` keeps its label."""
        model, nodes = self._model_for(X)
        target, scores = model.target, model.scores()
        known = target.values[:, None] if isinstance(target, Values) else loss_for(target).truth(target)
        usual = np.mean(known if len(target) else self._outputs_of_the_fit(), axis=0, dtype=np.float64)
        found = (
            model.answers().outputs[:, : known.shape[1]]
            if isinstance(model.predictor, TakesAnyTarget)
            else scores.shares
        )
        everywhere = np.tile(usual, (model.dataset.size + 1, 1))  # the last row is for ids that are no node
        everywhere[model.asked.nodes[scores.has_evidence]], everywhere[target.nodes] = found[scores.has_evidence], known
        return everywhere[nodes]

    def _outputs_of_the_fit(self) -> Floats:
        return self.model_.answers().outputs[:, : 1 if isinstance(self.model_.target, Values) else None]


class _Predicting(_Supervised):
    def __init__(
        self, network: Source, method: str | Predictor = "auto", params: Mapping[str, Any] | None = None, seed: int = 0
    ) -> None:
        self.network = network
        self.method = method
        self.params = params
        self.seed = seed


class NodeClassifier(ClassifierMixin, _Predicting):
    """Any nodelabel method as a classifier of node ids.

    A node that was in `fit` keeps its label. One without evidence, or not in the network, gets the class shares of the
    training labels. Nodes that joined the network after `fit` are scored without a new fit of `auto`.

    Parameters
    ----------
    network : path or object
        Anything that `nodelabel.load` takes, or what it returns: call it yourself to set reading options.
    method : str or predictor, default "auto"
    params : dict, optional
        The method's parameters.
    seed : int, default 0

    Examples
    --------
    >>> edges = [("ann", "bob"), ("bob", "cat"), ("cat", "dan")]
    >>> NodeClassifier(edges, method="vote").fit(["ann", "dan"], [0, 1]).predict(["bob", "cat"])
    array([0, 1])
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """`y` holds a class for each node, or a column of 0 and 1 for each of several labels."""
        self._fit(X, y, self.method, self.params, numeric=False)
        self.labels_ = self.model_.target
        return self

    def predict_proba(self, X: Any) -> Floats:
        """(rows, classes). Those of `auto` are calibrated; for other methods see `CalibratedClassifierCV`."""
        return self._outputs(X)

    def predict(self, X: Any) -> NDArray[Any]:
        shares, labels = self.predict_proba(X), self.labels_
        if isinstance(labels, LabelSets):
            return best_sets(shares, may_be_empty=not labels.member.any(axis=1).all())[0].astype(np.int64)
        assert isinstance(labels, Labels)
        return self.classes_[Scores.from_mass(shares).best(labels.counts)]


class NodeRegressor(RegressorMixin, _Predicting):
    """A number for each node id.

    Parameters
    ----------
    network, params, seed
        As for `NodeClassifier`.
    method : {"auto", "harmonic", "vote"}, default "auto"

    Examples
    --------
    >>> NodeRegressor([("ann", "bob"), ("bob", "cat")], method="vote").fit(["ann", "cat"], [1, 4]).predict(["bob"])
    array([2.5])
    """

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(X, y, self.method, self.params, numeric=True)
        return self

    def predict(self, X: Any) -> Floats:
        return self._outputs(X)[:, 0]


class GraphFeatures(TransformerMixin, _Supervised):
    """The columns that `auto` learns from, for a model of your own.

    A node that was in `fit` gets columns that were computed while its label was hidden, so they do not give it away.
    Columns may be NaN, so follow this with an imputer or a model that takes NaN.

    Parameters
    ----------
    network, seed
        As for `NodeClassifier`.
    task : {"classes", "multilabel", "numeric"}, optional
        What `y` holds. By default it is numbers only if some have a fraction.

    Examples
    --------
    >>> path = [(node, node + 1) for node in range(9)]
    >>> "vote: b" in GraphFeatures(path).fit([0, 1, 8, 9], list("aabb")).get_feature_names_out()
    True
    """

    def __init__(self, network: Source, task: str | None = None, seed: int = 0) -> None:
        self.network = network
        self.task = task
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise InputError("GraphFeatures needs the labels y. For columns without them, see LatentPositions.")
        self._fit(
            X, y, "auto", None, numeric=self.task == "numeric" or (not self.task and type_of_target(y) == "continuous")
        )
        self.names_ = features_of(self.model_)[1].names
        return self

    def transform(self, X: Any) -> Floats:
        model, nodes = self._model_for(X)
        rows, features = features_of(model)
        place = np.full(model.dataset.size + 1, -1)
        place[rows.nodes] = np.arange(len(rows))
        return np.where(place[nodes, None] >= 0, features.take(place[nodes], self.names_).values, np.nan)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array(self.names_, object)
