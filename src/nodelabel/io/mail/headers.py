"""The few header fields of a message that say who wrote to whom, when, and by what way."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from nodelabel.io.addresses import parse_addresses
from nodelabel.io.formats.text import decode
from nodelabel.io.mail.marks import MARKING_FIELDS, mark_of_header

ANCESTORS_KEPT = 4
_USUAL_FIELDS = b"from", b"sender", b"to", b"cc", b"bcc", b"date", b"subject", b"message-id"
_THREAD_FIELDS = b"in-reply-to", b"references"
_AUTHOR_FIELDS = b"x-original-from", b"x-original-sender", b"x-mailfrom", b"reply-to"  # the surest first
_LIST_FIELDS = b"list-post", b"x-beenthere", b"x-mailing-list", b"mailing-list", b"list-id", b"sender"
_NAMES = dict.fromkeys([*_USUAL_FIELDS, *_THREAD_FIELDS, *_AUTHOR_FIELDS, *_LIST_FIELDS, *sorted(MARKING_FIELDS)])
# Unlike the standard library's parser, this goes on past a damaged line, and skips the fields that are not needed.
_WANTED = re.compile(
    rb"\n(" + b"|".join(_NAMES) + rb")[ \t]*+:"
    rb"([^\n]*+(?:\n[ \t][^\n]*+|\n(?:[^\n:@]*+@[^\n:]*+|_++\r?)(?=\n|\Z))*+)",  # some lines go on without indenting
    re.I,
)
_IN_BRACKETS = re.compile(r"<([^<>]*+)>")
_LIST_ADDRESS = re.compile(r"(?:<mailto:|<|list |^)([\w.+=-]++@[\w.-]++)", re.I)
_LIST_SERVER = re.compile(r"owner-([\w.+-]+)(@[\w.-]+)|([\w.-]+?)-(?:bounces|owner)(?:\+[^@]*)?(@[\w.-]+)")
_RARER_FIELDS = frozenset([*_AUTHOR_FIELDS, *_LIST_FIELDS])

Person = tuple[str, str]
"""An address and a display name."""


class Message(NamedTuple):
    sender: str  # empty if there is none
    name: str  # the sender's display name
    to: tuple[str, ...]
    copied: tuple[str, ...]
    date: str
    subject: str
    id: str
    answers: tuple[str, ...]  # the ids of its parent, and then of the messages before that
    mark: str  # one of `marks`, or empty
    lists: tuple[str, ...]  # addresses of the lists that it came through; a List-Id has no @
    authors: tuple[str, ...]  # who wrote it, if a list has put its own address in From


def read_header(header: bytes, display_names: dict[str, str], mark: str = "") -> Message:
    """Also add to `display_names` the name that goes with each address, the sender's own choice first."""
    fields: dict[bytes, list[str]] = {}
    for name, value in _WANTED.findall(b"\n" + header):
        text = value.decode() if value.isascii() else decode(value)
        fields.setdefault(name.lower(), []).append(" ".join(text.split()))

    def people(*names: bytes) -> list[Person]:
        return [person for name in names if name in fields for value in fields[name] for person in _people_in(value)]

    def first(name: bytes) -> str:
        return fields[name][0] if name in fields else ""

    senders, to, copied = people(b"from") or people(b"sender"), people(b"to"), people(b"cc", b"bcc")
    sender, own_name = senders[0] if senders else ("", "")
    if "@" not in sender:
        sender, own_name = next((person for person in senders if "@" in person[0]), (sender, own_name))
    if own_name:
        display_names[sender] = own_name
    for address, name in to + copied:
        if name:
            display_names.setdefault(address, name)
    is_plain, subject = _RARER_FIELDS.isdisjoint(fields), first(b"subject")
    return Message(
        sender,
        own_name,
        tuple([address for address, _ in to]),
        tuple([address for address, _ in copied]),
        first(b"date"),
        subject,
        _ids(first(b"message-id"))[0],
        _answers(first(b"in-reply-to"), first(b"references")),
        mark or mark_of_header(fields, subject),
        () if is_plain else _lists(*(first(name) for name in _LIST_FIELDS)),
        () if is_plain else tuple(address for address, _ in people(*_AUTHOR_FIELDS) if address != sender),
    )


def _people_in(value: str) -> list[Person]:
    return _remembered(value) if len(value) < 300 else parse_addresses(value)


_remembered = lru_cache(1 << 15)(parse_addresses)  # the same few people write most of the mail


def _ids(value: str) -> list[str]:
    return _IN_BRACKETS.findall(value) or [value]


def _answers(in_reply_to: str, references: str) -> tuple[str, ...]:
    if not (in_reply_to or references):
        return ()
    ids = [*_ids(in_reply_to)[:1], *_ids(references)[: -ANCESTORS_KEPT - 1 : -1], *_ids(in_reply_to)[1:2]]
    return tuple(dict.fromkeys(filter(None, ids)))


@lru_cache(1 << 10)
def _lists(*values: str) -> tuple[str, ...]:
    """From the fields of RFC 2369 and 2919, and those of Mailman, ezmlm, Majordomo and Google Groups."""
    *naming, list_id, sender = (value.lower() for value in values)
    found = [address[1] for value in naming if (address := _LIST_ADDRESS.search(value))]
    if server := _LIST_SERVER.search(sender):
        found.append("".join(filter(None, server.groups())))
    return tuple(dict.fromkeys(filter(None, [*found, _ids(list_id)[-1]])))
