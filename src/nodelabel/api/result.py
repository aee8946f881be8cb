"""What every verb returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Path

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


@dataclass(eq=False, repr=False)
class Result:
    """A table, and a summary that is ready for JSON."""

    table: pa.Table
    summary: dict[str, Any]

    def to_pandas(self) -> pd.DataFrame:
        return self.table.to_pandas()

    def to_polars(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self.table)

    def write(self, path: Path) -> list[str]:
        """Write the table, whole or not at all, in the format that the extension names. Return notes for the user."""
        from nodelabel.io.output import write_table

        return write_table(self.table, path)

    def summary_lines(self) -> list[str]:
        """The summary in sentences."""
        summary = self.summary
        shape = "directed" if summary["directed"] else "undirected"
        counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in summary["read"].items() if count)
        return [
            f"Read {summary['input']}: {summary['nodes']:,} nodes and {summary['edges']:,} edges, {shape}"
            + (f" ({counts})." if counts else "."),
            *summary["notes"],
        ]

    def terminal_table(self) -> pa.Table:
        """What a person sees at a terminal, where that is not the plain table."""
        return self.table

    def __len__(self) -> int:
        return self.table.num_rows

    def __repr__(self) -> str:
        from nodelabel.io.terminal import printable

        return "\n".join(printable(line) for line in self.summary_lines())


def dataset_summary(dataset: Dataset) -> dict[str, Any]:
    """The entries that begin every summary."""
    network, reading = dataset.network, dataset.reading
    return {
        "input": reading.name,
        "kind": reading.kind,
        "nodes": network.size,
        "edges": network.edge_count,
        "directed": network.directed,
        "weighted": network.weighted,
        "read": dict(reading.counts),
        "notes": list(reading.notes),
    }
