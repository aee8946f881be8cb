"""Whether the two ends of the edges are different kinds of node, as users and films are."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.io import cells
from nodelabel.io.columns.cell_lists import one_item_a_row
from nodelabel.io.columns.names import SOURCE_NAMES, paired_names, words_of
from nodelabel.io.table import ENDS_IN_ID, Table, name_key

# The words of one line may name the same nodes, as an author and a reviewer may be one person.
_KINDS = (
    "user person customer client member author actor director employee student patient reviewer player buyer seller",
    "item product sku",
    "movie film",
    "paper article document doc publication page",
    "merchant shop store business restaurant company organisation organization firm",
    "post comment tweet review message",
    "group club forum community subreddit team",
    "tag hashtag topic keyword term",
    "gene protein",
    "song track",
    "drug compound",
    "venue place location",
    *("artist", "book", "card", "course", "device", "disease", "event", "game", "ip", "order", "phone", "project"),
    *("repo", "session", "video"),
)
_LINE_OF = {word: line for line, words in enumerate(_KINDS) for word in words.split()}
_ROLE_WORDS = ("manager", "parent", "child", "friend", "contact", "follower", "neighbour", "neighbor", "referrer")
_ID_SPACE = re.compile(r":(?:START_|END_)?ID\((.+?)\)")
_ID_WORDS = ("id", "ids", "no", "nr", "number", "name", "key", "code")
_TREATED_ALIKE = "Nodes of both kinds get answers."
ROWS_TO_FIND_SHARED_ID = 100_000
FEWEST_EDGES_TO_TELL = 10


def kind_named(column: str) -> str | None:
    """
    >>> kind_named("movieId"), kind_named(":START_ID(Actor)"), kind_named("user_age")
    ('movie', 'actor', None)
    """
    if space := _ID_SPACE.search(column):
        return space[1].lower()
    words = [word for word in words_of(column) if word not in _ID_WORDS] or [""]
    forms = words[-1], words[-1].removesuffix("s"), words[-1].removesuffix("id")
    return next((form for form in forms if form in _LINE_OF), None)


@dataclass(frozen=True)
class NodeKinds:
    """The kinds of the two ends, where the user or the names of the columns say that they differ."""

    source: str
    target: str
    share_ids: bool  # so that each id must start with its kind

    @property
    def prefixes(self) -> tuple[str, str] | None:
        return (self.source, self.target) if self.share_ids else None


def named_kinds(ends: tuple[str, str], options: Mapping[str, Any]) -> tuple[str, str] | None:
    first, second = map(kind_named, ends)
    if first and second and options.get("two_mode") is not False:
        are_declared = all(_ID_SPACE.search(end) for end in ends)
        if first != second and (are_declared or _LINE_OF.get(first) != _LINE_OF.get(second)):
            return first, second
    if not options.get("two_mode"):
        return None
    first, second = ("_".join(word for word in words_of(end) if word != "id" and not word.isdecimal()) for end in ends)
    return (first, second) if first and second and first != second else ("source", "target")


def with_kinds_apart(table: Table, ends: tuple[str, str], options: Mapping[str, Any]) -> tuple[Table, NodeKinds | None]:
    """Where user 1 is not film 1, the table with their ids as user:1 and film:1."""
    if (kinds := named_kinds(ends, options)) is None:
        return table, None
    flat = table
    if cells.is_list(table.arrow[ends[1]].type):
        flat = one_item_a_row(table, ends[1])
    first, second = (cells.as_ids(flat.tidy(cells.without_float_marks(flat.strings(end).unique()))) for end in ends)
    if not pc.is_in(first.filter(pc.not_equal(first, "")), second.cast(first.type)).true_count:
        return table, NodeKinds(*kinds, share_ids=False)
    for end, kind in zip(ends, kinds, strict=True):
        flat = with_kind(flat, end, kind)
    return flat, NodeKinds(*kinds, share_ids=True)


def with_kind(table: Table, column: str, kind: str) -> Table:
    ids = cells.without_float_marks(table.ids(column))
    is_ready = pc.or_(pc.equal(ids, ""), pc.starts_with(ids, f"{kind}:"))
    return table.with_column(column, pc.if_else(is_ready, ids, pc.utf8_replace_slice(ids, 0, 0, f"{kind}:")))


def named_kind_notes(ends: tuple[str, str], kinds: NodeKinds | None) -> list[str]:
    start = f"The columns {ends[0]!r} and {ends[1]!r} hold two kinds of node"
    if kinds and kinds.share_ids:
        return [
            f"{start} with the same ids, so the nodes are written as {kinds.source}:ID and {kinds.target}:ID. "
            f"{_TREATED_ALIKE} If they are one kind, use `two_mode=False`."
        ]
    return [f"{start}. {_TREATED_ALIKE}"] if kinds else []


def kind_notes(
    ends: tuple[str, str], kinds: NodeKinds | None, source: Ints, target: Ints, options: Mapping[str, Any]
) -> list[str]:
    """What the user should know if the ends are, or may be, two kinds of node."""
    if kinds:
        return named_kind_notes(ends, kinds)
    both = f"{ends[0]!r} and {ends[1]!r}"
    if options.get("two_mode") is False:
        return []
    if _are_disjoint(source, target):
        is_telling = len(source) >= FEWEST_EDGES_TO_TELL and min(np.ptp(source), np.ptp(target)) > 0
        return [f"No id is in both {both}, so they look like two kinds of node. {_TREATED_ALIKE}"] * bool(is_telling)
    lines = {_LINE_OF.get(kind_named(end) or "", end) for end in ends}
    if all(ENDS_IN_ID.search(end) for end in ends) and len(lines) > 1 and not _are_roles(ends):
        return [f"An id in both {both} is read as one node. If they are two kinds of node, use `two_mode=True`."]
    return []


def _are_roles(ends: tuple[str, str]) -> bool:
    is_related = any(word in _ROLE_WORDS for end in ends for word in words_of(end))
    return is_related or bool(paired_names(ends)) or name_key(ends[0]) in SOURCE_NAMES


def _are_disjoint(source: Ints, target: Ints) -> bool:
    if not len(source):
        return False
    for rows in (slice(ROWS_TO_FIND_SHARED_ID), slice(None)):
        is_source = np.zeros(max(source[rows].max(), target[rows].max()) + 2, bool)  # the last is for nobody, at -1
        is_source[source[rows]] = True
        if is_source[target[rows]].any():
            return False
    return True
