"""`nodelabel embed`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import check_destinations, deliver

if TYPE_CHECKING:
    from nodelabel.results.result import Result

_PARAMS = ("dims", "model", "effects", "optimiser", "classifier")


@click.command("embed")
@click.argument("data")
@click.argument("labels", required=False)
@click.option("--dims", type=int, metavar="P", help="Dimensions: 2, or with LABELS chosen by cross-validation.")
@click.option(
    "--model",
    type=click.Choice(["binary", "poisson", "mds"]),
    help="Ties or none (default), weights as counts, or plain MDS of hop counts.",
)
@click.option("--effects", is_flag=True, default=None, help="Give each node a sender and a receiver effect.")
@click.option(
    "--optimiser",
    "--optimizer",
    type=click.Choice(["auto", "lbfgs", "sampled", "annealing"]),
    help="By default lbfgs up to 1,000 nodes, then sampled.",
)
@click.option("--classifier", type=click.Choice(["svm", "lda"]), help="What learns LABELS from positions (svm).")
@click.option(
    "--save", metavar="FILE.parquet", callback=options.not_a_dash, help="Keep the space and its labels, for --space."
)
@click.option("--space", metavar="FILE", help="Fit nothing: place and classify DATA's new nodes in this saved space.")
@click.option("--drift", is_flag=True, help="With --space: place its own nodes again, and list who moved most.")
@click.option("--drift-from", metavar="DATE", help="Fit a log before DATE, and list who moved most from then on.")
@options.combine(options.out, options.report, options.as_json, options.seed, options.params)
@options.combine(options.labelling, options.reading)
def command(
    data: str,
    labels: str | None,
    save: str | None,
    out: str | None,
    report: str | None,
    as_json: bool,
    params: dict[str, str],
    **settings: Any,
) -> None:
    """Give each node a position in a latent space, where close nodes are likely to be tied.

    With LABELS, the other nodes are also classified by position. To classify tomorrow's nodes without refitting:

    \b
      nodelabel embed edges.csv labels.csv --save space.parquet
      nodelabel embed tomorrow.csv --space space.parquet
    """
    settings |= _as_options(params)
    inputs = [data, labels, settings["space"], *options.files_read(settings)]
    check_destinations([out, report, save], inputs)

    def compute() -> Result:
        from nodelabel.api.embed import embed
        from nodelabel.results.embedding import Saved

        result = embed(data, labels, **settings)
        if save:
            result.space.save(save)
            result.saved = Saved(save)
        return result

    deliver(compute, inputs=inputs, out=out, as_json=as_json, report=report, more_formats=(".graphml", ".gexf"))


def _as_options(params: dict[str, str]) -> dict[str, Any]:
    """`--param dims=4` means here what it means to the latent methods of other commands."""
    context = click.get_current_context()
    known = {option.name: option for option in command.params if option.name in _PARAMS}
    if unknown := [name for name in params if name not in known]:
        raise click.BadParameter(f"There is no parameter {unknown[0]!r}. Choose from: {', '.join(_PARAMS)}.")
    return {name: known[name].type_cast_value(context, value) for name, value in params.items()}
