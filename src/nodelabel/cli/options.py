"""Options that several commands share. Their values are the API's keyword arguments."""

import os
from collections.abc import Callable
from typing import Any

import click

COMMANDS = ("predict", "rank", "compare", "describe", "features", "network", "embed", "cooccur", "news")
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def combine(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _column(name: str, meaning: str) -> Decorator:
    return click.option(f"--{name}-column", metavar="NAME", help=f"The column of {meaning}.")


def _parse_params(context: click.Context, option: click.Parameter, settings: tuple[str, ...]) -> dict[str, str]:
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise click.BadParameter(f"{malformed[0]!r} is not of the form [METHOD.]NAME=VALUE.")
    return dict(setting.split("=", 1) for setting in settings)


def _named_files(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[Any] | None:
    """A file may be called year=2024 itself."""
    files: list[Any] = []
    for text in given:
        name, _, path = text.partition("=")
        files.append({name: path} if path and os.path.exists(path) and not os.path.exists(text) else text)  # noqa: PTH110
    return files or None


def files_read(settings: dict[str, Any]) -> list[Any]:
    """Those that the reading options name, which no output may replace."""
    listed = [file for name in ("attributes", "edges") for file in settings[name] or ()]
    return [settings["aliases"], *(next(iter(file.values())) if isinstance(file, dict) else file for file in listed)]


def not_a_dash(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    if path == "-":
        raise click.BadParameter("this cannot go to standard output. Give a path.")
    return path


out = click.option("--out", "-o", metavar="FILE", help="Write the table here: .csv, .tsv, .parquet, .jsonl or .xlsx.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the summary alone, as JSON.")
report = click.option("--report", metavar="FILE.html", help="Write a report: one page that works offline.")
seed = click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed of all random choices.")
params = click.option(
    "--param", "params", multiple=True, callback=_parse_params, metavar="[METHOD.]NAME=VALUE", help="Set a parameter."
)
engine = combine(
    click.option("--engine", type=click.Choice(["duckdb", "spark"]), help="What runs the record logic (duckdb)."),
    click.option("--master", metavar="URL", help="The Spark master."),
)
encoding = click.option("--encoding", metavar="NAME", help="The encoding of text files that do not declare one.")
reading = combine(
    click.option("--directed/--undirected", default=None, help="By default logs and mail are directed, tables not."),
    _column("source", "sources or senders"),
    _column("target", "targets or recipients"),
    _column("weight", "edge weights, or 'none'"),
    _column("relation", "the kind of each edge, or 'none'"),
    _column("time", "times, or 'none'"),
    _column("type", "record types, such as to, cc and bcc"),
    _column("message", "message, post or payment ids"),
    _column("parent", "the ids of the posts that each answers"),
    click.option(
        "--layout",
        type=click.Choice(["edges", "lists", "matrix"]),
        help="Whether a row is an edge, a node and its contacts, or a row of a matrix, if that is unclear.",
    ),
    click.option("--two-mode/--one-mode", default=None, help="Whether the two ends are different kinds of node."),
    encoding,
    click.option("--header/--no-header", default=None, help="Whether DATA has a header row, if that is unclear."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if that is unclear."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that holds DATA."),
    click.option("--aliases", metavar="FILE", help="A table of ids that name the same node."),
    click.option("--since", metavar="DATE", help="Use records from this time on."),
    click.option("--until", metavar="DATE", help="Use records up to this time."),
    click.option("--day-first/--month-first", default=None, help="How to read dates such as 01/02/2024."),
    click.option("--min-messages", type=click.IntRange(1), metavar="N", help="Link nodes with at least N records."),
    click.option("--all-mail", is_flag=True, default=None, help="Keep drafts, spam, deleted mail and robots."),
)
labelling = combine(
    _column("node", "node ids in LABELS"),
    _column("label", "labels, in LABELS or else among the columns of the nodes"),
    _column("label-time", "times in LABELS, where a label is for a node at a time"),
    click.option(
        "--task", type=click.Choice(["classes", "multilabel", "numeric"]), help="What a label is, if that is unclear."
    ),
    click.option(
        "--attributes",
        metavar="FILE",
        multiple=True,
        callback=_named_files,
        help="Node attributes: a table, or a sparse .npz. Repeat it for each kind of node.",
    ),
    click.option(
        "--edges",
        metavar="[NAME=]FILE",
        multiple=True,
        callback=_named_files,
        help="One more table of edges, as a relation of its own. It may be repeated.",
    ),
    click.option(
        "--link-by", metavar="A,B,C", help="DATA is a table of nodes, linked by shared values in these columns."
    ),
)
