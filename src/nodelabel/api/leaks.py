"""Attributes that flatter the test on hidden labels, which hides a node's label but not its attributes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import examples
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.scoring.estimate import FEWEST_LABELS

HARDLY_ANY = 0.02
LARGE_GAP = 0.2  # between two shares of filled cells
FEW_ERRORS = 0.03  # of those that guessing makes
CHANCE = 0.001
NAMES_LISTED = 5


def without_leaks(dataset: Dataset, labels: Labels) -> tuple[Dataset, list[str]]:
    """The dataset without the attributes that only labelled nodes have, and their names."""
    names = [name for name, known, rest in _columns(dataset, labels) if _is_for_labelled_only(known, rest)]
    if not (names and dataset.attributes):
        return dataset, []
    return replace(dataset, attributes=dataset.attributes.without(names)), names


def left_out_warnings(names: list[str]) -> list[str]:
    return _about(
        names,
        "Attributes left out of the prediction, because hardly any unlabelled node has a value: {}. They would only "
        "flatter the estimate. To use them, fill them in for the other nodes too.",
    )


def leak_warnings(dataset: Dataset, labels: Labels) -> list[str]:
    """Point out the attributes that all but fix the label, or that are known better for the labelled nodes."""
    if len(labels) < FEWEST_LABELS or len(labels.classes) < 2:
        return []
    repeats, uneven = [], []
    for name, known, rest in _columns(dataset, labels):
        if _fixes_label(known, labels) or _marks_a_class(np.isnan(known), labels) or _marks_a_class(known == 0, labels):
            repeats.append(name)
        if _is_sparser_in_the_rest(known, rest, labels) or _is_flat_in_the_rest(known, rest):
            uneven.append(name)
    return [
        *(
            f"The attribute {name!r} repeats the label. If it is not known for the other nodes in the same way, "
            "remove it: the estimate is then too high."
            for name in repeats
        ),
        *_about(
            uneven,
            "Attributes that are known far better for the labelled nodes than for the rest: {}. The estimate may be "
            "too high for nodes without them. Fill them in, or remove them.",
        ),
    ]


def _about(names: list[str], sentence: str) -> list[str]:
    return [sentence.format(examples(names, NAMES_LISTED))] if names else []


def _columns(dataset: Dataset, labels: Labels) -> Iterator[tuple[str, Floats, Floats]]:
    """Each attribute's name, and its values at the labelled nodes and at the rest."""
    if dataset.attributes:
        rest = np.flatnonzero(labels.per_node(dataset.network.size) < 0)
        for name, values in dataset.attributes.columns():
            yield name, values[labels.nodes], values[rest]


def _is_for_labelled_only(known: Floats, rest: Floats) -> bool:
    """The rest have nothing, or zero, or a filler such as "pending" that tells a method nothing."""
    if not _is_flat_in_the_rest(known, rest):
        return False
    usual = _middle(rest)
    return bool(np.isnan(usual) or usual == 0 or (known == usual).mean() <= HARDLY_ANY)


def _is_flat_in_the_rest(known: Floats, rest: Floats) -> bool:
    """Hardly any of the rest depart from one value: in share, and in number, as they may be a few of many nodes."""
    if not len(rest):
        return False
    usual = _middle(rest)
    if len(rest) < FEWEST_LABELS and not np.isnan(usual):  # a few nodes share a value by chance
        return False
    ours, theirs = (~np.isnan(values) if np.isnan(usual) else values != usual for values in (known, rest))
    return bool(theirs.sum() <= HARDLY_ANY * min(ours.sum(), ours.mean() * len(rest))) and _is_commoner(ours, theirs)


def _is_sparser_in_the_rest(known: Floats, rest: Floats, labels: Labels) -> bool:
    """Sparser than in every class, so that another mix of classes among the rest cannot be the cause."""
    ours, theirs = ~np.isnan(known), ~np.isnan(rest)
    least = (_count(ours, labels) / labels.counts.clip(1))[labels.counts > 0].min()
    return bool(len(rest) and least - theirs.mean() > LARGE_GAP) and _is_commoner(ours, theirs)


def _is_commoner(ours: Bools, theirs: Bools) -> bool:
    """By Fisher's exact test."""
    if not ours.any():
        return False
    from scipy.stats import hypergeom

    return bool(hypergeom.sf(ours.sum() - 1, len(ours) + len(theirs), ours.sum() + theirs.sum(), len(ours)) < CHANCE)


def _middle(values: Floats) -> float:
    """The value that nearly all share, if there is one. It may be NaN."""
    return np.partition(values, len(values) // 2)[len(values) // 2]


def _count(marked: Bools, labels: Labels) -> Ints:
    return np.bincount(labels.codes[marked], minlength=len(labels.classes))


def _marks_a_class(marked: Bools, labels: Labels) -> bool:
    """Whether the marked nodes are one class, or all but one class."""
    sizes, inside = labels.counts, _count(marked, labels)
    errors = marked.sum() + sizes - 2 * inside
    smaller_side = np.minimum(sizes, len(labels) - sizes)
    is_match = np.minimum(errors, len(labels) - errors) < FEW_ERRORS * smaller_side
    return bool((is_match & (smaller_side >= FEWEST_LABELS / 2)).any())


def _fixes_label(known: Floats, labels: Labels) -> bool:
    """Whether each value, or each range where the values are many, holds one class."""
    labels = labels[~np.isnan(known)]
    if len(labels) < FEWEST_LABELS:
        return False
    levels, level = np.unique(known[~np.isnan(known)], return_inverse=True)
    doubt = 0
    if len(levels) > min(2 * len(labels.classes), len(labels) / 3):
        # An honest measurement may well part a few dozen labels without an error.
        level, doubt = _ranges(level, labels).astype(np.intp), 2
    joint = np.zeros((level.max() + 1, len(labels.classes)))
    np.add.at(joint, (level, labels.codes), 1)
    return bool(len(labels) - joint.max(axis=1).sum() + doubt < FEW_ERRORS * (len(labels) - labels.counts.max()))


def _ranges(ranks: Ints, labels: Labels) -> Ints:
    """Cut the ranks into runs as long as the classes, in the order of the classes' means. Ties stay together."""
    sizes = labels.counts
    means = np.bincount(labels.codes, ranks, len(sizes)) / sizes.clip(1)
    return np.searchsorted(np.sort(ranks)[sizes[means.argsort()].cumsum() - 1], ranks)
