"""Reading known labels and matching them to the network's nodes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Known, Labels
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.growth import with_nodes
from nodelabel.dataset.label_cells import Cells, read_cells
from nodelabel.dataset.label_table import LabelTable, read_label_table
from nodelabel.dataset.naming import with_kinds_settled, with_plain_ids
from nodelabel.dataset.nodes import find_nodes, network_ids, reading_notes
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.dataset.own_labels import own_labels, without_labels
from nodelabel.io.columns.names import says_time
from nodelabel.io.columns.sample import holds_dates
from nodelabel.io.dates import SECOND, UNREAD, DateError, read_times
from nodelabel.io.table import name_key

POSITIVE = "positive"
MOST_CLASSES = 1000


def read_labels(
    source: Source, dataset: Dataset, options: ReadOptions, *, list_ok: bool = False, none_ok: bool = False
) -> tuple[Dataset, Target]:
    """The labels, and the dataset with the nodes that they ask for and the account of reading them.

    Without a `source`, they are a column of the nodes. With `list_ok`, a plain list of ids is one class.
    With `none_ok`, the table may only ask.
    """
    if source is None:
        found = own_labels(dataset, options)
    else:
        found = read_label_table(source, dataset, options, list_ok=list_ok, may_only_ask=none_ok)
    dataset = without_labels(dataset, found.labels, in_attributes=found.is_own)
    table, (ids, kind) = found.table, network_ids(found.table, found.node, dataset, found.kind)
    cells = _cells(found, ids, options, is_list=not none_ok)
    is_named = np.asarray(pc.not_equal(ids, ""))
    if (nameless := cells.is_known & ~is_named).any():
        raise table.error(int(nameless.argmax()), f"the column {found.node!r} is empty. Fill it in or remove the row.")
    if not cells.is_known.any() and not none_ok:
        raise InputError(f"{table.name} holds no labels. Give at least two nodes a label.")
    times = _times(found, is_named, dataset, options) if found.time else None

    nodes = find_nodes(dataset, ids)
    is_absent = cells.is_known & (nodes < 0)
    if is_absent.any() and not (nodes >= 0 if none_ok else cells.is_known & ~is_absent).any():
        raise InputError(
            f"No labelled node is in the network. {table.name} has ids such as "
            f"{examples(pc.unique(ids.filter(is_absent))[:4].to_pylist())}, and {dataset.reading.name} has "
            f"{examples(dataset.network.ids[:4].to_pylist())}. Spell them alike, or name the column with `node_column`."
        )
    # At any time some nodes have no record yet, so with times that is no reason to leave one out.
    wanted = None if found.time else ~np.asarray(pc.is_in(ids, pc.unique(ids.filter(is_absent))))
    dataset, nodes = with_nodes(dataset, ids, nodes, wanted)
    absent = pc.unique(ids.filter(cells.is_known & (nodes < 0)))
    notes = [*cells.notes, *reading_notes(table), *found.notes]
    if len(absent):
        notes.append(
            f"Labelled nodes that are not in the network: {len(absent):,} ({examples(absent[:4].to_pylist())})."
        )

    rows, place = _distinct(nodes, times)
    is_known = np.bincount(place[cells.is_known & (place >= 0)], minlength=len(rows)) > 0
    place = np.append(np.where(is_known, is_known.cumsum() - 1, -1), -1)[place]
    target = _target(found, cells, rows[is_known], place[cells.rows])
    counts = dataset.reading.counts | {"labels": len(target), "labels_not_in_network": len(absent)}
    asked = None if found.is_own and not found.time else rows[~is_known]
    reading = replace(dataset.reading, counts=counts, notes=dataset.reading.notes + notes, asked=asked)
    return with_plain_ids(with_kinds_settled(dataset.with_reading(reading), target), [kind or ""]), target


def _cells(found: LabelTable, ids: pa.ChunkedArray, options: ReadOptions, is_list: bool) -> Cells:
    task, count = options.get("task"), len(ids)
    if found.labels:
        keys = pa.table(
            [ids, *([found.table.arrow[found.time]] if found.time else [])], ["node", "time"][: 1 + bool(found.time)]
        )
        repeat = task in (None, "multilabel") and len(keys.group_by(keys.column_names).aggregate([])) < count
        return read_cells(found.table, found.labels, task, repeat)
    if is_list:
        return Cells("classes", np.ones(count, bool), np.arange(count), np.zeros(count, np.int64), (POSITIVE,))
    return Cells(task or "classes", np.zeros(count, bool), np.arange(0), np.arange(0))


def _times(found: LabelTable, is_named: np.ndarray, dataset: Dataset, options: ReadOptions) -> Ints:
    """On the scale of the records' times."""
    table, column, of_records = found.table, found.time or "", dataset.reading.counts_time
    if pa.types.is_nested(table.arrow[column].type):
        raise table.wrong_type(column)
    utc: Ints
    if of_records and table.is_numeric(column) and not holds_dates(table, column):
        seconds = table.numbers(column)
        utc, counts_time = np.where(np.abs(seconds) < 1e11, np.round(seconds * SECOND), UNREAD).astype(np.int64), True
    else:
        try:
            is_date = of_records is False or name_key(column) == "day" or "date" in name_key(column)
            times = read_times(table.arrow[column], options.get("day_first"), named_date=is_date)
        except DateError as error:
            raise table.error(error.row, f"in the column {column!r}, {error}") from None
        utc, counts_time = times.utc, times.precision == "count"
    if (unread := (utc == UNREAD) & is_named).any():
        cell = table.text(column)[row := int(unread.argmax())].as_py()
        raise table.error(row, f"{cell[:60]!r} in the column {column!r} is no time. Write it as 2001-12-31T17:05.")
    if len(utc) and of_records not in (None, counts_time):
        raise InputError(
            f"{table.name} has times such as {table.text(column)[0].as_py()!r}, and {dataset.reading.name} has "
            f"{'plain numbers' if of_records else 'dates'}. Write both in the same way."
        )
    return utc


def _distinct(nodes: Ints, times: Ints | None) -> tuple[Known, Ints]:
    """The distinct rows that name a node, by time and then by node, and the place of each row among them or -1."""
    rows = np.flatnonzero(nodes >= 0)
    keys = [nodes] if times is None else [nodes, times]
    rows = rows[np.lexsort([key[rows] for key in keys])]
    is_first = np.arange(len(rows)) == 0
    for key in keys:
        is_first[1:] |= np.diff(key[rows]) != 0
    place: Ints = np.full(len(nodes), -1)
    place[rows] = is_first.cumsum() - 1
    return Known(nodes, times=times)[rows[is_first]], place


def _target(found: LabelTable, cells: Cells, known: Known, place: Ints) -> Target:
    """Item i of the cells belongs to `known[place[i]]`, or to no node."""
    items = np.flatnonzero(place >= 0)
    first = np.zeros(len(known), np.int64)
    first[place[items[::-1]]] = items[::-1]
    if cells.task != "multilabel" and (clash := cells.values[first[place[items]]] != cells.values[items]).any():
        second = int(items[clash.argmax()])
        raise _disagreement(found, cells, int(first[place[second]]), second)
    if cells.task == "numeric":
        return Values(known.nodes, cells.values[first].astype(np.float64), times=known.times)
    used = np.bincount(cells.values[items], minlength=len(cells.classes)) > 0
    if used.sum() > MOST_CLASSES:
        raise InputError(
            f"{found.table.name}: the column {found.labels[0]!r} holds {used.sum():,} classes, past the limit of "
            f"{MOST_CLASSES:,}. Name the right column with `label_column`, or group the values."
        )
    classes = tuple(name for name, is_used in zip(cells.classes, used, strict=True) if is_used)
    code = used.cumsum() - 1
    if cells.task == "classes":
        return Labels(known.nodes, code[cells.values[first]], classes, times=known.times)
    member = np.zeros((len(known), len(classes)), bool)
    member[place[items], code[cells.values[items]]] = True
    return LabelSets(known.nodes, member, classes, times=known.times)


def _disagreement(found: LabelTable, cells: Cells, first: int, second: int) -> InputError:
    table, rows = found.table, cells.rows[[first, second]].tolist()
    advice = "Keep one" + ", or if a node may have several, use `task='multilabel'`" * (cells.task == "classes") + "."
    for column in () if found.time else table.columns:
        if column != found.node and column not in found.labels and (holds_dates(table, column) or says_time(column)):
            advice += f" If each is for its time, use `label_time_column={column!r}`."
            break
    return InputError(
        f"{table.name}, rows {table.row_number(rows[0])} and {table.row_number(rows[1])}: the node "
        f"{table.ids(found.node)[rows[1]].as_py()!r} has two labels{' at one time' * bool(found.time)}, "
        f"{cells.spelled(first)!r} and {cells.spelled(second)!r}. {advice}"
    )
