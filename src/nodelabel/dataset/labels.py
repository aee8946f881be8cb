"""Reading known labels and matching them to the network's nodes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.id_lists import FEWEST_ROWS_TO_TELL_NAMES, as_list, holds_names, lists_nodes
from nodelabel.dataset.nodes import NODE_NAMES, find_nodes, node_column, read_node_table
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.cells import MISSING, sample_text
from nodelabel.io.formats.frames import column_of, is_column, library_of, spell
from nodelabel.io.formats.tables import FRAME_INDEX, read_table
from nodelabel.io.spellings import group_spellings
from nodelabel.io.table import Table, looks_numeric, name_key

LABEL_NAMES = frozenset({"class", "category", "group", "role", "community", "type", "topic", "target", "labels", "y"})
HEADER_WORDS = NODE_NAMES | LABEL_NAMES - {"y"} | {"label"}
POSITIVE = "positive"
MOST_CLASSES = 1000


@dataclass(frozen=True)
class Labelling:
    labels: Labels
    asked_absent: pa.Array  # ids with an empty label that are not in the network
    counts: dict[str, int]
    notes: list[str]


def read_labels(source: Source, dataset: Dataset, options: ReadOptions, *, list_ok: bool = False) -> Labelling:
    """With `list_ok`, a plain list of ids is one class."""
    table = _label_table(source, dataset, list_ok)
    if list_ok and not options.get("label_column"):
        table = as_list(table, dataset)
    node, label = _columns(table, dataset, options, list_ok)
    ids = table.ids(node)
    codes, classes, notes = _classes(table, label) if label else (np.zeros(len(table), np.int64), (POSITIVE,), [])
    if not options.get("label_column") and table.first_of({"label"}) not in (None, node, label):
        notes.append(f"The labels are those of the column {label!r}. To use another, name it with `label_column`.")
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
            "Keep one."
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


def _label_table(source: Source, dataset: Dataset, list_ok: bool) -> Table:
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
    table = read_node_table(source, dataset, HEADER_WORDS, "the labels")
    if table.delimiter == " " and list_ok and (find_nodes(dataset, table.ids(table.columns[0])) < 0).all():
        table = read_table(source, header_words=HEADER_WORDS, split_on_spaces=False)  # a list of names with spaces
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
    if label is None and not (list_ok and not rest):
        raise InputError(
            f"{table.name}: cannot tell which column holds the labels, among {examples(table.columns, 20)}. "
            + ("Name it with `label_column`." if rest else "Add one, or use rank for a list of known positives.")
        )
    return node, label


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


def _classes(table: Table, column: str) -> tuple[Ints, tuple[str, ...], list[str]]:
    """Each row's class code or -1, and the sorted classes, each in its commonest spelling."""
    group_of_row, commonest = group_spellings(table.text(column))
    keys = list(commonest)
    commonest.pop("", None)
    notes = []
    markers = [key for key in commonest if key in MISSING and key != "none"]
    others = [key for key in commonest if key not in markers]
    # Among numbers or truth values NA can only mean "missing". Among words it may be North America.
    if markers and len(others) > 1 and all(looks_numeric(key) or key in ("true", "false") for key in others):
        notes.append(f"The label {examples(commonest.pop(key) for key in markers)} was read as empty.")
    elif markers:
        notes.append(f"{examples(commonest[key] for key in markers)} was read as a class. For unknown, leave it empty.")
    order = sorted(commonest, key=lambda key: (0, int(key), key) if re.fullmatch(r"-?\d{1,18}", key) else (1, 0, key))
    code = {key: index for index, key in enumerate(order)}
    codes = np.array([code.get(key, -1) for key in keys], np.int64)[group_of_row]
    return codes, tuple(commonest[key] for key in order), notes
