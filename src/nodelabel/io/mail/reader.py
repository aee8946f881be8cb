"""All the mail at a path, with each message once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from pathlib import Path

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.core.progress import progress
from nodelabel.core.threads import thread_count
from nodelabel.io.dates import UNREAD, read_date_text
from nodelabel.io.mail import ARCHIVE_SUFFIXES, OUTLOOK_SUFFIXES
from nodelabel.io.mail.headers import Message
from nodelabel.io.mail.sources import Batch, Piece, plan_batches, read_batch
from nodelabel.io.transactions import MAIL_KINDS, NOBODY, Transactions, number_nodes, time_columns

FEWEST_BATCHES_TO_SHARE = 8  # fewer are read before the worker processes would have started


def read_mail(path: Path, aliases: Mapping[str, str], day_first: bool | None = None) -> Transactions:
    if path.is_file() and path.name.lower().endswith(OUTLOOK_SUFFIXES):
        raise InputError(f"{path} is in Outlook's own format. Export it as mbox or .eml, for instance with readpst.")
    found = Batch()
    batches = plan_batches(path)
    with progress(f"Reading {path.name}", len(batches)) as advance:
        for batch in _read_all(batches, open_zips=path.is_file()):
            found.messages += batch.messages
            found.other_files += batch.other_files
            found.display_names |= batch.display_names
            advance(1)
    messages = [message for message in found.messages if message.sender]
    if not found.messages and found.other_files and path.is_file() and path.name.lower().endswith(ARCHIVE_SUFFIXES):
        raise InputError(
            f"{path} is an archive of {_file_names(found.other_files)}. Unpack it, and give the file itself."
        )
    if not messages:
        raise InputError(f"{path} holds no mail with a From header. Give an mbox, a folder of messages or a table.")

    times = read_date_text(pa.chunked_array([[message.date for message in messages]]), day_first, refuse=False)
    original = np.array(_originals(messages, times.utc.tolist()))
    recipients, answered = _recipients(messages)
    sizes = np.array([len(people) for people in recipients])
    names = [message.sender for message in messages] + [person for people in recipients for person in people]
    ids, nodes, aliases_met = number_nodes(pa.array(names, pa.large_string()), aliases)
    owner = np.repeat(np.arange(len(messages)), sizes)
    place = np.arange(len(owner)) - (sizes.cumsum() - sizes)[owner]
    copied = place >= np.array([len(message.to) if message.copied else 1 << 30 for message in messages])[owner]
    unsent = np.flatnonzero(sizes == 0)
    owner = original[np.append(owner, unsent)]
    rows = {
        "sender": nodes[owner],
        "recipient": np.append(nodes[len(messages) :], np.full(len(unsent), NOBODY, np.int32)),
        **{name: column[owner] for name, column in time_columns(times).items()},
        "message": owner,
        "kind": np.append(copied, np.zeros(len(unsent), bool)).astype(np.int8),
    }
    counts = {
        "messages": len(found.messages),
        "repeated_messages": len(messages) - len(np.unique(original)),
        "messages_without_sender": len(found.messages) - len(messages),
        "other_files": len(found.other_files),
        "aliases_merged": aliases_met,
    }
    notes = [f"Files that are not mail were skipped: {_file_names(found.other_files)}."] if found.other_files else []
    if answered:
        notes.append(f"Replies without a recipient count as sent to the author of what they answer: {answered:,}.")
    display_names = {address: _readable(name) for address, name in found.display_names.items()}
    return Transactions(
        str(path),
        ids,
        pa.table(rows),
        "clock",
        MAIL_KINDS,
        display_names=display_names,
        counts=counts,
        notes=tuple(notes),
    )


def _read_all(batches: list[list[Piece]], open_zips: bool) -> Iterator[Batch]:
    if len(batches) < FEWEST_BATCHES_TO_SHARE or thread_count() == 1:
        return (read_batch(batch, open_zips) for batch in batches)
    # Parsing holds the GIL. Unlike multiprocessing, joblib neither forks threads nor runs the user's script again.
    from joblib import Parallel, delayed

    workers = Parallel(min(thread_count(), len(batches)), return_as="generator", batch_size=1)
    return workers(delayed(read_batch)(batch, open_zips) for batch in batches)


def _originals(messages: list[Message], times: list[int]) -> list[int]:
    """The first copy of each message. Copies share a sender and two of Message-ID, time and subject.

    No one of these is enough: exports give each copy a new id, lists change subjects, and mailers reuse ids.
    """
    first: dict[tuple[object, ...], int] = {}
    originals = []
    for place, (message, time) in enumerate(zip(messages, times, strict=True)):
        when = message.date if time == UNREAD else time
        keys: list[tuple[object, ...]] = [(message.sender, None, when, message.subject)] if when != "" else []
        if message.id:
            keys += [(message.sender, message.id, when, None), (message.sender, message.id, None, message.subject)]
        original = next((first[key] for key in keys if key in first), place)
        for key in keys:
            first.setdefault(key, original)
        originals.append(original)
    return originals


def _recipients(messages: list[Message]) -> tuple[list[tuple[str, ...]], int]:
    """List archives leave out To and Cc, but a reply shows whom it is for. Also how many replies were placed so."""
    recipients = [message.to + message.copied for message in messages]
    authors = {message.id: message.sender for message in messages if message.id}
    addressed = {message.id for message, people in zip(messages, recipients, strict=True) if people and message.id}
    answered = 0
    for place, message in enumerate(messages):
        if not recipients[place] and message.reply_to in authors and message.id not in addressed:
            recipients[place] = (authors[message.reply_to],)
            answered += 1
    return recipients, answered


def _file_names(paths: list[str]) -> str:
    return examples(Path(path).name for path in paths)


def _readable(name: str) -> str:
    try:
        return str(make_header(decode_header(name))) if "=?" in name else name
    except (HeaderParseError, LookupError, ValueError):
        return name
