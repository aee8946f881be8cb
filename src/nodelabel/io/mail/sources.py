"""Finding the headers in files, folders and archives, in batches that separate processes can read."""

from __future__ import annotations

import gc
import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from nodelabel.core.errors import InputError
from nodelabel.io import mail
from nodelabel.io.formats.text import MOST_EXPANSION
from nodelabel.io.mail.headers import Message, read_header
from nodelabel.io.mail.marks import mark_of_path

BATCH_BYTES = 1 << 25
BATCH_FILES = 2_000
CHUNK_BYTES = 1 << 22
LONGEST_HEADER = 1 << 24  # about 300,000 recipients
_LONGEST_SEPARATOR = 2_000
_LONGEST_SKIP = 1 << 25
_ALWAYS_ALLOWED = 1 << 28
# Bodies do not always escape "From ", so a separator must also have a time or "-", and a header field must follow.
_FROM_LINE = rb"From (?:[^\n]{0,998}\d:\d\d[^\n]{0,99}|\S*+[ \r]*+)\n(?=>?From |" + mail.FIELD + rb")"
_SEPARATOR = re.compile(rb"\n" + _FROM_LINE)
_HEADER_END = re.compile(rb"\n(?:\r?\n|" + _FROM_LINE + rb")")  # an export of headers alone may have no empty lines
_PATCH = re.compile(rb"\n?From [0-9a-f]++ Mon Sep 17 00:00:00 2001")  # as git format-patch begins each
_LENGTH = re.compile(rb"\nContent-[Ll]ength: *+(\d{1,9})\s")
_AFTER_BODY = re.compile(rb"[\r\n]{0,4}(?:(?<=\n)From |\Z)")


class Piece(NamedTuple):
    """The messages of a file that begin in this range of its bytes."""

    path: str
    start: int = 0
    stop: float = float("inf")


@dataclass
class Batch:
    messages: list[Message] = field(default_factory=list)
    display_names: dict[str, str] = field(default_factory=dict)
    other_files: list[str] = field(default_factory=list)

    def __reduce__(self) -> tuple[object, ...]:
        """Columns go between processes in a third of the time that named tuples take."""
        return _batch_of_columns, (list(zip(*self.messages, strict=True)), self.display_names, self.other_files)


def _batch_of_columns(columns: list[tuple[Any, ...]], names: dict[str, str], other_files: list[str]) -> Batch:
    return Batch(list(map(Message._make, zip(*columns, strict=True))), names, other_files)


def plan_batches(path: Path) -> list[list[Piece]]:
    batches: list[list[Piece]] = [[]]
    load = 0
    for file in _files(str(path)) if path.is_dir() else [str(path)]:
        size = os.path.getsize(file)  # noqa: PTH202 (Path objects would double the time to list a large tree)
        if size > BATCH_BYTES and _is_plain_mbox(file):
            batches += [[Piece(file, start, start + BATCH_BYTES)] for start in range(0, size, BATCH_BYTES)]
            batches.append([])
            continue
        if load > BATCH_BYTES or len(batches[-1]) >= BATCH_FILES:
            batches.append([])
            load = 0
        batches[-1].append(Piece(file))
        load += size
    return [batch for batch in batches if batch]


@contextmanager
def without_collection() -> Iterator[None]:
    """Millions of tuples and no cycles: looking for garbage among them would take a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_collection()
def read_batch(pieces: list[Piece], root: str) -> Batch:
    """`root` is the path that the user gave."""
    batch, open_zips = Batch(), os.path.isfile(root)  # noqa: PTH113
    for piece in pieces:
        try:
            for name, stream in _streams(piece.path, open_zips):
                before, mark = len(batch.messages), mark_of_path(name.removeprefix(root))
                for header in _headers(stream, name, piece):
                    batch.messages.append(read_header(header, batch.display_names, mark))
                if len(batch.messages) == before and not piece.start:
                    batch.other_files.append(name)
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile):
            raise InputError(f"{piece.path} is damaged or cut off. Copy or download it again.") from None
        except OSError as error:
            raise InputError(f"{piece.path} cannot be read: {error.strerror or error}. Check it.") from None
    return batch


def _files(folder: str) -> Iterator[str]:
    """Links to folders are not followed. A Maildir's tmp folder holds mail that is still being written."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    maildir = {"cur", "new"} <= {entry.name for entry in entries}
    for entry in entries:
        if entry.is_file():
            yield entry.path
        elif entry.is_dir(follow_symlinks=False) and not (maildir and entry.name == "tmp"):
            yield from _files(entry.path)


def _is_plain_mbox(path: str) -> bool:
    """One in which a message can be found from any place: it neither gives lengths nor is a series of patches."""
    with Path(path).open("rb") as file:
        head = mail.without_lead(file.read(mail.SNIFF_BYTES))
    first = mail.HEADER_END.split(head, 1)[0]
    return bool(mail.MBOX_START.match(head) and not _LENGTH.search(first) and not _PATCH.match(head))


def _streams(path: str, open_zips: bool) -> Iterator[tuple[str, IO[bytes]]]:
    """Archives are read in place: nothing is unpacked to disk. A zip inside a folder is likely an attachment."""
    is_zip = path.lower().endswith(".zip")
    if not path.lower().endswith(mail.ARCHIVE_SUFFIXES) or (is_zip and not open_zips):
        with open(path, "rb") as file:  # noqa: PTH123
            yield path, gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file  # type: ignore[misc]
    elif is_zip:
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if entry.flag_bits & 1:
                    raise InputError(f"{path} has a password. Unpack it, and give the folder.")
                if not entry.is_dir():
                    with zipped.open(entry) as stream:
                        yield f"{path}/{entry.filename}", stream
    else:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield f"{path}/{member.name}", content


def _headers(stream: IO[bytes], name: str, piece: Piece) -> Iterator[bytes]:
    if piece.start:
        stream.seek(piece.start - 1)
        yield from _mbox_headers(stream, name, piece, b"", piece.start)
        return
    read = stream.read(mail.SNIFF_BYTES)
    head = mail.without_lead(read)
    if mail.MBOX_START.match(head):
        # The first separator need not have a time.
        yield from _mbox_headers(stream, name, piece, b"\n" + head, len(read) - len(head), trusted=True)
        return
    while not (end := mail.HEADER_END.search(head)) and mail.USUAL_FIELD.search(head, 0, mail.SNIFF_BYTES):
        if not (more := stream.read(CHUNK_BYTES)):
            break
        head = _within_limit(head + more, name)
    if mail.starts_mail(head):
        yield head[: end.start()] if end else head


def _mbox_headers(
    stream: IO[bytes], name: str, piece: Piece, buffer: bytes, offset: int, trusted: bool = False
) -> Iterator[bytes]:
    """A separator that matches at place p of `buffer` begins at byte `offset` + p of the file."""
    position, ended, holds_patches = 0, False, trusted and bool(_PATCH.match(buffer))
    most = max(_ALWAYS_ALLOWED, MOST_EXPANSION * Path(piece.path).stat().st_size)
    while True:
        found = mail.MBOX_START.match(buffer, 1) if trusted else _SEPARATOR.search(buffer, position)
        begins = found.start() - trusted if found else max(position, len(buffer) - _LONGEST_SEPARATOR)
        if offset + begins >= piece.stop or (ended and not found):
            return
        end = _HEADER_END.search(buffer, found.end()) if found else None
        if found and (end or ended):
            position, trusted = end.start() if end else len(buffer), False
            length = _LENGTH.search(buffer, found.end() - 1, position + 1)
            if holds_patches or not _PATCH.match(buffer, found.start()):  # or else it is quoted in a body
                yield buffer[found.end() : position]
            if length and end and int(length[1]) <= _LONGEST_SKIP:
                # A body with a length may hold anything, but lengths are often wrong: a message must follow.
                stop = end.end() + int(length[1])
                if stop + _LONGEST_SEPARATOR > len(buffer) and not ended:
                    wanted = stop - len(buffer) + CHUNK_BYTES + _LONGEST_SEPARATOR
                    more = stream.read(wanted)
                    buffer, ended = buffer[position:] + more, len(more) < wanted
                    offset, stop, position = offset + position, stop - position, 0
                if stop <= len(buffer) and _AFTER_BODY.match(buffer, stop):
                    position = max(position, stop - 1)
                _check_expansion(name, offset, most)
            continue
        more = stream.read(CHUNK_BYTES)
        buffer, offset, position, ended = _within_limit(buffer[begins:], name) + more, offset + begins, 0, not more
        _check_expansion(name, offset, most)


def _check_expansion(name: str, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{name} expands past the limit of {MOST_EXPANSION} times its size. Unpack and check it.")


def _within_limit(header: bytes, name: str) -> bytes:
    if len(header) > LONGEST_HEADER:
        raise InputError(f"{name} has a header past the limit of {LONGEST_HEADER >> 20} MB. Remove that message.")
    return header
