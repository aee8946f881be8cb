"""What the record logic needs of an engine."""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias

import narwhals as nw
import pyarrow as pa

Frame: TypeAlias = "nw.LazyFrame[Any]"

MASK_BITS = 62
DISTINCT_BITS = "bit_count(bit_or(cast(1 as bigint) << {0})) as {0}"  # the same SQL on both engines


class Engine(Protocol):
    def frame(self, table: pa.Table) -> Frame:
        """Hand a table to the engine. Spark also takes its own DataFrames."""

    def keep(self, frame: Frame) -> Frame:
        """The same rows, computed once however often they are used."""

    def collect(self, frame: Frame) -> pa.Table:
        """Compute the rows, in no set order, and bring them to this process."""

    def count_distinct(self, frame: Frame, keys: list[str], columns: list[str]) -> Frame:
        """For each group, how many distinct numbers below MASK_BITS each column has, nulls aside.

        It is one bit mask a group, where Narwhals' `n_unique` is a hash table of all the distinct rows.
        """
