"""`fit` and `load_model`: learn once, and score new data later."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from nodelabel.core.errors import InputError, check_share, examples
from nodelabel.core.seeds import check_seed
from nodelabel.dataset.load import load_for_model, load_target
from nodelabel.dataset.options import Path, ReadOptions, Source
from nodelabel.io.paths import user_path
from nodelabel.methods import registry
from nodelabel.methods.protocol import Predictor
from nodelabel.model.model import FittedModel
from nodelabel.results.prediction import Prediction

if TYPE_CHECKING:
    from nodelabel.model.saved import SavedModel


class Model:
    """A fitted model, as `fit` and `load_model` return it.

    Examples
    --------
    >>> import nodelabel as nl
    >>> made = nl.simulate.network(300, 1500)
    >>> nl.fit(made.table, made.known(0.5)).save("teams.model")  # doctest: +SKIP
    """

    def __init__(self, fitted: FittedModel | None, saved: SavedModel | None = None) -> None:
        self._fitted, self._saved = fitted, saved

    def predict(
        self,
        data: Source = None,
        labels: Source = None,
        *,
        min_confidence: float = 0.0,
        coverage: float | None = None,
        seed: int = 0,
        **options: Unpack[ReadOptions],
    ) -> Prediction:
        """Predict the unlabelled nodes of a network, without fitting.

        Parameters
        ----------
        data : path or object, optional
            The network as it is now, or another of the same kind. By default, the one that the model was fitted on.
        labels : path or object, optional
            All the labels that are known in `data`. The model holds none of its own, so without them it goes by each
            node's attributes and place alone.
        min_confidence, coverage, seed, **options
            As for `predict`.

        Returns
        -------
        Prediction
            Its summary also says how far the data has drifted since the fit.

        Examples
        --------
        >>> import nodelabel as nl
        >>> first, second = (nl.simulate.network(300, 1500, seed=seed) for seed in (1, 2))
        >>> len(nl.fit(first.table, first.known(0.5)).predict(second.table, second.known(0.5)))
        150
        """
        check_share("min_confidence", min_confidence, ends_ok=True)
        check_share("coverage", coverage, ends_ok=False)
        check_seed(seed)
        if data is not None:
            saved = self._portable()
            model = saved.applied(
                *load_for_model(
                    data, labels, options, saved.schema.no_labels, saved.schema.directed, saved.schema.kinds
                ),
                seed,
            )
        elif self._fitted is None or labels is not None or options:
            raise InputError("Give the network to predict in as `data`.")
        else:
            model = self._fitted
        return Prediction.of(model, min_confidence, coverage)

    def save(self, path: Path) -> None:
        """Write the model to one file, which holds no node id and no pickle.

        Parameters
        ----------
        path : path
            The file is replaced only once the new one is whole.
        """
        from nodelabel.model.storage import write_model

        write_model(self._portable(), user_path(path))

    def _portable(self) -> SavedModel:
        from nodelabel.model.saved import SavedModel

        if self._saved is None:
            assert self._fitted is not None
            self._saved = SavedModel.of(self._fitted)
        return self._saved


def fit(
    data: Source,
    labels: Source = None,
    *,
    method: str | Predictor = "auto",
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    stream: bool = False,
    **options: Unpack[ReadOptions],
) -> Model:
    """Learn from a network's labels, to predict now or later.

    Parameters
    ----------
    data, labels, method, params, seed, stream, **options
        As for `predict`. Only a model of `auto` can be saved, or applied to other data.

    Returns
    -------
    Model

    Examples
    --------
    >>> import nodelabel as nl
    >>> made = nl.simulate.network(300, 1500)
    >>> len(nl.fit(made.table, made.known(0.5)).predict())
    150
    """
    predictor, forest = registry.create(method, params), None
    if stream:
        from nodelabel.graph.trees.streamed import read_forest

        if method not in registry.STREAMED:
            raise InputError(
                f"`stream` keeps only a spanning forest. Choose a `method` of {examples(registry.STREAMED)}."
            )
        forest = read_forest(data, options, seed)
    dataset, target = load_target(data, labels, options, read=forest)
    return Model(FittedModel.fit(registry.name_of(method), predictor, dataset, target, seed))


def load_model(path: Path) -> Model:
    """Read a model that `Model.save` wrote.

    Parameters
    ----------
    path : path
        The file. A damaged one, or one from a newer nodelabel, raises `InputError`.

    Returns
    -------
    Model

    Examples
    --------
    >>> load_model("teams.model").predict("edges.csv", "labels.csv")  # doctest: +SKIP
    """
    from nodelabel.model.storage import read_model

    return Model(None, read_model(user_path(path)))
