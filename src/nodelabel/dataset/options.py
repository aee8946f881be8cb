"""The reading options that every verb shares."""

from collections.abc import Collection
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
