"""What a saved model expects of the data that it is applied to."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.columns import Category, Column, Text
from nodelabel.core.errors import InputError, examples
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Target, Values
from nodelabel.dataset.dataset import Dataset
from nodelabel.sources.paths import steps_of
from nodelabel.sources.streams import streams_of

_WORDS = {"Numeric": "numbers", "Category": "categories", "Text": "text", "Counts": "sparse counts"}


@dataclass(frozen=True, eq=False)
class Schema:
    directed: bool
    is_log: bool
    attributes: dict[str, str]  # each with the name of its type
    relations: tuple[str, ...]
    record_columns: tuple[str, ...]
    kinds: tuple[str, ...]  # of the labelled nodes
    no_labels: Target  # it shows their kind and classes, and whether they have times

    @classmethod
    def of(cls, dataset: Dataset, target: Target) -> Schema:
        attributes = {name: type(column).__name__ for name, column in (dataset.attributes or {}).items()}
        if target.times is None:
            relations, activity = tuple(steps_of(dataset)), dataset.activity()
            columns = [
                *(activity.origins if activity else ()),
                *(name for own in dataset.relations for name in own.columns),
            ]
        else:
            relations = tuple(stream.name for stream in streams_of(dataset))
            columns = [name for stream in streams_of(dataset) for name in stream.totals]
        kinds = dataset.kinds
        labelled = tuple(kinds.names[code] for code in np.unique(kinds.codes[target.nodes])) if kinds else ()
        shape = dataset.network.directed, dataset.records is not None
        return cls(*shape, attributes, relations, tuple(sorted(set(columns) - {""})), labelled, target[np.arange(0)])

    def conformed(self, dataset: Dataset) -> tuple[Dataset, list[str]]:
        """The dataset with just the expected attributes, and notes on what it has beyond them."""
        name, found = dataset.reading.name, Schema.of(dataset, self.no_labels)
        if found.is_log != self.is_log:
            raise InputError(
                f"The model was fitted on {'a log' if self.is_log else 'edges without times'}, and {name} is not that."
            )
        if found.directed != self.directed:
            raise InputError(
                f"The model was fitted on {'a ' if self.directed else 'an un'}directed network. Add "
                f"`directed={self.directed}`."
            )
        expected = {
            "attributes": self.attributes,
            "relations": self.relations,
            "columns": self.record_columns,
            "kinds of node": self.kinds,
        }
        given = found.attributes, found.relations, found.record_columns, dataset.kinds.names if dataset.kinds else ()
        notes = []
        for (what, ours), theirs in zip(expected.items(), given, strict=True):
            if missing := [own for own in ours if own not in theirs]:
                raise InputError(
                    f"The model needs the {what} {examples(missing, 10)}, which this data lacks. Give them, "
                    "or fit again."
                )
            if (extra := [own for own in theirs if own not in ours]) and what != "kinds of node":
                notes.append(f"The model has not learned about these {what}: {examples(extra, 10)}.")
        columns = dataset.attributes or {}
        kept = {name: _as_type(name, columns[name], kind) for name, kind in self.attributes.items()}
        is_same = kept.keys() == columns.keys() and all(kept[name] is columns[name] for name in kept)
        return dataset if is_same else replace(dataset, attributes=kept or None), notes

    def with_own_classes(self, target: Target) -> Target:
        """The same labels, with the model's classes in the model's order."""
        own = self.no_labels
        if type(target) is not type(own) or (target.times is None) != (own.times is None):
            wanted = {Labels: "one class a node", LabelSets: "several labels a node", Values: "numbers"}[type(own)]
            raise InputError(
                f"The model is for {wanted}, {'without' if own.times is None else 'with'} times. Give labels "
                "of that kind."
            )
        if isinstance(target, Values) or isinstance(own, Values):
            return target
        place = {name.casefold(): code for code, name in enumerate(own.classes)}
        if new := [name for name in target.classes if name.casefold() not in place]:
            raise InputError(
                f"The model does not know the classes {examples(new, 10)}. It has "
                f"{examples(own.classes, 10)}. Fit again."
            )
        codes = np.array([place[name.casefold()] for name in target.classes], np.int64)
        if isinstance(target, Labels):
            return replace(target, codes=codes[target.codes], classes=own.classes)
        member = np.zeros((len(target), len(own.classes)), bool)
        member[:, codes] = target.member
        return replace(target, member=member, classes=own.classes)


def _as_type(name: str, column: Column, kind: str) -> Column:
    """Whether words are categories or text depends on how often they repeat, which another file may change."""
    if isinstance(column, Category) and kind == "Text":
        return Text(pa.array(["", *column.levels], pa.large_string()).take(column.codes + 1))
    if isinstance(column, Text) and kind == "Category":
        encoded = pc.if_else(pc.equal(column.values, ""), None, column.values).dictionary_encode()
        return Category(np.asarray(encoded.indices.fill_null(-1)), tuple(encoded.dictionary.to_pylist()))
    if type(column).__name__ != kind:
        raise InputError(
            f"The attribute {name!r} held {_WORDS[kind]} when the model was fitted, and now holds "
            f"{_WORDS[type(column).__name__]}."
        )
    return column
