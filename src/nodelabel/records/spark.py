"""The Spark engine."""

from __future__ import annotations

import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import narwhals as nw
import pyarrow as pa

from nodelabel.core.errors import InputError, NodelabelError
from nodelabel.core.threads import thread_count
from nodelabel.records.protocol import DISTINCT_BITS, Frame


class Spark:
    def __init__(self, session: Any) -> None:
        self.session = session
        self.kept: list[Any] = []

    def frame(self, table: pa.Table) -> Frame:
        return nw.from_native(self.session.createDataFrame(table) if isinstance(table, pa.Table) else table)

    def keep(self, frame: Frame) -> Frame:
        self.kept.append(frame.to_native().persist())
        return frame

    def collect(self, frame: Frame) -> pa.Table:
        return frame.to_native().toArrow()

    def count_distinct(self, frame: Frame, keys: list[str], columns: list[str]) -> Frame:
        from pyspark.sql.functions import expr

        counts = [expr(DISTINCT_BITS.format(name)) for name in columns]
        return nw.from_native(frame.to_native().groupBy(*keys).agg(*counts))


@contextmanager
def open_spark(master: str | None = None, session: Any = None, *, lasting: bool = False) -> Iterator[Spark]:
    """Work in `session`, or else the caller's active one, and leave it running; or start one and stop it after.

    If `lasting`, a new session runs until the process ends, and the first frame that was kept stays while it is in use.
    """
    try:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError("The Spark engine is not installed. Run: pip install 'nodelabel[spark]'") from None
    session = session or SparkSession.getActiveSession()
    borrowed = session is not None
    if borrowed and master and (running := session.conf.get("spark.master", master)) != master:
        raise InputError(f"A Spark session is already running on {running}, not {master}. Stop it, or drop master.")
    engine = Spark(session if borrowed else _start(master))
    try:
        yield engine
    except (PySparkException, Py4JError) as error:
        raise NodelabelError(f"Spark failed: {_cause(error)}") from error
    finally:
        if not borrowed and not lasting:
            engine.session.stop()
        else:
            for frame in engine.kept[lasting:]:
                frame.unpersist()
            for frame in engine.kept[:lasting]:
                weakref.finalize(frame, _release, frame.select("*")).atexit = False


def _release(frame: Any) -> None:
    with suppress(Exception):  # the session may have been stopped
        frame.unpersist()


def _start(master: str | None) -> Any:
    from pyspark.sql import SparkSession

    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError("Spark needs Java 17 or later, and none was found. Install it, or set JAVA_HOME.")
    builder = SparkSession.builder.appName("nodelabel")
    # The UI would show the job to the whole network, without a password.
    builder = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
    builder = builder.config("spark.log.level", "ERROR")
    # Under spark-submit, which sets this variable, the master is already chosen.
    if master is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        master = "local[*]"
    if master:
        builder = builder.master(master)
        if master.startswith("local"):
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
            # The default of 200 tasks for each of our many stages suits a cluster, not one machine.
            builder = builder.config("spark.sql.shuffle.partitions", 2 * thread_count())
            builder = builder.config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    try:
        return builder.getOrCreate()
    except Exception as error:  # Py4J's errors share no base class with Spark's
        raise NodelabelError(f"Spark did not start on {master}: {_cause(error)}. Check `master` and Java.") from error


def _cause(error: Exception) -> str:
    """The innermost message of a Java stack trace."""
    lines = [line.strip(": ") for line in str(error).splitlines() if line.strip() and not line.startswith("\t")]
    causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
    return (causes[-1] if causes else " ".join(lines[:2]))[:500].rstrip(".")


def read_source(session: Any, url: str, encoding: str | None = None) -> Any:
    """A table that the executors read themselves: CSV with a header, if the name says so, or else Parquet."""
    name = url.lower().rstrip("/").removesuffix(".gz")
    if not name.endswith((".csv", ".tsv")):
        return session.read.parquet(url)
    # Without enforceSchema=False, Spark would give every part the header of the first.
    how = {"header": True, "escape": '"', "mode": "FAILFAST", "enforceSchema": False, "encoding": encoding}
    return session.read.csv(url, sep="," if name.endswith(".csv") else "\t", **how)
