"""Paths as users type them."""

import os
from pathlib import Path

from nodelabel.core.errors import InputError


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise on a file named `~old.csv`."""
    if "\0" in os.fspath(path):
        raise InputError(f"The path {os.fspath(path)!r} holds a NUL character, which no file name can. Correct it.")
    return Path(os.path.expanduser(path))  # noqa: PTH111
