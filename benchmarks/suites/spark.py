"""`features` on Spark and on DuckDB, with the same cores: what the cluster engine costs before it has a cluster."""

import os
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from pyarrow import parquet

import nodelabel as nl
from benchmarks.harness import NODELABEL, Row, Timing, cached_input, time_process

SIZES = (24_000, 2_400_000, 7_200_000)
RECORDS_PER_NODE = 111


def run(scale: float) -> Iterator[Row]:
    if not find_spec("pyspark"):
        return
    memory = {"SPARK_DRIVER_MEMORY": os.environ.get("SPARK_DRIVER_MEMORY", "6g")}
    with tempfile.TemporaryDirectory() as folder:
        out = "--out", Path(folder, "features.parquet")
        for size in SIZES:
            log = parquet_log(int(size * scale)).resolve()
            duckdb = time_process(NODELABEL, "features", log, *out)
            spark = time_process(NODELABEL, "features", log.as_uri(), "--engine", "spark", *out, env=memory)
            job = f"`features --engine spark`, {int(size * scale):,} records"
            yield Row(job, Timing(spark.seconds), "the default engine", duckdb, "one machine; Java's memory not seen")


def parquet_log(records: int) -> Path:
    def write(path: Path) -> None:
        parquet.write_table(nl.simulate.log(max(50, records // RECORDS_PER_NODE), records).table, path)

    return cached_input(f"log-{records}.parquet", write)
