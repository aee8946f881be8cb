"""From any input to a Dataset."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

import numpy as np

from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.aliases import load_aliases
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.edge_data import read_network
from nodelabel.dataset.id_lists import FEWEST_ROWS_TO_TELL_NAMES, holds_names
from nodelabel.dataset.labels import read_labels
from nodelabel.dataset.nodes import find_nodes
from nodelabel.dataset.options import ReadOptions, Source, refuse_once_loaded, refuse_unknown

_ABOUT_NODES = ("attributes", "node_column", "label_column", "label_time_column", "task", "encoding")
_TASKS = {Labels: "classes", LabelSets: "multilabel", Values: "numeric"}


def load(data: Source, **options: Unpack[ReadOptions]) -> Dataset:
    """Read an edge table, graph, log or mailbox once, to pass to several verbs.

    >>> load([("a", "b"), ("b", "c")]).network.edge_count
    2
    """
    return _with_attributes(_read(data, options), options)


def load_labelled(
    data: Source, labels: Source, options: ReadOptions, *, one_class_ok: bool = False
) -> tuple[Dataset, Labels]:
    """For the verbs that take one class a node, without times."""
    dataset, target = load_target(data, labels, options, one_class_ok=one_class_ok)
    if target.times is not None:
        raise InputError("This command needs one class for each node, without times. Leave out `label_time_column`.")
    if not isinstance(target, Labels):
        raise InputError(
            "This command needs one class for each node, and the labels are "
            f"{'amounts' if isinstance(target, Values) else 'several labels a node'}. "
            "To take each different cell for a class, use `task='classes'`."
        )
    return dataset, target


def load_for_model(
    data: Source, labels: Source, options: ReadOptions, like: Target, directed: bool
) -> tuple[Dataset, Target | None]:
    """For a saved model, whose labels are `like` these. It may be given few of them, or only rows that ask."""
    if options.get("directed") is None and not isinstance(data, Dataset | Network):
        options = {**options, "directed": directed}
    if isinstance(labels, Target):
        return load_target(data, labels, options)
    if labels is None and options.get("label_column") is None:
        if like.times is not None:
            raise InputError("The model answers for a node at a time. Give LABELS, with a row for each that you ask.")
        return load(data, **options), None
    options = {**options, "task": options.get("task") or _TASKS[type(like)]}
    if like.times is not None:
        options["label_time_column"] = options.get("label_time_column") or "time"
    return _with_labels(_with_attributes(_read(data, options), options), labels, options, none_ok=True)


def load_target(
    data: Source, labels: Source, options: ReadOptions, *, one_class_ok: bool = False
) -> tuple[Dataset, Target]:
    """The dataset and its known labels. Without `labels`, they come from a column of its nodes."""
    read = _read(data, options)
    dataset = _with_attributes(read, options)
    if isinstance(labels, Target):
        moved = dataset.size > read.size
        return dataset, replace(
            labels, nodes=find_nodes(dataset, read.network.ids.take(labels.nodes))
        ) if moved else labels
    notes = len(dataset.reading.notes)
    dataset, target = _with_labels(dataset, labels, options, list_ok=one_class_ok)
    if isinstance(target, Values):
        only = f"{target.values[0]:.15g}" if not np.ptp(target.values) else None
    elif not target.classes:
        raise InputError("No labelled node in the network has any of the labels. Give some nodes one.")
    else:
        only = target.classes[0] if target.counts.min() == len(target) and len(target.classes) == 1 else None
    if only is not None and not one_class_ok:
        remedy = "Label some of another class, or use rank, which works from known positives alone."
        remedy = "Give some nodes another number." if isinstance(target, Values) else remedy
        raise InputError(
            " ".join([f"All the labelled nodes in the network are {only!r}.", *dataset.reading.notes[notes:], remedy])
        )
    return dataset, target


def _with_labels(dataset: Dataset, labels: Source, options: ReadOptions, **allowed: bool) -> tuple[Dataset, Target]:
    if labels is None:
        labels, notes = _own_labels(dataset, options)
        dataset = dataset.with_reading(replace(dataset.reading, notes=dataset.reading.notes + notes))
    return read_labels(labels, dataset, options, **allowed)


def _read(data: Source, options: ReadOptions) -> Dataset:
    refuse_unknown(options)
    if isinstance(data, Dataset | Network):
        refuse_once_loaded(options, still_apply=_ABOUT_NODES)
        return data if isinstance(data, Dataset) else Dataset(data)
    return read_network(data, options, load_aliases(options.get("aliases"), options.get("encoding")))


def _with_attributes(dataset: Dataset, options: ReadOptions) -> Dataset:
    if options.get("attributes") is None:
        return dataset
    from nodelabel.dataset.attributes import read_attributes

    dataset = replace(dataset, reading=replace(dataset.reading, notes=list(dataset.reading.notes)))
    return replace(dataset, attributes=read_attributes(options["attributes"], dataset, options))


def _own_labels(dataset: Dataset, options: ReadOptions) -> tuple[Source, list[str]]:
    table, notes = dataset.node_table, []
    if table is None:
        raise InputError(
            f"{dataset.reading.name} holds no labels. Give LABELS: a table with a node and a label column."
        )
    column = table.find({"class"}, options.get("label_column"), "`label_column`")
    if column is None:
        fewest = min(len(table), FEWEST_ROWS_TO_TELL_NAMES)  # no classes give every node one of its own
        repeating = [name for name in table.columns[1:] if not holds_names(table, name, fewest)]
        column = "label" if "label" in repeating else repeating[0] if len(repeating) == 1 else None
        if column:
            notes.append(f"The labels are those of the node attribute {column!r}.")
    if column is None:
        raise InputError(
            f"Give LABELS, or name a node attribute of {dataset.reading.name} with `label_column`. "
            f"It has {examples(table.columns[1:], 20)}."
        )
    return replace(table, arrow=table.arrow.select([0, table.columns.index(column)])), notes
