"""From any input to a Dataset."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.memory import release_freed_memory
from nodelabel.core.network import Network
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.aliases import load_aliases
from nodelabel.dataset.attributes import read_attributes
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.inputs import read_graph
from nodelabel.dataset.labels import read_labels
from nodelabel.dataset.naming import with_plain_ids
from nodelabel.dataset.nodes import find_nodes
from nodelabel.dataset.options import ReadOptions, Source, refuse_once_loaded, refuse_unknown
from nodelabel.dataset.own_labels import tables_with_labels, without_labels

_ABOUT_NODES = ("attributes", "node_column", "label_column", "label_time_column", "task", "encoding")
_TASKS = {Labels: "classes", LabelSets: "multilabel", Values: "numeric"}


def load(data: Source, **options: Unpack[ReadOptions]) -> Dataset:
    """Read a network once, to pass to several verbs.

    Parameters
    ----------
    data : path or object
        An edge table, graph file, log, mailbox or SQLite or DuckDB file; a data frame, a dict of them, a graph or a
        sparse matrix; or, with `link_by`, a table of nodes.
    **options
        The reading options, such as `edges`, `attributes`, `link_by` and `directed`.

    Returns
    -------
    Dataset

    Examples
    --------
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


def load_any(data: Source, labels: Source, options: ReadOptions) -> tuple[Dataset, Target | None]:
    """For the verbs that need no labels, and take any that there are."""
    if labels is None and options.get("label_column") is None:
        return load(data, **options), None
    return load_target(data, labels, options, one_class_ok=True)


def load_for_model(
    data: Source, labels: Source, options: ReadOptions, like: Target, directed: bool, kinds: tuple[str, ...] = ()
) -> tuple[Dataset, Target | None]:
    """For a saved model, whose labels are `like` these and of these `kinds`. It may get few, or only rows that ask."""
    if options.get("directed") is None and not isinstance(data, Dataset | Network):
        options = {**options, "directed": directed}
    if isinstance(labels, Target):
        return load_target(data, labels, options)
    options = {**options, "task": options.get("task") or _TASKS[type(like)]}
    if like.times is not None:
        options["label_time_column"] = options.get("label_time_column") or "time"
    dataset = _with_attributes(_read(data, options), options)
    if len(kinds) == 1:
        dataset = dataset.with_reading(replace(dataset.reading, main_kind=kinds[0]))
    if labels is not None or options.get("label_column") or tables_with_labels(dataset, options):
        return read_labels(labels, dataset, options, none_ok=True)
    if like.times is not None:
        raise InputError("The model answers for a node at a time. Give LABELS, with a row for each that you ask.")
    return with_plain_ids(dataset, kinds if dataset.reading.has_made_prefixes else ()), None


def load_target(
    data: Source, labels: Source, options: ReadOptions, *, one_class_ok: bool = False, read: Dataset | None = None
) -> tuple[Dataset, Target]:
    """The dataset and its known labels. Without `labels`, they come from a column of its nodes.

    Give what was `read` where `data` has been read with these options already.
    """
    read = read or _read(data, options)
    dataset = _with_attributes(read, options)
    if isinstance(labels, Target):
        if dataset.size > read.size:
            labels = replace(labels, nodes=find_nodes(dataset, read.network.ids.take(labels.nodes)))
        return without_labels(dataset, (), in_attributes=False), labels
    notes = len(dataset.reading.notes)
    dataset, target = read_labels(labels, dataset, options, list_ok=one_class_ok)
    release_freed_memory()  # the text of the tables is several times the size of what is left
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


def _read(data: Source, options: ReadOptions) -> Dataset:
    refuse_unknown(options)
    if isinstance(data, Dataset | Network):
        refuse_once_loaded(options, still_apply=_ABOUT_NODES)
        return data if isinstance(data, Dataset) else Dataset(data)
    return read_graph(data, options, load_aliases(options.get("aliases"), options.get("encoding")))


def _with_attributes(dataset: Dataset, options: ReadOptions) -> Dataset:
    return dataset if options.get("attributes") is None else read_attributes(options["attributes"], dataset, options)
