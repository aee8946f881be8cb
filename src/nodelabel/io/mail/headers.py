"""The few header fields of a message that say who wrote to whom, when, and by what way."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from nodelabel.io.addresses import parse_addresses
from nodelabel.io.formats.text import decode
from nodelabel.io.mail.marks import MARKING_FIELDS, mark_of_header

ANCESTORS_KEPT = 4
LONGEST_REMEMBERED = 300  # letters in a list of addresses
_USUAL_FIELDS = "from", "to", "cc", "bcc", "date", "subject", "message-id", "in-reply-to", "references"
_AUTHOR_FIELDS = "x-original-from", "x-original-sender", "x-mailfrom", "reply-to"  # the surest first
_LIST_FIELDS = "list-post", "x-beenthere", "x-mailing-list", "mailing-list", "list-id", "sender"
_NAMES = *_USUAL_FIELDS, *_AUTHOR_FIELDS, *_LIST_FIELDS, *sorted(MARKING_FIELDS)
# Unlike the standard library's parser, this goes on past a damaged line, and skips the fields that are not needed.
_WANTED = re.compile(
    rf"\n({'|'.join(_NAMES)})[ \t]*+:[ \t]*+"
    r"([^\n]*+(?:\n[ \t][^\n]*+|\n(?:[^\n:@]*+@[^\n:]*+|_++\r?)(?=\n|\Z))*+)",  # some lines go on without indenting
    re.I | re.ASCII,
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
    found = _WANTED.findall("\n" + header.decode("latin-1"))
    if not header.isascii():  # each field may have an encoding of its own
        found = [(name, value if value.isascii() else decode(value.encode("latin-1"))) for name, value in found]
    fields = {name.lower(): value for name, value in reversed(found)}  # the first of each name
    field = fields.get
    sender, own_name = _sender(field("from", ""), field("sender", ""))
    if own_name:
        display_names[sender] = own_name
    to: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()
    for name, value in found:
        if len(name) < 4:  # To, Cc or Bcc, each of which may come several times
            addresses, named = (_remembered if len(value) < LONGEST_REMEMBERED else _recipients)(value)
            if name[0] in "Tt":
                to += addresses
            else:
                copied += addresses
            for address, shown in named:
                display_names.setdefault(address, shown)
    subject = " ".join(field("subject", "").split())
    is_plain = _RARER_FIELDS.isdisjoint(fields)
    return Message(
        sender,
        own_name,
        to,
        copied,
        " ".join(field("date", "").split()),
        subject,
        _ids(field("message-id", ""))[0],
        _answers(field("in-reply-to", ""), field("references", "")),
        mark or mark_of_header(fields, subject),
        () if is_plain else _lists(*[field(name, "") for name in _LIST_FIELDS]),
        () if is_plain else _authors(sender, *[field(name, "") for name in _AUTHOR_FIELDS]),
    )


def _people(value: str) -> list[Person]:
    return parse_addresses(" ".join(value.split())) if value else []


def _recipients(value: str) -> tuple[tuple[str, ...], list[Person]]:
    """All the addresses, and those that have a name."""
    people = _people(value)
    return tuple([address for address, _ in people]), [person for person in people if person[1]]


_remembered = lru_cache(1 << 15)(_recipients)  # the same few people write and get most of the mail


@lru_cache(1 << 14)
def _sender(author: str, agent: str) -> Person:
    people = _people(author) or _people(agent) or [("", "")]
    return next((person for person in people if "@" in person[0]), people[0])


@lru_cache(1 << 14)
def _authors(sender: str, *values: str) -> tuple[str, ...]:
    return tuple(address for value in values for address, _ in _people(value) if address != sender)


def _ids(value: str) -> list[str]:
    return _IN_BRACKETS.findall(value) or [value.strip()]


def _answers(in_reply_to: str, references: str) -> tuple[str, ...]:
    if not (in_reply_to or references):
        return ()
    ids = [*_ids(in_reply_to)[:1], *_ids(references)[: -ANCESTORS_KEPT - 1 : -1], *_ids(in_reply_to)[1:2]]
    return tuple(dict.fromkeys(filter(None, ids)))


@lru_cache(1 << 10)
def _lists(*values: str) -> tuple[str, ...]:
    """From the fields of RFC 2369 and 2919, and those of Mailman, ezmlm, Majordomo and Google Groups."""
    *naming, list_id, sender = (value[:LONGEST_REMEMBERED].strip().lower() for value in values)
    found = [address[1] for value in naming if (address := _LIST_ADDRESS.search(value))]
    if server := _LIST_SERVER.search(sender):
        found.append("".join(filter(None, server.groups())))
    return tuple(dict.fromkeys(filter(None, [*found, _ids(list_id)[-1]])))
