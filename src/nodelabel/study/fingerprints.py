"""Digests of all that a stored trial depends on, so that a change to any of it means a new trial."""

from __future__ import annotations

import hashlib
import inspect
import pickle
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from nodelabel.methods.protocol import Predictor
from nodelabel.study.trials import is_built_in


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def of_files(paths: Iterable[Path]) -> str:
    """Of a file, its content. Of a folder of mail, its files' names, sizes and times."""
    parts: list[object] = []
    for path in paths:
        if path.is_dir():
            files = ((file, file.stat()) for file in sorted(path.rglob("*")) if file.is_file())
            parts += [(str(file.relative_to(path)), facts.st_size, facts.st_mtime_ns) for file, facts in files]
        else:
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(*parts)


def of_predictor(predictor: Predictor) -> str | None:
    """Its parameters and our version; for a user's, also the file that defines it. None where these cannot be had."""
    try:
        source = None if is_built_in(predictor) else Path(inspect.getfile(type(predictor))).read_bytes()
        return digest(version("nodelabel"), source, pickle.dumps(predictor, protocol=4))
    except (OSError, TypeError, AttributeError, pickle.PicklingError):
        return None
