"""Short names for array types, and a matrix from its columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

ROWS_AT_A_TIME = 4096


def as_matrix(columns: Sequence[NDArray[Any]]) -> Floats:
    """In single precision. Filling a few rows at a time keeps the writes in the cache."""
    matrix = np.empty((len(columns[0]), len(columns)), np.float32)
    for start in range(0, len(matrix), ROWS_AT_A_TIME):
        rows = slice(start, start + ROWS_AT_A_TIME)
        matrix[rows] = np.array([column[rows] for column in columns]).T.clip(-1e38, 1e38)
    return matrix
