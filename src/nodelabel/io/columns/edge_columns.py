"""What each column of a table of edges holds."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from nodelabel.core.errors import InputError
from nodelabel.io import cells
from nodelabel.io.columns import names
from nodelabel.io.columns.account import ends_notes, unused_notes, uses_of
from nodelabel.io.columns.amounts import holds_amounts
from nodelabel.io.columns.ends import MOST_CANDIDATES, Ends, find_ends
from nodelabel.io.columns.kinds import type_columns
from nodelabel.io.columns.sample import Sample
from nodelabel.io.edge_list import RELATION_NAMES, SIGN_NAMES, WEIGHT_NAMES
from nodelabel.io.table import ENDS_IN_ID, Table, name_key

MOST_RELATIONS = 50  # or one for every 20 rows
_KEY_NAMES = re.compile(r"(edge|row|line)?(id|key|index|no|nr|number|)|unnamed\d*|\d+|label|type")
_DIRECTIONS = {"directed", "undirected"}


@dataclass(frozen=True)
class EdgeColumns:
    ends: Ends
    copies: tuple[str, ...]  # more recipients
    weight: str | None
    relation: str | None  # the kind of each edge
    sign: str | None  # of each edge, where that is not the weight's own
    amounts: list[str]  # the other numbers of each edge
    types: tuple[str, ...]  # the kinds of the two ends
    directed: bool | None  # as a column declares
    uses: dict[str, str]
    notes: list[str]


def chosen_columns(table: Table, options: Mapping[str, Any], *roles: str) -> dict[str, str | None]:
    """The column that the user gave for each of these roles, or None where they said 'none'."""
    given = {role: name for role in roles if (name := options.get(f"{role}_column")) is not None}
    return {
        role: None if name == "none" and name not in table.columns else table.find((), name, f"`{role}_column`")
        for role, name in given.items()
    }


def find_edge_columns(table: Table, options: Mapping[str, Any]) -> EdgeColumns:
    sample, chosen = Sample(table), chosen_columns(table, options, "weight", "relation")
    copies = [column for column in table.columns if name_key(column) in names.COPY_NAMES]
    types = type_columns(sample, options) if len(table.columns) > 3 else ()
    free = [column for column in table.columns if column not in (*chosen.values(), *types)]
    ends = find_ends(sample, [column for column in free if column not in copies or len(free) == 2], options)
    copies = [column for column in copies if column not in ends.columns]
    rest = [column for column in free if column not in (*ends.columns, *copies)]
    direction, directed = _declared_direction(table, rest)
    rest = [column for column in rest if column != direction]
    relation = chosen["relation"] if "relation" in chosen else find_relation(sample, ends, rest)
    rest = [column for column in rest if column != relation]
    sign = next((column for column in rest if name_key(column) in SIGN_NAMES and _is_signed(sample, column)), None)
    rest = [column for column in rest if column != sign]
    hints: list[str]
    if "weight" in chosen:
        weight, hints = chosen["weight"], []
        if weight is None:
            sign, rest = None, [column for column in rest if name_key(column) not in WEIGHT_NAMES]
    else:
        weight, hints = _find_weight(sample, ends, rest, options, may_ask=not sign)
    if weight is None and sign:
        weight, sign, hints = sign, None, []
    values = [
        own
        for own in rest[:MOST_CANDIDATES]
        if table.has_header and own != weight and _holds_other_numbers(sample, own, ends)
    ]

    roles = {"source": ends.source, "target": ends.target, "weight": weight, "relation": relation, "sign": sign}
    uses = uses_of(table, {**roles, "copies": copies, "direction": direction, "kind": types, "amount": values})
    notes = ends_notes(table, ends)
    if relation and len(sample[relation].distinct) > 1:
        notes.append(f"The column {relation!r} holds the relation.")
    if values:
        notes.append(f"Numeric columns that give features: {', '.join(values)}.")
    if direction and directed is None:
        notes.append(f"The column {direction!r} has both directed and undirected edges. Choose one with `directed`.")
    notes += [*unused_notes(table.name, uses), *hints]
    return EdgeColumns(ends, tuple(copies), weight, relation, sign, values, types, directed, uses, notes)


def _is_signed(sample: Sample, column: str) -> bool:
    values = sample[column]
    return sample.table.is_numeric(column) and bool(
        pc.any(pc.match_substring_regex(values.distinct, "^[-(\u2212]|-$")).as_py()
    )


def _holds_other_numbers(sample: Sample, column: str, ends: Ends) -> bool:
    """Amounts that differ between edges. A fact about an end may be its label, and so stays unused."""
    if not holds_amounts(sample, column) or len(sample[column].distinct) < 2 or sample[column].counts_rows:
        return False
    is_paired = any(column in pair[:2] for pair in names.paired_names(sample.table.columns[:MOST_CANDIDATES]))
    if is_paired or names.says_time(column) or any(sample.describes(column, end) for end in ends.columns):
        return False
    try:
        return not np.isinf(sample.table.numbers(column)).any()
    except InputError:
        return False


def find_relation(sample: Sample, ends: Ends, rest: list[str]) -> str | None:
    """By its name, or as the only column of a few words that is no fact about either end."""
    for keys in (RELATION_NAMES, ("type", "kind")):
        if named := [column for column in rest if name_key(column) in keys and sample[column].form != "fraction"]:
            return named[0]
    columns = sample.table.columns
    first, last = sorted(map(columns.index, ends.columns))

    def is_relation(column: str) -> bool:
        values = sample[column]
        if values.form != "text" or any(sample.describes(column, end) for end in ends.columns):
            return False
        is_few = len(values.distinct) <= min(values.repeats, max(MOST_RELATIONS, len(sample) / 20))
        return (is_few and len(values.distinct) > 1) or (first + 1 == columns.index(column) == last - 1)

    found = [column for column in rest[:MOST_CANDIDATES] if is_relation(column)]
    return found[0] if len(found) == 1 else None


def _find_weight(
    sample: Sample, ends: Ends, rest: list[str], options: Mapping[str, Any], may_ask: bool
) -> tuple[str | None, list[str]]:
    """The column of weights, and hints at the columns that might be weights or times."""
    table = sample.table
    others = replace(table, arrow=table.arrow.select(rest))
    if named := others.find({"weight"}, None, "`weight_column`") or others.find(WEIGHT_NAMES, None, "`weight_column`"):
        has_values = cells.sample_text(table.arrow[named][:1]) or pc.max(table.text(named)).as_py()
        return named if has_values else None, []
    numbers = [column for column in rest[:MOST_CANDIDATES] if table.is_numeric(column)]
    times = [column for column in numbers if sample[column].may_be_epoch or names.says_time(column)]
    follows_ends = table.columns[:2] == list(ends.columns)
    if not table.has_header and follows_ends and rest == times != [] and options.get("time_column") is None:
        raise InputError(
            f"{table.name}: cannot tell whether column {times[0]} holds times or weights. "
            f"Add `time_column={times[0]!r}` or `weight_column={times[0]!r}`."
        )
    hints = [f"If the column {time!r} holds times, add `time_column={time!r}`." for time in times[:1]]
    hints *= options.get("time_column") is None
    numbers = [column for column in numbers if column not in times and not sample[column].counts_rows]
    if not table.has_header and len(numbers) == 1 and (follows_ends or sample[numbers[0]].form == "fraction"):
        return numbers[0], hints
    if table.has_header:
        numbers = [c for c in numbers if not (_KEY_NAMES.fullmatch(name_key(c)) or ENDS_IN_ID.search(c))]
    if len(weighty := [column for column in numbers if "weight" in name_key(column)]) == 1:
        return weighty[0], hints
    later = table.columns if table.has_header else table.columns[table.columns.index(ends.target) :]
    usable = [
        column
        for column in numbers
        if column in later and _could_weigh(sample, column) and not _is_constant(sample, column)
    ]
    best = max(usable, key=lambda column: _likelihood_of_weights(sample, column), default=None)
    if (
        may_ask
        and table.has_header
        and numbers == rest
        and len(rest) == 1
        and ends.basis != "option"
        and not _is_constant(sample, rest[0])
    ):
        raise InputError(
            f"{table.name}: cannot tell whether edge weights are in {rest[0]!r}. "
            f"Say so with `weight_column={rest[0]!r}`, or `weight_column='none'`."
        )
    return None, [f"All edges weigh the same. For weights, add `weight_column={best!r}`."] * bool(best) + hints


def _is_constant(sample: Sample, column: str) -> bool:
    return sample[column].is_few and len(sample[column].distinct) == 1


def _could_weigh(sample: Sample, column: str) -> bool:
    shown = sample[column].shown
    return not any(cell.startswith(("-", "\u2212")) for cell in shown) and any(cell.strip("0.") for cell in shown)


def _likelihood_of_weights(sample: Sample, column: str) -> tuple[bool, bool, float]:
    """Sorts columns by their names, and then by how few zeros they have."""
    words, values = set(names.words_of(column)), sample[column]
    filled = sum(bool(cell.strip("0.")) for cell in values.shown) / len(values.shown)
    is_sum = not words.isdisjoint(("combined", "total", "overall"))
    return is_sum, not words.isdisjoint(WEIGHT_NAMES), filled


def _declared_direction(table: Table, rest: list[str]) -> tuple[str | None, bool | None]:
    """Gephi's tables say so in a Type column."""
    for column in rest:
        values = table.arrow[column]
        if name_key(column) == "type" and _DIRECTIONS.intersection(map(str.lower, cells.sample_text(values[:10]))):
            kinds = {kind.lower() for kind in pc.unique(table.text(column)).to_pylist()} - {""}
            return column, kinds == {"directed"} if len(kinds) == 1 else None
    return None, None
