"""The `nodelabel` command: finds the subcommand, and turns failures into one message."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from nodelabel.cli.options import COMMANDS
from nodelabel.cli.spelling import with_flags
from nodelabel.core.errors import NodelabelError
from nodelabel.io.terminal import printable


class _Commands(click.Group):
    """Each subcommand is the `command` of the module with its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"nodelabel.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="nodelabel")
def cli() -> None:
    """Predict the missing labels of a network's nodes, and know how far to trust each answer."""


def main(arguments: list[str] | None = None) -> None:
    from nodelabel.cli.progress import progress_bars

    # A polite kill unwinds like Ctrl-C, so that temporary files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):  # a console may lack some letters of the user's ids
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with progress_bars():
            cli.main(arguments, "nodelabel", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("Interrupted. Earlier output is intact.", 130)
    except NodelabelError as error:
        _fail(str(error), 2)
    except MemoryError:
        _fail(
            "Out of memory. Earlier output is intact. vote and harmonic need less, and wta-mst --stream the least.", 1
        )
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 2)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {printable(with_flags(message))}", err=True)
    sys.exit(status)
