"""Which labels a method may see, and which it is tested on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a `Labels`, in rising order. A label may be in neither part."""

    train: Ints
    test: Ints


def random_split(
    codes: Ints, train_share: float, rng: np.random.Generator, *, stratify: bool = False, groups: Ints | None = None
) -> Split:
    """`stratify` splits each class in that share. The members of a group, numbered from 0, stay on one side.

    Unless the share is 0, each side gets some of each stratum that has enough to go round.

    >>> split = random_split(np.array([0, 0, 0, 0, 1, 1]), 0.5, np.random.default_rng(0), stratify=True)
    >>> int((split.train < 4).sum()), int((split.train >= 4).sum())
    (2, 1)
    """
    groups = np.arange(len(codes)) if groups is None else groups
    sizes = np.bincount(groups)
    strata = np.zeros(len(sizes), np.int64)
    if stratify:  # a mixed group counts as its rarest class, which is the one that most needs spreading
        np.maximum.at(strata, groups, np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes])
    order = rng.permutation(len(sizes))
    order = order[np.argsort(strata[order], kind="stable")]
    trains = np.zeros(len(sizes), bool)
    for members in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        ends = sizes[members].cumsum()
        count = int(np.searchsorted(ends - sizes[members] / 2, train_share * ends[-1], side="right"))
        trains[members[: max(min(count, len(members) - 1), int(train_share > 0))]] = True
    if trains.all():
        raise InputError("No label is left to test on. Give more labels for each class, or more groups.")
    return Split(np.flatnonzero(trains[groups]).astype(np.int32), np.flatnonzero(~trains[groups]).astype(np.int32))
