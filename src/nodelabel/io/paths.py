"""Paths as users type them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` would raise on a file named `~old.csv`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
