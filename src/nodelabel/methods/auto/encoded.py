"""Attributes as one dense and one sparse matrix."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core import columns
from nodelabel.core.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Attributes:
    numbers: Floats
    number_names: tuple[str, ...]
    indicators: csr_array
    indicator_names: tuple[str, ...]
    categories: list[str]

    @classmethod
    def of(cls, given: columns.Attributes | None, size: int) -> Attributes | None:
        from scipy.sparse import csr_array, hstack

        numbers, blocks, names, categories = {}, [csr_array((size, 0))], [], []
        for name, column in (given or {}).items():
            if isinstance(column, columns.Numeric):
                numbers[name] = column.values
            elif isinstance(column, columns.Category):
                having = np.flatnonzero(column.codes >= 0)
                blocks.append(
                    csr_array((np.ones(len(having)), (having, column.codes[having])), (size, len(column.levels)))
                )
                names += [f"{name} is {level}" for level in column.levels]
                categories.append(name)
            elif isinstance(column, columns.Counts):
                blocks.append(column.matrix)
                names += column.names
        matrix = np.column_stack([np.empty((size, 0)), *numbers.values()])
        found = cls(matrix, tuple(numbers), hstack(blocks, format="csr"), tuple(names), categories)
        return found if numbers or names else None
