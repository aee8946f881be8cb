"""What is to be predicted: one class, several labels or a number for each node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.labels import Known, Labels


@dataclass(frozen=True, eq=False)
class LabelSets(Known):
    """Node `nodes[i]` has the label `classes[k]` where `member[i, k]` is true, and has no other."""

    member: Bools
    classes: tuple[str, ...]

    @property
    def counts(self) -> Ints:
        return self.member.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Values(Known):
    """Node `nodes[i]` has the number `values[i]`."""

    values: Floats


Target: TypeAlias = Labels | LabelSets | Values
