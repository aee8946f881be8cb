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
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.io.formats.frames import spell
from nodelabel.io.spellings import group_spellings
from nodelabel.validation.splitters import ForwardInTime, Split, random_split

PROTOCOLS = ("transductive", "inductive", "online")
ALL_CLASSES = "all"
REPEATS, PERIODS = 10, 5
TRAIN_SHARE = 0.5
MOST_REPEATS = 10_000


class Stream(IntEnum):
    """Each use of chance has its own stream, so that adding a method or a repeat changes no other figure."""

    SPLIT = 0
    ORDER = 1
    METHOD = 2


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

    def stratifies(self, labels: Target) -> bool:
        """A target is often rare, and a plain split could leave one side without it."""
        return self.target is not None and labels.times is None if self.stratify is None else self.stratify

    def has_classes(self, labels: Target) -> bool:
        """Whether each task is to choose one class for a node."""
        return isinstance(labels, Labels) or self.one_vs_rest or self.target is not None

    def usual_methods(self, labels: Target) -> str:
        """The paper's methods are for classes, and only `auto` keeps to the records before a label's time."""
        if labels.times is not None:
            return "auto"
        return "paper" if self.has_classes(labels) else "auto harmonic vote"

    def check(self, labels: Target, **tables: object) -> None:
        """Refuse what cannot apply to this kind of label. `tables` are the user's `split` and `groups`."""
        used = {
            "target": self.target is not None,
            "one_vs_rest": self.one_vs_rest,
            "stratify": self.stratify,
            "protocol": self.protocol != "transductive",
            **{name: table is not None for name, table in tables.items()},
        }

        def refuse(why: str, *names: str) -> None:
            if found := [f"`{name}`" for name in names if used.get(name)]:
                raise InputError(f"{why}, so {' and '.join(found)} cannot apply.")

        if labels.times is not None:
            refuse("Labels with times are tested forward in time", "protocol", "stratify", *tables)
        if isinstance(labels, Values):
            refuse("The labels are numbers", "target", "one_vs_rest", "stratify")
        if isinstance(labels, LabelSets) and self.target is None:
            refuse("A node has several labels, and there is no `target`", "stratify")

    def rng(self, repeat: int, stream: Stream) -> np.random.Generator:
        return np.random.default_rng([self.seed, repeat, stream])

    def tasks(self, labels: Target) -> dict[str, Target]:
        if isinstance(labels, Values) or (self.target is None and not self.one_vs_rest):
            return {ALL_CLASSES: labels}
        codes = np.flatnonzero(labels.counts).tolist() if self.one_vs_rest else [target_code(labels, self.target)]
        return {labels.classes[code]: labels.against_the_rest(code) for code in codes}

    def splits(self, labels: Target, given: list[Split] | None, groups: Ints | None) -> list[Split]:
        """One for each repeat. Given splits are used in turn."""
        if labels.times is not None:
            return self._periods(labels, labels.times)
        if given is None:
            strata = labels if isinstance(labels, Labels) or self.target is None else self.tasks(labels).popitem()[1]
            codes = strata.codes if isinstance(strata, Labels) else np.zeros(len(labels), np.int64)
            rngs = (self.rng(repeat, Stream.SPLIT) for repeat in range(self.repeats or REPEATS))
            stratify = self.stratifies(labels)
            splits = [random_split(codes, self.share, rng, stratify=stratify, groups=groups) for rng in rngs]
        elif self.train_share is not None or self.stratify:
            raise InputError("`split` gives the splits, so `train_share` and `stratify` cannot apply. Leave them out.")
        else:
            splits = [given[repeat % len(given)] for repeat in range(self.repeats or len(given))]
        if not self.has_classes(labels) and not all(len(split.train) for split in splits):
            raise InputError("Only classes can be learned from no labels at all. Give a `train_share` above 0.")
        return splits

    def _periods(self, labels: Target, times: Ints) -> list[Split]:
        """The labels after the training share are cut into periods, and each is predicted from all before it."""
        shares = np.linspace(self.share, 1, (self.repeats or PERIODS) + 1)[:-1]
        folds = ForwardInTime(times, tuple(shares)).split(labels, self.rng(0, Stream.SPLIT))
        if folds.count < 2:
            raise InputError(
                "Nearly all the labels have one time, so none can be tested on earlier ones. Give labels at several "
                "times, or leave `label_time_column` out."
            )
        periods = range(1, folds.count)
        return [Split(np.flatnonzero(folds.visible_in(own)), np.flatnonzero(folds.fold == own)) for own in periods]


def target_code(labels: Labels | LabelSets, target: object) -> int:
    """The class that a user means, by the rule that merges the spellings of a label."""
    *groups, wanted = group_spellings(pa.chunked_array([[*labels.classes, spell(target)]]))[0].tolist()
    if wanted not in groups:
        raise InputError(f"The target {target!r} is not a class. The classes are {examples(labels.classes, 20)}.")
    return groups.index(wanted)
