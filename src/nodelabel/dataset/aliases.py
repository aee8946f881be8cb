"""Ids that name the same node."""

from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.options import Source
from nodelabel.io.formats.tables import read_table

ALIAS_NAMES = frozenset({"alias", "aliases", "variant", "from", "old", "aka"})
MAIN_NAMES = frozenset(
    {"canonical", "main", "primary", "sameas", "node", "person", "entity", "name", "id", "to", "new"}
)
_ADDRESS_NAMES = frozenset({"address", "email"})


def load_aliases(source: Source) -> dict[str, str]:
    """Each alias, to the id that stands for it. Chains are followed to their end.

    >>> load_aliases([("a", "b"), ("b", "c")])
    {'a': 'c', 'b': 'c'}
    """
    if source is None:
        return {}
    table = read_table(source, header_words=ALIAS_NAMES | MAIN_NAMES | _ADDRESS_NAMES, role="the aliases")
    if not len(table):
        return {}
    alias = table.first_of(ALIAS_NAMES) or table.first_of(_ADDRESS_NAMES)
    main = table.first_of(("canonical", "main", "primary", "sameas")) or table.first_of(MAIN_NAMES)
    rest = [column for column in table.columns if column not in (alias, main)]
    if len(table.columns) < 2 or (len(table.columns) > 2 and not (alias and main)):
        raise InputError(f"{table.name} has {examples(table.columns, 20)}. Give it two columns: alias and node.")
    alias, main = alias or rest.pop(0), main or rest.pop(0)

    parent: dict[str, str] = {}
    for row, (other, name) in enumerate(zip(table.ids(alias).to_pylist(), table.ids(main).to_pylist(), strict=True)):
        if not other or not name:
            raise table.error(row, "an alias needs two ids. Fill in the empty cell or remove the row.")
        if other in parent and _end(parent, other) != _end(parent, name) and other != name:
            raise table.error(row, f"{other!r} is an alias of both {parent[other]!r} and {name!r}. Keep one.")
        if other not in parent and _end(parent, name) != other:
            parent[other] = name
    return {other: _end(parent, other) for other in parent}


def _end(parent: dict[str, str], name: str) -> str:
    while name in parent:
        name = parent[name]
    return name
