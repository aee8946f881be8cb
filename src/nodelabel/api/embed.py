"""`embed`: latent positions, for a new space or in one that is already fitted."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Any, Unpack

from nodelabel.api.latent_space import LatentSpace
from nodelabel.core.errors import InputError
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load, load_labelled
from nodelabel.dataset.options import Path, ReadOptions, Source
from nodelabel.results.embedding import Embedding


def embed(
    data: Source,
    labels: Source = None,
    *,
    dims: int | None = None,
    model: str | None = None,
    effects: bool | None = None,
    optimiser: str | None = None,
    classifier: Any = None,
    space: LatentSpace | Path | None = None,
    drift: bool = False,
    drift_from: str | date | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Embedding:
    """Give each node a position, such that close nodes are likely to be tied.

    Parameters
    ----------
    data : path or object
        As for `predict`.
    labels : path or object, optional
        With labels, the other nodes are also classified by their positions.
    dims, model, effects, optimiser, classifier, seed
        As for `LatentSpace`.
    space : LatentSpace or path, optional
        Fit nothing, and place the new nodes of `data` in this space.
    drift : bool, default False
        With `space`, place its own nodes again, and list who has moved most.
    drift_from : str or date, optional
        Fit a log before this time, and list who has moved most from then on.
    **options
        The reading options.

    Returns
    -------
    Embedding
        The columns `node`, `z1`, `z2` and so on. `result.space.save(path)` keeps the space.

    Examples
    --------
    >>> embed([("a", "b"), ("b", "c"), ("c", "d")]).table.column_names
    ['node', 'z1', 'z2']
    """
    settings = {"dims": dims, "model": model, "effects": effects, "optimiser": optimiser}
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    if space is not None:
        if given or drift_from is not None:
            option = next(iter(given), "drift-from")
            raise InputError(f"`{option}` is for a new fit, and `space` names a finished one. Leave one of them out.")
        fitted = _reused(space, labels, classifier, options)
        return fitted.drift(data, **options) if drift else fitted.project(data, **options)
    fitted = LatentSpace(**given, classifier="svm" if classifier is None else classifier, seed=seed)
    if drift_from is not None:
        return _drift_within(fitted, data, labels, drift_from, options)
    if drift:
        raise InputError("Drift needs an earlier space. Name one with `space`, or split a log with `drift_from`.")
    return fitted.fit(data, labels, **options).embedding()


def _reused(space: LatentSpace | Path, labels: Source, classifier: Any, options: ReadOptions) -> LatentSpace:
    if not isinstance(space, LatentSpace):
        space = LatentSpace.load(space, classifier=classifier)
    elif labels is not None or classifier is not None:
        space = space.with_classifier(space.classifier if classifier is None else classifier)
    if labels is not None:
        space.relabel(labels, node_column=options.get("node_column"), label_column=options.get("label_column"))
    return space


def _drift_within(
    space: LatentSpace, data: Source, labels: Source, moment: str | date, options: ReadOptions
) -> Embedding:
    from nodelabel.io.dates import read_bound

    cut = read_bound(moment, "`drift_from`", options.get("day_first"), end=False)
    dataset, known = (load(data, **options), None) if labels is None else load_labelled(data, labels, options)

    def period(window: tuple[int | None, int | None], word: str) -> Dataset:
        part = dataset.restrict(window=window)
        if not part.network.edge_count:
            raise InputError(f"{dataset.reading.name} has no ties {word} {moment}. Give a time within the log.")
        return part.with_reading(replace(part.reading, name=f"{part.reading.name} {word} {moment}"))

    earlier, later = period((None, cut), "before"), period((cut, None), "from")
    return space.fit(earlier, known).drift(later)
