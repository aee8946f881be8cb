"""What every verb returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nodelabel.core.errors import counted
from nodelabel.core.extras import require
from nodelabel.core.progress import progress
from nodelabel.report import check_report_name

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    from matplotlib.figure import Figure

    from nodelabel.dataset.dataset import Dataset
    from nodelabel.dataset.options import Path


@dataclass(eq=False, repr=False)
class Result:
    """A table, and a summary that is ready for JSON."""

    table: pa.Table
    summary: dict[str, Any]

    def to_pandas(self) -> pd.DataFrame:
        require("pandas")
        return self.table.to_pandas()

    def to_polars(self) -> pl.DataFrame:
        require("polars")
        import polars as pl

        return pl.DataFrame(self.table)

    def write(self, path: Path) -> list[str]:
        """Write the table, whole or not at all, in the format that the extension names. Return notes for the user."""
        from nodelabel.io.formats.output import write_table

        return write_table(self.table, path)

    def report(self, path: Path) -> None:
        """Write one HTML page that holds the answer and how far to trust it, and works offline."""
        from nodelabel.api.pages import page_of
        from nodelabel.io.formats.output import atomic_path
        from nodelabel.report.html import document

        check_report_name(path)
        with atomic_path(path) as partial, progress("Drawing the report"):
            partial.write_text(document(page_of(self)), encoding="utf-8", errors="replace")

    def figures(self) -> dict[str, Figure]:
        """The report's charts as matplotlib figures, by name. This needs the extra `plots`."""
        from nodelabel.api.pages import page_of

        require("matplotlib", extra="plots")
        from nodelabel.report.figures import figure

        return {chart.name: figure(chart) for chart in page_of(self).charts()}

    def summary_lines(self) -> list[str]:
        """The summary in sentences."""
        summary = self.summary
        shape = "directed" if summary["directed"] else "undirected"
        counts = ", ".join(counted(count, name.replace("_", " ")) for name, count in summary["read"].items() if count)
        return [
            f"Read {summary['input']}: {counted(summary['nodes'], 'nodes')} and {counted(summary['edges'], 'edges')}, "
            + shape
            + (f" ({counts})." if counts else "."),
            *summary["notes"],
        ]

    def terminal_table(self) -> pa.Table:
        """What a person sees at a terminal, where that is not the plain table."""
        return self.table

    def __len__(self) -> int:
        return self.table.num_rows

    def _repr_html_(self) -> str:
        from nodelabel.api.pages import page_of
        from nodelabel.report.html import fragment

        return fragment(page_of(self))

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
