"""Whether a table is a log, and what each of its columns holds."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nodelabel.core.errors import InputError, examples
from nodelabel.io.columns.account import ends_notes, unused_notes, uses_of
from nodelabel.io.columns.amounts import holds_amounts
from nodelabel.io.columns.edge_columns import chosen_columns
from nodelabel.io.columns.ends import Ends, find_ends
from nodelabel.io.columns.kinds import type_columns
from nodelabel.io.columns.names import (
    COPY_NAMES,
    MESSAGE_NAMES,
    PAYMENT_NAMES,
    SOURCE_NAMES,
    TARGET_NAMES,
    TIME_NAMES,
    TYPE_NAMES,
    paired_names,
    word_set,
    words_of,
)
from nodelabel.io.columns.sample import Sample, are_clocks, holds_dates, spread_cells
from nodelabel.io.edge_list import RELATION_NAMES
from nodelabel.io.table import Table, name_key

MOST_AMOUNTS = 32
MOST_KINDS = 12

_TIME_WITH_UNIT = re.compile(r"(time|timestamp|date|datetime)(utc|gmt|local|ms|s|sec.*|millis.*|unix|epoch)")
_MONEY = word_set("amount amt value price paid payment sum total fee cost usd eur gbp")
_MESSAGE_SIZES = re.compile(r".*(size|bytes|length|words|attachments|recipients|importance|priority)")
_COPIED = ("cc", "bcc")


@dataclass(frozen=True)
class LogColumns:
    ends: Ends
    copies: tuple[str, ...]
    time: str
    clock: str | None  # the time of day, where `time` holds dates alone
    kind: str | None
    message: str | None
    subject: str | None
    amounts: tuple[str, ...]
    weight: str | None
    payments: bool
    types: tuple[str, ...]  # the kinds of the two ends
    uses: dict[str, str]
    notes: list[str]

    @property
    def sender(self) -> str:
        return self.ends.source

    @property
    def recipient(self) -> str:
        return self.ends.target


def time_column(table: Table, options: Mapping[str, Any]) -> tuple[str, str | None] | None:
    """The column of times, told by its name or else its content, and any column of clock times that completes it."""
    chosen = options.get("time_column")
    if (chosen == "none" and chosen not in table.columns) or (chosen is None and len(table.columns) < 3):
        return None
    taken = {
        name_key(options.get(f"{role}_column") or "?") for role in ("source", "target", "weight", "message", "relation")
    }
    free = [column for column in table.columns if name_key(column) not in taken - {""}]
    named = [c for c in free if name_key(c) in TIME_NAMES or _TIME_WITH_UNIT.fullmatch(name_key(c))]
    clocks = [column for column in named if are_clocks(spread_cells(table, column))]
    if chosen is not None:
        found = [table.find((), chosen, "`time_column`") or chosen]
    else:
        found = [column for column in named if column not in clocks and (spread_cells(table, column) or not len(table))]
        dated = [
            c for c in free if not found and name_key(c) not in SOURCE_NAMES | TARGET_NAMES and holds_dates(table, c)
        ]
        found = found or (dated if table.has_header or dated != table.columns[:2] or len(table.columns) > 3 else [])
        found = found or clocks
        if len(found) == 2 and (span := paired_names(found) or _started_and_ended(found)):
            found = [span[0][0]]  # a record belongs to the time at which it starts
    if len(found) > 1:
        raise InputError(
            f"{table.name}: several columns hold times: {examples(found, 10)}. Choose one with `time_column`, "
            "or read plain edges with `time_column='none'`."
        )
    return (found[0], next((clock for clock in clocks if clock != found[0]), None)) if found else None


def _started_and_ended(columns: list[str]) -> list[tuple[str, str]]:
    first, second = columns
    is_span = re.match(r"(?i)start|begin|onset", first) and re.match(r"(?i)end|stop|finish|terminus", second)
    return [(first, second)] if is_span else []


def find_log_columns(table: Table, options: Mapping[str, Any]) -> LogColumns:
    times = time_column(table, options)
    if times is None:
        raise InputError(f"{table.name} has no column of times among {examples(table.columns, 20)}. Use `time_column`.")
    chosen = chosen_columns(table, options, "source", "target", "type", "relation", "message", "weight")
    free = replace(table, arrow=table.arrow.drop_columns(list({*chosen.values(), *times} - {None})))

    def optional(role: str, keys: frozenset[str]) -> str | None:
        return chosen[role] if role in chosen else free.find(keys, None, f"`{role}_column`")

    # In a log, the relation is the type of the record.
    kind = chosen.get("type") or chosen.get("relation") or optional("type", TYPE_NAMES)
    kind = kind or (None if "type" in chosen else optional("relation", RELATION_NAMES))
    message = optional("message", MESSAGE_NAMES | PAYMENT_NAMES)
    weight = optional("weight", word_set("weight weights edgeweight count"))
    subject = None if free.first_of({"object"}) else free.first_of({"subject"})
    copies = [column for column in free.columns if name_key(column) in COPY_NAMES]
    sample = Sample(table)
    types = type_columns(sample, options)
    rest = [column for column in table.columns if column not in (*times, kind, message, subject, *copies, *types)]
    if len(rest) < 2:
        raise InputError(f"{table.name} has {examples(table.columns, 20)}. A log needs a sender, recipient and time.")
    ends = find_ends(sample, [column for column in rest if column != weight], options)
    rest = [column for column in rest if column not in ends.columns]
    if kind is None and not table.has_header and "type" not in chosen:
        kind = next((column for column in rest if _holds_mail_kinds(table, column)), None)

    amounts = [column for column in rest if column == weight or holds_amounts(sample, column)]
    if len(amounts) > MOST_AMOUNTS:
        raise InputError(f"{table.name} has {len(amounts)} numeric columns; the limit is {MOST_AMOUNTS}. Drop some.")
    mail = bool(copies or subject or name_key(message or "") in MESSAGE_NAMES)
    mail = mail or bool(kind and _holds_mail_kinds(table, kind))
    sums = [column for column in amounts if not _MESSAGE_SIZES.fullmatch(name_key(column))]
    money = bool(sums) or name_key(ends.source).startswith("payer") or name_key(message or "") in PAYMENT_NAMES
    payments = money and (not mail or any("amount" in name_key(c) or _MONEY.intersection(words_of(c)) for c in sums))

    roles = {"source": ends.source, "target": ends.target, "weight": weight, "type": None if copies else kind}
    roles |= {"message": message, "subject": None if message or payments else subject}
    uses = uses_of(
        table, {**roles, "copies": copies, "time": list(filter(None, times)), "amount": amounts, "kind": types}
    )
    notes = [*ends_notes(table, ends), *unused_notes(table.name, uses)]
    return LogColumns(
        ends, tuple(copies), *times, kind, message, subject, tuple(amounts), weight, payments, types, uses, notes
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


def _holds_mail_kinds(table: Table, column: str) -> bool:
    return bool(shown := spread_cells(table, column)) and _are_mail_kinds(shown)
