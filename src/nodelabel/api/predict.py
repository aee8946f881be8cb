"""`predict`: a label, confidence and reason for each unlabelled node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from nodelabel.api.fit import Model, fit, load_model
from nodelabel.core.errors import InputError, check_share
from nodelabel.dataset.options import Path, ReadOptions, Source
from nodelabel.io.formats.output import format_of, write_table
from nodelabel.methods.protocol import Predictor
from nodelabel.results.prediction import Prediction


def predict(
    data: Source,
    labels: Source = None,
    *,
    method: str | Predictor = "auto",
    params: Mapping[str, Any] | None = None,
    min_confidence: float = 0.0,
    coverage: float | None = None,
    seed: int = 0,
    save: Path | None = None,
    model: Path | Model | None = None,
    export_features: Path | None = None,
    stream: bool = False,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """Predict the label of every node that has none.

    Parameters
    ----------
    data : path or object
        An edge table, graph file, log, mailbox or database; or a data frame, graph, sparse matrix or loaded dataset.
    labels : path or object, optional
        A table with a node and a label column, a mapping or a pandas Series. A label may be a class, several labels
        or a number. Leave it out where `data` holds the labels itself.
    method : str or predictor, default "auto"
        A method's name, or an object of your own with `fit(dataset, labels, rng)`.
    params : dict, optional
        The method's parameters. `auto` has none.
    min_confidence : float, default 0
        Nodes with a lower confidence are left unanswered.
    coverage : float, optional
        For classes, add the column `label_set`, which holds the true class this often. For numbers, how often the
        interval holds the truth, which is 0.9 by default.
    seed : int, default 0
        Seed of all random choices.
    save : path, optional
        Keep the fitted model in this file.
    model : path or Model, optional
        Apply this saved model, and fit nothing.
    export_features : path, optional
        Write the columns that `auto` used to this table.
    stream : bool, default False
        Read a table of edges a piece at a time, and keep only its maximum spanning forest, so that the file may be
        larger than memory. It needs `wta-mst`, `gpa-mst` or `shazoo-mst`. Of repeated edges, the heaviest counts.
    **options
        The reading options, such as `attributes`, `directed` and `task`.

    Returns
    -------
    Prediction
        The answers in `table`, and how far to trust them in `summary`.

    Examples
    --------
    >>> edges = [("ann", "bob"), ("bob", "cat"), ("cat", "ann"), ("dan", "eve"), ("eve", "fay"), ("cat", "dan")]
    >>> predict(edges, {"ann": "red", "fay": "blue"}, method="harmonic").to_dict()
    {'bob': 'red', 'cat': 'red', 'dan': 'red', 'eve': 'blue'}
    """
    check_share("min_confidence", min_confidence, ends_ok=True)
    check_share("coverage", coverage, ends_ok=False)
    if export_features:
        format_of(export_features)
    if (save or export_features) and method != "auto":
        raise InputError(
            "`save` and `export_features` need the method auto. The others learn nothing that could be kept."
        )
    if model is None:
        fitted = fit(data, labels, method=method, params=params, seed=seed, stream=stream, **options)
        result = fitted.predict(min_confidence=min_confidence, coverage=coverage)
    elif save or params or stream or method != "auto":
        raise InputError(
            "`model` applies a finished model, so `method`, `params`, `stream` and `save` cannot apply. Leave them out."
        )
    else:
        fitted = model if isinstance(model, Model) else load_model(model)
        result = fitted.predict(data, labels, min_confidence=min_confidence, coverage=coverage, seed=seed, **options)
    if save or export_features:
        result.outcome = result.outcome.needing_no_answers()
    if save:
        fitted.save(save)
        result.outcome.overview.notes.append(f"Saved the model to {save}.")
    if export_features:
        result.outcome.overview.notes += [
            *write_table(result.features(), export_features),
            f"Wrote the features to {export_features}.",
        ]
    return result
