"""Simulated networks as CSV files, for the suites that time whole processes."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.harness import INPUTS, NODELABEL, Timing, cached_input, time_process
from nodelabel import simulate
from nodelabel.io.formats.output import write_table

PEERS = Path(__file__).parent / "peers"
OUT = INPUTS / "out.csv"
ROWS_AT_A_TIME = 5_000_000


@dataclass(frozen=True)
class Files:
    """A weighted network with text ids and ten edges for each node."""

    edge_count: int
    shape: str = "heavy-tailed"
    classes: int = 5
    labelled: float = 0.5

    def __str__(self) -> str:
        edges = 2 * (self.edge_count // 10) if self.shape == "grid" else self.edge_count
        return f"{edges:,} edges, {self.shape}, {self.classes} classes, {self.labelled:.0%} labelled"

    @cached_property
    def _made(self) -> simulate.SimulatedNetwork:
        return simulate.network(
            self.edge_count // 10, self.edge_count, self.classes, shape=self.shape, homophily=0.5, weighted=True
        )

    def _file(self, part: str, write) -> Path:
        return cached_input(f"{self.shape}-{self.edge_count}-{self.classes}-{part}.csv", write)

    @property
    def paths(self) -> tuple[Path, Path]:
        def write_edges(path: Path) -> None:
            plain = csv.WriteOptions(quoting_style="none", quoting_header="none")
            with csv.CSVWriter(path, self._made.rows(0, 1).schema, write_options=plain) as writer:
                for start in range(0, len(self._made.source), ROWS_AT_A_TIME):
                    writer.write(self._made.rows(start, start + ROWS_AT_A_TIME))

        edges = self._file("edges", write_edges)
        labels = self._file(f"known-{self.labelled}", lambda path: write_table(self._made.known(self.labelled), path))
        self._file("truth", lambda path: write_table(self._made.labels, path))
        self.__dict__.pop("_made", None)  # so that this process is small while another is measured
        return edges, labels

    def attributes(self) -> Path:
        """Twenty measurements, each of which says a little about the class."""

        def write(path: Path) -> None:
            labels, rng = self._made.labels, np.random.default_rng(0)
            codes = pc.dictionary_encode(labels["label"]).combine_chunks().indices.to_numpy()
            values = rng.normal(0, 0.2, (20, self.classes))[:, codes] + rng.standard_normal((20, len(codes)))
            columns = {f"x{index}": column.round(3) for index, column in enumerate(values)}
            write_table(pa.table({"node": labels["node"]} | columns), path)

        return self._file("attributes", write)

    def predict(self, method: str, repeats: int = 1, *options: object) -> Timing:
        call = NODELABEL, "predict", *self.paths, "--method", method, "--out", OUT, *options
        return time_process(*call, repeats=repeats)

    def script(self, method: str, repeats: int = 1) -> Timing:
        return time_process(sys.executable, PEERS / "polars_scipy.py", method, *self.paths, OUT, repeats=repeats)

    def library(self, name: str, method: str) -> Timing:
        edges, labels = self.paths
        self._file("edges.headless", lambda path: path.write_bytes(edges.read_bytes().partition(b"\n")[2]))
        return time_process(sys.executable, PEERS / "graph_libraries.py", name, method, edges, labels, OUT)

    def accuracy(self) -> float:
        """Of the last run's predictions."""
        found, truth = csv.read_csv(OUT), csv.read_csv(self._file("truth", None))
        expected = truth["label"].take(pc.index_in(found["node"], truth["node"].combine_chunks()))
        return pc.sum(pc.equal(found["label"], expected)).as_py() / len(found)
