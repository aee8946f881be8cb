"""`nodelabel compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import check_destinations, deliver
from nodelabel.io.paths import user_path

if TYPE_CHECKING:
    from nodelabel.results.result import Result

_WITH_A_STUDY = ("study", "methods", "out", "report", "as_json")


@click.command("compare")
@click.argument("data", required=False)
@click.argument("labels", required=False)
@click.option("--methods", "-m", metavar="A,B,C", help="Names, or the groups paper, talk and all.")
@click.option("--train-share", type=float, metavar="SHARE", help="The share of labels that methods see (0.5).")
@click.option("--repeats", type=int, metavar="N", help="How many splits (10), or periods of timed labels (5).")
@click.option("--one-vs-rest", is_flag=True, help="Make each class against the rest a task of its own.")
@click.option("--target", metavar="CLASS", help="Judge how well methods rank this class first.")
@click.option("--top", type=int, metavar="K", help="With --target, the k of ALC'k (a tenth of the hidden nodes).")
@click.option(
    "--protocol",
    type=click.Choice(["transductive", "inductive", "online"]),
    default="transductive",
    help="inductive: test nodes are absent during learning. online: each label is revealed once predicted.",
)
@click.option("--refits", default=100, metavar="N", help="Online, the most fits a repeat for methods that refit (100).")
@click.option("--stratify/--no-stratify", default=None, help="Split each class in the same share (with --target).")
@click.option("--groups", metavar="FILE", help="A table of node and group; a group stays on one side of a split.")
@click.option("--split", metavar="FILE", help="Use these splits: a table of node, part and optionally repeat.")
@click.option(
    "--export-splits",
    metavar="FILE",
    callback=options.not_a_dash,
    help="Write the splits, in the form that --split reads.",
)
@click.option("--study", metavar="FILE.toml", help="Run several networks and labellings, resuming earlier work.")
@click.option("--out", "-o", metavar="FILE", help="Write the table: .csv, .tsv, .parquet, .jsonl, .xlsx, .md or .tex.")
@options.combine(options.report, options.as_json, options.seed, options.params)
@options.combine(options.labelling, options.reading)
def command(
    data: str | None,
    labels: str | None,
    methods: str | None,
    study: str | None,
    export_splits: str | None,
    out: str | None,
    report: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Compare methods on the same hidden labels.

    For classes, the default is the study of Ali et al.: 15 methods, half of the labels hidden, 10 repeats. Several
    labels and numbers compare auto, harmonic and vote, and timed labels test auto forward in time. At a terminal,
    * marks the best method, † those shown to be close to it, and ? those too uncertain to call.
    """
    if study:
        _refuse_options_of_one_comparison(click.get_current_context())
    elif data is None:
        raise click.UsageError("Give DATA and LABELS, or --study.")
    from nodelabel.api.compare import compare, run_study
    from nodelabel.io.formats.output import format_of, write_table
    from nodelabel.study.paper_table import SUFFIXES
    from nodelabel.study.plan import read_plan

    inputs = [data, labels, settings["split"], settings["groups"], *options.files_read(settings)]
    if study:
        plan = read_plan(user_path(study))
        inputs = [*plan.inputs()]
        check_destinations([out, report, plan.results], inputs)
    check_destinations([out, report, export_splits], inputs)
    if export_splits:
        format_of(export_splits)
    if out and Path(out).suffix.lower() not in SUFFIXES:
        format_of(out)

    def compute() -> Result:
        if study:
            return run_study(study, methods=methods)
        result = compare(data, labels, methods=methods, **settings)
        if export_splits:
            notes = write_table(result.splits_table(), export_splits)
            result.setting.overview.notes += [*notes, f"Wrote the splits to {export_splits}."]
        return result

    deliver(compute, inputs=inputs, out=out, as_json=as_json, report=report, more_formats=(".md", ".tex"))


def _refuse_options_of_one_comparison(context: click.Context) -> None:
    for parameter in context.command.params:
        typed = context.get_parameter_source(parameter.name or "") is click.core.ParameterSource.COMMANDLINE
        if typed and parameter.name not in _WITH_A_STUDY:
            raise click.UsageError(f"With --study, {parameter.get_error_hint(context)} belongs in the study's file.")
