"""Attributes that flatter the test on hidden labels, which hides a node's label but not its attributes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import examples
from nodelabel.core.labels import Labels
from nodelabel.core.targets import Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.validation.estimate import FEWEST_LABELS

HARDLY_ANY = 0.02
CLEAR_GAP = 0.05  # between two shares of filled cells
FEW_ERRORS = 0.03  # of those that guessing makes
CHANCE = 0.001
NAMES_LISTED = 5
MOST_SORTED, MOST_CHECKED = 10_000, 100_000


@dataclass(frozen=True)
class Screened:
    """A dataset in which the labelled nodes have no better attributes than the rest, and the columns changed for it."""

    dataset: Dataset
    left_out: list[str]
    thinned: list[str]
    copies: tuple[str, ...] = ()  # those of `left_out` that repeat the label, and that some other nodes have too
    with_records: bool = True  # whether a log's own columns are checked too, which methods that ignore them can spare

    @property
    def warnings(self) -> list[str]:
        return [
            *_about(
                list(self.copies),
                "Attributes left out of the prediction, because they repeat the label and are known mostly "
                "for labelled "
                "nodes: {}. Where another node has one, use it as that node's label.",
            ),
            *_about(
                [name for name in self.left_out if name not in self.copies],
                "Attributes left out of the prediction, because hardly any unlabelled node has a value: {}. They would "
                "only flatter the estimate. To use them, fill them in for the other nodes too.",
            ),
            *_about(
                self.thinned,
                "Attributes that more of the labelled nodes have than of the rest: {}. For a fair test, they were "
                "blanked for the same share of labelled nodes. To use them fully, fill them in for the other nodes.",
            ),
        ]


def without_leaks(dataset: Dataset, target: Target, rest: Ints, seed: int, *, with_records: bool = True) -> Screened:
    """Leave out the columns that only labelled nodes have, and thin those that they have more often than the `rest`."""
    labels, attributes = _as_classes(target), dataset.attributes or {}
    # One draw serves all columns, since a node that lacks one often lacks the others.
    draw = np.random.default_rng([seed, 2]).permutation(len(labels) if attributes else 0) / max(len(labels), 1)
    left_out, copies, blanks = [], [], {}
    for name, column in attributes.items():
        values = column.as_numbers()
        known, theirs = values[labels.nodes], values[rest]
        if _is_for_labelled_only(known, theirs):
            left_out.append(name)
        # With known positives alone, having a value may be the very trait of the class.
        elif (target is not labels or labels.counts.max() < len(labels)) and _is_sparser_in_the_rest(
            known, theirs, labels
        ):
            if _repeats_label(known, labels):  # the few others that have it are no doubt labelled too, but elsewhere
                copies.append(name)
                continue
            filled = _is_filled(values, known, theirs)
            filled[labels.nodes] &= draw < filled[rest].mean() / filled[labels.nodes].mean()
            blanks[name] = ~filled
    of_records = _columns_of_records(dataset, labels, rest) if with_records and target.times is None else ()
    left_out += dict.fromkeys(name for name, *values in of_records if _is_for_labelled_only(*values))
    left_out += copies
    return Screened(without_columns(dataset, left_out, blanks), left_out, list(blanks), tuple(copies), with_records)


def without_columns(
    dataset: Dataset, names: Collection[str], blanks: Mapping[str, Bools] = MappingProxyType({})
) -> Dataset:
    """Without these attributes and columns of records, and with some other attributes missing at the marked nodes."""
    if not names and not blanks:
        return dataset
    kept = {name: column for name, column in (dataset.attributes or {}).items() if name not in names}
    kept |= {name: kept[name].blanked(marked) for name, marked in blanks.items()}
    relations = tuple(
        replace(own, columns={name: values for name, values in own.columns.items() if name not in names})
        for own in dataset.relations
    )
    records = dataset.records and dataset.records.without(names)
    return replace(dataset, attributes=kept or None, records=records, relations=relations)


def leak_warnings(dataset: Dataset, target: Target, rest: Ints, *, with_records: bool = True) -> list[str]:
    """Point out the columns that all but fix the label, or that are known better for the labelled nodes."""
    labels, rest = _as_classes(target[:: 1 + len(target) // MOST_CHECKED]), rest[:: 1 + len(rest) // MOST_CHECKED]
    if len(labels) < FEWEST_LABELS or len(labels.classes) < 2:
        return []
    repeats: list[str] = []
    uneven = []
    if with_records and target.times is None:
        of_records = _columns_of_records(dataset, labels, rest)
        repeats += dict.fromkeys(name for name, known, _ in of_records if _fixes_label(known, labels))
    for name, column in (dataset.attributes or {}).items():
        values = column.as_numbers()
        known, theirs = values[labels.nodes], values[rest]
        if _repeats_label(known, labels):
            repeats.append(name)
        if _is_sparser_in_the_rest(known, theirs, labels) or _is_flat_in_the_rest(known, theirs):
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


def _as_classes(target: Target) -> Labels:
    """The checks are made for classes. Numbers count by their quartile, and several labels by the commonest one."""
    if isinstance(target, Labels):
        return target
    if isinstance(target, Values):
        codes = np.searchsorted(np.quantile(target.values, [0.25, 0.5, 0.75]) if len(target) else [], target.values)
    else:
        codes = target.member[:, target.counts.argmax()].astype(np.intp)
    present, codes = np.unique(codes, return_inverse=True)
    return Labels(target.nodes, codes, tuple(map(str, present)))


def _columns_of_records(dataset: Dataset, labels: Labels, rest: Ints) -> Iterator[tuple[str, Floats, Floats]]:
    """For each column of a log or of edges: its mean over what each labelled and other node sent, or got."""
    if activity := dataset.activity():
        for origin, name, values in zip(activity.origins, activity.names, activity.values.T, strict=True):
            if origin and name.endswith("Mean"):
                yield origin, np.nan_to_num(values[labels.nodes]), np.nan_to_num(values[rest])
    for relation in () if activity else dataset.relations:
        for name, values in relation.columns.items():
            for end in (relation.source, relation.target):
                means = np.bincount(end, np.nan_to_num(values), dataset.size) / np.bincount(
                    end, None, dataset.size
                ).clip(1)
                yield name, means[labels.nodes], means[rest]


def _repeats_label(known: Floats, labels: Labels) -> bool:
    return _fixes_label(known, labels) or _marks_a_class(np.isnan(known), labels) or _marks_a_class(known == 0, labels)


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
    if not len(rest):
        return False
    ours, theirs = _is_filled(known, known, rest), _is_filled(rest, known, rest)
    least = (_count(ours, labels) / labels.counts.clip(1))[labels.counts > 0].min()
    return bool(least - theirs.mean() > CLEAR_GAP) and _is_commoner(ours, theirs)


def _is_filled(values: Floats, known: Floats, rest: Floats) -> Bools:
    """Neither empty nor a filler: a value such as 0 or "pending" that many of the rest have, and hardly any other."""
    levels, counts = np.unique(rest[:: 1 + len(rest) // MOST_SORTED], return_counts=True)
    usual, share = levels[counts.argmax()], counts.max() / counts.sum()
    is_filler = share > CLEAR_GAP and (known == usual).mean() <= HARDLY_ANY * share
    return ~np.isnan(values) & ~((values == usual) & is_filler)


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
