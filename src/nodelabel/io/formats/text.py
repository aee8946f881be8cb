"""Files to bytes, and bytes to text."""

import errno
import gzip
import mmap
import os
import zlib
from pathlib import Path

import pyarrow as pa

from nodelabel.core.errors import InputError

Content = bytes | mmap.mmap
LARGE = 16 * 2**20
MOST_BYTES = 16 * 2**30
MOST_EXPANSION = 400  # real tables and mail shrink 3 to 30 times; gzip can reach 1,000
_ALWAYS_ALLOWED = 256 * 2**20
_GZIP_MAGIC = b"\x1f\x8b"


def check_expansion(name: object, packed: int, unpacked: int) -> None:
    if unpacked > min(MOST_BYTES, max(_ALWAYS_ALLOWED, MOST_EXPANSION * packed)):
        raise InputError(
            f"{name} expands past the limit of {MOST_EXPANSION} times its size or {MOST_BYTES >> 30} GB. "
            "Unpack it and check what it holds."
        )


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzip."""
    return map_bytes(path)[:]


def map_bytes(path: str | os.PathLike[str]) -> Content:
    """As `read_bytes`, but a large plain file is mapped into memory instead of copied."""
    try:
        size = Path(path).stat().st_size
        if size > MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_BYTES >> 30} GB. Split or filter it first.")
        with Path(path).open("rb") as file:
            if not file.peek(2).startswith(_GZIP_MAGIC):
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size > LARGE else file.read()
            pieces, unpacked = [], 0
            with gzip.open(file) as stream:
                while piece := stream.read(2**24):
                    pieces.append(piece)
                    unpacked += len(piece)
                    check_expansion(path, size or MOST_BYTES, unpacked)  # a pipe has no size
            return b"".join(pieces)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path} is a damaged or cut-off gzip file. Copy or download it again.") from None
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise MemoryError from None
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def decode(data: bytes) -> str:
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def arrow_reader(data: Content, start: int = 0) -> pa.BufferReader:
    """Small content is copied: an Arrow thread that holds a Python object as Python exits aborts the process."""
    if len(data) > LARGE:
        return pa.BufferReader(pa.py_buffer(data)[start:])
    copy = pa.BufferOutputStream()
    copy.write(data[start:])
    return pa.BufferReader(copy.getvalue())
