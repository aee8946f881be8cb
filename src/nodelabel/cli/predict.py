"""`nodelabel predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import check_destinations, deliver, loaded_for_sheet

if TYPE_CHECKING:
    from nodelabel.results.result import Result


@click.command("predict")
@click.argument("data")
@click.argument("labels", required=False)
@click.option("--method", "-m", default="auto", metavar="M", help="auto (default), vote, harmonic, poisson, link, ...")
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Leave more doubtful nodes unanswered."
)
@click.option(
    "--coverage",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Add sets of classes that hold the truth this often, or set that for a number's interval (0.9).",
)
@click.option("--save", metavar="FILE", callback=options.not_a_dash, help="Keep the fitted model in this file.")
@click.option("--model", metavar="FILE", help="Apply this saved model, and fit nothing.")
@click.option(
    "--export-features",
    metavar="FILE",
    callback=options.not_a_dash,
    help="Write the columns that auto used, for a model of your own.",
)
@click.option(
    "--stream",
    is_flag=True,
    help="For wta-mst and gpa-mst: keep only the tree, so that DATA may be larger than memory.",
)
@click.option("--explain", metavar="NODE", help="Instead, give the detail behind one node's answer.")
@click.option("--audit", is_flag=True, help="Instead, list the known labels likeliest to be wrong.")
@click.option("--suggest", type=click.IntRange(1), metavar="K", help="Instead, list the K nodes to label next.")
@options.combine(options.out, options.report, options.as_json, options.seed, options.params)
@options.combine(options.labelling, options.reading, options.engine)
def command(
    data: str,
    labels: str | None,
    explain: str | None,
    audit: bool,
    suggest: int | None,
    out: str | None,
    report: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Give each unlabelled node a label, confidence and reason.

    DATA is an edge table, a graph file, a transaction table, mail, a database or, with --link-by, a table of nodes.
    LABELS is a table with a node and a label column; DATA may also hold the labels itself.
    """
    instead = (explain is not None) + audit + (suggest is not None)
    if instead > 1:
        raise click.UsageError("Choose one of --explain, --audit and --suggest.")

    def compute() -> Result:
        from nodelabel.api.predict import predict

        dataset, known, rest = loaded_for_sheet(data, labels, settings, None if instead else out)
        result = predict(dataset, known, **rest)
        if explain is not None:
            return result.explain(explain)
        return result.audit() if audit else result.suggest(suggest) if suggest else result

    inputs = [data, labels, *options.files_read(settings), settings["model"]]
    check_destinations([None if out == "-" else out, report, settings["save"], settings["export_features"]], inputs)
    graph_formats = () if instead else (".graphml", ".gexf")
    deliver(compute, inputs=inputs, out=out, as_json=as_json, report=report, more_formats=graph_formats)
