"""Edge tables that list mail without its times, so that a cell may hold several addresses."""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.io import cells
from nodelabel.io.addresses import parse_addresses
from nodelabel.io.ids import number_ids, sort_ids
from nodelabel.io.table import Table

_LIST_OR_NAME = r"\w@\w[^@]*[;,|].*\w@\w|\w@[\w.-]+;$|<[^<>@]+@[^<>@]+>"
_NOBODY = re.compile(r"\[\]|\{\}|undisclosed.recipients\W*", re.I)


def holds_address_lists(ids: pa.Array) -> bool:
    return b"@" in cells.raw_bytes(ids) and pc.any(pc.match_substring_regex(ids, _LIST_OR_NAME)).as_py()


def one_edge_a_recipient(table: Table, sender: str, recipients: list[str]) -> tuple[pa.Array, Ints, Ints, Ints]:
    """The ids, the two ends of each edge, and the row that each came from."""

    @cache
    def people(cell: str) -> list[str]:
        if "@" in cell:
            return [address for address, _ in parse_addresses(cell.replace("|", ";"))] or [cell]
        return [name.strip() for name in cell.split(";") if name.strip()]

    columns = [table.text(column).to_pylist() for column in (sender, *recipients)]
    sending = set(columns[0])

    @cache
    def addressed(cell: str) -> list[str]:
        is_empty = cell.lower() in cells.MISSING or _NOBODY.fullmatch(cell)  # R and SQL write NA and NULL
        return [] if is_empty and cell not in sending else people(cell)

    edges = [
        (source, target, row)
        for row, (senders, *lists) in enumerate(zip(*columns, strict=True))
        for source in people(senders)[:1]
        for target in dict.fromkeys(person for cell in lists for person in addressed(cell))
    ]
    ends = (cells.as_ids(pa.array([edge[end] for edge in edges], pa.large_string())) for end in (0, 1))
    senders = pa.array([name for cell in sending for name in people(cell)[:1]], pa.large_string())
    ids, (sources, targets, _) = sort_ids(*number_ids(*ends, cells.as_ids(senders)))  # also those who reach nobody
    return ids, sources, targets, np.array([row for _, _, row in edges], np.int64)
