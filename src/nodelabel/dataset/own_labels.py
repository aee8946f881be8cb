"""Labels that are a column of the nodes: in a graph file, a table of nodes or a database."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset, NodeTable
from nodelabel.dataset.id_lists import FEWEST_ROWS_TO_TELL_NAMES, holds_names
from nodelabel.dataset.label_table import LabelTable
from nodelabel.dataset.linked_tables import label_columns
from nodelabel.dataset.options import ReadOptions
from nodelabel.io.table import Table


def tables_with_labels(dataset: Dataset, options: ReadOptions) -> list[NodeTable]:
    """Beside DATA, a table of attributes is searched only for a column that the user named."""
    tables = [own for own in dataset.tables if own.is_data or options.get("label_column")]
    return [own for own in tables if label_columns(own.name, own.table, options)]


def own_labels(dataset: Dataset, options: ReadOptions) -> LabelTable:
    chosen, found = options.get("label_column"), tables_with_labels(dataset, options)
    if found[1:]:
        columns = [f"{own.name or own.kind}.{label_columns(own.name, own.table, options)[0]}" for own in found]
        raise InputError(f"Several tables could hold the labels: {examples(columns, 10)}. Choose with `label_column`.")
    if found:
        own = found[0]
        time = own.table.find((), options.get("label_time_column"), "`label_time_column`")
        labels = label_columns(own.name, own.table, options)
        return LabelTable(replace(own.table, notes=[], encoding=None), own.key, labels, time, [], own.kind, is_own=True)
    if dataset.node_table is not None:
        return _of_graph(dataset.node_table, dataset.reading.name, chosen)
    names = [f"{own.name}." * bool(own.name) + column for own in dataset.tables for column in own.table.columns]
    if not names:
        raise InputError(
            f"{dataset.reading.name} holds no labels. Give LABELS: a table with a node and a label column."
        )
    start = f"There is no column {chosen!r}. Name one" if chosen else "Give LABELS, or name a column"
    raise InputError(f"{start} with `label_column`, among {examples(names, 30)}.")


def _of_graph(table: Table, name: str, chosen: str | None) -> LabelTable:
    column, notes = table.find({"class"}, chosen, "`label_column`"), []
    if column is None:
        fewest = min(len(table), FEWEST_ROWS_TO_TELL_NAMES)  # no classes give every node one of its own
        repeating = [name for name in table.columns[1:] if not holds_names(table, name, fewest)]
        column = "label" if "label" in repeating else repeating[0] if len(repeating) == 1 else None
        notes.append(f"The labels are those of the node attribute {column!r}.")
    if column is None:
        raise InputError(
            f"Give LABELS, or name a node attribute of {name} with `label_column`. "
            f"It has {examples(table.columns[1:], 20)}."
        )
    return LabelTable(replace(table, notes=[]), "node", [column], None, notes, is_own=True)


def without_labels(dataset: Dataset, columns: Collection[str], *, in_attributes: bool) -> Dataset:
    """Without the tables that hold labels, and without the columns of DATA that are called as the labels' are."""
    tables = [own for own in dataset.tables if own.is_data or in_attributes]
    gone = {
        name
        for own in tables
        for column in columns
        if column in own.table.columns
        for name in (column, f"{column} ({own.kind})", f"{column} ({own.name})")
    }
    if not gone:
        return replace(dataset, tables=()) if dataset.tables else dataset
    attributes = {name: column for name, column in (dataset.attributes or {}).items() if name not in gone}
    relations = tuple(
        replace(own, columns={name: values for name, values in own.columns.items() if name not in gone})
        for own in dataset.relations
    )
    uses = {name: "label" if name.rpartition(".")[2] in gone else use for name, use in dataset.reading.columns.items()}
    reading = replace(dataset.reading, columns=uses)
    return replace(dataset, attributes=attributes or None, relations=relations, reading=reading, tables=())
