"""The plan of one comparison: its protocol, tasks and splits."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, check_count, examples
from nodelabel.core.labels import Labels
from nodelabel.core.seeds import check_seed
from nodelabel.core.targets import LabelSets
from nodelabel.io.formats.frames import spell
from nodelabel.io.spellings import group_spellings
from nodelabel.validation.splitters import Split, random_split

PROTOCOLS = ("transductive", "inductive", "online")
ALL_CLASSES = "all"
REPEATS = 10
TRAIN_SHARE = 0.5
MOST_REPEATS = 10_000


class Stream(IntEnum):
    """Each use of chance has its own stream, so that adding a method or a repeat changes no other figure."""

    SPLIT = 0
    ORDER = 1
    METHOD = 2


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    labels: Labels


@dataclass(frozen=True)
class Design:
    """None stands for the default, which may depend on the rest."""

    train_share: float | None = None
    repeats: int | None = None
    one_vs_rest: bool = False
    protocol: str = "transductive"
    stratify: bool | None = None
    target: str | None = None
    top: int | None = None
    refits: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        share = self.train_share
        if self.protocol not in PROTOCOLS:
            raise InputError(f"There is no protocol {self.protocol!r}. The protocols are: {', '.join(PROTOCOLS)}.")
        if share is not None and not (0 < share < 1 or (share == 0 and self.protocol == "online")):
            raise InputError(f"The training share is {share}. Give a fraction between 0 and 1, such as 0.5.")
        if self.repeats is not None and not 1 <= self.repeats <= MOST_REPEATS:
            raise InputError(f"The number of repeats is {self.repeats}. Give one from 1 to {MOST_REPEATS:,}.")
        for name in ("top", "refits", "repeats"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, check_count(name, value))
        check_seed(self.seed)
        if self.target is not None and self.one_vs_rest:
            raise InputError("`target` tests one class against the rest, and `one_vs_rest` each class. Choose one.")
        if self.top is not None and self.target is None:
            raise InputError("`top` needs `target`, the class to look for.")

    @property
    def share(self) -> float:
        return TRAIN_SHARE if self.train_share is None else self.train_share

    @property
    def stratified(self) -> bool:
        """A target is often rare, and a plain split could leave one side without it."""
        return self.target is not None if self.stratify is None else self.stratify

    def rng(self, repeat: int, stream: Stream) -> np.random.Generator:
        return np.random.default_rng([self.seed, repeat, stream])

    def tasks(self, labels: Labels) -> list[Task]:
        if self.target is not None:
            return [_against_the_rest(labels, target_code(labels, self.target))]
        if self.one_vs_rest:
            return [_against_the_rest(labels, int(code)) for code in np.flatnonzero(labels.counts)]
        return [Task(ALL_CLASSES, labels)]

    def splits(self, labels: Labels, given: list[Split] | None, groups: Ints | None) -> list[Split]:
        """One for each repeat. Given splits are used in turn."""
        if given is None:
            rngs = (self.rng(repeat, Stream.SPLIT) for repeat in range(self.repeats or REPEATS))
            return [
                random_split(labels.codes, self.share, rng, stratify=self.stratified, groups=groups) for rng in rngs
            ]
        if self.train_share is not None or self.stratify:
            raise InputError("`split` gives the splits, so `train_share` and `stratify` cannot apply. Leave them out.")
        return [given[repeat % len(given)] for repeat in range(self.repeats or len(given))]


def _against_the_rest(labels: Labels, code: int) -> Task:
    return Task(labels.classes[code], labels.against_the_rest(code))


def target_code(labels: Labels | LabelSets, target: object) -> int:
    """The class that a user means, by the rule that merges the spellings of a label."""
    *groups, wanted = group_spellings(pa.chunked_array([[*labels.classes, spell(target)]]))[0].tolist()
    if wanted not in groups:
        raise InputError(f"The target {target!r} is not a class. The classes are {examples(labels.classes, 20)}.")
    return groups.index(wanted)
