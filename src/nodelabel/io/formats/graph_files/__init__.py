"""Graph files in and out. A format's module is imported only once such a file is met."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from nodelabel.core.progress import progress
from nodelabel.io.formats.graph_files.parts import GraphFile
from nodelabel.io.formats.graph_files.writing import is_graph_output, write_graph_file
from nodelabel.io.formats.text import decode_file, read_bytes, read_head, suffix_of

__all__ = ["GraphFile", "graph_format", "is_graph_output", "read_graph_file", "write_graph_file"]

_SIGNATURES = {
    "graphml": rb"(?s)\A\s*(?=<).*?<(\w+:)?graphml[\s>]",
    "gexf": rb"(?s)\A\s*(?=<).*?<(\w+:)?gexf[\s>]",
    "matrix_market": rb"(?i)\A\s*%+ ?MatrixMarket\b",
    "pajek": rb"(?im)^[ \t]*\*vertices[ \t]+\d",
    "gml": rb'(?m)(^|")[ \t]*graph\s*\[\s',
    "ucinet": rb"(?i)\A\s*dl[\s,]+(n[rcm]?[\s=,]+\d|format\b)",
    "node_link": rb'(?s)\A\s*\{.*?"(nodes|links|edges)"\s*:\s*[\[{]',
    "networkx_lists": rb"\A(\s*#[^\n]*+)*+\s*[^\s,;{\[]+[ \t,;][^\s,;]+[ \t,;]\{('[^\n]*)?\}[ \t]*(\n|\Z)",
}
_SUFFIXES = {
    ".graphml": "graphml",
    ".graphmlz": "graphml",
    ".gexf": "gexf",
    ".gml": "gml",
    ".sif": "sif",
    ".adjlist": "networkx_lists",
    ".cyjs": "node_link",
}
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")


def read_graph_file(
    path: str | os.PathLike[str], weight: str | None = None, encoding: str | None = None, *, by_suffix: bool = True
) -> GraphFile | None:
    """Read a file in a format that is made for graphs. None if it is in no such format.

    `weight` is the edge attribute that the user named, or "none". An XML declaration overrides `encoding`.
    Some formats have no mark but their suffix, which counts only with `by_suffix`.
    """
    module = graph_format(Path(path), by_suffix)
    if module is None:
        return None
    with progress(f"Reading {Path(path).name}"):
        data = read_bytes(path)
        text, read_as = decode_file(str(path), data, _encoding_of(data, encoding))
        del data
        text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        graph = import_module(f"{__name__}.{module}").read(str(path), text, weight)
    return graph and replace(graph, encoding=read_as)


def _encoding_of(data: bytes, chosen: str | None) -> str | None:
    """A declaration of UTF-8 is no proof, since it stays when an editor saves the file in another encoding."""
    if not (declared := _DECLARED.match(data)):
        return chosen
    return None if declared[1].lower().startswith(b"utf") else declared[1].decode()


def graph_format(path: Path, by_suffix: bool) -> str | None:
    head = read_head(path).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\r", b"\n")  # all is ASCII
    by_content = (module for module, signature in _SIGNATURES.items() if re.search(signature, head))
    return next(by_content, _SUFFIXES.get(suffix_of(path)) if by_suffix else None)
