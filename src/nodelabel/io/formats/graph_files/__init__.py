"""Graph files in and out. A format's module is imported only once such a file is met."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from importlib import import_module
from pathlib import Path

from nodelabel.core.progress import progress
from nodelabel.io.formats.graph_files.parts import GraphFile
from nodelabel.io.formats.graph_files.writing import is_graph_output, write_graph_file
from nodelabel.io.formats.text import decode, read_bytes

__all__ = ["GraphFile", "is_graph_output", "read_graph_file", "write_graph_file"]

HEAD_BYTES = 1 << 14
_SIGNATURES = {
    "graphml": rb"(?s)\A\s*(?=<).*?<(\w+:)?graphml[\s>]",
    "gexf": rb"(?s)\A\s*(?=<).*?<(\w+:)?gexf[\s>]",
    "matrix_market": rb"(?i)\A\s*%+ ?MatrixMarket\b",
    "pajek": rb"(?im)^[ \t]*\*vertices[ \t]+\d",
    "gml": rb'(?m)(^|")[ \t]*graph\s*\[\s',
}
_SUFFIXES = {".graphml": "graphml", ".graphmlz": "graphml", ".gexf": "gexf", ".gml": "gml"}


def read_graph_file(path: str | os.PathLike[str], weight: str | None = None) -> GraphFile | None:
    """Read GraphML, GEXF, GML, Pajek or Matrix Market, gzipped or not. None if the file is none of these.

    `weight` is the edge attribute that the user named, or "none".
    """
    module = _format_of(Path(path))
    if module is None:
        return None
    with progress(f"Reading {Path(path).name}"):
        data = read_bytes(path)
        text = data.decode() if data.isascii() else decode(data)
        del data
        text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        return import_module(f"{__name__}.{module}").read(str(path), text, weight)


def _format_of(path: Path) -> str | None:
    head = _head(path).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\r", b"\n")  # all is ASCII here
    by_content = (module for module, signature in _SIGNATURES.items() if re.search(signature, head))
    return next(by_content, _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix))


def _head(path: Path) -> bytes:
    """Nothing for a pipe, which can be read only once, or for a bad file, which the reader will report."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file).read(HEAD_BYTES)
    except (OSError, EOFError, zlib.error):
        return b""
