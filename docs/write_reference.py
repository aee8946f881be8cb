"""Write cli.md and api.md from the commands and docstrings: `python docs/write_reference.py`."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

import nodelabel as nl
from nodelabel.cli.main import COMMANDS, cli
from nodelabel.dataset.options import ReadOptions
from nodelabel.results.prediction import Prediction
from nodelabel.results.result import Result

CLI_INTRODUCTION = """# Command reference

Without `--out` the table goes to standard output: shortened at a terminal, whole CSV in a pipe. Progress and the
summary go to standard error. The exit status is 0 on success, 2 for bad input or a failed write, 1 when memory runs
out and 130 after an interruption. [Methods](methods.md) lists the names for `--method`.

| Variable | Meaning |
|---|---|
| `NODELABEL_THREADS` | Threads to use. By default, all cores. Results do not depend on it. |
| `NODELABEL_MEMORY` | Memory for the record logic before it spills to disk, such as `4GB` |
| `NUMBA_CACHE_DIR` | Where compiled kernels are kept. By default the install folder, or else the user's cache folder. |
"""
API_INTRODUCTION = f"""# Python reference

`import nodelabel as nl`. Ids and labels come back as text, so the node `7` is `"7"`. Bad input raises `nl.InputError`,
a kind of `nl.NodelabelError`. The estimators are in [scikit-learn](sklearn.md).

`**options` are the [command's options](cli.md#shared-options) for reading, with underscores:
{", ".join(f"`{name}`" for name in ReadOptions.__annotations__)}.
"""
VERBS = [
    "predict",
    "rank",
    "fit",
    "load_model",
    "compare",
    "run_study",
    "describe",
    "features",
    "network",
    "embed",
    "cooccur",
    "spanning_tree",
    "load",
]


def commands() -> Iterator[tuple[str, click.Command]]:
    for name in COMMANDS:
        command = cli.get_command(click.Context(cli), name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {inner}", found) for inner, found in command.commands.items())
        else:
            yield name, command


def option_rows(command: click.Command) -> list[str]:
    rows = []
    for option in command.params:
        if isinstance(option, click.Option):
            value = (
                option.metavar or "/".join(getattr(option.type, "choices", ())) or ("" if option.is_flag else "VALUE")
            )
            spelling = f"{', '.join([*option.opts, *option.secondary_opts])} {value}".strip()
            rows.append(f"| `{spelling}` | {option.help} |")
    return rows


def cli_page() -> str:
    rows = {name: option_rows(command) for name, command in commands()}
    every = [row for listed in rows.values() for row in listed]
    shared = [row for row in dict.fromkeys(every) if every.count(row) >= 4]
    heading = ["| Option | Meaning |", "|---|---|"]
    lines = [CLI_INTRODUCTION]
    for name, command in commands():
        arguments = [part for part in command.params if isinstance(part, click.Argument)]
        usage = " ".join(
            [name, *(part.name.upper() if part.required else f"[{part.name.upper()}]" for part in arguments)]
        )
        text = (
            inspect.cleandoc(command.help)
            .replace("\b\n", "")
            .replace("\n* ", " \\* ")
            .replace("\n  nodelabel", "\n    nodelabel")
        )
        own = [row for row in rows[name] if row not in shared]
        lines += [f"## `nodelabel {usage}`", "", text, "", *([*heading, *own, ""] if own else [])]
    lines += ["## Shared options", "", "`nodelabel COMMAND --help` shows which of these a command takes.", ""]
    return "\n".join([*lines, *heading, *shared, ""])


def entry(name: str, function: object) -> list[str]:
    call = name
    if callable(function):
        parameters = [part for part in inspect.signature(function).parameters.values() if part.name != "self"]
        call += str(inspect.Signature([part.replace(annotation=part.empty) for part in parameters]))
    text = (
        inspect.cleandoc(function.__doc__ or "").partition(">>>")[0].strip().removesuffix("Examples\n--------").strip()
    )
    return [f"### `{name}`", "", "```text", call, "```", "", *([text, ""] if text else [])]


def members(prefix: str, kind: type) -> list[str]:
    public = [
        name
        for name, member in vars(kind).items()
        if name[0] != "_" and (callable(member) or hasattr(member, "__get__"))
    ]
    return [
        line
        for name in public
        if getattr(kind, name).__doc__
        for line in entry(f"{prefix}.{name}", getattr(kind, name))
    ]


def api_page() -> str:
    lines = [API_INTRODUCTION, "## Verbs", ""]
    for name in VERBS:
        lines += entry(f"nl.{name}", getattr(nl, name))
    packages = {"news": ("crawl", "add", "network", "who"), "datasets": ("load",), "simulate": ("network", "log")}
    for package, names in packages.items():
        for name in names:
            lines += entry(f"nl.{package}.{name}", getattr(getattr(nl, package), name))
    lines += [
        "## Results",
        "",
        "Each has `table` (PyArrow), `summary` (what `--json` prints), `to_pandas()` and `to_polars()`.",
    ]
    lines += ["", *members("result", Result), "## Predictions", "", inspect.getdoc(Prediction), ""]
    lines += [*members("prediction", Prediction), "## Saved models", "", inspect.getdoc(nl.Model), ""]
    lines += [*members("model", nl.Model), "## Latent spaces", "", *entry("nl.LatentSpace", nl.LatentSpace)]
    return "\n".join([*lines, *members("space", nl.LatentSpace)])


def pages() -> dict[Path, str]:
    return {Path(__file__).with_name("cli.md"): cli_page(), Path(__file__).with_name("api.md"): api_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
