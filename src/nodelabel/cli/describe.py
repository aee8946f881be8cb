"""`nodelabel describe`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import check_destinations, deliver

if TYPE_CHECKING:
    from nodelabel.results.result import Result


@click.command("describe")
@click.argument("data")
@click.argument("labels", required=False)
@click.option(
    "--review", metavar="FILE", help="Write the ids that may be one person here, to check and give to --aliases."
)
@options.combine(options.out, options.report, options.as_json)
@options.combine(options.labelling, options.reading)
def command(
    data: str,
    labels: str | None,
    review: str | None,
    out: str | None,
    report: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Show size, components, degrees and irregularity, and what was read and dropped.

    With LABELS the table has a row for each class: the weight of its edges to other classes (cutsize), and that
    as a share of all weight (irregularity). For logs and mail the summary also suggests aliases.
    """

    def compute() -> Result:
        from nodelabel.api.describe import describe
        from nodelabel.io.formats.output import write_table

        result = describe(data, labels, **settings)
        if review:
            result.overview.notes += [*write_table(result.review, review), f"Wrote the review of aliases to {review}."]
        return result

    inputs = [data, labels, *options.files_read(settings)]
    check_destinations([review, None if out == "-" else out, report], inputs)
    deliver(compute, inputs=inputs, out=out, as_json=as_json, report=report)
