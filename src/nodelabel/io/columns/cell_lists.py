"""Cells that hold several names."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import examples
from nodelabel.io.table import Table, name_key

MAY_BE_LIST = r"[,;|\n]|^\[.*\]$"
_SEPARATOR = r"(?<!&amp);|[|\n]"
# What follows a comma within one name: "Acme, Inc", "King, Jr" and "Doe, J. R."
_REST_OF_NAME = r"(?i:inc|ltd|llc|llp|plc|co|corp|gmbh|limited|jr|sr|ii|iii|phd|md|esq)\.?|(?:[A-Z]\.[ -]?)+"
_COMMA = re.compile(rf",(?!\s*+(?:{_REST_OF_NAME})\s*+(?:,|$))")
_LISTED = re.compile(r"'((?:[^'\\]|\\.)*+)'|\"((?:[^\"\\]|\\.)*+)\"|([^\s,'\"][^,]*+)")


def written_list(text: str) -> list[str] | None:
    """The items of a list as Python or JSON writes it, or None."""
    if text[:1] + text[-1:] != "[]" or not (text[1] in "'\"]" or "," in text or text[1].isdigit()):
        return None
    if "\\" in text:
        with suppress(ValueError, AttributeError):  # it is not JSON, or not a list of texts
            return [name for item in json.loads(text) if (name := item.strip())]
    return [item for groups in _LISTED.findall(text[1:-1]) if (item := "".join(groups).strip())]


def split_names(text: str, commas: bool) -> list[str]:
    """At semicolons, bars or line ends. In a cell that has none, at commas if they are said to separate.

    >>> split_names("Doe, J; Roe, K", True), split_names("Ann, Acme, Inc", True), split_names("['a', 'b']", False)
    (['Doe, J', 'Roe, K'], ['Ann', 'Acme, Inc'], ['a', 'b'])
    """
    if (items := written_list(text)) is not None:
        return items
    parts = _COMMA.split(text) if commas and not re.search(_SEPARATOR, text) else re.split(_SEPARATOR, text)
    return [name for part in parts if (name := part.strip())]


def parts_stand_alone(texts: Iterable[str], known: Collection[str]) -> bool:
    """Whether most names in these cells also occur by themselves: "Ann, Bo" is two people, and "Doe, J" one."""
    parts = [part for text in texts if len(names := split_names(text, True)) > 1 for part in names]
    return 2 * sum(part in known for part in parts) > len(parts)


def is_plural(column: str) -> bool:
    return name_key(column).endswith("s") and not name_key(column).endswith(("ss", "us"))


def split_note(texts: list[str]) -> list[str]:
    """For the distinct cells that were split."""
    return [f"Different cells that were read as several names: {len(texts):,} ({examples(texts, 2)})."] * bool(texts)


def with_cells_split(table: Table, column: str, commas: bool, whole: Collection[str] = ()) -> Table:
    """With a column of text as one of lists. The cells in `whole` are single names, whatever signs they hold."""
    encoded = table.text(column).cast(pa.large_string()).combine_chunks().dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    lists = [[text] if text in whole else split_names(text, commas) for text in texts]
    table.notes.extend(split_note([text for text, names in zip(texts, lists, strict=True) if len(names) > 1]))
    return table.with_column(column, pa.array(lists, pa.large_list(pa.large_string())).take(encoded.indices))


def one_item_a_row(table: Table, column: str) -> Table:
    """Spread a column of lists over rows. An empty list keeps one row, with an empty cell."""
    lists = table.arrow[column]
    empty = np.flatnonzero(np.asarray(pc.list_value_length(lists).fill_null(0)) == 0)
    items = pa.chunked_array([*pc.list_flatten(lists).chunks, pa.nulls(len(empty), lists.type.value_type)])
    rows = np.concatenate([pc.list_parent_indices(lists), empty])
    return table.with_column(column, pa.nulls(len(table))).take(rows).with_column(column, items)
