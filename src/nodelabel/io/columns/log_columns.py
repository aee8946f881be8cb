"""Whether a table is a log, and what each of its columns holds."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.columns.edges import COPY_NAMES, ENDS_IN_ID, SOURCE_NAMES, TARGET_NAMES, end_columns
from nodelabel.io.table import Table, name_key

_EVENTS = ("", "sent", "send", "created", "message", "transaction", "txn", "tx", "payment", "event", "call", "block")
TIME_NAMES = frozenset(
    {event + word for event in _EVENTS for word in ("time", "date", "timestamp", "datetime")}
    | {"ts", "sent", "sentat", "senton", "datesent", "timesent", "createdat", "when", "epoch", "unixtime"}
)
TYPE_NAMES = frozenset({"type", "kind", "recipienttype", "rtype", "reciptype", "field", "transactiontype", "channel"})
MESSAGE_NAMES = frozenset({"messageid", "msgid", "mid", "mailid", "internetmessageid"})
PAYMENT_NAMES = frozenset({"transactionid", "txid", "txnid", "paymentid", "transferid", "txhash", "transactionhash"})
HEADER_WORDS = TIME_NAMES | MESSAGE_NAMES | PAYMENT_NAMES | COPY_NAMES
MOST_AMOUNTS = 32
MOST_KINDS = 12

_RECIPIENT_NAMES = TARGET_NAMES | {"receivers", "torecipients", "toaddresses", "beneficiary"}
_TIME_WITH_UNIT = re.compile(r"(time|timestamp|date|datetime)(utc|gmt|local|ms|s|sec.*|millis.*|unix|epoch)")
_KEYS = re.compile(r"(row|line)?(key|index|no|nr|number|)|unnamed\d*|ref|reference|year|month|day|hour|label")
_TEXTS = re.compile(r".*(memo|notes?|comment|remarks?|description|reference|(post|postal|zip)code|zip|phone(number)?)")
_MESSAGE_SIZES = re.compile(r".*(size|bytes|length|words|attachments|recipients|importance|priority)")
_COPIED = ("cc", "bcc")


@dataclass(frozen=True)
class LogColumns:
    sender: str
    recipient: str
    copies: tuple[str, ...]
    time: str
    clock: str | None  # the time of day, where `time` holds dates alone
    kind: str | None
    message: str | None
    subject: str | None
    amounts: tuple[str, ...]
    weight: str | None
    payments: bool


def time_column(table: Table, options: Mapping[str, Any]) -> tuple[str, str | None] | None:
    """The column of times, told by its name or else its content, and any column of clock times that completes it."""
    chosen = options.get("time_column")
    if (chosen == "none" and chosen not in table.columns) or (chosen is None and len(table.columns) < 3):
        return None
    taken = {name_key(options.get(f"{role}_column") or "?") for role in ("source", "target", "weight", "message")}
    free = [column for column in table.columns if name_key(column) not in taken - {""}]
    named = [c for c in free if name_key(c) in TIME_NAMES or _TIME_WITH_UNIT.fullmatch(name_key(c))]
    clocks = [column for column in named if _holds_clock(table, column)]
    if chosen is not None:
        found = [table.find((), chosen, "`time_column`") or chosen]
    else:
        found = [column for column in named if column not in clocks and (_sample(table, column) or not len(table))]
        unnamed = free if table.has_header else [column for column in free if column not in table.columns[:2]]
        found = found or [
            c for c in unnamed if name_key(c) not in SOURCE_NAMES | TARGET_NAMES and holds_dates(table, c)
        ]
        found = found or clocks
    if len(found) > 1:
        raise InputError(
            f"{table.name}: several columns hold times: {examples(found, 10)}. Choose one with `time_column`, "
            "or read plain edges with `time_column='none'`."
        )
    return (found[0], next((clock for clock in clocks if clock != found[0]), None)) if found else None


def find_log_columns(table: Table, options: Mapping[str, Any]) -> LogColumns:
    times = time_column(table, options)
    if times is None:
        raise InputError(f"{table.name} has no column of times among {examples(table.columns, 20)}. Use `time_column`.")

    def optional(keys: frozenset[str], role: str) -> str | None:
        chosen = options.get(f"{role}_column")
        return (
            None if chosen == "none" and chosen not in table.columns else table.find(keys, chosen, f"--{role}-column")
        )

    kind, message = optional(TYPE_NAMES, "type"), optional(MESSAGE_NAMES | PAYMENT_NAMES, "message")
    weight = optional(frozenset({"weight", "weights", "edgeweight", "count"}), "weight")
    subject = table.first_of({"subject"})
    copies = [c for c in table.columns if name_key(c) in COPY_NAMES and c != options.get("target_column")]
    rest = [column for column in table.columns if column not in (*times, kind, message, subject, *copies)]
    if len(rest) < 2:
        raise InputError(f"{table.name} has {examples(table.columns, 20)}. A log needs a sender, recipient and time.")
    ends = replace(table, arrow=table.arrow.select(rest))
    target = ends.find(_RECIPIENT_NAMES, options.get("target_column"), "`target_column`")
    sender, recipient = end_columns(ends, options.get("source_column"), target)
    rest = [column for column in rest if column not in (sender, recipient)]
    if kind is None and not table.has_header and options.get("type_column") is None:
        kind = next((c for c in rest if _sample(table, c) and _are_mail_kinds(_sample(table, c))), None)

    amounts = [column for column in rest if column == weight or _holds_amounts(table, column)]
    if len(amounts) > MOST_AMOUNTS:
        raise InputError(f"{table.name} has {len(amounts)} numeric columns; the limit is {MOST_AMOUNTS}. Drop some.")
    mail = bool(copies or subject or name_key(message or "") in MESSAGE_NAMES)
    mail = mail or bool(kind and _sample(table, kind) and _are_mail_kinds(_sample(table, kind)))
    money = any(not _MESSAGE_SIZES.fullmatch(name_key(column)) for column in amounts)
    money = money or name_key(sender).startswith("payer") or name_key(message or "") in PAYMENT_NAMES
    payments = bool(money and (not mail or any("amount" in name_key(column) for column in amounts)))
    return LogColumns(
        sender, recipient, tuple(copies), *times, kind, message, subject, tuple(amounts), weight, payments
    )


def number_kinds(spellings: Sequence[str], counts: Sequence[int]) -> tuple[tuple[str, ...], list[int]]:
    """The kinds of record, commonest first, and the number of each spelling. Rare kinds are numbered but not named."""
    keys = [name_key(unicodedata.normalize("NFKC", spelling)) for spelling in spellings]
    if _are_mail_kinds(keys):
        return ("to", "cc"), [int(key in _COPIED) for key in keys]
    totals: dict[str, int] = {}
    for key, count in zip(keys, counts, strict=True):
        totals[key] = totals.get(key, 0) + count
    number = {key: place for place, key in enumerate(sorted(totals, key=lambda key: (-totals[key], key)))}
    return tuple(number)[:MOST_KINDS], [number[key] for key in keys]


def _are_mail_kinds(spellings: Sequence[str]) -> bool:
    """Beside "to", any other word is one more header field. Without it, "cc" may be a credit card."""
    keys = set(map(name_key, spellings))
    return "to" in keys or keys <= {"", *_COPIED}


def _holds_amounts(table: Table, column: str) -> bool:
    is_key = ENDS_IN_ID.search(column) or _KEYS.fullmatch(name_key(column)) or column == "1"
    return (
        not is_key
        and name_key(column) not in TIME_NAMES
        and not _TEXTS.fullmatch(name_key(column))
        and table.is_numeric(column)
        and not holds_dates(table, column)
    )


def _sample(table: Table, column: str) -> list[str]:
    """Some filled cells, from all parts of the column."""
    values = table.arrow[column]
    pieces = [values.slice(start, 8) for start in range(0, len(values), max(8, len(values) // 8))]
    return [cell for piece in pieces for cell in cells.sample_text(piece)]


def _holds_clock(table: Table, column: str) -> bool:
    sample = _sample(table, column)
    return 2 * sum(bool(re.fullmatch(r"\d\d?:\d\d[\d:.,+-]*\s?[A-Za-z.]*", cell)) for cell in sample) > len(sample)


def holds_dates(table: Table, column: str) -> bool:
    kind = table.arrow[column].type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return True
    sample = _sample(table, column) if cells.is_text(kind) else []
    if not any(re.search(r"\d[-/. ]\w+[-/. ,]+\d|\d,? \d", cell) for cell in sample):
        return False
    from nodelabel.io.date_text import looks_like_dates

    return looks_like_dates(pa.array(sample))
