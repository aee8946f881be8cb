"""`nodelabel describe`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import deliver

if TYPE_CHECKING:
    from nodelabel.results.result import Result


@click.command("describe")
@click.argument("data")
@click.argument("labels", required=False)
@options.combine(options.out, options.report, options.as_json)
@options.combine(options.labelling, options.reading)
def command(data: str, labels: str | None, out: str | None, report: str | None, as_json: bool, **settings: Any) -> None:
    """Show size, components, degrees and irregularity, and what was read and dropped.

    With LABELS the table has a row for each class: the weight of its edges to other classes (cutsize), and that
    as a share of all weight (irregularity). For logs and mail the summary also suggests aliases.
    """

    def compute() -> Result:
        from nodelabel.api.describe import describe

        return describe(data, labels, **settings)

    inputs = [data, labels, settings["attributes"], settings["aliases"]]
    deliver(compute, inputs=inputs, out=out, as_json=as_json, report=report)
