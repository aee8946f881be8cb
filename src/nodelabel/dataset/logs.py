"""Datasets from logs and mail. The record logic is imported only once a log is found."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.core.graph import Deferred
from nodelabel.core.memory import release_freed_memory
from nodelabel.core.threads import in_background
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.kinds import Standing, find_kinds, in_order, share_a_node
from nodelabel.dataset.log_records import LogRecords
from nodelabel.dataset.naming import with_kinds
from nodelabel.dataset.options import ReadOptions, Source, refuse_once_loaded, refuse_unknown
from nodelabel.io.paths import user_path
from nodelabel.io.slack import is_slack_export, read_slack
from nodelabel.io.spellings import differing_in_case
from nodelabel.io.transactions import DROPPED, LIST_PREFIX, MAIL_KINDS, Transactions

if TYPE_CHECKING:
    from nodelabel.records.deliveries import Deliveries, Survey


@dataclass(frozen=True, eq=False)
class OpenLog:
    """A log on a running engine."""

    records: LogRecords
    deliveries: Deliveries
    ids: pa.Array  # of the nodes with a record in the window, without mailing lists
    with_lists: pa.Array
    aliases: dict[str, str]
    reading: Reading

    def dataset(self, *, one_kind: bool = False, as_part: bool = False) -> Dataset:
        from nodelabel.records.timeline import signed_column

        log, records, ids = self.records.log, self.records, self.with_lists
        network = records.network(ids, self.deliveries)
        if log.has_lists:
            kinds = in_order(np.asarray(pc.starts_with(ids, LIST_PREFIX)).astype(np.int32), ("person", "mailing list"))
        elif one_kind or self.reading.kind != "transaction table":
            kinds = None
        else:
            kinds = find_kinds(network, log.sides, self._standing)
        signed = signed_column(self.deliveries)
        says_more = as_part or kinds or signed or (log.kinds[1:] and log.kinds != MAIL_KINDS)
        relations = Deferred(lambda: records.all_relations(ids, signed)) if says_more else ()
        return with_kinds(
            Dataset(network, None, records, self.aliases, self.reading, relations=relations), kinds, log.sides
        )

    def _standing(self) -> Standing | None:
        from nodelabel.records.timeline import ends_by_type

        log, ends = self.records.log, ends_by_type(self.deliveries)
        is_typed = bool(log.kinds[1:]) and log.kinds != MAIL_KINDS
        if not is_typed and share_a_node(len(log.ids), ends[0][1], ends[1][1]):
            return None
        ends = ends if is_typed else [(0, nodes) for _, nodes in ends]
        found = Standing.of(len(log.ids), (*log.kinds, "other") if is_typed else ("",), *ends)
        order = np.argsort(found.relations)
        marks = found.marks[order][:, :, np.asarray(pc.index_in(self.with_lists, log.ids))]
        return Standing(tuple(found.relations[place] for place in order), marks)


@contextmanager
def open_log(
    data: Source, options: ReadOptions, aliases: dict[str, str] | None = None, *, keep_engine: bool = False
) -> Iterator[OpenLog]:
    """Start the engine on a table, mail, a Spark DataFrame or a Dataset that was loaded from one of them.

    With `keep_engine`, records that lie on Spark can still be used after the block.
    """
    from nodelabel.dataset.aliases import load_aliases
    from nodelabel.io.dates import read_bound
    from nodelabel.records.deliveries import Deliveries, survey_log
    from nodelabel.records.engine import engine_for, is_spark_frame, wants_spark

    refuse_unknown(options)
    if not keep_engine and (several := [name for name in ("edges", "link_by") if options.get(name) is not None]):
        raise InputError(f"This command reads one log, so `{several[0]}` cannot apply. Leave it out.")
    if isinstance(data, Dataset):
        refuse_once_loaded(options)
        if not isinstance(data.records, LogRecords):
            raise InputError(f"{data.reading.name} has no times. Give a log with a time column, or mail.")
        with data.records.opened() as deliveries:
            ids = data.network.ids
            yield OpenLog(
                data.records, deliveries, _without_lists(data.records.log, ids), ids, data.aliases, data.reading
            )
        return
    since = read_bound(options.get("since"), "`since`", options.get("day_first"), end=False)
    until = read_bound(options.get("until"), "`until`", options.get("day_first"), end=True)
    if since is not None and until is not None and since >= until:
        raise InputError(f"`since` ({options['since']}) is after `until` ({options['until']}). Swap them.")
    if (min_messages := options.get("min_messages")) is not None and min_messages < 1:
        raise InputError(f"`min_messages` is {min_messages}. Give 1 or more.")
    aliases = load_aliases(options.get("aliases"), options.get("encoding")) if aliases is None else aliases
    engine_name, master = options.get("engine"), options.get("master")
    remote = is_spark_frame(data) or (wants_spark(engine_name, master) and isinstance(data, str) and "://" in data)
    if not wants_spark(engine_name, master):
        in_background(lambda: import_module("duckdb"))
    local = None if remote else _read(data, options, aliases)
    with engine_for(data, engine_name, master, lasting=keep_engine and remote) as engine:
        if local is None:
            from nodelabel.records.spark_log import read_spark_log

            log, kind = read_spark_log(engine, data, options, aliases), "transaction table"
        else:
            log, kind = local
        survey = survey_log(engine, log, (since, until))
        records = LogRecords(log, survey, (since, until), options.get("directed") is not False, min_messages or 1)
        deliveries = Deliveries(engine, log, survey, records.window)
        in_use = deliveries.count()
        counts = {**log.counts, "repeats": survey.rows_in_use - in_use, **survey.counts}
        active = deliveries.active_nodes()
        if DROPPED in aliases.values() and (dropped := pc.index(log.ids, DROPPED).as_py()) in active:
            active = active[active != dropped]
            records = replace(records, nodes=active)
            deliveries = replace(deliveries, nodes=active)
            counts["rows_dropped_by_aliases"] = in_use - deliveries.count()
        ids = log.ids.take(active)
        if not len(people := _without_lists(log, ids)):
            raise InputError(f"{log.name} has no records between `since` and `until`. {_span(survey)}")
        notes = _notes(records, aliases)
        reading = Reading(log.name, kind, counts, notes, dict(log.columns), encoding=options.get("encoding"))
        reading.counts_time = log.precision == "count"
        yield OpenLog(records, deliveries, people, ids, dict(log.other_names) or aliases, reading)


def _without_lists(log: Transactions, ids: pa.Array) -> pa.Array:
    return ids.filter(pc.invert(pc.starts_with(ids, LIST_PREFIX))) if log.has_lists else ids


def _read(data: Source, options: ReadOptions, aliases: Mapping[str, str]) -> tuple[Transactions, str]:
    from nodelabel.io.columns.layouts import read_data_table
    from nodelabel.io.columns.log_table import read_log_table
    from nodelabel.io.formats.file_sets import file_set
    from nodelabel.io.mail import is_mail

    if is_slack_export(data):
        return read_slack(user_path(data), aliases, bool(options.get("all_mail"))), "Slack export"
    data = file_set(data) or data
    if is_mail(data):
        from nodelabel.io.mail.reader import read_mail

        return read_mail(user_path(data), aliases, options.get("day_first"), bool(options.get("all_mail"))), "mail"
    table = read_data_table(data, options, "the log")
    log = read_log_table(table, options, aliases)
    del table
    release_freed_memory()  # the text is several times the size of what is left
    return log, "transaction table"


def _notes(records: LogRecords, aliases: Mapping[str, str]) -> list[str]:
    log, notes = records.log, [*records.log.notes, *differing_in_case(records.log.ids)]
    if undated := records.survey.counts["rows_without_usable_date"]:
        fate = (
            "keep their edges and are left out of time features" if records.window == (None, None) else "are left out"
        )
        notes.append(f"Records with a missing, broken or absurd date: {undated:,}. They {fate}.")
    if log.precision == "count":
        notes.append("The times are small numbers, read as seconds. If they are not times, use `time_column='none'`.")
    if log.amounts:
        notes.append(f"Numeric columns that give features: {', '.join(log.amounts)}.")
    if set(aliases.values()) - {DROPPED} and not log.counts["aliases_merged"]:
        notes.append("None of the aliases occurs in the log.")
    return notes


def _span(survey: Survey) -> str:
    from nodelabel.io.dates import DAY

    first, last = (np.datetime64(time // DAY, "D") for time in (survey.first, survey.end - 1))
    return f"Its dates run from {first} to {last}."
