"""Splits and groups as tables: reading a user's, and exporting ours."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Known
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.nodes import NODE_NAMES, find_nodes, is_row_index, read_node_table, reading_notes
from nodelabel.dataset.options import Source
from nodelabel.io.cells import MISSING
from nodelabel.io.formats.frames import library_of
from nodelabel.io.ids import number_ids
from nodelabel.io.table import Table, name_key
from nodelabel.validation.splitters import Split

TRAIN, TEST, UNUSED = 0, 1, 2
PARTS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("test", "testing"), TEST),
    **dict.fromkeys(("val", "valid", "validation", "dev", "unused", ""), UNUSED),
}
PART_NAMES = ("part", "set", "subset", "partition", "split")
REPEAT_NAMES = ("repeat", "fold", "run", "split")
GROUP_NAMES = ("group", "groupid", "cluster")


def read_splits(source: Source, dataset: Dataset, labels: Known, *, online: bool) -> tuple[list[Split], list[str]]:
    """From the columns node, part and, for several splits, repeat. Also return notes for the user."""
    table = _read(source, dataset, (*PART_NAMES, *REPEAT_NAMES), "the split")
    repeat = _named(table, REPEAT_NAMES, other_than=_named(table, PART_NAMES))
    node, part = _node_and_value(table, PART_NAMES, repeat)
    positions, notes = _positions(table, node, dataset, labels)
    spellings, (spelling_of_row,) = number_ids(table.text(part))
    parts = np.array([PARTS.get(spelling.lower(), -1) for spelling in spellings.to_pylist()])[spelling_of_row]
    if (parts < 0).any():
        row = int(parts.argmin())
        raise table.error(row, f"the part is {table.text(part)[row].as_py()!r}. Write train, test or val.")
    if unused := int((parts == UNUSED).sum()):
        notes.append(f"{table.name}: {unused:,} rows are neither train nor test, and their labels were not used.")
    if missing := len(labels) - len(np.unique(positions[positions >= 0])):
        notes.append(f"{table.name}: {missing:,} labelled nodes have no row, and their labels were not used.")
    names, (repeat_of_row,) = number_ids(table.text(repeat)) if repeat else ([""], (np.zeros(len(table), int),))
    order = np.argsort(repeat_of_row, kind="stable")
    rows_of = np.split(order, np.flatnonzero(np.diff(repeat_of_row[order])) + 1)
    splits = []
    for index in sorted(range(len(names)), key=lambda index: (len(str(names[index])), str(names[index]))):
        side = _one_value_each(table, node, rows_of[index], positions, parts, len(labels), "part")
        splits.append(Split(np.flatnonzero(side == TRAIN), np.flatnonzero(side == TEST)))
        if not (online or len(splits[-1].train)) or not len(splits[-1].test):
            which = f", repeat {names[index]}" if repeat else ""
            raise InputError(f"{table.name}{which}: a split needs labelled nodes in both train and test. Add some.")
    return splits, notes


def read_groups(source: Source, dataset: Dataset, labels: Known) -> tuple[Ints, list[str]]:
    """The group of each label, numbered from 0 by first member. A node without one is a group of its own."""
    table = _read(source, dataset, GROUP_NAMES, "the groups")
    node, column = _node_and_value(table, GROUP_NAMES, None)
    positions, notes = _positions(table, node, dataset, labels)
    names = pc.binary_join(pc.utf8_split_whitespace(pc.utf8_lower(table.ids(column).cast(pa.string()))), " ")
    is_missing = pc.is_in(names, pa.array(MISSING))
    rows = np.flatnonzero(~np.asarray(is_missing))
    if markers := sorted(set(table.text(column).filter(is_missing).unique().to_pylist()) - {""}):
        notes.append(f"{table.name}: {examples(markers)} was read as no group.")
    groups = _one_value_each(table, node, rows, positions, number_ids(names)[1][0], len(labels), "group")
    if alone := int((groups < 0).sum()):
        notes.append(f"{table.name}: {alone:,} labelled nodes have no group, and each counts as its own.")
    groups[groups < 0] = -1 - np.arange(alone)
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[group], notes


def splits_table(splits: list[Split], keys: pa.Table) -> pa.Table:
    """The table that `read_splits` reads. `keys` has each label's node, and its time if it has one."""
    sides = [side for split in splits for side in (split.train, split.test)]
    side_of_row = np.repeat(np.arange(len(sides)), [len(side) for side in sides])
    parts = pa.array(["train", "test"]).take(side_of_row % 2)
    rows = keys.take(np.concatenate(sides))
    return rows.append_column("part", parts).append_column("repeat", [side_of_row // 2 + 1])


def _read(source: Source, dataset: Dataset, names: tuple[str, ...], role: str) -> Table:
    if "pandas" in library_of(source) and source.ndim == 1:
        source = source.to_frame(names[0])
    return read_node_table(source, dataset, {*NODE_NAMES, *names}, role)


def _named(table: Table, keys: tuple[str, ...], other_than: str | None = None) -> str | None:
    """The column with the earliest of these names."""
    columns = [column for column in table.columns if column != other_than]
    return next((column for key in keys for column in columns if name_key(column) == key), None)


def _node_and_value(table: Table, value_names: tuple[str, ...], taken: str | None) -> tuple[str, str]:
    value = _named(table, value_names)
    node = _named(table, ("node", "nodeid", "id")) or table.first_of(NODE_NAMES)
    rest = [column for column in table.columns if column not in (node, value, taken)]
    needed = (not node) + (not value)
    if len(rest) > needed and is_row_index(table, rest[0]):  # it holds the ids only where no other column can
        del rest[0]
    if needed and len(rest) != needed:
        raise InputError(
            f"{table.name} has {examples(table.columns, 20)}. Give it the columns node and {value_names[0]}."
        )
    return node or rest.pop(0), value or rest.pop(0)


def _positions(table: Table, node: str, dataset: Dataset, labels: Known) -> tuple[Ints, list[str]]:
    """Each row's position among the labels, or -1."""
    ids = table.ids(node)
    position = np.full(dataset.network.size + 1, -1)
    position[labels.nodes] = np.arange(len(labels))
    positions = position[find_nodes(dataset, ids)]
    strangers = pc.unique(ids.filter(positions < 0))
    shown = examples(strangers[:4].to_pylist())
    if not (positions >= 0).any():
        labelled = examples(dataset.network.ids.take(labels.nodes[:4]).to_pylist())
        raise InputError(
            f"{table.name} names no labelled node. It has {shown or 'no rows'}; the labels have {labelled}."
        )
    note = f"{table.name}: {len(strangers):,} nodes have no label or are not in the network ({shown})."
    return positions, reading_notes(table) + [note] * bool(len(strangers))


def _one_value_each(table: Table, node: str, rows: Ints, positions: Ints, values: Ints, size: int, what: str) -> Ints:
    """The value that these rows give each label, or -1."""
    rows = rows[positions[rows] >= 0]
    first = np.full(size, -1)
    first[positions[rows[::-1]]] = rows[::-1]
    if (clash := values[first[positions[rows]]] != values[rows]).any():
        row = int(rows[clash.argmax()])
        name, earlier = table.ids(node)[row].as_py(), table.row_number(int(first[positions[row]]))
        raise table.error(row, f"the node {name!r} has another {what} in row {earlier}. Keep one.")
    return np.where(first >= 0, values[first], -1).astype(np.int64)
