"""Write cli.md and api.md from the commands and docstrings: `python docs/write_reference.py`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import click

import nodelabel as nl
from nodelabel.cli.main import COMMANDS, cli
from nodelabel.dataset.options import ReadOptions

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

The manual writes `import nodelabel as nl`. Ids and labels come back as text, so the node `7` is `"7"`. Bad input raises
`nl.InputError`, and a method that does not suit the data raises `nl.NotApplicableError`. Both are kinds of
`nl.NodelabelError`. `nl.__version__` is the installed version.

The reading options, `**options`, are [those of the commands](cli.md#shared-options), with underscores:
{", ".join(f"`{name}`" for name in ReadOptions.__annotations__)}.
"""
VERBS = "predict rank fit load_model compare run_study describe features network embed cooccur spanning_tree load"
# A class is followed by the members to list.
SECTIONS = {
    "Verbs": [f"nodelabel:{name}" for name in VERBS.split()],
    "Results": [
        "nodelabel.results.result:Result summary summary_lines to_pandas to_polars write report figures terminal_table",
        "nodelabel.results.prediction:Prediction estimated_accuracy accuracy_interval baseline_accuracy "
        "supported_share to_dict write explain audit suggest features",
        "nodelabel.results.ranking:Ranking auc_prime alc_prime_k curves",
        "nodelabel.results.comparison:Comparison to_markdown to_latex splits_table",
        "nodelabel.results.labelled_network:LabelledNetwork write",
        "nodelabel.results.tables:SpanningTree to_scipy to_networkx",
    ],
    "Models": [
        "nodelabel:Model predict save",
        "nodelabel:LatentSpace fit relabel with_classifier ids positions geometry probabilities_at regions_at "
        "expected_ties embedding project drift save load",
    ],
    "scikit-learn estimators": [
        f"nodelabel.sklearn:{name}"
        for name in ("NodeClassifier", "NodeRegressor", "GraphFeatures", "ActivityFeatures", "LatentPositions")
    ],
    "News": [f"nodelabel.news:{name}" for name in ("crawl", "add", "network", "who")],
    "Data to try": ["nodelabel.datasets:load", "nodelabel.simulate:network", "nodelabel.simulate:log"],
    "For your own predictor": [
        "nodelabel:Dataset",
        "nodelabel:Network from_edges",
        "nodelabel:Labels one_hot",
        "nodelabel:Scores from_mass from_margins",
    ],
    "Graph files": ["nodelabel.io.graph_files:write_graph_file"],
}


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
            spelling = f"{', '.join([*option.opts, *option.secondary_opts])} {value}".strip().replace("|", "/")
            rows.append(f"| `{spelling}` | {option.help} |")
    return rows


def cli_page() -> str:
    rows = {name: option_rows(command) for name, command in commands()}
    every = [row for listed in rows.values() for row in listed]
    shared = [row for row in dict.fromkeys(every) if every.count(row) >= 4]
    heading = ["| Option | Meaning |", "|---|---|"]
    lines = [CLI_INTRODUCTION]
    for name, command in commands():
        given = [part for part in command.params if isinstance(part, click.Argument)]
        usage = " ".join([name, *(part.name.upper() if part.required else f"[{part.name.upper()}]" for part in given)])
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


def public(section: str) -> Iterator[tuple[str, object, bool]]:
    """Each name in a section, what it names, and whether that is a member of a class."""
    for line in SECTIONS[section]:
        path, *members = line.split()
        package, name = path.split(":")
        found = resolve_name(path)
        yield name if ".results." in package else f"{package}.{name}", found, False
        yield from ((f"{name}.{member}", getattr(found, member), True) for member in members)


def arguments(name: str, found: object) -> list[inspect.Parameter] | None:
    """None for what users do not call: properties, and the classes that only verbs make."""
    if not callable(found) or "." not in name or found in (nl.Model, nl.Dataset):
        return None
    listed = inspect.signature(found).parameters.values()
    return [part.replace(annotation=part.empty) for part in listed if part.name != "self"]


def as_markdown(docstring: str) -> list[str]:
    """From the sections of a docstring in NumPy's style."""
    summary, *sections = re.split(r"\n\n(\w+)\n-{4,}\n", docstring)
    blocks = [summary]
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            blocks.append(f"```pycon\n{text.replace('  # doctest: +SKIP', '')}\n```")
            continue
        items = []
        for item in re.split(r"\n(?=\S)", text):
            head, _, meaning = item.partition("\n")
            name, _, kind = head.partition(" : ")
            items.append(f"`{name}`" + f" ({kind})" * bool(kind) + f": {' '.join(meaning.split())}" * bool(meaning))
        blocks += [f"**Returns** {items[0]}"] if title == "Returns" else [f"**{title}**", "- " + "\n- ".join(items)]
    return blocks


def api_page() -> str:
    blocks = [API_INTRODUCTION.strip()]
    for section in SECTIONS:
        blocks.append(f"## {section}")
        for name, found, is_member in public(section):
            blocks.append(f"{'####' if is_member else '###'} `{name}`")
            if (listed := arguments(name, found)) is not None:
                call = name.rpartition(".")[2] + str(inspect.Signature(listed))
                blocks.append(f"```text\n{textwrap.fill(call, 76, subsequent_indent='    ')}\n```")
            blocks += as_markdown(inspect.getdoc(found))
    return "\n\n".join(blocks) + "\n"


def pages() -> dict[Path, str]:
    return {Path(__file__).with_name("cli.md"): cli_page(), Path(__file__).with_name("api.md"): api_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
