"""The few header fields of a message that say who wrote to whom, and when."""

from __future__ import annotations

import re
from typing import NamedTuple

from nodelabel.io.addresses import parse_addresses
from nodelabel.io.formats.text import decode

# Unlike the standard library's parser, this goes on past a damaged line, and skips the fields that are not needed.
_WANTED = re.compile(
    rb"\n(from|sender|to|cc|bcc|date|subject|message-id|in-reply-to)[ \t]*+:"
    rb"([^\n]*+(?:\n[ \t][^\n]*+|\n(?:[^\n:@]*+@[^\n:]*+|_++\r?)(?=\n|\Z))*+)",  # some lines go on without indenting
    re.I,
)
_MESSAGE_ID = re.compile(r"<([^<>]*+)>")


class Message(NamedTuple):
    sender: str  # empty if there is none
    to: tuple[str, ...]
    copied: tuple[str, ...]
    date: str
    subject: str
    id: str
    reply_to: str


def read_header(header: bytes, display_names: dict[str, str]) -> Message:
    """Also add to `display_names` the name that goes with each address, the sender's own choice first."""
    fields: dict[bytes, list[str]] = {}
    for name, value in _WANTED.findall(b"\n" + header):
        text = value.decode() if value.isascii() else decode(value)
        fields.setdefault(name.lower(), []).append(" ".join(text.split()))

    def people(*names: bytes) -> list[tuple[str, str]]:
        return [person for name in names for value in fields.get(name, ()) for person in parse_addresses(value)]

    def first(name: bytes) -> str:
        return fields.get(name, [""])[0]

    authors, to, copied = people(b"from") or people(b"sender"), people(b"to"), people(b"cc", b"bcc")
    sender, own_name = next((person for person in authors if "@" in person[0]), authors[0] if authors else ("", ""))
    if own_name:
        display_names[sender] = own_name
    for address, name in to + copied:
        if name:
            display_names.setdefault(address, name)
    return Message(
        sender,
        tuple(address for address, _ in to),
        tuple(address for address, _ in copied),
        first(b"date"),
        first(b"subject"),
        _message_id(first(b"message-id")),
        _message_id(first(b"in-reply-to")),
    )


def _message_id(value: str) -> str:
    found = _MESSAGE_ID.search(value)
    return found[1] if found else value
