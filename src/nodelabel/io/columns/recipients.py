"""The people named in the sender and recipient cells of a table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.io.addresses import parse_addresses
from nodelabel.io.cells import MISSING, as_ids
from nodelabel.io.columns.cell_lists import is_plural, parts_stand_alone, split_names, split_note, written_list
from nodelabel.io.columns.log_columns import LogColumns
from nodelabel.io.spellings import merged_spellings
from nodelabel.io.transactions import NOBODY, number_nodes

_NOT_PLAIN = r"^$|[,;|\n]|^[\[{].*[\]}]$|@.*[\s>:']|[\s<:'].*@| at \S+\.|:$"
_HAS_ADDRESS = re.compile(r"[^\s@,;|'\"\[]@[^\s@]|\w at [\w-]+\.\w+(?:$|[>,;]| \()|^undisclosed.recipients", re.I)


@dataclass(frozen=True, eq=False)
class People:
    """Cell c names the nodes `nodes[starts[c]:starts[c + 1]]`."""

    ids: pa.Array
    starts: Ints
    nodes: Ints
    display_names: dict[str, str]
    aliases_met: int
    notes: list[str]

    @property
    def first(self) -> Ints:
        """Each cell's first node, or NOBODY."""
        return np.where(np.diff(self.starts) > 0, np.append(self.nodes, 0)[self.starts[:-1]], NOBODY).astype(np.int32)

    def expand(self, cells: Ints) -> tuple[Ints, Ints]:
        """For each person in each of `cells`: the place in `cells`, and the node."""
        sizes = np.diff(self.starts)[cells]
        places = np.repeat(np.arange(len(cells)), sizes)
        return places, self.nodes[np.arange(len(places)) + (self.starts[cells] - sizes.cumsum() + sizes)[places]]


def find_people(cells: pa.Array, sends: Bools, columns: LogColumns, aliases: Mapping[str, str]) -> People:
    """Split distinct trimmed cells into people. A cell that `sends`, being in the sender column, is one person."""
    if columns.copies or pc.all(pc.match_substring(cells.filter(sends), "@")).as_py():
        # In mail, NA is how R and SQL write an empty cell. Elsewhere it may be an id.
        empty = np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array([*MISSING, "{}"]))) & ~sends
        cells = pc.if_else(empty, "", cells)
    odd = np.asarray(pc.match_substring_regex(cells, _NOT_PLAIN))
    rows, texts = np.flatnonzero(odd), cells.filter(odd).to_pylist()
    senders = {text for row, text in zip(rows, texts, strict=True) if sends[row]}
    bare = [text for text in texts if "," in text and not _HAS_ADDRESS.search(text)]
    known = set(cells.to_pylist()) if bare or columns.payments else set()
    commas = not senders.intersection(bare) and (is_plural(columns.recipient) or parts_stand_alone(bare, known))
    display_names: dict[str, str] = {}

    def split(text: str) -> list[str]:
        if text not in senders and (items := written_list(text)) is not None:
            return [name for item in items for name in (split(item) if _HAS_ADDRESS.search(item) else [item]) if name]
        if _HAS_ADDRESS.search(text):
            found = parse_addresses(text.replace("|", ";"))
            display_names.update((address, name) for address, name in found if name)
            names = [address for address, _ in found]
            return ([name for name in names if "@" in name] or names)[:1] if text in senders else names
        if text in senders:
            return [text] if text else []
        names = split_names(text, commas)
        # A payee such as "Acme, Inc." or "SHOP|4412" is one name.
        return [text] if columns.payments and not is_plural(columns.recipient) and set(names) - known else names

    people = [split(text) for text in texts]
    owners = np.concatenate([np.flatnonzero(~odd), np.repeat(rows, [len(names) for names in people])])
    listed = pa.array([name for names in people for name in names], cells.type)
    typed = pa.concat_arrays([cells.filter(~odd), listed])
    ids, nodes, met = number_nodes(typed, aliases)
    were_split = [text for text, names in zip(texts, people, strict=True) if names[1:] and "@" not in text]
    notes = [*split_note(sorted(were_split)), *merged_spellings(typed, as_ids(typed))]
    starts = np.append(0, np.bincount(owners, minlength=len(cells)).cumsum())
    return People(ids, starts, nodes[np.argsort(owners, kind="stable")], display_names, met, notes)
