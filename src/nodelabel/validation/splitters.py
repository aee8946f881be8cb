"""The one place that hides labels: at random, by group, or forward in time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.targets import Target

NEVER = -1
FEWEST_GROUPS = 8


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a `Labels`, in rising order. A label may be in neither part."""

    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Folds:
    """Known labels, and the fold that hides each. Folds that run `forward` also hide all later ones."""

    target: Target
    fold: Ints  # from 0, or NEVER
    forward: bool = False

    @property
    def count(self) -> int:
        return int(self.fold.max(initial=NEVER)) + 1

    @cached_property
    def hidden(self) -> Target:
        """The labels that some fold hides, in their order."""
        return self.target[self.fold != NEVER]

    def visible_in(self, fold: int) -> Bools:
        return self.fold < fold if self.forward else self.fold != fold

    @cached_property
    def groups(self) -> Ints:
        """Of the hidden labels. Those of one fold share their features' quirks, so a test should keep them together."""
        fold = self.fold[self.fold != NEVER]
        return fold if self.forward or self.count >= FEWEST_GROUPS else np.arange(len(fold)) % FEWEST_GROUPS

    def splits_of_hidden(self, count: int) -> list[Split]:
        """For a model that learns from the hidden labels, and so must hide some of them in its turn."""
        part = self.groups
        if not self.forward:
            part = part % count
            return [Split(np.flatnonzero(part != own), np.flatnonzero(part == own)) for own in np.unique(part)]
        return [Split(np.flatnonzero(part < own), np.flatnonzero(part == own)) for own in np.unique(part)[1:]]


class Splitter(Protocol):
    def split(self, target: Target, rng: np.random.Generator) -> Folds: ...


@dataclass(frozen=True)
class AtRandom:
    """Deal the labels into `folds` equal parts, of which only the first `used` are ever hidden."""

    folds: int
    used: int

    def split(self, target: Target, rng: np.random.Generator) -> Folds:
        fold = deal_folds(target.codes if isinstance(target, Labels) else np.zeros(len(target), int), self.folds, rng)
        return Folds(target, np.where(fold < self.used, fold, NEVER))


@dataclass(frozen=True, eq=False)
class ForwardInTime:
    """Cut the labels where these shares of them are earlier. Labels of one time stay together."""

    times: Ints
    shares: tuple[float, ...]

    def split(self, target: Target, rng: np.random.Generator) -> Folds:
        cuts = np.quantile(self.times, self.shares, method="higher")
        part = np.searchsorted(cuts, self.times, side="right")
        return Folds(target, np.unique(part, return_inverse=True)[1], forward=True)


def deal_folds(codes: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each label, with each class spread evenly. Renaming the classes changes nothing."""
    shuffled = rng.permutation(len(codes))
    first_seen = np.full(codes.max(initial=0) + 1, len(codes))
    first_seen[codes[shuffled[::-1]]] = np.arange(len(codes))[::-1]
    rank = np.argsort(np.argsort(first_seen)).astype(np.uint16)  # NumPy sorts 16-bit keys by radix
    order = shuffled[np.argsort(rank[codes[shuffled]], kind="stable")]
    fold = np.empty(len(codes), np.int64)
    fold[order] = np.arange(len(codes)) % folds
    return fold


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
