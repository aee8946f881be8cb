"""`rank`: the unlabelled nodes likeliest to be of one class, best first."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from nodelabel.core.errors import InputError, check_count, examples
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.dataset.labels import POSITIVE
from nodelabel.dataset.load import load_target
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.formats.frames import spell
from nodelabel.methods import registry
from nodelabel.methods.protocol import Predictor
from nodelabel.model.ranking import order_nodes
from nodelabel.results.ranking import Ranking
from nodelabel.study.design import target_code
from nodelabel.validation.leaks import leak_warnings


def rank(
    data: Source,
    labels: Source = None,
    *,
    target: object = None,
    top: int | None = None,
    method: str | Predictor = "auto",
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Ranking:
    """Order the unlabelled nodes by how likely each is to be of one class.

    Parameters
    ----------
    data : path or object
        As for `predict`.
    labels : path or object, optional
        As for `predict`, or just a list of known positives.
    target : str, optional
        The class to look for. A list of known positives needs none.
    top : int, optional
        Keep only so many nodes.
    method, params, seed, **options
        As for `predict`.

    Returns
    -------
    Ranking
        Its summary says how many targets to expect in the top 10, 50, 100 and so on, and how well the ranking found
        hidden ones.

    Examples
    --------
    >>> edges = [("ann", "bob"), ("bob", "cat"), ("cat", "dan"), ("dan", "eve")]
    >>> rank(edges, {"ann": "spy", "eve": "clerk"}, target="spy", top=2, method="harmonic").table["node"].to_pylist()
    ['bob', 'cat']
    """
    top = None if top is None else check_count("top", top)
    predictor, name = registry.create(method, params), registry.name_of(method)
    dataset, given = load_target(data, labels, options, one_class_ok=True)
    if isinstance(given, Values):
        raise InputError("rank looks for a class, and these labels are numbers. Use predict, and sort by the value.")
    known = _against_the_rest(given, target)
    order = order_nodes(name, predictor, dataset, known, top, seed)
    # A column may copy all the classes without telling the target from the rest by itself.
    copies = leak_warnings(order.screened.dataset, given, order.asked.nodes, with_records=False)
    order.warnings += [line for line in copies if line not in order.warnings]
    return Ranking.of(order, name, seed, known, given)


def _against_the_rest(labels: Labels | LabelSets, target: object) -> Labels:
    """Code 1 is the target. A plain list of positives takes whatever name the user gives it."""
    classes = labels.classes
    if target is None and np.count_nonzero(labels.counts) > 1:
        raise InputError(
            f"The labels have several classes: {examples(classes, 10)}. Choose one with `target`, "
            "or if all the listed nodes are positives, use `label_column='none'`."
        )
    if target is None or classes == (POSITIVE,):
        code = int(labels.counts.argmax())
        name = spell(target).strip() or classes[code]
    else:
        code = target_code(labels, target)
        name = classes[code]
    rest = classes[1 - code] if len(classes) == 2 and isinstance(labels, Labels) else f"other than {name}"
    return replace(labels.against_the_rest(code), classes=(rest, name))
