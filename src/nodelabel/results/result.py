"""What every verb returns: a table, and typed fields from which the summary is made."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any

from nodelabel.core.extras import require
from nodelabel.core.progress import progress
from nodelabel.core.summary import FLATTENED as FLATTENED
from nodelabel.core.summary import UNLISTED as UNLISTED
from nodelabel.report import check_report_name

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    from matplotlib.figure import Figure

    from nodelabel.dataset.options import Path
    from nodelabel.report.page import Page


@dataclass(eq=False, repr=False)
class Result:
    """What every verb returns: a table, and the facts about it. Printing it gives the summary in sentences.

    Attributes
    ----------
    table : pyarrow.Table
        The rows that the command would write.

    Examples
    --------
    >>> import nodelabel as nl
    >>> result = nl.describe([("a", "b"), ("b", "c")])
    >>> result.summary["nodes"], result.table.num_rows
    (3, 1)
    """

    table: pa.Table = field(metadata=UNLISTED)

    @property
    def summary(self) -> dict[str, Any]:
        """The facts as a dict that is ready for JSON. It is what `--json` prints."""
        return summary_of(self)

    def summary_lines(self) -> list[str]:
        """The summary in sentences.

        Returns
        -------
        list of str
        """
        raise NotImplementedError

    def to_pandas(self) -> pd.DataFrame:
        """The table as a pandas frame.

        Returns
        -------
        pandas.DataFrame
        """
        require("pandas")
        return self.table.to_pandas()

    def to_polars(self) -> pl.DataFrame:
        """The table as a Polars frame.

        Returns
        -------
        polars.DataFrame
        """
        require("polars")
        import polars as pl

        return pl.DataFrame(self.table)

    def write(self, path: Path) -> list[str]:
        """Write the table, whole or not at all.

        Parameters
        ----------
        path : path
            Its extension names the format: .csv, .tsv, .parquet, .jsonl or .xlsx.

        Returns
        -------
        list of str
            Notes for the user.
        """
        from nodelabel.io.formats.output import write_table

        return write_table(self.table, path)

    def report(self, path: Path) -> None:
        """Write one HTML page that holds the answer and how far to trust it, and works offline.

        Parameters
        ----------
        path : path
            A name that ends in .html.
        """
        from nodelabel.io.formats.output import atomic_path
        from nodelabel.report.html import document

        check_report_name(path)
        with atomic_path(path) as partial, progress("Drawing the report"):
            partial.write_text(document(self.page()), encoding="utf-8", errors="replace")

    def figures(self) -> dict[str, Figure]:
        """The report's charts, for a paper or a slide.

        Returns
        -------
        dict
            A matplotlib figure for each name.
        """
        from nodelabel.report.figures import figure

        return {chart.name: figure(chart) for chart in self.page().charts()}

    def page(self) -> Page:
        from nodelabel.report.pages.plain import plain_page

        return plain_page(self)

    def terminal_table(self) -> pa.Table:
        """What a person sees at a terminal, where that is not the plain table.

        Returns
        -------
        pyarrow.Table
        """
        return self.table

    def __len__(self) -> int:
        return self.table.num_rows

    def _repr_html_(self) -> str:
        from nodelabel.report.html import fragment

        return fragment(self.page())

    def __repr__(self) -> str:
        from nodelabel.io.terminal import printable

        return "\n".join(printable(line) for line in self.summary_lines())


def summary_of(value: Any) -> Any:
    """A copy in dicts, lists and plain values, with None for NaN.

    >>> @dataclass
    ... class Fit:
    ...     interval: tuple[float, float]
    ...     weights: list[float] = field(metadata=UNLISTED)
    >>> summary_of(Fit((0.7, 0.9), [1.5]))
    {'interval': [0.7, 0.9]}
    """
    if isinstance(value, Mapping):
        return {key: summary_of(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [summary_of(item) for item in value]
    if not is_dataclass(value):
        return None if isinstance(value, float) and math.isnan(value) else value
    entries: dict[str, Any] = {}
    for own in fields(value):
        if own.metadata != UNLISTED:
            entry = summary_of(getattr(value, own.name))
            entries |= (entry or {}) if own.metadata == FLATTENED else {own.name: entry}
    return entries
