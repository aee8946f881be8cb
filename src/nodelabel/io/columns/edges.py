"""How a table becomes an edge list."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import InputError, examples
from nodelabel.io import cells
from nodelabel.io.edge_list import LARGEST_WEIGHT, WEIGHT_NAMES, EdgeList, first_bad_weight
from nodelabel.io.mail_edges import holds_address_lists, one_edge_a_recipient
from nodelabel.io.table import Table, looks_numeric, name_key


def _end_names(words: str, *marks: str) -> frozenset[str]:
    things = ("node", "id", "vertex", "user", "person", "name", "actor", "account", "protein", "gene", "author")
    stems = [*words.split(), *(thing + mark for thing in things for mark in marks)]
    endings = ("", "id", "node", "nodeid", "name", "user", "userid", "account", "address", "email")
    return frozenset(stem + ending for stem in stems for ending in endings)


SOURCE_NAMES = _end_names("source from src sender origin ego payer caller follower citing", "1", "a", "from")
TARGET_NAMES = _end_names(
    "target to dst dest tgt destination recipient receiver alter payee callee followee followed cited", "2", "b", "to"
) | {"recipients"}
HEADER_WORDS = SOURCE_NAMES | TARGET_NAMES | (WEIGHT_NAMES - {"w", "n"})
COPY_NAMES = frozenset(
    kind + ending for kind in ("cc", "bcc") for ending in ("", "address", "addresses", "recipients", "email")
)
_KEY_NAMES = re.compile(r"(edge|row|line)?(id|key|index|no|nr|number|)|unnamed\d*|\d+|label|type|year")
ENDS_IN_ID = re.compile(r"(^|[\W_])(?i:id)$|[a-z](Id|ID)$")
_ROLE_WORDS = re.compile(
    "[uvij]|employee|manager|boss|user|friend|person|contact|parent|child|buyer|seller|customer|supplier|product|item|"
    "(co)?author|paper|student|teacher|advisor|head|tail|start|end|left|right|first|second"
)
FEWEST_ROWS_TO_DOUBT = 20


def edges_from_table(
    table: Table, source: str | None = None, target: str | None = None, weight: str | None = None
) -> EdgeList:
    """The arguments are the columns that the user named."""
    if not len(table):
        raise InputError(f"{table.name} has no edges. Check that it is the right file.")
    ends = end_columns(table, source, target)
    weight = _weight_column(table, ends, weight)
    weights = table.numbers(weight) if weight else None
    if weights is not None and (row := first_bad_weight(weights)) is not None:
        raise table.error(
            row,
            f"the weight {table.text(weight or '')[row].as_py()!r} is not a number from 0 to {LARGEST_WEIGHT:g}. "
            "Correct it, or ignore weights with `weight_column='none'`.",
        )
    copies = [column for column in table.columns if name_key(column) in COPY_NAMES and column not in ends]
    filled = (ends[0], ends[0]) if copies else ends  # a message may go to its copies alone
    ids, (sources, targets) = _spelled_alike(table, ends).numbered_ids(*filled)
    if copies or holds_address_lists(ids):
        ids, sources, targets, rows = one_edge_a_recipient(table, ends[0], [ends[1], *copies])
        return EdgeList(table.name, ids, sources, targets, None if weights is None else weights[rows])
    if table.header_is_guessed and _first_row_names_columns(table, ends, sources, targets):
        rest = replace(table, arrow=table.arrow.slice(1), header_is_guessed=False)
        return edges_from_table(
            replace(rest, row_number=lambda row: table.row_number(row + 1)), *ends, weight or "none"
        )
    return EdgeList(table.name, ids, sources, targets, weights, _declared_direction(table))


def end_columns(table: Table, source: str | None, target: str | None) -> tuple[str, str]:
    """The columns that hold the two ends of each edge."""
    if len(table.columns) < 2:
        raise InputError(f"{table.name} has one column, {table.columns[0]!r}. An edge table needs two: source, target.")
    source = table.find(SOURCE_NAMES, source, "`source_column`")
    target = table.find(TARGET_NAMES, target, "`target_column`")
    rest = [column for column in table.columns if column not in (source, target)]
    if table.has_header:
        rest = [column for column in rest if name_key(column) not in WEIGHT_NAMES & HEADER_WORDS]
        rest = [column for column in rest if not column.isdecimal()] or rest  # a nameless row index is no end
    missing = (source is None) + (target is None)
    # Without known names, the ends are the first two columns, if only numbers follow.
    if missing and (len(rest) < missing or (table.has_header and not all(map(table.is_numeric, rest[missing:])))):
        raise InputError(
            f"{table.name}: cannot tell which columns hold the ends of an edge, among {examples(table.columns, 20)}. "
            "Name them with `source_column` and `target_column`."
        )
    source = source or rest.pop(0)
    target = target or rest.pop(0)
    if source == target:
        raise InputError(f"{table.name}: the column {source!r} is both source and target. Name two columns.")
    return source, target


def _first_row_names_columns(table: Table, ends: tuple[str, str], sources: Ints, targets: Ints) -> bool:
    """Two words that occur nowhere else, above nodes that nearly all recur, are a header or a stray pair."""
    first, second = (cells.as_text(table.arrow[end][:1])[0].as_py() for end in ends)
    are_roles = all(_ROLE_WORDS.fullmatch(name_key(cell)) for cell in (first, second))
    if (len(table) < FEWEST_ROWS_TO_DOUBT and not are_roles) or looks_numeric(first) or looks_numeric(second):
        return False
    once = np.bincount(np.concatenate([sources, targets])) == 1
    stray = once[sources] & once[targets]
    if are_roles:  # unless the nodes are single letters too
        below = cells.as_text(table.arrow[ends[0]][1:2]).to_pylist()
        return bool(stray[0] and below and not re.fullmatch("[a-zA-Z]", below[0]))
    if not stray[0] or stray[1:].mean() > 0.01:
        return False
    shapes = [re.sub(r"\d+", "", cell) for cell in cells.as_text(table.arrow[ends[0]][:100]).to_pylist()]
    if shapes[0] in shapes[1:]:  # such as n1 among n7 and n20
        return False
    if first[:-1] == second[:-1] and first[-1] + second[-1] in ("12", "01", "ab", "AB", "ij", "uv", "xy"):
        return True
    raise table.error(
        0, f"cannot tell whether {first!r} and {second!r} are column names. Add `header=True` or `header=False`."
    )


def _weight_column(table: Table, ends: tuple[str, str], chosen: str | None) -> str | None:
    if chosen == "none" and chosen not in table.columns:
        return None
    rest = [column for column in table.columns if column not in ends]
    others = replace(table, arrow=table.arrow.select(rest)) if chosen is None else table
    if found := others.find({"weight"}, chosen, "`weight_column`") or others.find(
        WEIGHT_NAMES, None, "`weight_column`"
    ):
        return found if chosen or _has_values(table, found) else None
    numeric = [column for column in rest if table.is_numeric(column)]
    if not table.has_header and len(numeric) == 1:
        if _may_be_epoch_seconds(table, numeric[0]):
            raise InputError(
                f"{table.name}: cannot tell whether column {numeric[0]} holds times or weights. "
                f"Add `time_column={numeric[0]!r}` or `weight_column={numeric[0]!r}`."
            )
        return numeric[0]
    keys = [column for column in numeric if _KEY_NAMES.fullmatch(name_key(column)) or ENDS_IN_ID.search(column)]
    doubtful = [column for column in numeric if not (table.has_header and column in keys)]
    if len(doubtful) == 1 and "weight" in name_key(doubtful[0]):
        return doubtful[0]
    if doubtful:
        raise InputError(
            f"{table.name}: cannot tell whether edge weights are in {examples(doubtful, 20)}. "
            f"Say so with `weight_column={doubtful[0]!r}`, or `weight_column='none'`."
        )
    return None


def _may_be_epoch_seconds(table: Table, column: str) -> bool:
    """Between 1995 and 2049, and not all round."""
    sample = cells.as_text(table.arrow[column][:200]).to_pylist()
    fits = all(re.fullmatch(r"([89]|1\d|2[0-4])\d{8}", cell) for cell in sample)
    return fits and not all(cell.endswith("00000") for cell in sample)


def _has_values(table: Table, column: str) -> bool:
    return bool(cells.sample_text(table.arrow[column][:1]) or pc.max(table.text(column)).as_py())


def _spelled_alike(table: Table, ends: tuple[str, str]) -> Table:
    """Drop the ".0" from one end's ids, where the other end has none."""
    columns = {end: table.arrow[end] for end in ends}
    changed = {end: whole for end in ends if (whole := cells.without_float_marks(columns[end])) is not columns[end]}
    if len(changed) != 1:
        return table
    end, whole = changed.popitem()
    return replace(table, arrow=table.arrow.set_column(table.columns.index(end), end, whole))


def _declared_direction(table: Table) -> bool | None:
    """Gephi's tables say so in a Type column."""
    for column in table.columns:
        if name_key(column) == "type" and cells.is_text(table.arrow[column].type):
            kinds = {kind.lower() for kind in pc.unique(table.text(column)).to_pylist()}
            if kinds in ({"directed"}, {"undirected"}):
                return kinds == {"directed"}
    return None
