"""A Slack export, as a folder or as its zip file, to Transactions.

It holds users.json, lists of conversations, and for each conversation a folder with one JSON file a day.
"""

from __future__ import annotations

import json
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.core.progress import progress
from nodelabel.io.formats.text import check_expansion
from nodelabel.io.paths import user_path
from nodelabel.io.transactions import NOBODY, Transactions, number_nodes

_USER_LISTS = ("org_users.json", "users.json")
_DIRECT_LISTS = ("dms.json", "mpims.json")
_DAY = re.compile(r"(?:.*/)?([^/]+)/\d{4}-\d\d-\d\d\.json")
_MENTION = re.compile(r"<@(\w+)[|>]")
_WRITTEN_BY_PEOPLE = (None, "thread_broadcast", "reply_broadcast", "file_share", "me_message")  # values of subtype
_COUNTS = "messages", "repeated_messages", "automatic_messages_left_out", "reply_links", "mention_links"

Json = dict[str, Any]


class _Post(NamedTuple):
    conversation: str
    stamp: str  # its time in epoch seconds, which is also its id within the conversation
    user: str
    thread: str | None  # the stamp of the message that it answers
    thread_author: str | None
    mentioned: list[str]


def is_slack_export(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    path = user_path(source)
    try:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            has_lists = any((path / name).is_file() for name in (*_USER_LISTS, "channels.json"))
            return has_lists and any(path.glob("*/????-??-??.json"))
        if path.suffix.lower() != ".zip":
            return False
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
    return any(name.endswith((*_USER_LISTS, "channels.json")) for name in names) and any(map(_DAY.fullmatch, names))


def read_slack(path: Path, aliases: Mapping[str, str], all_mail: bool = False) -> Transactions:
    """A message goes to the author of its thread, to whoever it mentions, and to the members of a direct conversation.

    People go by their handles. With `all_mail`, bots are kept.
    """
    counts = Counter(dict.fromkeys(_COUNTS, 0))
    with _files(path) as (names, read):
        users = {user["id"]: user for name in _named(names, _USER_LISTS) for user in read(name)}
        direct = {
            str(key): conversation.get("members", [])
            for name in _named(names, _DIRECT_LISTS)
            for conversation in read(name)
            for key in (conversation["id"], conversation.get("name"))
        }
        bots = set() if all_mail else {"USLACKBOT", *(id for id, user in users.items() if user.get("is_bot"))}
        posts: dict[tuple[str, str], _Post] = {}
        days = [found for name in names if (found := _DAY.fullmatch(name))]
        with progress(f"Reading {path.name}", len(days)) as advance:
            for day in days:
                for message in read(day[0]):
                    counts["messages"] += 1
                    if not (post := _post(day[1], message, all_mail)) or post.user in bots:
                        counts["automatic_messages_left_out"] += 1
                    elif posts.setdefault(post[:2], post) is not post:
                        counts["repeated_messages"] += 1
                advance(1)
        if not posts:
            raise InputError(f"{path} is a Slack export in which no person wrote anything. Export a longer period.")
        recipients = [_recipients(post, posts, direct, bots, counts) for post in posts.values()]
        return _transactions(str(path), list(posts.values()), recipients, users, aliases, counts)


@contextmanager
def _files(path: Path) -> Iterator[tuple[list[str], Callable[[str], list[Json]]]]:
    """The names of the files, and a way to read one. A fault in their content is put down to the last one read."""
    current = ""

    def read(name: str) -> list[Json]:
        nonlocal current
        current = name
        return json.loads(archive.read(name) if archive else (path / name).read_bytes())

    archive = None if path.is_dir() else zipfile.ZipFile(path)
    try:
        if archive:
            check_expansion(path, path.stat().st_size, sum(entry.file_size for entry in archive.infolist()))
        names = archive.namelist() if archive else [file.relative_to(path).as_posix() for file in path.rglob("*.json")]
        yield sorted(name for name in names if not name.startswith("__MACOSX")), read
    except InputError:
        raise
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        OSError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(
            f"{path}: {current} is not as Slack exports it ({str(error)[:80]}). Export it again."
        ) from None
    finally:
        if archive:
            archive.close()


def _named(names: list[str], wanted: tuple[str, ...]) -> list[str]:
    return [name for name in names if name.rpartition("/")[2] in wanted]


def _post(conversation: str, message: Json, with_bots: bool) -> _Post | None:
    """None for notices, such as that someone has joined."""
    subtype, user = message.get("subtype"), message.get("user")
    if with_bots and subtype == "bot_message":
        subtype, user = None, user or message.get("bot_id")
    if subtype not in _WRITTEN_BY_PEOPLE or not user:
        return None
    stamp, thread = str(message["ts"]), message.get("thread_ts")
    if not 0 <= float(stamp) < 1e11:
        raise ValueError(f"the time {stamp[:30]}")
    mentioned = _MENTION.findall(message.get("text") or "")
    return _Post(
        conversation, stamp, user, None if thread == stamp else thread, message.get("parent_user_id"), mentioned
    )


def _recipients(
    post: _Post,
    posts: Mapping[tuple[str, str], _Post],
    direct: Mapping[str, list[str]],
    bots: set[str],
    counts: Counter[str],
) -> list[str]:
    def others(users: list[Any]) -> list[str]:
        return [user for user in users if user and user != post.user and user not in bots]

    parent = posts.get((post.conversation, post.thread)) if post.thread else None
    answered, mentioned = (
        others([parent.user if parent else post.thread and post.thread_author]),
        others(post.mentioned),
    )
    counts["reply_links"] += len(answered)
    counts["mention_links"] += len(set(mentioned) - set(answered))
    return list(dict.fromkeys([*answered, *mentioned, *others(direct.get(post.conversation, []))]))


def _transactions(
    name: str,
    posts: list[_Post],
    recipients: list[list[str]],
    users: Mapping[str, Json],
    aliases: Mapping[str, str],
    counts: Counter[str],
) -> Transactions:
    handle, other_names = _handles(users)
    aliases = {other_names.get(old, old): other_names.get(new, new) for old, new in aliases.items()}
    people = [post.user for post in posts] + [user for listed in recipients for user in listed]
    ids, nodes, met = number_nodes(pa.array([handle.get(user, user) for user in people], pa.large_string()), aliases)
    sizes = np.fromiter(map(len, recipients), np.int64)
    unsent = np.flatnonzero(sizes == 0)
    owner = np.append(np.repeat(np.arange(len(posts)), sizes), unsent)
    minutes_east = {id: int(user.get("tz_offset") or 0) // 60 for id, user in users.items()}
    rows = {
        "sender": nodes[owner],
        "recipient": np.append(nodes[len(posts) :], np.full(len(unsent), NOBODY, np.int32)),
        "time": np.array([round(float(post.stamp) * 1e6) for post in posts], np.int64)[owner],
        "offset": np.array([minutes_east.get(post.user, 0) for post in posts], np.int16)[owner],
        "message": owner,
    }
    return Transactions(
        name,
        ids,
        pa.table(rows),
        "clock",
        display_names={handle[id]: shown for id, user in users.items() if (shown := _real_name(user))},
        other_names={other: aliases.get(node, node) for other, node in other_names.items()} | aliases,
        counts={**counts, "aliases_merged": met},
    )


def _handles(users: Mapping[str, Json]) -> tuple[dict[str, str], dict[str, str]]:
    """Each user id's node; and the ids, addresses and full names by which labels may also name one node."""
    shared = Counter(user.get("name") for user in users.values())
    handle = {id: user["name"] if user.get("name") and shared[user["name"]] == 1 else id for id, user in users.items()}
    pairs = {
        (other, handle[id])
        for id, user in users.items()
        for other in (id, ((user.get("profile") or {}).get("email") or "").lower(), _real_name(user))
    }
    bearers, nodes = Counter(other for other, _ in pairs), set(handle.values())
    return handle, {
        other: node for other, node in sorted(pairs) if other and bearers[other] == 1 and other not in nodes
    }


def _real_name(user: Json) -> str:
    return user.get("real_name") or (user.get("profile") or {}).get("real_name") or ""
