"""Which addresses are mailing lists, and which are robots."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from nodelabel.io.mail.headers import Message
from nodelabel.io.mail.marks import GENERATED, is_robot, readable

LEAST_SHARE_RELAYED = 1 / 3  # of the replies to an address, for it to be a list although no header says so
VIA = re.compile(r"""["' ]*(.+?)["' ]*(?: \(?via | \(via\b)""")
_SUBJECT_TAG = re.compile(r"(?:\w+: ?)*\[([\w.-]+)\]")
_SERVING = re.compile(
    r"(?:owner-([^@]+)|([^@]+?)[-+](?:bounces|owner|admin|request|help|(?:un)?subscribe)(?:\+[^@]*)?)@"
)


def find_lists(messages: Sequence[Message], by_id: Mapping[str, Message]) -> set[str]:
    """By the list's own headers, by its address in From, or by replies from people whom nobody else had written to."""
    lists = set()
    for message in messages:
        for name in message.lists:
            lists.update([name] if "@" in name else _with_list_id(name, message))
    lists |= _in_place_of_senders(messages)
    return lists | _relaying(messages, by_id, lists)


def _with_list_id(list_id: str, message: Message) -> list[str]:
    """A List-Id is the list's address with a dot for the @, or else starts with the same name."""
    recipients = message.to + message.copied
    exact = [address for address in recipients if address.replace("@", ".") == list_id]
    return exact or [address for address in recipients if address.partition("@")[0] == list_id.partition(".")[0]][:1]


def _in_place_of_senders(messages: Sequence[Message]) -> set[str]:
    """Under DMARC a list sends as "Ann via Dev". An archive may show only her name, and the list's subject tag."""
    lists, names = set(), defaultdict(set)
    for message in messages:
        if ("via" in message.name or "=?" in message.name) and (via := VIA.match(readable(message.name))):
            names[message.sender].add(via[1])
            if message.authors or message.sender in message.to + message.copied:
                lists.add(message.sender)
        elif "[" in message.subject and _tag(message) == message.sender.partition("@")[0]:
            names[message.sender].add(message.name)
    return lists | {address for address, seen in names.items() if len(seen) > 1}


def _relaying(messages: Sequence[Message], by_id: Mapping[str, Message], known: set[str]) -> set[str]:
    """Whoever answers a message that was not addressed to them got it through one of its recipients."""
    senders = {message.sender for message in messages}
    replies: Counter[str] = Counter()
    relayed: Counter[str] = Counter()
    outsiders = defaultdict(set)
    for message in messages:
        if not message.answers or not (parent := by_id.get(message.answers[0])) or parent.sender == message.sender:
            continue
        theirs, ours = {*parent.to, *parent.copied}, {*message.to, *message.copied}
        silent = (theirs & ours) - senders
        replies.update(silent)
        if len(silent) == 1 and message.sender not in theirs and known.isdisjoint(theirs):
            # Someone who had a blind copy and answers everyone looks the same, but writes to the author too.
            [address] = silent
            relayed[address] += 1
            outsiders[address].update([message.sender] if parent.sender in ours else [message.sender, parent.sender])
    return {
        address
        for address, count in relayed.items()
        if len(outsiders[address]) > 1 and count >= LEAST_SHARE_RELAYED * replies[address]
    }


def find_robots(messages: Sequence[Message], addresses: Collection[str], lists: set[str]) -> set[str]:
    """Known by their names, by serving a list, or by sending nothing but generated mail."""
    generating = {message.sender for message in messages if message.mark == GENERATED}
    generating -= {message.sender for message in messages if message.mark != GENERATED}
    list_names = {address.partition("@")[0] for address in lists}
    list_names.update(_tag(message) for message in messages if "[" in message.subject)
    serving = {
        address for address in addresses if (found := _SERVING.match(address)) and (found[1] or found[2]) in list_names
    }
    return ((generating | serving) - lists) | set(filter(is_robot, addresses))


def _tag(message: Message) -> str:
    return found[1].lower() if (found := _SUBJECT_TAG.match(message.subject)) else ""
