"""The account of what each column of a table was used for, which every summary gives."""

from collections.abc import Mapping, Sequence

from nodelabel.core.errors import examples
from nodelabel.io.columns.ends import Ends
from nodelabel.io.columns.sample import spread_cells
from nodelabel.io.table import Table

UNUSED = "unused"


def uses_of(table: Table, roles: Mapping[str, str | Sequence[str] | None]) -> dict[str, str]:
    """Each column, to the first of the `roles` that names it. Empty columns that trailing commas leave have none."""
    uses: dict[str, str] = {}
    for role, columns in roles.items():
        for column in [columns] if isinstance(columns, str) else columns or ():
            uses.setdefault(column, role)
    real = (name for name in table.columns if name in uses or not name.isdecimal() or spread_cells(table, name))
    return {column: uses.get(column, UNUSED) for column in real}


def unused_notes(name: str, uses: Mapping[str, str]) -> list[str]:
    unused = [column for column, use in uses.items() if use == UNUSED]
    count = f" ({len(unused):,} in all)" * (len(unused) > 40)
    return [f"Columns of {name} that are not used: {examples(unused, 40)}{count}."] * bool(unused)


def ends_notes(table: Table, ends: Ends) -> list[str]:
    """Which columns were taken for the ends, where that is not obvious."""
    is_obvious = ends.basis in ("option", "names") or (ends.basis == "position" and len(table.columns) <= 3)
    advice = "To choose others, use `source_column` and `target_column`."
    return [] if is_obvious else [f"The ends of the edges are the columns {examples(ends.columns)}. {advice}"]
