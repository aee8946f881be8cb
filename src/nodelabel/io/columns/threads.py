"""A table of posts, each with an id, a parent and an author, as a log of who answers whom."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns.names import TARGET_NAMES
from nodelabel.io.ids import number_ids
from nodelabel.io.mail.marks import is_robot
from nodelabel.io.table import Table, name_key

_POST = "(post|comment|message|msg|tweet|status|note|item|reply)"
# Of each role's names, the earlier are preferred.
_PARENT = [rf"(parent|(in)?repl(y|ies|ied)to|inresponseto){_POST}?(id(str)?|number)?", "threadts|referencemessageid"]
_ID = ["id(str)?", f"{_POST}id", "postnumber|number|ts"]
_WRITER = "(author|user|poster|owner|owneruser|creator|sender|from|fromuser|createdby|postedby)"
_AUTHOR = [_WRITER, f"{_WRITER}(login|name|username|screenname|handle|email)", f"{_WRITER}id", "screenname|login|by"]
_THREAD = ["(topic|thread|issue|discussion|conversation|channel|chat|room)(id|name|number)?"]
_TIME = ["(created|creation|posted|published)(at|on|utc|date|time|timestamp)?", "timestamp|ts"]
_NO_PARENT = pa.array([*cells.MISSING, "0", "-1", "nat"], pa.large_string())
_NO_AUTHOR = re.compile(r"|\[(deleted|removed|unknown)\]|deleted[ _-]?(user|account)|ghost|NaN|NULL|null|\\N", re.I)
_REDDIT_PREFIX = r"^t[13]_"


@dataclass(frozen=True)
class ThreadColumns:
    id: str
    parent: str
    author: str


def thread_columns(table: Table, options: Mapping[str, Any]) -> ThreadColumns | None:
    """None unless the names say that this is a table of posts. One that has recipients is a log as it stands."""
    if options.get("parent_column") is None:
        has_ends = options.get("target_column") or options.get("layout") or table.first_of(TARGET_NAMES)
        if has_ends or not table.has_header:
            return None
    parent = _column(table, options, "parent", _PARENT)
    by_number = name_key(parent or "").endswith("number")  # as in Discourse, where posts also have ids
    post = _column(table, options, "message", _ID[::-1] if by_number else _ID)
    author = _column(table, options, "source", _AUTHOR)
    if parent and post and author and len({parent, post, author}) == 3:
        return ThreadColumns(post, parent, author)
    if options.get("parent_column") is not None:
        raise InputError(
            f"{table.name} has {examples(table.columns, 20)}. Beside `parent_column`, name the column of each post's "
            "id with `message_column`, and that of its author with `source_column`."
        )
    return None


def replies_as_log(table: Table, columns: ThreadColumns, options: Mapping[str, Any]) -> tuple[Table, dict[str, Any]]:
    """The table with each parent's author in place of the parent, and the options that read it as a log."""
    table.refuse_rounded(columns.id, columns.parent, columns.author)
    names, (author,) = number_ids(_text(table, columns.author))
    post, parent_row, is_reply = _parents(table, columns, author)
    gone, robots = (
        np.array([bool(test(name)) for name in names.to_pylist()], bool) for test in (_NO_AUTHOR.fullmatch, _is_bot)
    )
    robots &= not options.get("all_mail")
    is_person = ~(gone | robots)[author]
    if not is_person.any():
        raise InputError(f"{table.name} has no post by a person in the column {columns.author!r}. Check the file.")
    linked = (parent_row >= 0) & is_person[parent_row]
    answered = pc.if_else(linked, names.take(author[parent_row]), "")
    counts = {
        "Posts without an author, left out": gone[author].sum(),
        f"Posts by robots such as {examples(names.filter(robots))}, left out (`all_mail=True` keeps them)": robots[
            author
        ].sum(),
        "Replies to a post that is not in the table": (is_reply & (parent_row < 0)).sum(),
    }
    notes = [
        f"Each row is a post by {columns.author!r}. A reply counts as sent to the author of its {columns.parent!r}.",
        *(f"{what}: {count:,}." for what, count in counts.items() if count),
    ]
    log = table.with_column(columns.parent, answered).with_column(columns.id, pa.array(post))
    named = {"source_column": columns.author, "target_column": columns.parent, "message_column": columns.id}
    if time := _column(table, {}, "time", _TIME) if options.get("time_column") is None else None:
        if time == columns.id:  # as in Slack
            log = replace(log, arrow=log.arrow.append_column(time := f"{time} as a time", table.arrow[columns.id]))
        named["time_column"] = time
    return replace(log.take(np.flatnonzero(is_person)), notes=[*table.notes, *notes]), {
        **options,
        **named,
        "two_mode": False,
    }


def _parents(table: Table, columns: ThreadColumns, author: Ints) -> tuple[Ints, Ints, Bools]:
    """Each row's post as a number, the row of its parent or -1, and whether it names a parent."""
    ids, parents = (_key(table, column) for column in (columns.id, columns.parent))
    is_reply = ~np.asarray(pc.is_in(pc.utf8_lower(parents), _NO_PARENT)) | np.asarray(pc.is_in(parents, ids))
    is_reply &= np.asarray(pc.and_(pc.not_equal(parents, ids), pc.not_equal(parents, "")))
    post, parent, first_row = _numbered(ids, parents)
    if (author[first_row[post]] != author).any() and (thread := _column(table, {}, "thread", _THREAD)):
        within = _text(table, thread)  # each thread numbers its own posts
        post, parent, first_row = _numbered(*(_joined(within, part) for part in (ids, parents)))
    if (clash := author[first_row[post]] != author).any():
        row = int(clash.argmax())
        raise table.error(
            row,
            f"the post {ids[row].as_py()[:60]!r} also has another author. Give each post an id of its own, "
            "or name the right column with `message_column`.",
        )
    parent_row = np.where(is_reply, first_row[parent], -1)
    if is_reply.any() and (parent_row < 0).all():
        raise InputError(
            f"{table.name}: no {columns.parent!r} ({examples(parents.filter(is_reply)[:4])}) is the {columns.id!r} of "
            "a row. Name the columns of the posts' ids and of their parents with `message_column` and `parent_column`, "
            "or those of an edge's ends with `source_column` and `target_column`."
        )
    return post, parent_row, is_reply


def _numbered(ids: pa.Array, parents: pa.Array) -> tuple[Ints, Ints, Ints]:
    """The two as numbers, and the first row of each number, or -1."""
    distinct, (post, parent) = number_ids(ids, parents)
    first_row = np.full(len(distinct), -1)
    numbers, rows = np.unique(post, return_index=True)
    first_row[numbers] = rows
    return post, parent, first_row


def _joined(one: pa.Array, other: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(one, other, pa.scalar("\0", one.type))


def _text(table: Table, column: str) -> pa.Array:
    return cells.without_float_marks(table.ids(column)).cast(pa.large_string()).combine_chunks()


def _key(table: Table, column: str) -> pa.Array:
    """Reddit writes the kind of a parent before its id, and mail puts ids in brackets."""
    return pc.replace_substring_regex(pc.utf8_trim(_text(table, column), "<>"), _REDDIT_PREFIX, "")


def _is_bot(name: str) -> bool:
    return name.lower() == "automoderator" or is_robot(name if "@" in name else f"{name}@")


def _column(table: Table, options: Mapping[str, Any], role: str, patterns: list[str]) -> str | None:
    if (chosen := options.get(f"{role}_column")) is not None:
        return table.find((), chosen, f"`{role}_column`") if chosen != "none" else None
    fitting = (column for pattern in patterns for column in table.columns if re.fullmatch(pattern, name_key(column)))
    return next((column for column in fitting if not pa.types.is_nested(table.arrow[column].type)), None)
