"""Numbers and users' text, as a page shows them."""

import json
import math
import re
import statistics
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from nodelabel.io.terminal import printable

LONGEST_TEXT = 240
_ABSOLUTE_FOLDER = re.compile(r"""(?<![^\s('"])(?:~\w*|\.\.?|[A-Za-z]:)?[/\\](?=\S)(?:(?:(?!: ).)*[/\\])?""")
_QUOTED = re.compile(r"((?<![^\s(])'[^']*'(?!\w))")
_QUOTED_FILE = re.compile(r"'(?:~|[A-Za-z]:)?[/\\].*\.\w+'")
_FOLDER_OF_A_FILE = re.compile(r"""[^\s('"]+[/\\](?=[^/\\]+\.[A-Za-z]\w*\b)""")


def shown(text: str, longest: int = LONGEST_TEXT) -> str:
    """Without control characters, and cut to a length.

    >>> shown("a long name", 7)
    'a long…'
    """
    return printable(text if len(text) <= longest else text[: longest - 1] + "…")


def percent(share: float | None, decimals: int = 0) -> str:
    """Rounding never claims certainty.

    >>> percent(0.998), percent(1), percent(0.001)
    ('>99%', '100%', '<1%')
    """
    if share is None or share != share:
        return ""
    step = 10.0 ** (-2 - decimals)
    sign = ">" if 1 - step / 2 <= share < 1 else "<" if 0 < share <= step / 2 else ""
    return f"{sign}{min(max(share, step), 1 - step) if sign else share:z.{decimals}%}"


def cells(values: Sequence[Any]) -> list[str]:
    """One column. Its numbers all get the decimals that a middling one needs, so that they line up.

    >>> cells([0.5, 2.0, None, 12.345]), cells([1.0, 2500.0])
    (['0.50', '2.00', '', '12.35'], ['1', '2,500'])
    """
    sizes = [abs(value) for value in values if isinstance(value, float) and math.isfinite(value) and value]
    whole = all(size.is_integer() for size in sizes)
    decimals = 0 if whole else min(max(2 - math.floor(math.log10(statistics.median(sizes))), 0), 9)
    return [
        f"{value:z,.{decimals}f}" if type(value) in (int, float) else "" if value is None else shown(str(value))
        for value in values
    ]


def to_json(value: object) -> str:
    """Without "<", nothing in it can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def size_as_json(value: object) -> int:
    return len(to_json(value).encode(errors="replace"))


def file_name(path: str) -> str:
    r"""
    >>> file_name("/home/ann/mail/"), file_name(r"C:\cases\edges.csv")
    ('mail', 'edges.csv')
    """
    return shown(PureWindowsPath(path).name or "a folder")


def without_folders(sentence: str) -> str:
    """A page is sent to others, so a path in a note keeps only its last part.

    >>> without_folders("Nodes without a row in /home/ann/Project X/staff.csv: 3. The label 'n/a' was read as empty.")
    "Nodes without a row in staff.csv: 3. The label 'n/a' was read as empty."
    """
    parts = _QUOTED.split(sentence)  # ids and classes stand in quotes, and may have slashes of their own
    kept = (part if at % 2 and not _QUOTED_FILE.match(part) else _last_parts(part) for at, part in enumerate(parts))
    return printable("".join(kept))


def _last_parts(sentence: str) -> str:
    sentence = _ABSOLUTE_FOLDER.sub("", sentence)
    # Only the disk can tell where a relative path with spaces begins.
    for end in reversed([found.end() for found in re.finditer(r"[/\\]", sentence)]):
        starts = (found.start() for found in re.finditer(r"""(?<![^\s('"])\S""", sentence[:end]))
        start = next((start for start in starts if _is_folder(sentence[start:end])), None)
        if start is not None and sentence[start:end].strip("/\\"):
            return _last_parts(sentence[:start] + sentence[end:])
    return _FOLDER_OF_A_FILE.sub("", sentence)


def _is_folder(text: str) -> bool:
    try:
        return Path(text).is_dir()
    except OSError:  # too long to be a name
        return False
