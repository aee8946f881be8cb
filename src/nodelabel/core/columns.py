"""What is known of each node apart from its edges. A column has one entry for each node of the graph."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NO, _UNKNOWN = ("no", "false"), ("unknown", "na", "n/a", "nan", "null", "none")


@dataclass(frozen=True, eq=False)
class Numeric:
    """Measurements or dates, with NaN where missing."""

    values: Floats
    is_date: bool = False  # then in UTC epoch microseconds

    def take(self, nodes: Ints) -> Numeric:
        return replace(self, values=self.values[nodes])

    def blanked(self, marked: Bools) -> Numeric:
        return replace(self, values=np.where(marked, np.nan, self.values))

    def as_numbers(self) -> Floats:
        """One number for each node, for checks that treat all columns alike: NaN is missing, and 0 is nothing."""
        return self.values


@dataclass(frozen=True, eq=False)
class Category:
    """Node i has the value `levels[codes[i]]`, or none where the code is -1."""

    codes: Ints
    levels: tuple[str, ...]

    def take(self, nodes: Ints) -> Category:
        return replace(self, codes=self.codes[nodes])

    def blanked(self, marked: Bools) -> Category:
        return replace(self, codes=np.where(marked, -1, self.codes))

    def as_numbers(self) -> Floats:
        keys = [level.lower() for level in self.levels]
        numbers = [0 if key in _NO else np.nan if key in _UNKNOWN else code for code, key in enumerate(keys, 1)]
        return np.array([*numbers, np.nan])[self.codes]


@dataclass(frozen=True, eq=False)
class Text:
    """Free text, such as titles or memos. It is empty where missing."""

    values: pa.Array

    def take(self, nodes: Ints) -> Text:
        return Text(self.values.take(nodes))

    def blanked(self, marked: Bools) -> Text:
        return Text(pc.if_else(marked, "", self.values))

    def as_numbers(self) -> Floats:
        return np.where(np.asarray(pc.binary_length(self.values)) > 0, 1, np.nan)


@dataclass(frozen=True, eq=False)
class Counts:
    """Many columns that are mostly zero, such as word counts, as one (nodes, names) matrix."""

    matrix: csr_array
    names: tuple[str, ...]

    def take(self, nodes: Ints) -> Counts:
        return replace(self, matrix=self.matrix[nodes])

    def blanked(self, marked: Bools) -> Counts:
        matrix = self.matrix.copy()
        matrix.data[np.repeat(marked, np.diff(matrix.indptr))] = 0
        matrix.eliminate_zeros()
        return replace(self, matrix=matrix)

    def as_numbers(self) -> Floats:
        return np.where(np.diff(self.matrix.indptr) > 0, 1, np.nan)


Column: TypeAlias = Numeric | Category | Text | Counts
Attributes: TypeAlias = Mapping[str, Column]
