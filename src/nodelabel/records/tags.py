"""Tags as people type them: several to a cell, in any case."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.io import cells
from nodelabel.io.table import Table, name_key

TOPIC, LOCATION = "topic", "location"
_LISTS = frozenset(["tags", "topics", "categories", "labels", "sections", "keywords", "subjects", "genres"])
TAG_NAMES = {
    TOPIC: _LISTS | frozenset(["tag", "topic", "category", "label", "section", "keyword", "subject", "genre", "class"]),
    LOCATION: frozenset(["location", "locations", "country", "countries", "region", "place"]),
}


def tag_cells(table: Table, column: str) -> pa.ChunkedArray:
    """A column of tags as text, where it holds lists too."""
    values = table.arrow[column]
    if not pa.types.is_nested(values.type) or not hasattr(values.type, "value_type"):
        return table.text(column)
    return cells.as_text(pc.binary_join(values.cast(pa.list_(pa.string())), "|"))


def split_tags(cell: str, column: str = "tags") -> list[str]:
    """Commas part tags only where the column's name is a plural, since "Washington, DC" is one place.

    >>> split_tags("sport, uk | Football"), split_tags("['a', 'b']", "tag"), split_tags("Washington, DC", "location")
    (['sport', 'uk', 'Football'], ['a', 'b'], ['Washington, DC'])
    """
    if re.fullmatch(r"\[(\s*['\"].*['\"]\s*)?\]", cell):  # a list, as pandas writes it to CSV
        parts = [one or other for one, other in re.findall(r"'([^']*)'|\"([^\"]*)\"", cell)]
    else:
        parts = re.split("[;|,]" if name_key(column) in _LISTS else "[;|]", cell)
    return [tag for part in parts if (tag := " ".join(part.split()))]


def tag_table(typed: Iterable[str], kind: str, column: str) -> pa.Table:
    """The (cell, tag) rows of some distinct cells. A tag is "kind:text", in one spelling whatever its case."""
    rows = [(cell, tag) for cell in typed for tag in split_tags(cell, column)]
    spelling = {tag.casefold(): tag for tag in sorted(tag for _, tag in rows)}
    tags = [f"{kind}:{spelling[tag.casefold()]}" for _, tag in rows]
    return pa.table({"cell": pa.array([cell for cell, _ in rows], pa.string()), "tag": pa.array(tags, pa.string())})
