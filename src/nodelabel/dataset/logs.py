"""Datasets from logs and mail. The record logic is imported only once a log is found."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.graph import Features, Relation, Window
from nodelabel.core.threads import in_background
from nodelabel.dataset.dataset import Dataset, Reading
from nodelabel.dataset.options import ReadOptions, Source, refuse_once_loaded, refuse_unknown
from nodelabel.io.paths import user_path
from nodelabel.io.slack import is_slack_export, read_slack
from nodelabel.io.spellings import differing_in_case
from nodelabel.io.transactions import DROPPED, LIST_PREFIX, Transactions

if TYPE_CHECKING:
    from nodelabel.core.network import Network
    from nodelabel.records.deliveries import Deliveries, Survey


def load_log(data: Source, options: ReadOptions, aliases: dict[str, str]) -> Dataset:
    """From whatever `open_log` takes."""
    with open_log(data, options, aliases) as log:
        return log.dataset()


@dataclass(frozen=True, eq=False)
class LogRecords:
    """A log, and the choices that make a network of it."""

    log: Transactions
    survey: Survey
    window: Window
    directed: bool
    min_messages: int
    nodes: Ints | None = None
    unused: frozenset[str] = frozenset()  # columns that give no features

    def restrict(self, ids: pa.Array | None, window: Window | None) -> LogRecords:
        from nodelabel.records.deliveries import overlap

        nodes = self.nodes
        if ids is not None:
            nodes = np.intersect1d(self._numbers(ids), np.arange(len(self.log.ids)) if nodes is None else nodes)
        return replace(self, window=overlap(self.window, window or (None, None)), nodes=nodes)

    def network(self, ids: pa.Array, deliveries: Deliveries | None = None) -> Network:
        from nodelabel.records.sociomatrix import sociomatrix

        with self.opened(deliveries) as deliveries:
            edges = sociomatrix(deliveries, directed=self.directed, min_messages=self.min_messages, damped=True)
        return self._among(ids, *edges)

    def layers(self, ids: pa.Array) -> list[Network]:
        from nodelabel.records.sociomatrix import pairs_by_audience

        if not (self.directed and self.log.may_repeat):
            return []
        with self.opened() as deliveries:
            source, target, band = pairs_by_audience(deliveries)
        bands = [band == number for number in np.unique(band)]
        layers = [self._among(ids, source[rows], target[rows], np.ones(rows.sum())) for rows in bands]
        return layers if len(layers) > 1 else []

    def features(self, ids: pa.Array, deliveries: Deliveries | None = None) -> Features:
        from nodelabel.records.activity import activity_features

        with self.opened(deliveries) as deliveries:
            kept = (feature for feature in activity_features(deliveries) if feature.origin not in self.unused)
            names, columns, low, high, origins = zip(*kept, strict=True)
        numbers = self._numbers(ids)
        values = np.column_stack(columns).take(numbers, axis=0, mode="clip")
        values[numbers == len(self.log.ids)] = np.nan
        return Features(values, names, tuple(zip(low, high, strict=True)), origins)

    def first_seen(self, ids: pa.Array) -> Floats:
        from nodelabel.records.timeline import first_times

        with self.opened() as deliveries:
            return np.append(first_times(deliveries), np.nan)[self._numbers(ids)]

    def without(self, columns: Collection[str]) -> LogRecords:
        return replace(self, unused=self.unused | set(columns))

    def relations(self, ids: pa.Array) -> tuple[Relation, ...]:
        from nodelabel.records.timeline import timeline

        with self.opened() as deliveries:
            return tuple(relation.among(self._places(ids)) for relation in timeline(deliveries, self.directed))

    @contextmanager
    def opened(self, deliveries: Deliveries | None = None) -> Iterator[Deliveries]:
        """The deliveries that are already open, or else new ones on an engine that suits the rows."""
        from nodelabel.records.deliveries import Deliveries
        from nodelabel.records.engine import engine_for

        if deliveries is not None:
            yield deliveries
            return
        with engine_for(self.log.rows) as engine:
            yield Deliveries(engine, self.log, self.survey, self.window, self.nodes)

    def _among(self, ids: pa.Array, source: Ints, target: Ints, weight: Floats) -> Network:
        """The network of `ids`, from edges between the log's own numbers."""
        from nodelabel.core.network import Network

        number = self._places(ids)
        source, target = number[source], number[target]
        kept = (source >= 0) & (target >= 0)
        return Network.from_edges(ids, source[kept], target[kept], weight[kept], directed=self.directed)

    def _places(self, ids: pa.Array) -> Ints:
        """The place in `ids` of each of the log's own numbers, or -1."""
        places = np.full(len(self.log.ids) + 1, -1, np.int32)
        places[self._numbers(ids)] = np.arange(len(ids))
        return places

    def _numbers(self, ids: pa.Array) -> Ints:
        """An id that the log lacks gets the number after the last."""
        return np.asarray(pc.index_in(ids, self.log.ids).fill_null(len(self.log.ids)))


@dataclass(frozen=True, eq=False)
class OpenLog:
    """A log on a running engine."""

    records: LogRecords
    deliveries: Deliveries
    ids: pa.Array  # of the nodes with a record in the window, without mailing lists
    aliases: dict[str, str]
    reading: Reading

    def dataset(self) -> Dataset:
        return Dataset(self.records.network(self.ids, self.deliveries), None, self.records, self.aliases, self.reading)


@contextmanager
def open_log(data: Source, options: ReadOptions, aliases: dict[str, str] | None = None) -> Iterator[OpenLog]:
    """Start the engine on a table, mail, a Spark DataFrame or a Dataset that was loaded from one of them."""
    from nodelabel.dataset.aliases import load_aliases
    from nodelabel.io.dates import read_bound
    from nodelabel.records.deliveries import Deliveries, survey_log
    from nodelabel.records.engine import engine_for, is_spark_frame, wants_spark

    refuse_unknown(options)
    if isinstance(data, Dataset):
        refuse_once_loaded(options)
        if not isinstance(data.records, LogRecords):
            raise InputError(f"{data.reading.name} has no times. Give a log with a time column, or mail.")
        with data.records.opened() as deliveries:
            yield OpenLog(data.records, deliveries, data.network.ids, data.aliases, data.reading)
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
    with engine_for(data, engine_name, master) as engine:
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
        if log.has_lists:
            ids = ids.filter(pc.invert(pc.starts_with(ids, LIST_PREFIX)))
        if not len(ids):
            raise InputError(f"{log.name} has no records between `since` and `until`. {_span(survey)}")
        notes = _notes(records, aliases)
        reading = Reading(log.name, kind, counts, notes, dict(log.columns), log.node_kinds, options.get("encoding"))
        reading.counts_time = log.precision == "count"
        yield OpenLog(records, deliveries, ids, dict(log.other_names) or aliases, reading)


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
    pa.default_memory_pool().release_unused()  # the text is several times the size of what is left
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
