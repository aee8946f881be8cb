"""All the mail at a path, with each message once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.progress import progress
from nodelabel.core.threads import thread_count
from nodelabel.io.dates import UNREAD, Times, read_date_text
from nodelabel.io.mail import ARCHIVE_SUFFIXES, OUTLOOK_SUFFIXES
from nodelabel.io.mail.correspondence import Correspondence, correspondence
from nodelabel.io.mail.headers import Message
from nodelabel.io.mail.marks import readable
from nodelabel.io.mail.sources import Batch, Piece, plan_batches, read_batch, without_collection
from nodelabel.io.transactions import MAIL_KINDS, NOBODY, Transactions, number_nodes, time_columns

FEWEST_BATCHES_TO_SHARE = 8  # fewer are read before the worker processes would have started


@without_collection()
def read_mail(
    path: Path, aliases: Mapping[str, str], day_first: bool | None = None, all_mail: bool = False
) -> Transactions:
    """With `all_mail`, drafts, spam, deleted mail and robots are kept."""
    if path.is_file() and path.name.lower().endswith(OUTLOOK_SUFFIXES):
        raise InputError(f"{path} is in Outlook's own format. Export it as mbox or .eml, for instance with readpst.")
    found = Batch()
    batches = plan_batches(path)
    with progress(f"Reading {path.name}", len(batches)) as advance:
        for batch in _read_all(batches, str(path)):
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
    originals = _originals(messages, times.utc.tolist())
    mail = correspondence(messages, originals, found.display_names, aliases, all_mail)
    if not mail.places:
        raise InputError(
            f"{path} holds only drafts, spam, deleted and automatic mail. To read it, add `all_mail=True`."
        )
    ids, rows, aliases_met = _rows(mail, np.array(originals)[mail.places], times, aliases)
    counts = {
        "messages": len(found.messages),
        "repeated_messages": len(messages) - len(set(originals)),
        "messages_without_sender": len(found.messages) - len(messages),
        **mail.counts,
        "other_files": len(found.other_files),
        "aliases_merged": aliases_met,
    }
    notes = [f"Files that are not mail were skipped: {_file_names(found.other_files)}."] if found.other_files else []
    return Transactions(
        str(path),
        ids,
        rows,
        "clock",
        MAIL_KINDS,
        display_names={address: readable(name) for address, name in found.display_names.items()},
        counts=counts,
        notes=(*notes, *mail.notes),
        has_lists=bool(mail.counts["lists"]),
    )


def _rows(
    mail: Correspondence, original: Ints, times: Times, aliases: Mapping[str, str]
) -> tuple[pa.Array, pa.Table, int]:
    """The ids, a row for each recipient of each message, and how many aliases were met."""
    named, copies = (np.fromiter(map(len, people), np.int64) for people in (mail.to, mail.copied))
    sizes, count = named + copies, len(original)
    names = mail.senders + [name for to, copied in zip(mail.to, mail.copied, strict=True) for name in to + copied]
    ids, nodes, aliases_met = number_nodes(pa.array(names, pa.large_string()), aliases)
    owner = np.repeat(np.arange(count), sizes)
    is_copy = np.arange(len(owner)) - (sizes.cumsum() - sizes)[owner] >= named[owner]
    unsent = np.flatnonzero(sizes == 0)
    owner = np.append(owner, unsent)
    _, first, message = np.unique(original, return_index=True, return_inverse=True)
    place = np.array(mail.places)[first][message][owner]  # of the first copy that is kept
    rows = {
        "sender": nodes[owner],
        "recipient": np.append(nodes[count:], np.full(len(unsent), NOBODY, np.int32)),
        **{name: column[place] for name, column in time_columns(times).items()},
        "message": place,
        "kind": np.append(is_copy, np.zeros(len(unsent), bool)).astype(np.int8),
    }
    return ids, pa.table(rows), aliases_met


def _read_all(batches: list[list[Piece]], root: str) -> Iterator[Batch]:
    if len(batches) < FEWEST_BATCHES_TO_SHARE or thread_count() == 1:
        return (read_batch(batch, root) for batch in batches)
    # Parsing holds the GIL. Unlike multiprocessing, joblib neither forks threads nor runs the user's script again.
    from joblib import Parallel, delayed

    workers = Parallel(min(thread_count(), len(batches)), return_as="generator", batch_size=1)
    return workers(delayed(read_batch)(batch, root) for batch in batches)


def _originals(messages: list[Message], times: list[int]) -> list[int]:
    """The first copy of each message. Copies share a sender and two of Message-ID, time and subject.

    No one of these is enough: exports give each copy a new id, lists change subjects, and mailers reuse ids.
    """
    first: dict[tuple[object, ...], int] = {}
    originals = []
    for place, (message, time) in enumerate(zip(messages, times, strict=True)):
        when = message.date if time == UNREAD else time
        sender, subject, own_id = message.sender, message.subject, message.id
        keys: list[tuple[object, ...]] = [(sender, None, when, subject)] if when != "" else []
        if own_id:
            keys += (sender, own_id, when, None), (sender, own_id, None, subject)
        original = place if first.keys().isdisjoint(keys) else next(first[key] for key in keys if key in first)
        for key in keys:
            first.setdefault(key, original)
        originals.append(original)
    return originals


def _file_names(paths: list[str]) -> str:
    return examples(Path(path).name for path in paths)
