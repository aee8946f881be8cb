"""Raw mail to Transactions. Only headers are read."""

import codecs
import gzip
import os
import re
import zlib

from nodelabel.io.paths import user_path

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
OUTLOOK_SUFFIXES = (".pst", ".ost", ".msg", ".olm")
SNIFF_BYTES = 1 << 16

FIELD = rb"[A-Za-z][\w.-]*+[ \t]*+:"
MBOX_START = re.compile(rb"From (?! *:)[^\n]*+\n(?=>?From |" + FIELD + rb")")
_MESSAGE_START = re.compile(rb"(?:\d++ *+\r?\n)?(?=" + FIELD + rb")")  # Apple Mail puts a length first
_SENDER = re.compile(rb"^from[ \t]*:", re.I | re.M)
USUAL_FIELD = re.compile(rb"^(?:to|cc|date|subject|message-id|received)[ \t]*:", re.I | re.M)
HEADER_END = re.compile(rb"\n\r?\n")


def is_mail(path: object) -> bool:
    """Whether this is a folder, an archive of files, an mbox or a single message."""
    if not isinstance(path, str | os.PathLike):
        return False
    path = user_path(path)
    if not path.is_file():  # looking into a pipe would use it up
        return path.is_dir()
    if path.name.lower().endswith((*ARCHIVE_SUFFIXES, *OUTLOOK_SUFFIXES, ".eml", ".mbox", ".mbox.gz")):
        return True
    try:
        with path.open("rb") as file:
            head = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file).read(SNIFF_BYTES)
    except (OSError, EOFError, zlib.error):
        return False
    return starts_mail(without_lead(head))


def without_lead(head: bytes) -> bytes:
    return head.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")


def starts_mail(head: bytes) -> bool:
    if not (MBOX_START.match(head) or _MESSAGE_START.match(head)):
        return False
    header = HEADER_END.split(head, 1)[0]
    if head.startswith(b"From ") and b"\nX-IMAP" in header:  # a folder's own first message
        return True
    return bool(_SENDER.search(header) and USUAL_FIELD.search(header))
