"""The reading options that every verb shares."""

from datetime import date
from os import PathLike
from typing import Any, TypeAlias, TypedDict

Path: TypeAlias = str | PathLike[str]
Source: TypeAlias = Any
"""A path, or an object in memory: a data frame, Arrow table, mapping, list of rows, graph or sparse matrix."""


class ReadOptions(TypedDict, total=False):
    """Each key is also a command-line option, with hyphens for underscores. None is the same as absent."""

    directed: bool | None
    source_column: str | None
    target_column: str | None
    weight_column: str | None
    time_column: str | None
    type_column: str | None
    message_column: str | None
    node_column: str | None
    label_column: str | None
    header: bool | None
    decimal: str | None
    sheet: str | None
    attributes: Source
    aliases: Source
    since: str | date | None
    until: str | date | None
    day_first: bool | None
    min_messages: int | None
    engine: str | None
    master: str | None
