"""From any input to a Dataset."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

import numpy as np
import pyarrow as pa

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.targets import Target
from nodelabel.dataset.aliases import load_aliases
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.edge_data import read_network
from nodelabel.dataset.id_lists import FEWEST_ROWS_TO_TELL_NAMES, holds_names
from nodelabel.dataset.labels import read_labels
from nodelabel.dataset.options import ReadOptions, Source, refuse_once_loaded, refuse_unknown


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
    if not isinstance(target, Labels) or target.times is not None:
        raise InputError(
            "This command needs one class for each node, without times. For classes, add `task='classes'`."
        )
    return dataset, target


def load_for_model(
    data: Source, labels: Source, options: ReadOptions, like: Target, directed: bool
) -> tuple[Dataset, Target | None]:
    """For a saved model, whose labels are `like` these. It may be given few of them, or none."""
    if options.get("directed") is None and not isinstance(data, Dataset | Network):
        options = {**options, "directed": directed}
    if labels is None and options.get("label_column") is None:
        return load(data, **options), None
    return load_target(data, labels, options, one_class_ok=True)


def load_target(
    data: Source, labels: Source, options: ReadOptions, *, one_class_ok: bool = False
) -> tuple[Dataset, Target]:
    """The dataset and its known labels. Without `labels`, they come from a node attribute of the graph."""
    dataset = _read(data, options)
    if isinstance(labels, Target):
        return _with_attributes(dataset, options), labels
    source, notes = _own_labels(dataset, options) if labels is None else (labels, [])
    found = read_labels(source, dataset, options, list_ok=one_class_ok)
    if len(found.labels.classes) < 2 and not one_class_ok:
        raise InputError(
            " ".join(
                [
                    f"All the labelled nodes in the network are {found.labels.classes[0]!r}.",
                    *found.notes,
                    "Label some of another class, or use rank, which works from known positives alone.",
                ]
            )
        )
    reading = dataset.reading
    reading = replace(reading, counts=reading.counts | found.counts, notes=reading.notes + notes + found.notes)
    if len(found.asked_absent):
        if dataset.attributes:
            reading.notes.append(f"Nodes to predict that are not in the network: {len(found.asked_absent):,}.")
        else:
            dataset = replace(dataset, network=_with_isolated(dataset.network, found.asked_absent))
            reading.counts["nodes_without_edges_added"] = len(found.asked_absent)
    return _with_attributes(dataset.with_reading(reading), options), found.labels


def _read(data: Source, options: ReadOptions) -> Dataset:
    refuse_unknown(options)
    if isinstance(data, Dataset | Network):
        refuse_once_loaded(options, still_apply=("attributes", "node_column", "label_column", "task", "encoding"))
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


def _with_isolated(network: Network, ids: pa.Array) -> Network:
    def grown(matrix: Adjacency) -> Adjacency:
        return Adjacency(np.pad(matrix.indptr, (0, len(ids)), "edge"), matrix.indices, matrix.weights)

    outgoing = grown(network.outgoing) if network.outgoing else None
    return Network(pa.concat_arrays([network.ids, ids]), grown(network.adjacency), outgoing)
