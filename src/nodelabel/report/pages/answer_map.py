"""The map and table of a prediction, for each kind of target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.core.wording import amount
from nodelabel.model.answers import known_names
from nodelabel.report.colours import LOW_TO_HIGH, MUTED, class_colours
from nodelabel.report.explorer import Explorer
from nodelabel.report.maps import Colouring, network_map
from nodelabel.report.pages.common import LAYOUT, OF_ALL_TIMES, label_kinds
from nodelabel.report.table import Review

if TYPE_CHECKING:
    from nodelabel.results.prediction import Prediction


class _Palette(NamedTuple):
    names: Sequence[str]
    colours: Sequence[str]
    known: Ints  # each known label's place among the names
    predicted: Ints
    strength: Floats  # of each answer
    caption: str


def answer_explorer(result: Prediction) -> Explorer:
    dataset, target, answers, trust = result.dataset, result.model.target, result.answers, result.outcome.trust
    colouring, caption = _colouring(result)
    caption = f"{LAYOUT} {caption}" + OF_ALL_TIMES * (target.times is not None)
    about = "One row for each node that had no label." if target.times is None else "One row for each node and time."
    if trust.coverage:
        holder = "interval from low to high" if isinstance(target, Values) else "label set"
        about += f" The {holder} holds the truth {trust.coverage:.0%} of the time."
    return Explorer(
        dataset.network,
        colouring,
        lambda: network_map(dataset.network, colouring, caption),
        "The predictions",
        about,
        result.table.drop_columns([name for name in answers.details if name != "label_set"]),
        result.nodes,
        label_kinds(target, "label") | {"confidence": "share", "label_set": "labels"},
        chances=None if isinstance(target, Values) else result.probabilities,
        relations=dataset.relations,
        review=Review(),
        guesses=answers.answered & ~answers.supported,
    )


def _colouring(result: Prediction) -> tuple[Colouring, str]:
    """A node with several rows shows its latest answer or, without any, its latest label."""
    target, answers, size = result.model.target, result.answers, result.dataset.size
    if isinstance(target, Labels):
        palette = _of_classes(result, target)
    else:
        palette = _of_numbers(result, target) if isinstance(target, Values) else _of_label_sets(result, target)
    given, asked = target.latest_rows(size), result.model.asked.latest_rows(size)

    def per_node(of_labels: np.ndarray, of_answers: np.ndarray, otherwise: float) -> np.ndarray:
        """Row -1 takes `otherwise`."""
        return np.where(asked >= 0, np.append(of_answers, otherwise)[asked], np.append(of_labels, otherwise)[given])

    def words(nodes: Ints) -> list[str]:
        answered, labelled = nodes[asked[nodes] >= 0], nodes[given[nodes] >= 0]
        known = target[given[labelled]]
        labels = (
            [amount(own, 12) for own in known.values] if isinstance(known, Values) else known_names(known).to_pylist()
        )
        told = dict(zip(labelled, labels, strict=True))
        told |= zip(answered, result.table[next(iter(answers.columns))].take(asked[answered]).to_pylist(), strict=True)
        return [
            amount(own) if isinstance(own, float) else (own or "").replace(";", "; ") for own in map(told.get, nodes)
        ]

    nothing = np.zeros(len(target), bool)
    colouring = Colouring(
        palette.names,
        palette.colours,
        per_node(palette.known, np.where(answers.answered, palette.predicted, -1), -1),
        (given >= 0) & (asked < 0),
        per_node(~nothing, palette.strength, 1.0),
        "unanswered" if target.times is None else "no answer",
        hollow=per_node(nothing, answers.answered & ~answers.supported, False),
    )
    colouring = colouring if isinstance(target, Labels) else replace(colouring, words=words)
    return colouring.beside_other_kinds(result.dataset, np.append(target.nodes, result.nodes)), palette.caption


def _of_classes(result: Prediction, labels: Labels) -> _Palette:
    even = 1 / max(len(labels.classes), 2)
    strength = np.clip((result.answers.confidence - even) / (1 - even), 0, 1)
    caption = "The paler a node, the more doubtful its label."
    return _Palette(labels.classes, class_colours(labels.counts), labels.codes, result.answers.codes, strength, caption)


def _of_label_sets(result: Prediction, labels: LabelSets) -> _Palette:
    answers, none = result.answers, len(labels.classes)
    assert answers.chosen is not None
    order = np.argsort(-labels.counts, kind="stable")
    return _Palette(
        [*labels.classes, "none of the labels"],
        [*class_colours(labels.counts), MUTED],
        np.where(labels.member.any(axis=1), order[labels.member[:, order].argmax(axis=1)], none),
        np.where(answers.chosen.any(axis=1), answers.codes, none),
        answers.confidence,
        "A node has the colour of its likeliest label, or of its commonest known one. The paler, the more doubtful.",
    )


def _of_numbers(result: Prediction, labels: Values) -> _Palette:
    typical = result.model.assessed.typical
    assert isinstance(typical, Values)
    shares = np.linspace(0, 1, len(LOW_TO_HIGH) + 1)[1:-1]
    cuts = np.unique(np.quantile(typical.values, shares, method="lower"))
    ends = [amount(cut) for cut in cuts]
    return _Palette(
        [f"up to {ends[0]}", *(f"{low} to {high}" for low, high in pairwise(ends)), f"over {ends[-1]}"],
        [LOW_TO_HIGH[round(place)] for place in np.linspace(0, len(LOW_TO_HIGH) - 1, len(cuts) + 1)],
        cuts.searchsorted(labels.values),
        cuts.searchsorted(result.answers.outputs[:, 0]),
        np.ones(len(result)),
        "The colours run from low numbers, in purple, to high ones, in yellow.",
    )
