"""What runs the record logic: DuckDB on this machine, or Spark on a cluster. The logic itself is Narwhals code."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

import narwhals as nw
import pyarrow as pa

from nodelabel.core.errors import InputError, NodelabelError
from nodelabel.core.threads import thread_count
from nodelabel.records.protocol import DISTINCT_BITS, Engine, Frame

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

DUCKDB_MEMORY = "1500MB"  # beyond this DuckDB spills to disk; NODELABEL_MEMORY sets another limit


@contextmanager
def open_engine(engine: str | None = None, master: str | None = None) -> Iterator[Engine]:
    """DuckDB, unless `engine` is "spark" or a Spark `master` is named. Frames last until the block ends.

    >>> with open_engine() as engine:
    ...     engine.collect(engine.frame(pa.table({"x": [1, 2]})).select(nw.col("x").max())).to_pylist()
    [{'x': 2}]
    """
    if wants_spark(engine, master):
        from nodelabel.records.spark import open_spark

        with open_spark(master) as spark:
            yield spark
        return
    import duckdb

    # The default spill folder is the working directory, which may be shared or read-only.
    with tempfile.TemporaryDirectory(prefix="nodelabel-") as spill:
        memory = os.environ.get("NODELABEL_MEMORY") or DUCKDB_MEMORY
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "preserve_insertion_order": False,
            "perfect_ht_threshold": 17,  # group up to 2^17 nodes by position rather than by hash
            "threads": thread_count(),
            "memory_limit": memory,
            "temp_directory": spill,
        }
        try:
            connection = duckdb.connect(config=settings)
        except duckdb.Error:
            raise InputError(f"NODELABEL_MEMORY is {memory!r}. Set it to a size such as 4GB.") from None
        with connection:
            connection.execute("SET enable_progress_bar = false")
            try:
                yield _DuckDB(connection)
            except duckdb.OutOfMemoryException:
                raise NodelabelError(
                    f"The records need more than {memory} of memory, or more room in {tempfile.gettempdir()}. "
                    "Raise NODELABEL_MEMORY (such as 8GB), or point TMPDIR at a larger disk."
                ) from None
            except duckdb.IOException as error:
                raise NodelabelError(f"Spilling records to disk failed ({error}). Free some, or set TMPDIR.") from None
            except RuntimeError as error:
                if isinstance(error.__cause__, KeyboardInterrupt) or str(error) == "Query interrupted":
                    raise KeyboardInterrupt from None
                raise


def engine_for(
    data: Any, engine: str | None = None, master: str | None = None, *, lasting: bool = False
) -> AbstractContextManager[Engine]:
    """As `open_engine`, except that a Spark DataFrame stays in its own session. See `open_spark` for `lasting`."""
    if not is_spark_frame(data) and not lasting:
        return open_engine(engine, master)
    if engine == "duckdb":
        raise InputError("A Spark DataFrame cannot run on duckdb. Leave the engine out, or pass frame.toArrow().")
    from nodelabel.records.spark import open_spark

    return open_spark(master, getattr(data, "sparkSession", None), lasting=lasting)


def wants_spark(engine: str | None, master: str | None) -> bool:
    if engine not in (None, "duckdb", "spark"):
        raise InputError(f"There is no engine {engine!r}. The engines are duckdb and spark.")
    if master and engine == "duckdb":
        raise InputError("`master` names a Spark cluster, but the engine is duckdb. Use `engine='spark'`.")
    return engine == "spark" or bool(master)


def is_spark_frame(data: object) -> bool:
    """Whether this is a Spark DataFrame, without importing Spark."""
    return nw.dependencies.is_pyspark_dataframe(data) or nw.dependencies.is_pyspark_connect_dataframe(data)


class _DuckDB:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        self.names = (f"kept_{number}" for number in count())

    def frame(self, table: pa.Table) -> Frame:
        # DuckDB shares a scan between threads by record batch.
        batches = table.to_batches(max_chunksize=1 << 17)
        return nw.from_native(self.connection.from_arrow(pa.Table.from_batches(batches, table.schema)))

    def keep(self, frame: Frame) -> Frame:
        name = next(self.names)
        frame.to_native().create(name)
        return nw.from_native(self.connection.table(name))

    def collect(self, frame: Frame) -> pa.Table:
        return frame.collect(backend="pyarrow").to_native()

    def count_distinct(self, frame: Frame, keys: list[str], columns: list[str]) -> Frame:
        counts = [DISTINCT_BITS.format(name) for name in columns]
        return nw.from_native(frame.to_native().aggregate(", ".join(keys + counts), ", ".join(keys)))
