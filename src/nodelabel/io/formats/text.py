"""Files to bytes, and bytes to text."""

import bz2
import codecs
import errno
import gzip
import lzma
import mmap
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from nodelabel.core.errors import InputError

Content = bytes | mmap.mmap
LARGE = 16 * 2**20
MOST_BYTES = 16 * 2**30
MOST_EXPANSION = 400  # real tables and mail shrink 3 to 30 times; gzip can reach 1,000
_ALWAYS_ALLOWED = 256 * 2**20
HEAD_BYTES = 1 << 14
PIECE_BYTES, LONGEST_LINE = 32 * 2**20, 256 * 2**20
MOST_LINES_IN_A_CELL = 1000
STANDARD_INPUT = "-"
_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\0": lzma}
_DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Any bytes are Latin-1, so the library never goes on to a detector that happens to be installed.
_USUAL_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_NAME_IT = "Name the right one with `encoding`, such as shift_jis, gbk or windows-1250, or save the file as UTF-8."


def check_expansion(name: object, packed: int, unpacked: int) -> None:
    if unpacked > min(MOST_BYTES, max(_ALWAYS_ALLOWED, MOST_EXPANSION * packed)):
        raise InputError(
            f"{name} expands past the limit of {MOST_EXPANSION} times its size or {MOST_BYTES >> 30} GB. "
            "Unpack it and check what it holds."
        )


def suffix_of(path: str | os.PathLike[str]) -> str:
    """In lower case, and apart from that of a packer.

    >>> suffix_of("Edges.CSV.gz")
    '.csv'
    """
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", Path(path).name.lower())).suffix


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzip, bzip2 or xz."""
    return map_bytes(path)[:]


def map_bytes(path: str | os.PathLike[str]) -> Content:
    """As `read_bytes`, but a large plain file is mapped into memory instead of copied."""
    with _reading(path):
        if os.fspath(path) == STANDARD_INPUT:
            return _standard_input(sys.stdin.buffer) if sys.stdin else b""
        size = Path(path).stat().st_size
        if size > MOST_BYTES:
            raise InputError(
                f"{path} is larger than the limit of {MOST_BYTES >> 30} GB. Split or filter it first. "
                "The methods wta-mst and gpa-mst can `stream` a table of edges of any size."
            )
        with Path(path).open("rb") as file:
            return _content(file, path, size)


def read_in_pieces(path: Path) -> Iterator[bytes]:
    """As `read_bytes`, of any size. Each piece ends where a row of a text table does."""
    with _reading(path), nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else path.open("rb") as file:
        stream = _unpacking(file)
        piece = stream.read(PIECE_BYTES)
        while more := stream.read(PIECE_BYTES):
            if end := _end_of_last_row(piece):
                yield piece[:end]
            elif len(piece) > LONGEST_LINE:
                raise InputError(f"{path} has a line of more than {LONGEST_LINE >> 20} MB. Check that it is a table.")
            piece = piece[end:] + more
        yield piece


def _end_of_last_row(piece: bytes) -> int:
    """A line break inside quotes ends no row. Where all seem to be inside, a lone quote is an ordinary sign."""
    line_end = b"\n" if b"\n" in piece else b"\r"
    end = last = piece.rfind(line_end, 0, -1) + 1
    quotes = piece.count(b'"', 0, end) if b'"' in piece else 0
    for _ in range(MOST_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end
        end, later = piece.rfind(line_end, 0, end - 1) + 1, end
        quotes -= piece.count(b'"', end, later)
    return last


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except _DAMAGED:
        raise InputError(f"{name_of(path)} is a damaged or cut-off packed file. Copy or download it again.") from None
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise MemoryError from None
        raise InputError(f"{path} cannot be read: {error.strerror or error}. Check the path.") from None


def name_of(path: str | os.PathLike[str]) -> str:
    return "standard input" if os.fspath(path) == STANDARD_INPUT else str(path)


@cache
def _standard_input(stream: IO[bytes]) -> Content:
    """Kept, since it can be read only once."""
    return _content(stream, "standard input", 0)


def _content(file: IO[bytes], name: object, size: int) -> Content:
    if (stream := _unpacking(file)) is file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size > LARGE else file.read()
    pieces, unpacked = [], 0
    while piece := stream.read(2**24):
        pieces.append(piece)
        unpacked += len(piece)
        check_expansion(name, size or MOST_BYTES, unpacked)  # a pipe has no size
    return b"".join(pieces)


def _unpacking(file: Any) -> IO[bytes]:
    start = file.peek(10) if hasattr(file, "peek") else b""
    return next((packer.open(file) for magic, packer in _PACKERS.items() if re.match(magic, start)), file)


def read_head(path: Path) -> bytes:
    """The first bytes. Nothing for a pipe, which can be read only once, or for a bad file, which a reader reports."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return _unpacking(file).read(HEAD_BYTES)
    except (OSError, *_DAMAGED):
        return b""


def decode(data: bytes) -> str:
    """By its byte order mark, as UTF-8, or else one letter for each byte."""
    return _decoded(data)[0]


def _decoded(data: bytes) -> tuple[str, str]:
    from bs4 import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=_USUAL_ENCODINGS)
    return read.unicode_markup or "", read.original_encoding or "utf-8"


def decode_file(name: str, data: bytes, encoding: str | None, lines_before: int = 0) -> tuple[str, str | None]:
    """The text of a user's file, and the name of its encoding unless that is UTF-8. No byte is ever lost.

    >>> decode_file("names", "Zoë".encode("cp1252"), None), decode_file("names", "Łoś".encode("cp1250"), "cp1250")
    (('Zoë', 'windows-1252'), ('Łoś', 'cp1250'))
    """
    if encoding and not data.startswith(_MARKS):
        try:
            return data.decode(encoding), None if codecs.lookup(encoding).name.startswith("utf-8") else encoding
        except UnicodeDecodeError as error:
            row = lines_before + data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{name}, row {row}: this is not in the encoding {encoding}. {_NAME_IT}") from None
        except (LookupError, ValueError):
            raise InputError(f"{name}: there is no text encoding called {encoding!r}. {_NAME_IT}") from None
    text, found = (data.decode(), "utf-8") if data.isascii() else _decoded(data)
    if found == "latin-1":
        raise InputError(f"{name} is in another encoding than UTF-8 or Windows-1252. {_NAME_IT}")
    return text, None if found == "utf-8" else found


def arrow_reader(data: Content, start: int = 0) -> pa.BufferReader:
    """Small content is copied: an Arrow thread that holds a Python object as Python exits aborts the process."""
    if len(data) > LARGE:
        return pa.BufferReader(pa.py_buffer(data)[start:])
    copy = pa.BufferOutputStream()
    copy.write(data[start:])
    return pa.BufferReader(copy.getvalue())
