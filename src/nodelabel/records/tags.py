"""Tags as people type them: several to a cell, in any case."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.io import cells
from nodelabel.io.table import Table, name_key

TOPIC, LOCATION = "topic", "location"
_ITEM_MARK = "\x1f"  # before each item of a list, which is one tag whatever signs it holds
_LISTS = frozenset(["tags", "topics", "categories", "labels", "sections", "keywords", "subjects", "genres"])
TAG_NAMES = {
    TOPIC: _LISTS | frozenset(["tag", "topic", "category", "label", "section", "keyword", "subject", "genre", "class"]),
    LOCATION: frozenset(["location", "locations", "country", "countries", "region", "place"]),
}


def tag_cells(table: Table, column: str) -> pa.ChunkedArray:
    """A column of tags as text, where it holds lists too."""
    values = table.arrow[column]
    if not cells.is_list(values.type):
        return table.text(column)
    items = pc.utf8_replace_slice(cells.as_text(table.list_items(column)), 0, 0, _ITEM_MARK).cast(pa.string())
    starts = np.append(0, np.cumsum(pc.list_value_length(values).fill_null(0)))
    return pa.chunked_array([pc.binary_join(pa.LargeListArray.from_arrays(starts, items.combine_chunks()), "")])


def split_tags(cell: str, column: str = "tags") -> list[str]:
    """Commas part tags only where the column's name is a plural, since "Washington, DC" is one place.

    >>> split_tags("sport, uk | Football"), split_tags("['a', 'b']", "tag"), split_tags("Washington, DC", "location")
    (['sport', 'uk', 'Football'], ['a', 'b'], ['Washington, DC'])
    """
    if cell.startswith(_ITEM_MARK):
        parts = cell.split(_ITEM_MARK)
    elif re.fullmatch(r"\[(None|null|[\d,\s])*+(['\"].*(['\"\d]|None|null)\s*)?\]", cell):  # a list written to CSV
        parts = ["".join(groups) for groups in re.findall(r"'([^']*)'|\"([^\"]*)\"|(-?[\d.]+)", cell)]
    else:
        parts = re.split("[;|,]" if name_key(column) in _LISTS else "[;|]", cell)
    return [tag for part in parts if (tag := " ".join(part.split()))]


def tag_table(typed: Iterable[str], kind: str, column: str) -> pa.Table:
    """The (cell, tag) rows of some distinct cells. A tag is "kind:text", in one spelling whatever its case."""
    rows = [(cell, tag) for cell in typed for tag in split_tags(cell, column)]
    spelling = {tag.casefold(): tag for tag in sorted(tag for _, tag in rows)}
    tags = [f"{kind}:{spelling[tag.casefold()]}" for _, tag in rows]
    return pa.table({"cell": pa.array([cell for cell, _ in rows], pa.string()), "tag": pa.array(tags, pa.string())})
