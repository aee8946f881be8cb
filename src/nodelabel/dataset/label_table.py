"""LABELS as a table, and which of its columns hold the nodes, the labels and their times."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.id_lists import FEWEST_ROWS_TO_TELL_NAMES, as_list, by_row, holds_names, is_padding, lists_nodes
from nodelabel.dataset.label_cells import holds_flags
from nodelabel.dataset.nodes import NODE_NAMES, find_nodes, is_row_index, listed, node_column, read_node_table
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.io.cells import sample_text
from nodelabel.io.columns.account import unused_notes, uses_of
from nodelabel.io.columns.names import longest_series
from nodelabel.io.formats.frames import column_of, is_column, library_of, spell
from nodelabel.io.formats.tables import FRAME_INDEX, read_table
from nodelabel.io.table import Table, name_key

LABEL_NAMES = frozenset({"class", "category", "group", "role", "community", "type", "topic", "target", "labels", "y"})
HEADER_WORDS = NODE_NAMES | LABEL_NAMES - {"y"} | {"label"}
FEWEST_FEATURES = 20
FEWEST_FLAGS = 3  # two columns of 0 and 1 are as likely a label and something else


@dataclass(frozen=True)
class LabelTable:
    table: Table
    node: str
    labels: list[str]  # none in a plain list of nodes
    time: str | None
    notes: list[str]
    kind: str | None = None  # of the nodes, where that is known
    is_own: bool = False  # a table of DATA, in which an empty label asks for nothing in particular


def read_label_table(
    source: Source, dataset: Dataset, options: ReadOptions, *, list_ok: bool, may_only_ask: bool
) -> LabelTable:
    """With `list_ok` it may be a list of known positives, and with `may_only_ask` one of nodes to predict."""
    whole = table = _as_table(source, dataset, options, list_ok or may_only_ask)
    if time := table.find((), options.get("label_time_column"), "`label_time_column`"):
        table = replace(table, arrow=table.arrow.drop_columns(time))
    if len(table.columns) == 1 and not time:
        whole = table = by_row(table, dataset, list_ok or may_only_ask)
    elif list_ok and not time and not options.get("label_column"):
        table = as_list(table, dataset)
    labels: list[str]
    if options.get("label_column") == "none" and "none" not in table.columns:
        node, labels = node_column(table, dataset, options.get("node_column")), []
    else:
        node, labels = _columns(table, dataset, options, list_ok or may_only_ask)
    notes = []
    if labels and not options.get("label_column") and table.first_of({"label"}) not in (None, node, *labels):
        notes.append(f"The labels are those of the column {labels[0]!r}. To use another, name it with `label_column`.")
    if len(whole.columns) > 1 + len(labels) and len(whole) > 1:
        rows = [column for column in whole.columns if is_row_index(whole, column)]
        notes += unused_notes(whole.name, uses_of(whole, {"node": node, "label": labels, "time": time, "row": rows}))
    return LabelTable(whole if time else table, node, labels, time, notes)


def _as_table(source: Source, dataset: Dataset, options: ReadOptions, list_ok: bool) -> Table:
    if "torch" in library_of(source):
        source = source.detach().cpu().numpy()
    is_series = "pandas" in library_of(source) and source.ndim == 1 and hasattr(source, "index")
    if isinstance(source, Mapping) and (pairs := _from_mapping(source, dataset)):
        return pairs
    if is_series and options.get("label_time_column"):
        source = source.to_frame("label")
    elif is_series and not (list_ok and name_key(str(source.name)) in NODE_NAMES):
        pairs = _from_pairs(source.index, source, source.index.name)
        if not list_ok:
            return pairs
        if _share_of_nodes(pairs, dataset) and not lists_nodes(pairs, dataset):
            return pairs  # else the index is only row numbers
    is_flat = (
        isinstance(source, list | np.ndarray)
        and len(source)
        and not isinstance(source[0], tuple | list | dict | np.ndarray)
    )
    if is_flat and dataset.reading.kind in ("matrix", "PyG graph") and len(source) == dataset.network.size:
        return _from_pairs(np.arange(len(source)), source)
    encoding = options.get("encoding") or dataset.reading.encoding
    words = HEADER_WORDS | {name_key(options.get("label_time_column") or "label")}
    table = read_node_table(source, dataset, words, "the labels", encoding=encoding, decimal=options.get("decimal"))
    if table.delimiter == " " and list_ok and (find_nodes(dataset, table.ids(table.columns[0])) < 0).all():
        table = read_table(source, header_words=words, split_on_spaces=False, encoding=encoding)  # names with spaces
    return table


def _from_mapping(source: Mapping[Source, Source], dataset: Dataset) -> Table | None:
    """Each node with its labels, or each class with its nodes. None for the columns of a table."""
    if not (source and all(map(is_column, source.values()))):
        return _from_pairs(list(source), list(source.values()))
    if HEADER_WORDS.intersection(name_key(str(key)) for key in source):
        return None
    members = _from_pairs(
        [node for nodes in source.values() for node in nodes], [key for key in source for _ in source[key]]
    )
    keys_are_nodes = _share_of_nodes(_from_pairs(list(source), [None] * len(source)), dataset) > 0.5
    if _share_of_nodes(members, dataset) > 0.5 and not (
        keys_are_nodes and len(source) >= len(members.ids("node").unique())
    ):
        return members
    return _from_pairs(list(source), list(source.values())) if keys_are_nodes else None


def _share_of_nodes(pairs: Table, dataset: Dataset) -> float:
    return np.count_nonzero(find_nodes(dataset, pairs.ids(pairs.columns[0])) >= 0) / max(len(pairs), 1)


def _from_pairs(nodes: Source, labels: Source, kind: object = None) -> Table:
    if len(nodes) and isinstance(nodes[0], tuple):
        nodes = list(map(spell, nodes))
    node = kind if isinstance(kind, str) and name_key(kind) != "label" else "node"
    return Table("the labels", pa.table({node: column_of(nodes), "label": column_of(labels)}))


def _columns(table: Table, dataset: Dataset, options: ReadOptions, list_ok: bool) -> tuple[str, list[str]]:
    if not table.columns:
        raise InputError(f"{table.name} holds no labels. Give at least two nodes a label.")
    chosen, task = options.get("label_column"), options.get("task")
    if chosen and "," in chosen and chosen not in table.columns:
        several = [table.find((), name.strip(), "`label_column`") or name for name in chosen.split(",")]
        others = replace(table, arrow=table.arrow.drop_columns(several))
        return node_column(others, dataset, options.get("node_column")), several
    label = table.find({"label"}, chosen, "`label_column`")
    node = node_column(table, dataset, options.get("node_column"), other_than=label)
    rest = [column for column in table.columns if column not in (node, FRAME_INDEX)]
    rest = [column for column in rest if not (rest[1:] and is_padding(table, column))]
    if label and chosen is None and name_key(node) == "id" and _is_display_name(table, label):
        # Gephi's node tables keep the display name under Label.
        rest = [column for column in rest if column != label and name_key(column) != "timeset"]
        if not rest:
            raise InputError(
                f"{table.name}: {label!r} seems to hold names. If it holds classes, add `label_column={label!r}`."
            )
        label = None
    if label or len(rest) == 1:
        return node, [label] if label else rest
    if list_ok and not rest:
        return node, []
    return node, _among_several(table, rest, task)


def _among_several(table: Table, rest: list[str], task: str | None) -> list[str]:
    """The columns of labels, where none is called label."""
    named = [column for column in rest if not is_row_index(table, column)]
    flags = [column for column in named if holds_flags(table, column)] if task != "numeric" else []
    if task == "multilabel" and len(several := flags if flags[1:] else longest_series(named)) > 1:
        return several
    if flags == named and table.has_header and len(flags) >= (2 if task else FEWEST_FLAGS):
        return flags
    if label := table.find(LABEL_NAMES | {"modularityclass"}, None, "`label_column`"):
        return [label]
    if rest and _ends_with_the_class(table, rest):
        table.notes.append(f"The labels are those of the last column, {rest[-1]!r}, the only one of words.")
        return rest[-1:]
    advice = "Name it with `label_column`." if rest else "Add one, or use rank for a list of known positives."
    if len(flags) > 1:
        advice += f" If each of {examples(flags)} is a label, use `task='multilabel'`."
    raise InputError(
        f"{table.name}: cannot tell which column holds the labels, among {listed(table.columns)}. {advice}"
    )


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
