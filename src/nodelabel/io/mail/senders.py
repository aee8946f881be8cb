"""The people behind senders that a list has rewritten or an archive has masked."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from nodelabel.io.addresses import LOSSY_ADDRESS, name_words
from nodelabel.io.mail.headers import Message
from nodelabel.io.mail.lists import VIA
from nodelabel.io.mail.marks import readable

MOST_NAMES_COMPARED = 50  # behind one mask; past this, only equal names are one person
_WRAPPED = re.compile(r"([^@=]+)=(?:40([^@=]+)@dmarc\..+|([^@=]+\.[a-z]+)@(?:.+\.)?groups\.io)|(.+@.+\..+)\.invalid")
_MASK = re.compile(r"\.\.\.|…|\*|[@.]x{3,}|^x{3,}@|[@.\[ ](?:hidden|removed|redacted|protected)\b|^\[hidden")


def unwrapped(address: str) -> str:
    """The address inside one that a list has made to pass DMARC.

    >>> unwrapped("ann=40x.org@dmarc.ietf.org"), unwrapped("ann=x.org@groups.io"), unwrapped("ann@x.org.invalid")
    ('ann@x.org', 'ann@x.org', 'ann@x.org')
    """
    if not (found := _WRAPPED.fullmatch(address)):
        return address
    return found[4] or f"{found[1]}@{found[2] or found[3]}"


def author_behind_list(message: Message, lists: set[str], display_names: dict[str, str]) -> str:
    """The writer of a message whose From has a list's address. Empty where the list itself wrote it."""
    shown = readable(message.name)
    name = via[1] if (via := VIA.match(shown)) else shown
    words = name_words(name)
    # Mailman moves the writer to Cc where Reply-To must be the list.
    copied = [address for address in message.copied if words and name_words(display_names.get(address, "")) == words]
    if author := next((address for address in (*message.authors, *copied) if address not in lists), ""):
        if name:
            display_names.setdefault(author, name)
        return unwrapped(author)
    if not via and (not words or "@" in name or set(name_words(message.sender.partition("@")[0])) <= set(words)):
        return ""
    display_names[author := f"{name} via {message.sender}"] = name
    return author


def is_masked(address: str) -> bool:
    return bool(_MASK.search(address) or LOSSY_ADDRESS.search(address))


def people_behind_masks(messages: Sequence[Message], masked: set[str]) -> dict[tuple[str, str], str]:
    """An id for each (address, display name) whose masked address several people share."""
    names = defaultdict(set)
    for message in messages:
        if message.sender in masked:
            names[message.sender].add(message.name)
    ids: dict[tuple[str, str], str] = {}
    for address, written in names.items():
        person_of = _people(written - {""}, is_nearly_whole=bool(LOSSY_ADDRESS.search(address)))
        if len(set(person_of.values())) > 1:
            ids |= {(address, name): f"{person} <{address}>" for name, person in person_of.items()}
    return ids


def _people(names: Iterable[str], is_nearly_whole: bool) -> Mapping[str, str]:
    """Each display name, to the fullest one of its bearer. Where little is masked, a word in common is enough."""
    words = {name: frozenset(name_words(readable(name))) for name in names}
    people: dict[frozenset[str], str] = {}
    person_of = {}
    for name in sorted(words, key=lambda name: (-len(words[name]), "," in name, name)):
        own = words[name]
        rivals = people if len(words) <= MOST_NAMES_COMPARED else ()
        fitting = [other for other in rivals if (own & other if is_nearly_whole else own <= other)]
        person_of[name] = people.setdefault(fitting[0] if len(fitting) == 1 else own, readable(name))
    return person_of
