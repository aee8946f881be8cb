"""Whether the two ends of the edges are different kinds of node, as users and films are."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.columns.cell_lists import one_item_a_row
from nodelabel.io.columns.names import SOURCE_NAMES, TARGET_NAMES, paired_names, word_set, words_of
from nodelabel.io.columns.sample import Sample
from nodelabel.io.edge_list import Sides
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
_ROLE_WORDS = word_set(
    "manager parent child friend contact follower neighbour neighbor referrer referred referee mentor supervisor boss "
    "spouse partner peer counterparty other related linked similar next previous"
)
_ID_SPACE = re.compile(r":(?:START_|END_)?ID\((.+?)\)")
_ID_WORDS = ("id", "ids", "no", "nr", "number", "name", "key", "code")
MOST_KINDS = 50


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


def kind_of_column(column: str) -> str:
    """The kind of node that a column of ids would name, or nothing for a name such as `id` or `source`.

    >>> kind_of_column("movieId"), kind_of_column("billing_address"), kind_of_column("from_id")
    ('movie', 'billing address', '')
    """
    if space := _ID_SPACE.search(column):
        return space[1].lower()
    words = [word for word in words_of(column) if word not in _ID_WORDS and not word.isdecimal()]
    if name_key(column) in SOURCE_NAMES | TARGET_NAMES:
        words = words[:1] if kind_named(column) else []
    return (len(words) == 1 and kind_named(column)) or " ".join(words) * (words not in (["node"], ["vertex"]))


def singular(name: str) -> str:
    """The kind of node that a table of this name holds.

    >>> [singular(name) for name in ("Customers", "ip_addresses", "companies", "people", "status")]
    ['customer', 'ip address', 'company', 'person', 'status']
    """
    text = re.sub(r"\bpeople$", "person", " ".join(words_of(name)) or name.replace(":", " "))
    return re.sub(r"(?<=ss)es$|(?<=sh|ch)es$|(?<=x)es$|(?<![sui])s$", "", re.sub(r"(?<!mov)(?<!cook)ies$", "y", text))


def kinds_in_name(relation: str) -> tuple[str, str] | None:
    """
    >>> kinds_in_name("paper-author"), kinds_in_name("user_rates_item"), kinds_in_name("same user")
    (('paper', 'author'), ('user', 'item'), None)
    """
    words = words_of(relation)
    first, last = (kind_named(word) for word in (words[0], words[-1])) if words[1:] else (None, None)
    return (first, last) if first and last else None


def type_columns(sample: Sample, options: Mapping[str, Any]) -> tuple[str, ...]:
    """Such as source_type and target_type, which give the kind of each end in each row."""
    if options.get("two_mode") is False:
        return ()
    pairs = [pair[:2] for pair in paired_names(sample.table.columns[:40]) if pair.stem[-1:] in (("type",), ("kind",))]
    pairs = [
        pair for pair in pairs if all(sample[own].form == "text" and not sample[own].text.null_count for own in pair)
    ]
    return pairs[0] if len(pairs) == 1 and all(len(sample[own].distinct) <= MOST_KINDS for own in pairs[0]) else ()


def named_kinds(ends: tuple[str, str], options: Mapping[str, Any]) -> tuple[str, str] | None:
    first, second = map(kind_named, ends)
    if first and second and options.get("two_mode") is not False:
        are_declared = all(_ID_SPACE.search(end) for end in ends)
        if first != second and (are_declared or _LINE_OF.get(first) != _LINE_OF.get(second)):
            return first, second
    if not options.get("two_mode"):
        return None
    first, second = map(kind_of_column, ends)
    return (first, second) if first and second and first != second else ("source", "target")


def possible_sides(ends: tuple[str, str]) -> Sides | None:
    """The names that the two ends would have, should they prove to be of two kinds."""
    first, second = map(kind_of_column, ends)
    return (
        Sides((first, second), differ=False) if first and second and first != second and not _are_roles(ends) else None
    )


def with_kinds_apart(
    table: Table,
    ends: tuple[str, str],
    options: Mapping[str, Any],
    types: Sequence[str] = (),
    relation: str | None = None,
) -> tuple[Table, Sides | None]:
    """Where user 1 is not film 1, the table with their ids as user:1 and film:1."""
    kinds = named_kinds(ends, options)
    by_row = None if cells.is_list(table.arrow[ends[1]].type) else _kinds_of_rows(table, ends, options, types, relation)
    if by_row:
        for end, own in zip(ends, by_row, strict=True):
            table = table.with_column(end, with_kind(table.ids(end), own))
        return table, Sides(tuple(sorted({kind for own in by_row for kind in own.unique().to_pylist()})), prefixed=True)
    possible = None if options.get("two_mode") is False else possible_sides(ends)
    if kinds is None and not (possible and _may_be_two_kinds(table, ends)):
        return table, possible
    flat = one_item_a_row(table, ends[1]) if cells.is_list(table.arrow[ends[1]].type) else table
    ours, theirs = (cells.as_ids(flat.tidy(cells.without_float_marks(flat.strings(end).unique()))) for end in ends)
    shared = ours.filter(pc.and_(pc.not_equal(ours, ""), pc.is_in(ours, theirs.cast(ours.type))))
    if not len(shared) and not options.get("stream"):  # a stream's later rows may yet share an id
        return table, Sides(kinds) if kinds else possible
    if kinds is None:
        example = shared[0].as_py() if len(shared) else "an id"
        raise InputError(
            f"{table.name}: cannot tell whether {example} in {ends[0]!r} and in {ends[1]!r} is one node. "
            "If they are two kinds of node, use `two_mode=True`, and otherwise `two_mode=False`."
        )
    for end, kind in zip(ends, kinds, strict=True):
        flat = flat.with_column(end, with_kind(flat.ids(end), kind))
    return flat, Sides(kinds, prefixed=True)


def with_kind(ids: cells.Column, kind: str | pa.ChunkedArray) -> cells.Column:
    """Each id as kind:id, unless it is that already, or empty."""
    ids = cells.without_float_marks(ids)
    if isinstance(kind, str):
        is_ready = pc.or_(pc.equal(ids, ""), pc.starts_with(ids, f"{kind}:"))
        return pc.if_else(is_ready, ids, pc.utf8_replace_slice(ids, 0, 0, f"{kind}:"))
    for own in kind.unique().to_pylist():
        ids = pc.if_else(pc.equal(kind, own), with_kind(ids, own), ids)
    return ids


def _kinds_of_rows(
    table: Table, ends: tuple[str, str], options: Mapping[str, Any], types: Sequence[str], relation: str | None
) -> list[pa.ChunkedArray] | None:
    """From columns of types, or where ids are numbers, from relations that are all named as paper-author is."""
    if types:
        kinds = [pc.replace_substring(pc.utf8_lower(table.text(column)), ":", " ") for column in types]
        return [pc.if_else(pc.equal(own, ""), "node", own) for own in kinds]
    sample = Sample(table)
    if not relation or options.get("two_mode") is False or any(sample[end].form != "whole" for end in ends):
        return None
    if not all(map(kinds_in_name, sample[relation].distinct.to_pylist()[:MOST_KINDS])):
        return None
    names = table.text(relation)
    pairs = [pair for name in names.unique().to_pylist() if (pair := kinds_in_name(name))]
    if len(pairs) < len(names.unique()) or len({_LINE_OF[kind] for pair in pairs for kind in pair}) < 2:
        return None
    return [pc.take(pa.array(side), pc.index_in(names, names.unique())) for side in zip(*pairs, strict=True)]


def _may_be_two_kinds(table: Table, ends: tuple[str, str]) -> bool:
    """Two columns of ids that are each numbered on their own would overlap by chance. Words would not."""
    lines, sample = {_LINE_OF.get(kind_named(end) or "", end) for end in ends}, Sample(table)
    return len(lines) > 1 and all(ENDS_IN_ID.search(end) and sample[end].form == "whole" for end in ends)


def names_a_role(column: str) -> bool:
    """As sender and manager_id do: they say what a node is to another, and not what kind it is of."""
    return name_key(column) in SOURCE_NAMES | TARGET_NAMES or not _ROLE_WORDS.isdisjoint(words_of(column))


def _are_roles(ends: tuple[str, str]) -> bool:
    is_related = any(word in _ROLE_WORDS for end in ends for word in words_of(end))
    return is_related or bool(paired_names(ends)) or name_key(ends[0]) in SOURCE_NAMES
