"""The records behind a network that came from a log. The record logic is imported only where it is used."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features, Relation, Window
from nodelabel.dataset.relations import by_sign, flattened
from nodelabel.io.transactions import Transactions

if TYPE_CHECKING:
    from nodelabel.core.network import Network
    from nodelabel.records.deliveries import Deliveries, Survey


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
    beside: tuple[Relation, ...] = ()  # from other tables, between the log's own numbers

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
        if not self.beside:
            return self._among(ids, *edges)
        own = Relation("", *edges, self.directed).among(self._places(ids))
        return flattened(ids, [own, *self._beside(ids)], self.directed)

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
            own = [relation.among(self._places(ids)) for relation in timeline(deliveries, self.directed)]
        return (*own, *self._beside(ids))

    def within(self, ids: pa.Array, own_ids: pa.Array, number: Ints, beside: list[Relation]) -> LogRecords:
        """As part of a graph of `ids` that has more relations, and in which `own_ids[i]` is the node `number[i]`."""
        names = pc.coalesce(
            ids.take(pa.array(number, mask=number < 0)).take(pc.index_in(self.log.ids, own_ids)), self.log.ids
        )
        names = pa.concat_arrays([names, ids.filter(pc.invert(pc.is_in(ids, names)))])
        nodes = None if self.nodes is None else np.append(self.nodes, np.arange(len(self.log.ids), len(names)))
        wider = replace(self, log=replace(self.log, ids=names), nodes=nodes)
        return replace(wider, beside=tuple(relation.among(wider._numbers(ids)) for relation in beside))

    def all_relations(self, ids: pa.Array, signed: str | None) -> Iterator[Relation]:
        """With the records that have no time too, and with those apart that are negative in the column `signed`."""
        from nodelabel.records.timeline import timeline

        with self.opened() as deliveries:
            relations = sorted(timeline(deliveries, self.directed, undated=True), key=lambda own: own.name)
        for relation in relations:
            kept = relation.among(self._places(ids))
            yield from by_sign(kept, kept.columns.get(signed or ""))

    def renamed(self, rename: Callable[[pa.Array], pa.Array]) -> LogRecords:
        return replace(self, log=replace(self.log, ids=rename(self.log.ids)))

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

    def _beside(self, ids: pa.Array) -> Iterator[Relation]:
        for relation in self.beside:
            used = {name: values for name, values in relation.columns.items() if name not in self.unused}
            window = None if self.window == (None, None) else self.window
            yield replace(relation, columns=used).among(self._places(ids), window)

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
