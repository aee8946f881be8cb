"""The transformers that need no labels."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from nodelabel.core.arrays import Floats
from nodelabel.core.errors import NotApplicableError
from nodelabel.dataset.options import Source
from nodelabel.sklearn.base import OnNetwork


class _NodeTable(TransformerMixin, OnNetwork):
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
    """The columns of `nodelabel features` for each id.

    A feature that is undefined for a node is NaN, so follow this with an imputer or a model that takes NaN.

    Parameters
    ----------
    network : path or object
        A log or mail.

    Examples
    --------
    >>> log = {"from": ["ann", "bo"], "to": ["bo", "ann"], "time": ["2024-03-01 09:00", "2024-03-01 09:30"]}
    >>> "OutVolume" in ActivityFeatures(log).fit(["ann"]).get_feature_names_out()
    True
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
    """Each id's latent position, and its effects if there are any. A node that no tie places is at the centre.

    Parameters
    ----------
    network : path or object
        As for `NodeClassifier`.
    dims, model, effects, optimiser, seed
        As for `LatentSpace`.
    inductive : bool, default False
        Fit only the nodes that are given to `fit`, and place the others afterwards.

    Examples
    --------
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
