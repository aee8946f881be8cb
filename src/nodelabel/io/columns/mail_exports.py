"""Mail that a program has exported as a table: Outlook's CSV file, and the message trace of Exchange Online."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.io.mail.marks import is_robot
from nodelabel.io.table import Table, name_key

_OUTLOOK_FIELD = re.compile(r"(\w+) ?: \((address|adresse|dirección|indirizzo|adres|endereço)\)", re.I)
_FROM, _TO = ("from", "von", "de", "da", "van"), ("to", "an", "à", "para", "a", "aan")


def export_ends(table: Table, options: Mapping[str, Any]) -> tuple[str, str] | None:
    """The columns of senders and recipients, if this is such an export."""
    fields = _outlook_fields(table)
    sender = next((fields[word] for word in _FROM if word in fields), table.first_of({"senderaddress"}))
    recipient = next((fields[word] for word in _TO if word in fields), table.first_of({"recipientstatus"}))
    if recipient and not fields and table.first_of({"recipientaddress"}):
        return None
    chosen = (
        name_key(options.get(f"{end}_column") or name or "")
        for end, name in [("source", sender), ("target", recipient)]
    )
    return (
        (sender, recipient) if sender and recipient and [*chosen] == [name_key(sender), name_key(recipient)] else None
    )


def export_as_log(table: Table, ends: tuple[str, str], options: Mapping[str, Any]) -> tuple[Table, dict[str, Any]]:
    """The table with plain addresses, and the options that read it as a log."""
    sender, recipient = ends
    log = table.with_column(sender, pc.utf8_trim(pc.utf8_lower(table.text(sender)), "<>"))
    copies = [column for column in _outlook_fields(table).values() if column not in ends]
    for column in (recipient, *copies):
        # A trace follows each address with its fate: "bo@x.org##Receive, Deliver".
        text = pc.replace_substring_regex(pc.utf8_lower(table.text(column)), "##[^;]*", "")
        log = log.with_column(column, pc.split_pattern(text, ";"))
    renamed = dict(zip(copies, ("cc", "bcc"), strict=False))
    log = replace(log, arrow=log.arrow.rename_columns([renamed.get(column, column) for column in log.columns]))
    senders = log.arrow[sender]
    robots = [] if options.get("all_mail") else list(filter(is_robot, senders.unique().to_pylist()))
    is_unsent, is_automatic = (np.asarray(pc.is_in(senders, pa.array(some, senders.type))) for some in ([""], robots))
    counts = {
        "Rows without a sender, such as drafts and bounces, left out": is_unsent.sum(),
        "Messages from robots, left out (`all_mail=True` keeps them)": is_automatic.sum(),
    }
    notes = [*table.notes, *(f"{what}: {count:,}." for what, count in counts.items() if count)]
    named = {"source_column": sender, "target_column": recipient}
    return replace(log.take(np.flatnonzero(~is_unsent & ~is_automatic)), notes=notes), {**options, **named}


def _outlook_fields(table: Table) -> dict[str, str]:
    """Such as "to", for the column "To: (Address)"."""
    return {found[1].lower(): column for column in table.columns if (found := _OUTLOOK_FIELD.fullmatch(column))}
