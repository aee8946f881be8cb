"""A person's name in parts, and when two names may be one person's."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from rapidfuzz.distance import OSA

from nodelabel.news.phrases import word_spans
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
    """`text` is as written, without a title. `words`, `suffix` and `title` are folded."""

    text: str
    words: tuple[str, ...]
    suffix: str = ""
    title: str = ""
    lone: bool = False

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
    return Name(" ".join(written + ending), words, "".join(map(_plain, ending)).replace("nr", "r"), title, lone)


def _plain(word: str) -> str:
    return word.lower().rstrip(".")


def blocks(words: tuple[str, ...]) -> tuple[str, ...]:
    """Two full names can match only if they have one of these in common."""
    return words[-1], f"{words[0]} {words[-1][:2]}", f"{words[0]} -{words[-1][-3:]}"


def agree(one: Name, other: Name) -> bool:
    """Whether two full names differ only by initials, middle names (which some go by) and nicknames.

    >>> agree(parse_name("Bill Clinton"), parse_name("William J. Clinton"))
    True
    >>> agree(parse_name("George W. Bush"), parse_name("George H.W. Bush"))
    False
    """
    short, long = sorted((one.words, other.words), key=len)
    by_middle_name = len(short[0]) > 1 and 2 < len(long) < 5 and len(long[-2]) > 1 and _same_given(short[0], long[-2])
    if len(long[0]) == 1 < len(short[0]) and len(short) < len(long) and not by_middle_name:
        return False  # one who is known as H. R. McMaster is not the Henry McMaster of another story
    same_given = _same_given(short[0], long[0]) or (len(short) == 2 and by_middle_name)
    return short[-1] == long[-1] and same_given and fit(one, other)


def fit(one: Name, other: Name) -> bool:
    """Whether the middle names and suffixes leave room for one person."""
    ours, theirs = one.words[1:-1], other.words[1:-1]
    same_middle = len(ours) == len(theirs) and all(map(_same_given, ours, theirs))
    return one.suffix == other.suffix and (same_middle or not ours or not theirs)


def _same_given(one: str, other: str) -> bool:
    return one == other or one == other[0] or other == one[0] or (one, other) in _NICKNAME_PAIRS


def misspelt_word(one: Name, other: Name) -> str | None:
    """The first or last word of `one`, if it is a slip away from that of `other` and the names otherwise fit.

    The first and last letters of a first name are never slips: Larry is not Harry, nor Mario Maria.
    """
    (given, *_, surname), (other_given, *_, other_surname) = one.words, other.words
    if not fit(one, other):
        return None
    if given == other_given and _is_slip(surname, other_surname):
        return surname
    if (
        surname == other_surname
        and _is_slip(given, other_given)
        and (given[0], given[-1]) == (other_given[0], other_given[-1])
    ):
        return given
    return None


def _is_slip(one: str, other: str) -> bool:
    shortest = min(len(one), len(other))
    return shortest >= 5 and 0 < OSA.distance(one, other) <= (2 if shortest >= 9 else 1)
