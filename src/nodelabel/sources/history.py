"""For labels that belong to a time: what the records up to that time say of a node and of its recent contacts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nodelabel.core.arrays import Floats, Ints, as_matrix
from nodelabel.core.graph import Features
from nodelabel.sources.profile import Levels, attribute_columns, commonest_levels
from nodelabel.sources.source import Source, Task
from nodelabel.sources.streams import DAY, Stream, label_stream, streams_of

WINDOWS = {"hour": DAY // 24, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "quarter": 91 * DAY, "year": 365 * DAY}
LAST = (1, 3, 10, 30)
CONTACTS, THEIR_CONTACTS = 3, 4  # the most recent ones stand for all
LABEL_AGE = "days since the newest known label"
Column = tuple[str, Floats]


@dataclass(frozen=True, eq=False)
class History(Source):
    """The windows are fixed, since windows chosen from the data would let later records change earlier features."""

    timed, untimed = True, False
    levels: Levels = ()

    def fit(self, task: Task, rng: np.random.Generator) -> History:
        return History(commonest_levels(task.graph))

    def transform(self, task: Task) -> Iterator[Features]:
        streams, nodes, times = streams_of(task.graph), task.rows.nodes, task.times
        attributes = attribute_columns(task.graph, self.levels)
        yield attributes.take(nodes, attributes.names)
        own = _unworded([column for stream in streams for column in _own(stream, nodes, times)], len(nodes))
        yield replace(own, phrases=tuple((f"low {name}", f"high {name}") for name in own.names))
        yield _unworded(list(_of_contacts(streams, streams, nodes, times)), len(nodes))


class EarlierLabels(Source):
    timed, untimed, reads_labels = True, False, True

    def transform(self, task: Task) -> Iterator[Features]:
        labels, nodes, times = label_stream(task), task.rows.nodes, task.times
        own = [(LABEL_AGE, labels.days_since_any(times)), *_own(labels, nodes, times)]
        yield _unworded([*own, *_of_contacts(streams_of(task.graph), [labels], nodes, times)], len(nodes))


def _own(stream: Stream, nodes: Ints, times: Ints) -> Iterator[Column]:
    first, end = stream.starts[nodes], stream.end(nodes, times)
    yield f"number of {stream.name}", (end - first).astype(float)
    yield f"days since the last of {stream.name}", stream.days_since(end - 1, times, end > first)
    yield f"days since the first of {stream.name}", stream.days_since(first, times, end > first)
    spans = {f"all {stream.name}": first}
    spans |= {f"the last {count} of {stream.name}": np.maximum(first, end - count) for count in LAST}
    for window, length in WINDOWS.items():
        spans[f"{stream.name} in the last {window}"] = start = stream.end(nodes, times - length)
        yield f"number of {stream.name} in the last {window}", (end - start).astype(float)
    for span, start in spans.items():
        for column, means in stream.means(first, start, end):
            yield f"mean {column} over {span}", means


def _brief(stream: Stream, nodes: Ints, times: Ints) -> Iterator[Column]:
    first, end = stream.starts[nodes], stream.end(nodes, times)
    yield f"number of {stream.name}", np.log1p(end - first)
    yield f"number of {stream.name} in the last month", np.log1p(end - stream.end(nodes, times - WINDOWS["month"]))
    for count in (3, 20):
        for column, means in stream.means(first, np.maximum(first, end - count), end):
            yield f"mean {column} over the last {count} of {stream.name}", means


def _of_contacts(paths: list[Stream], about: list[Stream], nodes: Ints, times: Ints) -> Iterator[Column]:
    """The mean of `_brief` over each node's latest contacts, and over their latest contacts in the same relation."""
    for path in paths:
        rows, contacts = path.latest(nodes, times, CONTACTS)
        reached = {f"contacts in {path.name}": (rows, contacts)}
        for back in paths:
            if back.relation == path.relation and back is not path:
                places, further = back.latest(contacts, times[rows], THEIR_CONTACTS)
                others = further != nodes[rows[places]]
                reached[f"peers in {path.name}"] = rows[places][others], further[others]
        for who, (rows, others) in reached.items():
            for stream in about:
                for name, values in _brief(stream, others, times[rows]) if stream.has_any(others) else ():
                    filled = ~np.isnan(values)
                    counts = np.bincount(rows[filled], minlength=len(nodes))
                    sums = np.bincount(rows[filled], values[filled], len(nodes))
                    yield f"{who}: {name}", sums / np.where(counts, counts, np.nan)


def _unworded(columns: list[Column], rows: int) -> Features:
    values = as_matrix([values for _, values in columns]) if columns else np.empty((rows, 0), np.float32)
    return Features.unworded(values, [name for name, _ in columns])
