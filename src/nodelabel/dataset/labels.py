"""Reading known labels and matching them to the network's nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.dataset.classes import read_classes
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.id_lists import FEWEST_ROWS_TO_TELL_NAMES, as_list, by_row, holds_names, lists_nodes
from nodelabel.dataset.nodes import (
    NODE_NAMES,
    find_nodes,
    is_row_index,
    listed,
    node_column,
    read_node_table,
    reading_notes,
)
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.cells import sample_text
from nodelabel.io.columns.account import unused_notes, uses_of
from nodelabel.io.formats.frames import column_of, is_column, library_of, spell
from nodelabel.io.formats.tables import FRAME_INDEX, read_table
from nodelabel.io.table import Table, name_key

LABEL_NAMES = frozenset({"class", "category", "group", "role", "community", "type", "topic", "target", "labels", "y"})
HEADER_WORDS = NODE_NAMES | LABEL_NAMES - {"y"} | {"label"}
POSITIVE = "positive"
MOST_CLASSES = 1000
FEWEST_FEATURES = 20


@dataclass(frozen=True)
class Labelling:
    labels: Labels
    asked_absent: pa.Array  # ids with an empty label that are not in the network
    counts: dict[str, int]
    notes: list[str]


def read_labels(source: Source, dataset: Dataset, options: ReadOptions, *, list_ok: bool = False) -> Labelling:
    """With `list_ok`, a plain list of ids is one class."""
    table = _label_table(source, dataset, list_ok, options.get("encoding"))
    whole, is_list = table, options.get("label_column") == "none" and "none" not in table.columns
    if len(table.columns) == 1:
        table = by_row(table, dataset, list_ok)
    elif list_ok and not options.get("label_column"):
        table = as_list(table, dataset)
    if is_list:
        node, label = node_column(table, dataset, options.get("node_column")), None
    else:
        node, label = _columns(table, dataset, options, list_ok)
    ids = table.ids(node)
    if label:
        codes, classes, notes = read_classes(table, label, options.get("task"))
    else:
        codes, classes, notes = np.zeros(len(table), np.int64), (POSITIVE,), []
    if not options.get("label_column") and table.first_of({"label"}) not in (None, node, label):
        notes.append(f"The labels are those of the column {label!r}. To use another, name it with `label_column`.")
    notes += reading_notes(table)
    if len(whole.columns) > 2 - (label is None) and len(whole) > 1:
        rows_named = [column for column in whole.columns if is_row_index(whole, column)]
        notes += unused_notes(table.name, uses_of(whole, {"node": node, "label": label, "row": rows_named}))
    if (nameless := np.asarray(pc.equal(ids, "")) & (codes >= 0)).any():
        raise table.error(int(nameless.argmax()), f"the column {node!r} is empty. Fill it in or remove the row.")
    nodes = find_nodes(dataset, ids)
    if not (codes >= 0).any():
        raise InputError(f"{table.name} holds no labels. Give at least two nodes a label.")
    rows = np.flatnonzero((codes >= 0) & (nodes >= 0))
    absent = pc.unique(ids.filter((codes >= 0) & (nodes < 0)))
    if not len(rows):
        raise InputError(
            f"No labelled node is in the network. {table.name} has ids such as {examples(absent[:4].to_pylist())}, and "
            f"{dataset.reading.name} has {examples(dataset.network.ids[:4].to_pylist())}. Spell them alike, "
            "or name the column with `node_column`."
        )
    if len(absent):
        notes.append(
            f"Labelled nodes that are not in the network: {len(absent):,} ({examples(absent[:4].to_pylist())})."
        )

    first_row = np.full(dataset.network.size, -1)
    first_row[nodes[rows[::-1]]] = rows[::-1]
    if (clash := codes[first_row[nodes[rows]]] != codes[rows]).any():
        second = int(rows[clash.argmax()])
        first = int(first_row[nodes[second]])
        raise InputError(
            f"{table.name}, rows {table.row_number(first)} and {table.row_number(second)}: the node "
            f"{ids[second].as_py()!r} has two labels, {classes[codes[first]]!r} and {classes[codes[second]]!r}. "
            "Keep one: several labels for a node (`task='multilabel'`) cannot be predicted yet."
        )
    labelled = np.flatnonzero(first_row >= 0)
    codes_of_labelled = codes[first_row[labelled]]
    used = np.bincount(codes_of_labelled, minlength=len(classes)) > 0
    if used.sum() > MOST_CLASSES:
        raise InputError(
            f"{table.name}: the column {label!r} holds {used.sum():,} classes, past the limit of {MOST_CLASSES:,}. "
            "Name the right column with `label_column`, or group the values."
        )
    kept = tuple(name for name, is_used in zip(classes, used, strict=True) if is_used)
    asked = pc.unique(ids.filter((codes < 0) & (nodes < 0) & np.asarray(pc.not_equal(ids, ""))))
    asked = asked.filter(pc.invert(pc.is_in(asked, absent))).cast(pa.large_string())
    counts = {"labels": len(labelled), "labels_not_in_network": len(absent)}
    return Labelling(Labels(labelled, (used.cumsum() - 1)[codes_of_labelled], kept), asked, counts, notes)


def _label_table(source: Source, dataset: Dataset, list_ok: bool, encoding: str | None) -> Table:
    is_series = "pandas" in library_of(source) and source.ndim == 1 and hasattr(source, "index")
    if isinstance(source, Mapping) and not (source and all(map(is_column, source.values()))):
        return _from_pairs(list(source), list(source.values()))
    if isinstance(source, Mapping) and not HEADER_WORDS.intersection(name_key(str(key)) for key in source):
        members = _from_pairs(
            [node for nodes in source.values() for node in nodes], [key for key in source for _ in source[key]]
        )
        if (find_nodes(dataset, members.ids("node")) >= 0).mean() > 0.5:  # each class with its nodes, not two columns
            return members
    if is_series and not (list_ok and name_key(str(source.name)) in NODE_NAMES):
        pairs = _from_pairs(source.index, source)
        if not list_ok:
            return pairs
        if (find_nodes(dataset, pairs.ids("node")) >= 0).any() and not lists_nodes(pairs, dataset):
            return pairs  # else the index is only row numbers
    is_flat = (
        isinstance(source, list | np.ndarray)
        and len(source)
        and not isinstance(source[0], tuple | list | dict | np.ndarray)
    )
    if is_flat and dataset.reading.kind == "matrix" and len(source) == dataset.network.size:
        return _from_pairs(np.arange(len(source)), source)
    table = read_node_table(source, dataset, HEADER_WORDS, "the labels", encoding=encoding)
    if table.delimiter == " " and list_ok and (find_nodes(dataset, table.ids(table.columns[0])) < 0).all():
        encoding = encoding or dataset.reading.encoding  # a list of names with spaces
        table = read_table(source, header_words=HEADER_WORDS, split_on_spaces=False, encoding=encoding)
    return table


def _from_pairs(nodes: Source, labels: Source) -> Table:
    if len(nodes) and isinstance(nodes[0], tuple):
        nodes = list(map(spell, nodes))
    return Table("the labels", pa.table({"node": column_of(nodes), "label": column_of(labels)}))


def _columns(table: Table, dataset: Dataset, options: ReadOptions, list_ok: bool) -> tuple[str, str | None]:
    if not table.columns:
        raise InputError(f"{table.name} holds no labels. Give at least two nodes a label.")
    label = table.find({"label"}, options.get("label_column"), "`label_column`")
    node = node_column(table, dataset, options.get("node_column"), other_than=label)
    rest = [column for column in table.columns if column not in (node, FRAME_INDEX)]
    if label and options.get("label_column") is None and name_key(node) == "id" and _is_display_name(table, label):
        # Gephi's node tables keep the display name under Label.
        rest = [column for column in rest if column != label and name_key(column) != "timeset"]
        if not rest:
            raise InputError(
                f"{table.name}: {label!r} seems to hold names. If it holds classes, add `label_column={label!r}`."
            )
        label = None
    if label is None and len(rest) > 1:
        label = table.find(LABEL_NAMES | {"modularityclass"}, None, "`label_column`")
    if label is None and len(rest) == 1:
        label = rest[0]
    elif label is None and rest and _ends_with_the_class(table, rest):
        label = rest[-1]
        table.notes.append(f"The labels are those of the last column, {label!r}, the only one of words.")
    if label is None and not (list_ok and not rest):
        raise InputError(
            f"{table.name}: cannot tell which column holds the labels, among {listed(table.columns)}. "
            + ("Name it with `label_column`." if rest else "Add one, or use rank for a list of known positives.")
        )
    return node, label


def _ends_with_the_class(table: Table, columns: list[str]) -> bool:
    """A node, its features as numbers, and a word. Under a header, a few numbers may be labels as well."""
    *features, last = columns
    is_wide = not table.has_header or len(features) >= FEWEST_FEATURES
    return is_wide and _may_hold_classes(table, last) and all(map(table.is_numeric, features))


def _is_display_name(table: Table, column: str) -> bool:
    """A few distinct values may be one label for each class, so a short table must show another sign of Gephi."""
    if table.first_of({"timeset"}) and not pc.max(table.text(column)).as_py():  # Gephi writes both even if empty
        return True
    is_gephi = table.first_of({"timeset", "modularityclass"}) or (
        table.columns[:2] == ["Id", "Label"]
        and (
            table.text("Id").equals(table.text("Label"))
            or any(_may_hold_classes(table, other) for other in table.columns[2:])
        )
    )
    return holds_names(table, column, 1 if is_gephi else FEWEST_ROWS_TO_TELL_NAMES)


def _may_hold_classes(table: Table, column: str) -> bool:
    if name_key(column) in LABEL_NAMES:
        return True
    return not table.is_numeric(column) and 1 < len(set(sample_text(table.arrow[column][:500]))) < len(table)
