"""scikit-learn estimators whose X is a column of node ids.

The network is a parameter, so `cross_val_score` and `GridSearchCV` hide labels and keep the network whole.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError, NotApplicableError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load
from nodelabel.dataset.nodes import find_nodes
from nodelabel.dataset.options import Source
from nodelabel.io import cells
from nodelabel.io.formats.frames import column_of, spell
from nodelabel.methods import registry
from nodelabel.methods.protocol import Predictor

__all__ = ["ActivityFeatures", "LatentPositions", "NodeClassifier"]


class _OnNetwork(BaseEstimator):
    """Clones share the network, so it is read once, and work that needs no labels is done once."""

    network: Source
    _loaded: list[tuple[Source, Dataset]]

    def __sklearn_clone__(self) -> Self:
        params = self.get_params(deep=False)
        twin = type(self)(
            **{name: value if name == "network" else clone(value, safe=False) for name, value in params.items()}
        )
        twin._loaded = self._shared()
        if hasattr(self, "_sklearn_output_config"):  # what set_output chose
            twin._sklearn_output_config = dict(self._sklearn_output_config)
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags

    def _shared(self) -> list[tuple[Source, Dataset]]:
        return self.__dict__.setdefault("_loaded", [])

    def _load(self) -> Dataset:
        for source, dataset in self._shared():
            if source is self.network:
                return dataset
        dataset = load(self.network)
        self._shared().append((self.network, dataset))
        return dataset

    def _start_fit(self, X: Any) -> Ints:
        """Set `dataset_`, and return the node of each row or -1."""
        if hasattr(self, "dataset_"):  # the file or graph may have changed since the last fit
            self._loaded = []
        self.dataset_, ids = self._load(), _ids(X)
        nodes = find_nodes(self.dataset_, ids)
        if not (nodes >= 0).any():
            raise InputError(self._no_match(ids))
        if absent := examples(ids.filter(nodes < 0)[:4].to_pylist()):
            warnings.warn(f"Ids in X that are not in the network: {(nodes < 0).sum():,} ({absent}).", stacklevel=3)
        return nodes

    def _nodes(self, X: Any) -> Ints:
        check_is_fitted(self)
        ids = _ids(X)
        nodes = find_nodes(self.dataset_, ids)
        if len(nodes) and not (nodes >= 0).any():
            warnings.warn(self._no_match(ids), stacklevel=3)
        return nodes

    def _no_match(self, ids: pa.Array) -> str:
        return (
            f"No id in X is in the network. X has {examples(ids[:4].to_pylist()) or 'no rows'}, and the network has "
            f"{examples(self.dataset_.network.ids[:4].to_pylist())}. Spell them alike."
        )


class NodeClassifier(ClassifierMixin, _OnNetwork):
    """Any nodelabel method as a classifier of node ids.

    `network` is anything that `nodelabel.load` takes, or what it returns: call it yourself to set reading options.
    `params` are the method's. A node seen in `fit` keeps its label. One without evidence, or not in the network,
    gets the class shares of the training labels, and so the commonest class.

    >>> edges = [("ann", "bob"), ("bob", "cat"), ("cat", "dan")]
    >>> NodeClassifier(edges, method="vote").fit(["ann", "dan"], [0, 1]).predict(["bob", "cat"])
    array([0, 1])
    """

    def __init__(
        self, network: Source, method: str | Predictor = "auto", params: Mapping[str, Any] | None = None, seed: int = 0
    ) -> None:
        self.network = network
        self.method = method
        self.params = params
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        check_seed(self.seed)
        predictor = registry.create(self.method, self.params)
        y = column_or_1d(y, warn=True)
        if missing := column_of(y).null_count:
            raise InputError(f"Rows of y without a label: {missing:,}. Leave unlabelled nodes out of X and y.")
        check_classification_targets(y)
        nodes = self._start_fit(X)
        check_consistent_length(nodes, y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        nodes, codes = nodes[nodes >= 0], codes[nodes >= 0]
        distinct, first, repeat = np.unique(nodes, return_index=True, return_inverse=True)
        if (clash := codes[first][repeat] != codes).any():
            ids = self.dataset_.network.ids.take(np.unique(nodes[clash]))
            raise InputError(f"These nodes have two labels in y: {examples(ids[:4].to_pylist())}. Keep one.")
        self.labels_ = Labels(distinct, codes[first].astype(np.int64), tuple(map(str, self.classes_)))
        if np.count_nonzero(self.labels_.counts) < 2:
            raise InputError("The nodes of X that are in the network all have one class. Label some of another.")
        self.fitted_ = predictor.fit(self.dataset_, self.labels_, np.random.default_rng(self.seed))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """(rows, classes). Those of `auto` are calibrated; for other methods see `CalibratedClassifierCV`."""
        nodes, labels = self._nodes(X), self.labels_
        shares = np.tile(labels.counts / len(labels), (len(nodes), 1))
        given = np.where(nodes >= 0, labels.per_node(self.dataset_.network.size)[nodes], -1)
        shares[given >= 0] = np.arange(len(labels.classes)) == given[given >= 0, None]
        if len(rows := np.flatnonzero((nodes >= 0) & (given < 0))):
            asked, repeat = np.unique(nodes[rows], return_inverse=True)
            scores = self.fitted_.scores(asked)[repeat]
            shares[rows[scores.has_evidence]] = scores.shares[scores.has_evidence]
        return shares

    def predict(self, X: Any) -> NDArray[Any]:
        shares = self.predict_proba(X)
        return self.classes_[Scores.from_mass(shares).best(self.labels_.counts)]


class _NodeTable(TransformerMixin, _OnNetwork):
    """A row of numbers for each id."""

    values_: Floats
    names_: tuple[str, ...]
    _absent = np.nan  # the value for an id that is not in the network

    def transform(self, X: Any) -> Floats:
        nodes = self._nodes(X)
        return np.where(nodes[:, None] >= 0, self.values_[nodes].astype(float), self._absent)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array(self.names_, object)


class ActivityFeatures(_NodeTable):
    """The columns of `nodelabel features` for each id. `network` must be a log or mail.

    A feature that is undefined for a node is NaN, so follow this with an imputer or a model that takes NaN.
    """

    def __init__(self, network: Source) -> None:
        self.network = network

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start_fit(X)
        features = self.dataset_.activity()
        if features is None:
            raise NotApplicableError(f"{self.dataset_.reading.name} has no times. Activity needs a log or mail.")
        self.values_, self.names_ = features.values, features.names
        return self


class LatentPositions(_NodeTable):
    """Each id's latent position, and its effects if there are any. `nodelabel.LatentSpace` explains the settings.

    By default the whole network is fitted. With `inductive`, only the nodes given to `fit` are, and the others
    are projected afterwards. A node that no tie places is at the centre.

    >>> LatentPositions([("a", "b"), ("b", "c"), ("c", "d")], dims=3).fit_transform(["a", "d"]).shape
    (2, 3)
    """

    _absent = 0.0

    def __init__(
        self,
        network: Source,
        dims: int = 2,
        *,
        model: str = "binary",
        effects: bool = False,
        optimiser: str = "auto",
        inductive: bool = False,
        seed: int = 0,
    ) -> None:
        self.network = network
        self.dims = dims
        self.model = model
        self.effects = effects
        self.optimiser = optimiser
        self.inductive = inductive
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        from nodelabel.graph.latent.model import Settings
        from nodelabel.graph.latent.placement import project
        from nodelabel.graph.latent.space import fit_space, space_of

        settings = Settings(self.dims, self.model, self.effects, self.optimiser, self.seed)
        nodes, network = self._start_fit(X), self.dataset_.network
        if self.inductive:
            nodes = np.unique(nodes[nodes >= 0])
            space, known = fit_space(network.subnetwork(nodes), settings), np.full(network.size, -1)
            known[nodes] = np.arange(len(nodes))
            placed = project(space, network, known)
            self.values_ = space.points[known]
            self.values_[placed.nodes] = placed.points
        else:
            space = space_of(self.dataset_, settings)
            self.values_ = space.points
        self.names_ = tuple(space.column_names)
        return self


def _ids(X: Any) -> pa.Array:
    column = np.asarray(X, object)
    if column.ndim not in (1, 2) or column.shape[1:] not in ((), (1,)):
        raise InputError(f"X has the shape {column.shape}, but must be one column of node ids. See ColumnTransformer.")
    ids = list(map(spell, column.flat)) if column.size and isinstance(column.flat[0], tuple) else column.ravel()
    return cells.as_ids(cells.as_text(column_of(ids)))
