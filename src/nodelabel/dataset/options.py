"""The reading options that every verb shares."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from nodelabel.core.errors import InputError, examples

Path: TypeAlias = str | PathLike[str]
Source: TypeAlias = Any
"""A path, several paths, or an object in memory: a data frame, mapping, list of rows, graph or sparse matrix."""


class ReadOptions(TypedDict, total=False):
    """Each key is also a command-line option, with hyphens for underscores. None is the same as absent."""

    directed: bool | None
    source_column: str | None
    target_column: str | None
    weight_column: str | None
    time_column: str | None
    type_column: str | None
    relation_column: str | None
    message_column: str | None
    parent_column: str | None
    node_column: str | None
    label_column: str | None
    label_time_column: str | None
    task: str | None
    layout: str | None
    two_mode: bool | None
    header: bool | None
    encoding: str | None
    decimal: str | None
    sheet: str | None
    edges: Source
    link_by: str | Sequence[str] | None
    attributes: Source
    aliases: Source
    since: str | date | None
    until: str | date | None
    day_first: bool | None
    min_messages: int | None
    all_mail: bool | None
    engine: str | None
    master: str | None


def refuse_unknown(options: ReadOptions) -> None:
    if unknown := set(options) - set(ReadOptions.__annotations__):
        raise TypeError(
            f"Unknown option {examples(unknown)}. The reading options are {list(ReadOptions.__annotations__)}."
        )


def refuse_once_loaded(options: ReadOptions, still_apply: Collection[str] = ()) -> None:
    if given := [name for name, value in options.items() if value is not None and name not in still_apply]:
        raise InputError(f"The data is already loaded, so {examples(given)} cannot apply. Pass that to load().")


def is_table(source: Source, *, lists_ok: bool = True) -> bool:
    """Whether this could be a whole table or matrix, and not just a row, a column or a cell of one."""
    if isinstance(source, str | PathLike):
        return isinstance(source, PathLike) or os.path.exists(source) or "." in source  # noqa: PTH110
    if isinstance(source, list | tuple):
        return lists_ok and bool(source) and not isinstance(source[0], str) and isinstance(source[0], Collection)
    if isinstance(source, Mapping):
        return bool(source) and all(isinstance(own, Collection) and not isinstance(own, str) for own in source.values())
    return hasattr(source, "columns") or len(getattr(source, "shape", ())) == 2 or hasattr(source, "is_directed")


def several(sources: Source, name: str | None = None) -> Iterator[tuple[str | None, Source]]:
    """The tables of an option that takes one, a list of them, or a dict of them by name.

    >>> list(several(["a.csv", {"calls": "b.csv"}])), list(several([("ann", "bo")]))
    ([(None, 'a.csv'), ('calls', 'b.csv')], [(None, [('ann', 'bo')])])
    """
    if _are_named_tables(sources):
        for key, source in sources.items():
            yield from several(source, str(key))
    elif isinstance(sources, list | tuple) and all(
        isinstance(own, str) or is_table(own) or _are_named_tables(own) for own in sources
    ):
        for source in sources:
            yield from several(source, name)
    elif sources is not None:
        yield name, sources


def _are_named_tables(sources: Source) -> bool:
    return isinstance(sources, Mapping) and bool(sources) and all(map(is_table, sources.values()))
