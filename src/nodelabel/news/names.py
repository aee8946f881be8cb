"""A person's name in parts, and when two names may be one person's."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from itertools import groupby

from rapidfuzz.distance import OSA

from nodelabel.news.phrases import nickname_in, word_spans
from nodelabel.news.words import FEMALE_TITLES, MALE_TITLES, NICKNAMES, PARTICLES, REGNAL_TITLES, SUFFIXES, TITLES

_NICKNAME_PAIRS = {(one, other) for group in NICKNAMES for one in group for other in group}
_PARTS = re.compile(r"[^\W\d_]+")


def fold(text: str) -> tuple[str, ...]:
    """Words without case, accents and punctuation.

    >>> fold("J.K. O’Brien-Núñez")
    ('j', 'k', 'obrien', 'nunez')
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c) and c not in "'’")
    return tuple(_PARTS.findall(plain.casefold()))


@dataclass(frozen=True)
class Name:
    """`text` is as written, without a title. `words`, `suffix`, `title` and `nickname` are folded."""

    text: str
    words: tuple[str, ...]
    suffix: str = ""
    title: str = ""
    lone: bool = False
    nickname: str = field(default="", repr=False)

    @cached_property
    def key(self) -> str:
        """Equal for spellings that differ only in case, accents, spaces and punctuation."""
        return "".join(self.words) + (f" {self.suffix}" if self.suffix else "")

    @property
    def gender(self) -> int:
        """1 or -1 where the title tells, and otherwise 0."""
        return (self.title in MALE_TITLES) - (self.title in FEMALE_TITLES)


def parse_name(text: str) -> Name | None:
    """Take a written name apart. None where no more than initials are left.

    >>> parse_name("Rev. Martin Luther King, Jr.")
    Name(text='Martin Luther King Jr.', words=('martin', 'luther', 'king'), suffix='jr', title='rev', lone=False)
    """
    written = [word for word, _ in groupby(text[start:stop] for start, stop in word_spans(text))]
    ending = [written.pop()] if len(written) > 1 and _plain(written[-1]) in SUFFIXES else []
    title = ""
    while len(written) > 1 and _plain(written[0]) in TITLES:
        title = _plain(written[0])
        if len(written) == 2 and title in REGNAL_TITLES:
            break
        del written[0]
    words = fold(" ".join(written))
    if not words or max(map(len, words)) < 2 or (len(written) == 1 and _plain(written[0]) in TITLES):
        return None
    if len(written) == 2 and written[0].isupper() and len(words[0]) == 2 and not written[1].isupper():
        words = (*words[0], *words[1:])  # JK Rowling
    lone = sum(word not in PARTICLES for word in written) == 1
    suffix = "".join(map(_plain, ending)).replace("nr", "r")
    return Name(" ".join(written + ending), words, suffix, title, lone, "".join(fold(nickname_in(text))))


def _plain(word: str) -> str:
    return word.lower().rstrip(".")


class Likeness(Enum):
    """The ways in which two full names of one person differ, in the words of the review file."""

    GIVEN_NAMES = "differs by initials, middle names or a nickname"
    WORD_BEFORE = "one has a further word before it"
    WORD_AFTER = "one has a further word after it"
    SUFFIX = "differs by a suffix such as Jr."
    SLIP_IN_FIRST_NAME = "the first name is spelt differently"
    SLIP_IN_SURNAME = "the surname is spelt differently"


def blocks(words: tuple[str, ...]) -> tuple[str, ...]:
    """Two full names can match only if they have one of these in common."""
    return words[-1], f"{words[0]} {words[-1][:2]}", f"{words[0]} -{words[-1][-3:]}", " ".join(words[:2])


def likeness(one: Name, other: Name) -> Likeness | None:
    """How two full names differ, if one person could have both.

    The first and last letters of a first name are never slips: Larry is not Harry, nor Mario Maria.
    """
    if one.suffix != other.suffix:
        is_alike = not (one.suffix and other.suffix) and agree(replace(one, suffix=""), replace(other, suffix=""))
        return Likeness.SUFFIX if is_alike else None
    if agree(one, other):
        return Likeness.GIVEN_NAMES
    short, long = sorted((one.words, other.words), key=len)
    if len(short) < len(long) < len(short) + 3 and len(short[0]) > 1:
        tail = long[-len(short) :]
        if short[1:] == tail[1:] and len(tail[0]) > 1 and _same_given(short[0], tail[0]):
            return Likeness.WORD_BEFORE  # as for one who goes by a middle name
        if short == long[: len(short)]:
            return Likeness.WORD_AFTER
    (given, *_, surname), (other_given, *_, other_surname) = one.words, other.words
    if not _middles_fit(one, other):
        return None
    if given == other_given and _is_slip(surname, other_surname):
        return Likeness.SLIP_IN_SURNAME
    same_ends = (given[0], given[-1]) == (other_given[0], other_given[-1])
    return (
        Likeness.SLIP_IN_FIRST_NAME if surname == other_surname and same_ends and _is_slip(given, other_given) else None
    )


def agree(one: Name, other: Name) -> bool:
    """Whether two full names differ only by initials, middle names and nicknames.

    >>> agree(parse_name("Bill Clinton"), parse_name("William J. Clinton"))
    True
    >>> agree(parse_name("George W. Bush"), parse_name("George H.W. Bush"))
    False
    """
    short, long = sorted((one.words, other.words), key=len)
    if len(long[0]) == 1 < len(short[0]) and len(short) < len(long):
        return False  # one who is known as H. R. McMaster is not the Henry McMaster of another story
    same_given = any(_same_given(ours, theirs) for ours in _first_names(one) for theirs in _first_names(other))
    return short[-1] == long[-1] and one.suffix == other.suffix and same_given and _middles_fit(one, other)


def _first_names(name: Name) -> tuple[str, ...]:
    return (name.words[0], name.nickname) if name.nickname else name.words[:1]


def _middles_fit(one: Name, other: Name) -> bool:
    """Middle names may be left out, but an initial must stand in its place: George W. is not George H. W. Bush."""
    few, many = sorted((one.words[1:-1], other.words[1:-1]), key=len)
    return all(map(_same_given, few, many)) or all(len(word) > 1 and word in many for word in few)


def _same_given(one: str, other: str) -> bool:
    return one == other or one == other[0] or other == one[0] or (one, other) in _NICKNAME_PAIRS


def _is_slip(one: str, other: str) -> bool:
    shortest = min(len(one), len(other))
    return shortest >= 5 and 0 < OSA.distance(one, other) <= (2 if shortest >= 9 else 1)


def is_swap(one: str, other: str) -> bool:
    """Two letters in each other's place are a slip of the fingers. One letter changed is often another surname."""
    return OSA.distance(one, other) == 1 and sorted(one) == sorted(other)
