"""What is to be predicted: one class, several labels or a number for each node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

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

    def against_the_rest(self, code: int) -> Labels:
        """Code 1 is for the nodes that have this label."""
        name = self.classes[code]
        return Labels(self.nodes, self.member[:, code].astype(np.int64), (f"not {name}", name), times=self.times)


@dataclass(frozen=True, eq=False)
class Values(Known):
    """Node `nodes[i]` has the number `values[i]`."""

    values: Floats


Target: TypeAlias = Labels | LabelSets | Values
