"""HTML reports and plots."""

import os
from pathlib import Path

from nodelabel.core.errors import InputError


def check_report_name(path: str | os.PathLike[str]) -> None:
    """A slip such as `--report labels.csv` must not overwrite that file."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is a web page, so end its name with .html. A browser can print it to PDF.")
