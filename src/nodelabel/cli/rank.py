"""`nodelabel rank`."""

from typing import Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import deliver, loaded_for_sheet


@click.command("rank")
@click.argument("data")
@click.argument("labels", required=False)
@click.option("--target", metavar="CLASS", help="The class to look for. A list of known positives needs none.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Keep only the first K nodes.")
@click.option("--method", "-m", default="auto", metavar="M", help="auto (default), harmonic, activity-forest, ...")
@options.combine(options.out, options.report, options.as_json, options.seed, options.params)
@options.combine(options.labelling, options.reading, options.engine)
def command(data: str, labels: str | None, out: str | None, report: str | None, as_json: bool, **settings: Any) -> None:
    """List the unlabelled nodes likeliest to be of one class, best first.

    DATA is as for predict. LABELS is a table with a node and a label
    column, or just a list of known positives. The summary says how well the ranking finds hidden positives.
    """
    from nodelabel.api.rank import rank

    inputs = [data, labels, *options.files_read(settings)]

    def compute() -> Any:
        dataset, known, rest = loaded_for_sheet(
            data, labels, settings, None if settings["top"] else out, one_class_ok=True
        )
        return rank(dataset, known, **rest)

    deliver(compute, inputs=inputs, out=out, as_json=as_json, report=report)
