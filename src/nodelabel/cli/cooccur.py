"""nodelabel cooccur"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodelabel.cli import options
from nodelabel.cli.output import check_destinations, print_summary
from nodelabel.io.paths import user_path

if TYPE_CHECKING:
    from nodelabel.results.labelled_network import LabelledNetwork

FILES = ("edges.csv", "labels.csv", "topics.csv", "nodes.csv", "locations.csv", "associations.csv")


def _count(name: str, meaning: str) -> options.Decorator:
    return click.option(name, type=click.IntRange(1), metavar="N", help=meaning)


out_folder = options.combine(
    click.option(
        "--out",
        "-o",
        required=True,
        type=click.Path(file_okay=False),
        metavar="DIR",
        callback=options.not_a_dash,
        help="Write the tables into this folder.",
    ),
    click.option("--overwrite", is_flag=True, help="Also replace files in DIR that nodelabel did not write."),
)
thresholds = options.combine(
    click.option("--preset", type=click.Choice(["paper"]), help="Use the paper's settings, however small the corpus."),
    _count("--min-mentions", "Keep entities that are in at least N documents (5; 3 in a small corpus)."),
    _count("--min-cooccurrence", "Test pairs that share at least N documents (5; down to 2 in a small corpus)."),
    _count("--min-tagged", "Test a tag that an entity has in at least N documents (3)."),
    _count("--max-entities", "Leave out documents with more than N entities (200)."),
    click.option("--link-p", type=float, metavar="P", help="The significance level of links (0.01)."),
    click.option(
        "--label-p",
        type=float,
        metavar="P",
        help="The significance level of labels (0.001; up to 0.05 in a small corpus).",
    ),
    click.option("--bonferroni/--no-bonferroni", default=None, help="Divide --link-p by the number of pairs (yes)."),
)
statistics = options.combine(
    thresholds,
    click.option(
        "--target-degree",
        type=float,
        metavar="D",
        help="Thin to this mean ln(degree + 1) (1.4; inf in a small corpus).",
    ),
    click.option(
        "--all-components/--largest-component",
        default=None,
        help="Which to keep (the largest, if it holds 80% of the nodes).",
    ),
    click.option(
        "--weights", type=click.Choice(["log", "chi-squared", "count"]), help="Edge weights (log chi-squared)."
    ),
    click.option("--topics", metavar="A,B,C", help="Label with these topics only."),
    click.option("--disjoint-labels", is_flag=True, help="Take links from half the documents, labels from the rest."),
)


@click.command("cooccur")
@click.argument("mentions")
@click.option("--tags", metavar="TAGS", help="A table of documents and their topics or locations.")
@out_folder
@statistics
@click.option("--document-column", metavar="NAME", help="The column of documents.")
@click.option("--entity-column", metavar="NAME", help="The column of entities in MENTIONS.")
@click.option("--tag-column", metavar="NAME", help="The column of topics in TAGS.")
@click.option("--header/--no-header", default=None, help="Whether the tables have header rows, if that is unclear.")
@options.encoding
@click.option("--aliases", metavar="FILE", help="A table of ids that name the same entity.")
@click.option("--engine", type=click.Choice(["duckdb", "spark"]), help="Count pairs there and not in memory.")
@click.option("--master", metavar="URL", help="The Spark master.")
@options.as_json
def command(mentions: str, out: str, overwrite: bool, as_json: bool, **settings: Any) -> None:
    """Significant links and labels from any (document, entity) table.

    MENTIONS has a row for each entity of each document: papers and authors, baskets and products. DIR gets edges.csv
    and labels.csv, which predict and compare take as they are, with topics.csv, nodes.csv, locations.csv and
    associations.csv.
    """
    from nodelabel.api.cooccur import cooccur

    inputs = [mentions, settings["tags"], settings["aliases"]]
    deliver_folder(lambda: cooccur(mentions, **given(settings)), inputs, out, FILES, as_json, overwrite)


def given(settings: dict[str, Any]) -> dict[str, Any]:
    """The options that were set, so that the API's defaults hold for the rest."""
    return {name: value for name, value in settings.items() if value is not None}


def deliver_folder(
    compute: Callable[[], LabelledNetwork],
    inputs: Iterable[object],
    out: str,
    files: Sequence[str],
    as_json: bool,
    overwrite: bool,
    keep: Collection[str] = (),
) -> None:
    from nodelabel.io.formats.folders import refuse_to_replace

    files = [name for name in files if name not in keep]
    if user_path(out).is_dir():
        check_destinations([Path(out, name) for name in files], inputs)
    if not overwrite:
        refuse_to_replace(user_path(out), files)
    result = compute()
    files = [name for name in result.files() if name not in keep]
    if user_path(out).is_dir():  # some names come from the data
        check_destinations([Path(out, name) for name in files], inputs)
    notes = result.write(out, overwrite=overwrite, keep=keep)
    print_summary(result, as_json, [*notes, f"Wrote {', '.join(files)} to {out}."])
