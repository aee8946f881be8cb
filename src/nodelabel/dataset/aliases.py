"""Ids that name the same node."""

from dataclasses import dataclass, field

import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.options import Source
from nodelabel.io.formats.tables import read_table
from nodelabel.io.table import Table

ALIAS_NAMES = frozenset({"alias", "aliases", "variant", "from", "old", "aka"})
MAIN_NAMES = frozenset(
    {"canonical", "main", "primary", "sameas", "node", "person", "entity", "name", "id", "to", "new"}
)
_ADDRESS_NAMES = frozenset({"address", "email"})
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)

Review = list[tuple[str, str, bool, str]]
"""Rows of a node, another id, whether to merge them, and the evidence."""


@dataclass(frozen=True)
class AliasFile:
    merged: dict[str, str] = field(default_factory=dict)  # each alias, to the id that stands for it
    parted: list[tuple[str, str]] = field(default_factory=list)  # the rows of a review file that say no
    alone: list[str] = field(default_factory=list)  # ids that are given as their own alias


def review_table(rows: Review) -> pa.Table:
    """The file in which a user checks who is who.

    It is grouped by node, with the merges before the near misses, and `read_aliases` takes it as it is.
    """
    ordered = sorted(rows, key=lambda row: (row[0].casefold(), row[0], not row[2], row[1]))
    cells = [(node, alias, "yes" if merge else "no", evidence) for node, alias, merge, evidence in ordered]
    names = "node", "alias", "merge", "evidence"
    return pa.table({name: pa.array([row[place] for row in cells], pa.string()) for place, name in enumerate(names)})


def load_aliases(source: Source, encoding: str | None = None) -> dict[str, str]:
    """Each alias, to the id that stands for it. Chains are followed to their end.

    >>> load_aliases([("a", "b"), ("b", "c")])
    {'a': 'c', 'b': 'c'}
    """
    return read_aliases(source, encoding=encoding).merged


def read_aliases(source: Source, *, split_on_spaces: bool = True, encoding: str | None = None) -> AliasFile:
    if source is None:
        return AliasFile()
    words = ALIAS_NAMES | MAIN_NAMES | _ADDRESS_NAMES
    table = read_table(
        source, header_words=words, role="the aliases", split_on_spaces=split_on_spaces, encoding=encoding
    )
    if not len(table):
        return AliasFile()
    alias = table.first_of(ALIAS_NAMES) or table.first_of(_ADDRESS_NAMES)
    main = table.first_of(("canonical", "main", "primary", "sameas")) or table.first_of(MAIN_NAMES)
    rest = [column for column in table.columns if column not in (alias, main)]
    if len(table.columns) < 2 or (len(table.columns) > 2 and not (alias and main)):
        raise InputError(f"{table.name} has {examples(table.columns, 20)}. Give it two columns: alias and node.")
    alias, main = alias or rest.pop(0), main or rest.pop(0)

    parent: dict[str, str] = {}
    parted, alone = [], []
    rows = zip(table.ids(alias).to_pylist(), table.ids(main).to_pylist(), _decisions(table, rest), strict=True)
    for row, (other, name, merge) in enumerate(rows):
        if not other or not name:
            raise table.error(row, "an alias needs two ids. Fill in the empty cell or remove the row.")
        if not merge:
            parted.append((other, name))
        elif other == name:
            alone.append(name)
        elif other in parent and _end(parent, other) != _end(parent, name):
            raise table.error(row, f"{other!r} is an alias of both {parent[other]!r} and {name!r}. Keep one.")
        elif other not in parent and _end(parent, name) != other:
            parent[other] = name
    return AliasFile({other: _end(parent, other) for other in parent}, parted, alone)


def _decisions(table: Table, other_columns: list[str]) -> list[bool]:
    if (column := table.first_of({"merge"})) not in other_columns:
        return [True] * len(table)
    answers = table.text(column).to_pylist()
    for row, answer in enumerate(answers):
        if answer.lower() not in _ANSWERS:
            raise table.error(row, f"the column {column!r} says {answer[:60]!r}. Write yes or no.")
    return [_ANSWERS[answer.lower()] for answer in answers]


def _end(parent: dict[str, str], name: str) -> str:
    while name in parent:
        name = parent[name]
    return name
