"""Writing several tables into a folder in which the user may keep files of the same names."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.io.formats.output import atomic_path, write_delimited

RECEIPT = ".nodelabel-written.json"  # the checksum of each file as it was written


def refuse_to_replace(folder: Path, names: Iterable[str]) -> None:
    """Refuse if one of these files exists, and is not just as `write_folder` left it."""
    written = _checksums(folder)
    if foreign := [name for name in names if (folder / name).is_file() and _sha256(folder / name) != written.get(name)]:
        raise InputError(
            f"{folder} holds {examples(foreign, 10)}, which nodelabel did not write or which has changed since. "
            "Choose another folder, or replace what is there with `overwrite=True`."
        )


def write_folder(folder: Path, tables: Mapping[str, pa.Table], *, overwrite: bool = False) -> list[str]:
    """Write each table as CSV, and return notes for the user. None is replaced until all are whole."""
    if not overwrite:
        refuse_to_replace(folder, tables)
    folder.mkdir(parents=True, exist_ok=True)
    notes, written = [], _checksums(folder)
    with ExitStack() as finished:
        receipt = finished.enter_context(atomic_path(folder / RECEIPT))
        for name, table in tables.items():
            partial = finished.enter_context(atomic_path(folder / name))
            with partial.open("wb") as file:
                notes += write_delimited(table, file)
            if partial.is_file():  # and no pipe or device
                written[name] = _sha256(partial)
        receipt.write_text(json.dumps({"version": 1, "sha256": written}))
    return list(dict.fromkeys(notes))


def _checksums(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / RECEIPT).read_bytes())["sha256"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
