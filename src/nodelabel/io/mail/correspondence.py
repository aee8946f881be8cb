"""From messages as their headers have them to mail between people and to lists."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from nodelabel.core.errors import examples
from nodelabel.io.mail.headers import Message
from nodelabel.io.mail.lists import find_lists, find_robots
from nodelabel.io.mail.marks import AUTOMATIC_REPLY, BULK, DELETED, DRAFT, GENERATED, SPAM, readable
from nodelabel.io.mail.senders import author_behind_list, is_masked, people_behind_masks, unwrapped
from nodelabel.io.transactions import DROPPED, LIST_PREFIX

_LEFT_OUT = {
    DRAFT: "drafts_left_out",
    SPAM: "spam_messages_left_out",
    DELETED: "deleted_messages_left_out",
    **dict.fromkeys((AUTOMATIC_REPLY, GENERATED, BULK), "automatic_messages_left_out"),
    DROPPED: "messages_dropped_by_aliases",
}
_COUNTS = (*_LEFT_OUT.values(), "robots", "lists", "rewritten_senders", "masked_senders", "reply_links")


@dataclass
class Correspondence:
    """`places` says which messages are kept. The other lists have an entry for each of those."""

    places: list[int] = field(default_factory=list)
    senders: list[str] = field(default_factory=list)
    to: list[tuple[str, ...]] = field(default_factory=list)
    copied: list[tuple[str, ...]] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class _Addresses:
    """What each address of a mailbox stands for. The user's aliases overrule what the headers suggest."""

    def __init__(
        self, messages: Sequence[Message], names: dict[str, str], aliases: Mapping[str, str], all_mail: bool
    ) -> None:
        self.names = names
        every = {message.sender for message in messages}
        every.update(chain.from_iterable(message.to + message.copied for message in messages))
        vouched = {name for pair in aliases.items() if pair[1] != DROPPED for name in pair}
        self.lists = find_lists(messages, {message.id: message for message in messages}) & every
        self.robots = set() if all_mail else find_robots(messages, every, self.lists) - vouched
        self.lists -= self.robots | {address for address in vouched if address in aliases}
        self.dropped = {name.removeprefix(LIST_PREFIX) for name, main in aliases.items() if main == DROPPED}
        self.masked = set(filter(is_masked, every))
        self.behind_masks = people_behind_masks(messages, self.masked)
        names.update((person, readable(name)) for (_, name), person in self.behind_masks.items())
        # The recipients that are not taken as written. An empty id is nobody.
        self.special = {address: plain for address in every if (plain := unwrapped(address)) != address}
        self.special |= {address: LIST_PREFIX + address for address in self.lists}
        self.special |= dict.fromkeys([*self.robots, *self.dropped, *(mask for mask, _ in self.behind_masks)], "")

    def sender(self, message: Message) -> str:
        """Empty where no person wrote it."""
        address = message.sender
        if address not in self.special:
            return address
        if address in self.robots:
            return ""
        if address in self.lists:
            return author_behind_list(message, self.lists, self.names)
        return self.behind_masks.get((address, message.name)) or unwrapped(address)

    def recipients(self, addresses: tuple[str, ...]) -> tuple[str, ...]:
        if self.special.keys().isdisjoint(addresses):
            return addresses
        return tuple(filter(None, (self.special.get(address, address) for address in addresses)))

    def is_for_a_list(self, message: Message) -> bool:
        return not self.lists.isdisjoint(message.to + message.copied) or any("@" in name for name in message.lists)


def correspondence(
    messages: Sequence[Message],
    originals: Sequence[int],
    display_names: dict[str, str],
    aliases: Mapping[str, str],
    all_mail: bool,
) -> Correspondence:
    """`originals` has the first copy of each message. One is left out only if all its copies are."""
    addresses = _Addresses(messages, display_names, aliases, all_mail)
    senders = [addresses.sender(message) for message in messages]
    answered = {message.answers[0] for message in messages if message.answers and not message.mark}
    marks = [
        _mark(message, sender, addresses, answered, all_mail) for message, sender in zip(messages, senders, strict=True)
    ]
    wanted = {ancestor for message in messages for ancestor in message.answers}
    parents = {
        message.id: (sender, message)
        for message, sender, mark in zip(messages, senders, marks, strict=True)
        if message.id in wanted and mark in ("", DELETED)
    }
    addressed = {originals[place] for place, message in enumerate(messages) if message.to or message.copied}
    found, linked, rewritten = Correspondence(), set(), set()
    for place, message in enumerate(messages):
        if marks[place]:
            continue
        sender, to, copied = senders[place], message.to, message.copied
        if addresses.special:
            to, copied = addresses.recipients(to), addresses.recipients(copied)
        if sender != message.sender and message.sender not in addresses.masked:
            rewritten.add(sender)
            copied = tuple(address for address in copied if address != sender)
        # An archive's copy may lack the recipients that another copy has.
        if message.answers and (message.to or message.copied or originals[place] not in addressed):
            author = _author_answered(message, parents, addresses)
            if author and author != sender and author not in to + copied:
                to += (author,)
                linked.add(originals[place])
        found.places.append(place)
        found.senders.append(sender)
        found.to.append(to)
        found.copied.append(copied)

    kept = {originals[place] for place in found.places}
    left_out = {
        original: mark for original, mark in zip(originals, marks, strict=True) if mark and original not in kept
    }
    lists = [name for name in _by_use(chain(*found.to, *found.copied)) if name.startswith(LIST_PREFIX)]
    robots = _by_use(message.sender for message in messages if message.sender in addresses.robots)
    found.counts = dict.fromkeys(_COUNTS, 0) | Counter(_LEFT_OUT[mark] for mark in left_out.values())
    found.counts |= {
        "robots": len(addresses.robots),
        "lists": len(lists),
        "rewritten_senders": len(rewritten),
        "masked_senders": len({senders[p] for p in found.places if messages[p].sender in addresses.masked}),
        "reply_links": len(linked),
    }
    if lists:
        found.notes.append(f"Mailing lists are no people, and get no label: {examples(lists)}.")
    if set(left_out.values()) - {DROPPED} or addresses.robots:
        such_as = f", such as {examples(robots or sorted(addresses.robots))}," * bool(addresses.robots)
        found.notes.append(
            f"Drafts, spam, deleted mail, automatic messages and robots{such_as} are left out. "
            "`all_mail=True` keeps them."
        )
    if linked:
        found.notes.append(f"Replies on a list count as sent to the author of what they answer: {len(linked):,}.")
    return found


def _mark(message: Message, sender: str, addresses: _Addresses, answered: set[str], all_mail: bool) -> str:
    """Why the message is left out, if it is."""
    if sender in addresses.dropped:
        return DROPPED
    mark = "" if all_mail else message.mark
    if mark == BULK and (message.answers or message.id in answered or addresses.is_for_a_list(message)):
        mark = ""
    return mark if mark or sender else GENERATED


def _author_answered(message: Message, parents: Mapping[str, tuple[str, Message]], addresses: _Addresses) -> str:
    """Whom a reply is for, where To and Cc do not say. A private message goes only where it is addressed."""
    recipients = message.to + message.copied
    names_nobody = not any(
        addresses.special.get(address, address) and address not in addresses.lists for address in recipients
    )
    ancestors = message.answers if names_nobody else message.answers[:1]
    author, parent = next((parents[known] for known in ancestors if known in parents), ("", None))
    if parent is None or names_nobody or addresses.is_for_a_list(message):
        return author
    theirs = {*parent.to, *parent.copied}
    return author if message.sender not in theirs and not theirs.isdisjoint(recipients) else ""


def _by_use(names: Iterable[str]) -> list[str]:
    return [name for name, _ in Counter(names).most_common()]
