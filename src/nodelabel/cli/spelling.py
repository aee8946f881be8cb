"""Spelling the library's messages for the command line.

The library names an option as Python does, in backticks: `label_column`, `weight_column='none'`, `header=False`.
"""

import re
import shlex
from ast import literal_eval
from collections.abc import Iterator
from functools import cache
from importlib import import_module

import click

from nodelabel.cli.options import COMMANDS

_KEYWORD = re.compile(r"""`([a-z_]+)(?:=(True|False|inf|[\d.]+|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))?`""")


def with_flags(message: str) -> str:
    """The message, with each keyword as the flag that sets it.

    >>> with_flags("Add `header=False`, or `weight_column='net amount'`; see `seed` and `other`.")
    "Add --no-header, or --weight-column 'net amount'; see --seed and `other`."
    """
    return _KEYWORD.sub(_flag, message)


def _flag(match: re.Match[str]) -> str:
    if (option := _options().get(match[1])) is None:
        return match[0]
    flag = max(option.opts, key=len)
    if match[2] == "False" and option.secondary_opts:
        return option.secondary_opts[0]
    return (
        flag
        if match[2] is None or option.is_flag
        else f"{flag} {shlex.quote(match[2] if match[2] == 'inf' else str(literal_eval(match[2])))}"
    )


@cache
def _options() -> dict[str | None, click.Option]:
    commands = (import_module(f"nodelabel.cli.{name}").command for name in COMMANDS)
    return {option.name: option for command in commands for option in _options_of(command)}


def _options_of(command: click.Command) -> Iterator[click.Option]:
    yield from (parameter for parameter in command.params if isinstance(parameter, click.Option))
    for subcommand in getattr(command, "commands", {}).values():
        yield from _options_of(subcommand)
