"""Matching the rows of a table about nodes to the network's nodes."""

import os
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.options import Source
from nodelabel.io.cells import as_ids, is_text, sample_text, without_float_marks
from nodelabel.io.columns.kinds import kind_named, kind_of_column, singular, with_kind
from nodelabel.io.formats.frames import library_of
from nodelabel.io.formats.tables import FRAME_INDEX, read_table
from nodelabel.io.ids import number_ids
from nodelabel.io.spellings import encoding_notes
from nodelabel.io.table import ENDS_IN_ID, Table, name_key

_NAMES_BY_CERTAINTY = (
    {"node", "nodeid"},
    {"id", "vertex", "userid", "accountid", "personid"},
    {"user", "account", "address", "email", "emailaddress", "entity"},
    {"name", "person", "nodes"},
)
NODE_NAMES = frozenset().union(*_NAMES_BY_CERTAINTY)
MOST_TRIED = 8
NEARLY_ALL = 0.9
SOME = 0.1
CLEAR_LEAD = 0.8
MOST_MATCHED = 2000


def read_node_table(source: Source, dataset: Dataset, words: Collection[str], role: str, **how: Any) -> Table:
    """A table about nodes."""
    how["encoding"] = how.get("encoding") or dataset.reading.encoding
    return _read(source, dataset, words, role, **how)


def network_ids(
    table: Table, column: str, dataset: Dataset, kind: str | None = None
) -> tuple[pa.ChunkedArray, str | None]:
    """A column's ids as the network spells them, and their kind if that had to be put before them."""
    ids = table.ids(column)
    kinds = _kinds_meant(dataset, ids, kind or column)
    if kinds[1:]:
        raise InputError(
            f"{table.name}: cannot tell whether the ids in {column!r} are of the kind {' or '.join(map(repr, kinds))}. "
            f"Call the column '{kinds[0]}_id', or write each id as {kinds[0]}:ID."
        )
    return (with_kind(ids, kinds[0]), kinds[0]) if kinds else (ids, None)


def _kinds_meant(dataset: Dataset, ids: pa.Array | pa.ChunkedArray, column: str = "") -> list[str]:
    """The kinds to put before plain ids: that of the column's name, or else those that have most of them."""
    prefixed, main = dataset.reading.prefixed, dataset.reading.main_kind
    if not prefixed or not len(ids):
        return []
    some = pc.unique(ids[:: 1 + len(ids) // MOST_MATCHED])
    if (_find(dataset, some) >= 0).any() and len(prefixed) == len(dataset.kinds.names if dataset.kinds else prefixed):
        return []
    keys = {name_key(name) for name in (column, kind_of_column(column), kind_named(column) or "", singular(column))}
    for kind in dataset.kinds.names if dataset.kinds else prefixed:
        if name_key(kind) in keys:
            return [kind] * (kind in prefixed)
    if (_find(dataset, some) >= 0).any():
        return []
    found = {kind: np.count_nonzero(_find(dataset, with_kind(some, kind)) >= 0) for kind in prefixed}
    best = [kind for kind, count in found.items() if count and count >= CLEAR_LEAD * max(found.values())]
    return [main] if main and found.get(main) else best


def reading_notes(table: Table) -> list[str]:
    """What the user should know of how a table about nodes was read."""
    texts = (column for column in table.arrow.columns if is_text(column.type))
    return [*(encoding_notes(table.name, table.encoding, *texts) if table.encoding else ()), *table.notes]


def _read(source: Source, dataset: Dataset, words: Collection[str], role: str, **how: Any) -> Table:
    """The network helps to tell the header, and a frame's index may hold the ids."""
    if "pandas" in library_of(source) and source.ndim == 2 and source.index.names == [None]:
        table = read_table(source, role=role, **how)
        if table.first_of(NODE_NAMES) or (not table.has_header and _counts_rows(source.index)):
            return table
        return read_table(source.reset_index(names=FRAME_INDEX), role=role, **how)
    table = read_table(source, header_words=words, role=role, keep_index=True, **how)
    if FRAME_INDEX in table.columns:
        plain = replace(table, arrow=table.arrow.drop_columns(FRAME_INDEX))
        # pandas saves its row numbers unasked, so they yield to a column of ids.
        named = (_nodes_named(plain, column, dataset) for column in plain.columns[:MOST_TRIED])
        most = NEARLY_ALL * min(len(plain), dataset.network.size)
        if plain.first_of(NODE_NAMES) or (_counts_rows(table.arrow[FRAME_INDEX]) and any(n >= most for n in named)):
            return plain
        return table
    if table.has_header and isinstance(source, str | os.PathLike) and not table.first_of(_NAMES_BY_CERTAINTY[0]):
        names = [
            name
            for place, name in enumerate(table.columns[:2], 1)
            if name_key(name) not in words and name != str(place)
        ]
        if (
            find_nodes(dataset, as_ids(pa.array(names, pa.string()))) >= 0
        ).any():  # what looked like a header is a node
            return read_table(source, header=False, decimal=how.get("decimal"), encoding=how["encoding"])
    return table


def node_column(table: Table, dataset: Dataset, chosen: str | None, other_than: str | None = None) -> str:
    """By its name, or else the column that names the most nodes."""
    for names in _NAMES_BY_CERTAINTY:
        if (found := table.find(names, chosen, "`node_column`")) and found != other_than:
            if chosen or not (rivals := _other_id_columns(table, found, other_than)):
                return found
            # An export's own id may stand beside the address or name that the network uses.
            return next((column for column in (found, *rivals) if _nodes_named(table, column, dataset)), found)
    rest = [column for column in table.columns if column != other_than]
    matches = {column: _nodes_named(table, column, dataset) for column in rest[:MOST_TRIED]}
    if FRAME_INDEX in matches and any(
        ENDS_IN_ID.search(column) and count >= NEARLY_ALL * matches[FRAME_INDEX] for column, count in matches.items()
    ):
        del matches[FRAME_INDEX]
    best = [column for column in matches if matches[column] == max(matches.values())]
    if best == [FRAME_INDEX]:  # row numbers match by chance, so their lead over a column without repeats shows nothing
        least = matches[FRAME_INDEX] * (SOME if _counts_rows(table.arrow[FRAME_INDEX]) else NEARLY_ALL)
        rivals = [column for column in matches if column != FRAME_INDEX and matches[column] >= least]
        best += [column for column in rivals if len(table.text(column).unique()) >= NEARLY_ALL * len(table)]
    if not best or (len(best) > 1 and matches[best[0]] and (best[0] == FRAME_INDEX or best[0] != rest[0])):
        raise InputError(
            f"{table.name}: cannot tell which column holds the node ids, among {listed(table.columns)}. "
            "Call it 'node', or name it with `node_column`."
        )
    return best[0]


def without_totals(table: Table, key: str, notes: list[str]) -> Table:
    """A spreadsheet's last row may add up the others, and is then no node."""
    last = sample_text(table.arrow[key][-1:])
    if len(table) < 3 or not last or name_key(last[0]) not in ("total", "totals", "grandtotal"):
        return table
    notes.append(f"The last row of {table.name}, {last[0]!r}, was passed over.")
    return replace(table, arrow=table.arrow[:-1])


def listed(columns: list[str]) -> str:
    """For a message. Of many columns, the first and the last, since that is where ids and labels stand."""
    return examples(columns, 20) if len(columns) <= 20 else f"{examples(columns, 12)}, {examples(columns[-6:], 6)}"


def is_row_index(table: Table, column: str) -> bool:
    """As pandas saves it, and as it names it on reading it back."""
    is_nameless = table.has_header and column == "1" == table.columns[0]
    return is_nameless or column == FRAME_INDEX or name_key(column) == "unnamed0"


def _other_id_columns(table: Table, *taken: str | None) -> list[str]:
    return [column for column in table.columns if name_key(column) in NODE_NAMES and column not in taken]


def _counts_rows(index: Any) -> bool:
    return np.array_equal(index, np.arange(len(index)))


def _nodes_named(table: Table, column: str, dataset: Dataset) -> int:
    if pa.types.is_nested(table.arrow[column].type):
        return 0
    return len(np.setdiff1d(find_nodes(dataset, as_ids(table.text(column)), column), [-1]))


def find_nodes(dataset: Dataset, ids: pa.Array | pa.ChunkedArray, column: str = "") -> Ints:
    """The node that each id or alias names, or -1. Plain ids count where it is clear which kind they are of."""
    kinds = _kinds_meant(dataset, ids, column)
    return _find(dataset, with_kind(ids, kinds[0]) if len(kinds) == 1 else ids)


def _find(dataset: Dataset, ids: pa.Array | pa.ChunkedArray) -> Ints:
    _, (_, nodes) = number_ids(dataset.network.ids, resolve_aliases(ids, dataset.aliases))
    if len(ids) and nodes.min() >= dataset.network.size and (whole := without_float_marks(ids)) is not ids:
        return _find(dataset, whole) if pc.max(whole).as_py() else np.full(len(ids), -1)
    return np.where(nodes < dataset.network.size, nodes, -1).astype(np.int64)


def resolve_aliases(ids: pa.Array | pa.ChunkedArray, aliases: dict[str, str]) -> pa.Array | pa.ChunkedArray:
    if not aliases:
        return ids
    position = pc.index_in(ids, value_set=pa.array(list(aliases), ids.type))
    return pc.coalesce(pa.array(list(aliases.values()), ids.type).take(position), ids)
