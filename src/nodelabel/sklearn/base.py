"""What the estimators share: the network as a parameter, and node ids as X."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load
from nodelabel.dataset.nodes import find_nodes
from nodelabel.dataset.options import Source
from nodelabel.io import cells
from nodelabel.io.formats.frames import column_of, spell


class OnNetwork(BaseEstimator):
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
        self.dataset_, ids = self._load(), ids_of(X)
        nodes = find_nodes(self.dataset_, ids)
        if not (nodes >= 0).any():
            raise InputError(self._no_match(ids))
        if absent := examples(ids.filter(nodes < 0)[:4].to_pylist()):
            warnings.warn(f"Ids in X that are not in the network: {(nodes < 0).sum():,} ({absent}).", stacklevel=3)
        return nodes

    def _nodes(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._matched(self.dataset_, ids_of(X))

    def _matched(self, dataset: Dataset, ids: pa.Array) -> Ints:
        nodes = find_nodes(dataset, ids)
        if len(nodes) and not (nodes >= 0).any():
            warnings.warn(self._no_match(ids), stacklevel=4)
        return nodes

    def _no_match(self, ids: pa.Array) -> str:
        return (
            f"No id in X is in the network. X has {examples(ids[:4].to_pylist()) or 'no rows'}, and the network has "
            f"{examples(self.dataset_.network.ids[:4].to_pylist())}. Spell them alike."
        )


def ids_of(X: Any) -> pa.Array:
    column = np.asarray(X, object)
    if column.ndim not in (1, 2) or column.shape[1:] not in ((), (1,)):
        raise InputError(f"X has the shape {column.shape}, but must be one column of node ids. See ColumnTransformer.")
    ids = list(map(spell, column.flat)) if column.size and isinstance(column.flat[0], tuple) else column.ravel()
    return cells.as_ids(cells.as_text(column_of(ids)))
