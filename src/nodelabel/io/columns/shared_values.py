"""Values that link the rows that share them, such as devices and phone numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.io import cells
from nodelabel.io.columns.names import word_set, words_of
from nodelabel.io.ids import number_ids
from nodelabel.io.table import Table

SHOWN = 3
_PHONE_WORDS = word_set("phone telephone tel mobile cell msisdn fax")
_NOTHING = (
    r"unknown|undefined|missing|nil|void|empty|blank|default|test|tbd|tba|n\.a\.?|<na>|nat|\(null\)|-1|127\.0\.0\.1|"
    r"(not|none|no)[ _](provided|given|available|applicable|known|set|address|phone|e-?mail|fixed abode)|x{3,}|"
    r"(no|none|na|null|noemail|no[._-]?reply|unknown|test)@.*"
)
# What is left of a filler without its punctuation: nothing, zeros, one long run of a digit, or counting.
_RUNS = "|".join(f"{digit}{{7,}}" for digit in range(1, 10))
_FILLER = rf"^(|1?0{{9,}}|00+|{_RUNS}|0?123456789?0?|987654321?0?)$"


@dataclass(frozen=True, eq=False)
class SharedValues:
    """Row `rows[i]` has the value `values[codes[i]]`."""

    values: pa.Array
    rows: Ints
    codes: Ints
    note: str


def shared_values(table: Table, column: str, owners: Ints) -> SharedValues:
    """Those that two of the rows' `owners` have. Case, spacing and a phone number's marks do not matter."""
    rows = np.arange(len(table))
    if cells.is_list(table.arrow[column].type):
        text, rows = table.list_items(column), np.asarray(pc.list_parent_indices(table.arrow[column]))
    else:
        text = table.strings(column)
    typed, (codes,) = number_ids(cells.without_float_marks(text))
    table.refuse_rounded(column, distinct=typed)
    keys = _keys(cells.as_ids(table.tidy(typed)), is_phone=not _PHONE_WORDS.isdisjoint(words_of(column)))
    if not keys.equals(typed):
        keys, (merged,) = number_ids(keys)
        codes = merged[codes]
    if len(rows) > owners.max() + 1 or len(rows) != len(table):  # a node's own rows do not share with each other
        first = np.unique(codes.astype(np.int64) * len(table) + owners[rows], return_index=True)[1]
        rows, codes = rows[first], codes[first]
    counts = np.bincount(codes, minlength=len(keys))
    repeated = np.flatnonzero(counts > 1)
    is_filler = _are_fillers(keys.take(repeated), counts_from_zero=pc.index(keys, "1").as_py() >= 0)
    shared, fillers = repeated[~is_filler], repeated[is_filler]
    number = np.full(len(keys), -1, np.int32)
    number[shared] = np.arange(len(shared))
    kept = number[codes] >= 0

    def commonest(places: Ints) -> str:
        top = pa.table({"count": counts[places], "key": keys.take(places)})
        top = top.take(pc.select_k_unstable(top, SHOWN, [("count", "descending"), ("key", "ascending")]))
        return ", ".join(f"{row['key'][:60]!r} ({row['count']:,})" for row in top.to_pylist())

    note = f"Shared values of {column!r}: {len(shared):,}"
    note += f", most often {commonest(shared)}." if len(shared) else "."
    if len(fillers):
        note += f" Empty cells and fillers link nobody: {commonest(fillers)}{', ...' * (len(fillers) > SHOWN)}."
    return SharedValues(keys.take(shared), rows[kept], number[codes[kept]], note)


def _keys(typed: pa.Array, is_phone: bool) -> pa.Array:
    keys, content = pc.utf8_lower(typed), cells.raw_bytes(typed)
    if b"  " in content or b"\n" in content or b"\t" in content:
        keys = pc.replace_substring_regex(keys, r"\s+", " ")
    if is_phone and any(mark in content for mark in b" ()+-./"):
        is_number = pc.match_substring_regex(keys, r"^[\d ()+./-]{5,}$")
        keys = pc.if_else(is_number, pc.replace_substring_regex(keys, r"\D", ""), keys)
    return keys


def _are_fillers(keys: pa.Array, counts_from_zero: bool) -> Bools:
    """A lone 0 is a value where values are numbered, and otherwise what a spreadsheet has left of 0000000."""
    is_word = pc.or_(pc.is_in(keys, pa.array(cells.MISSING)), pc.match_substring_regex(keys, f"^({_NOTHING})$"))
    is_run = pc.match_substring_regex(pc.replace_substring_regex(keys, r"[^\pL\pN]", ""), _FILLER)
    return np.asarray(pc.or_(is_word, is_run)) | (np.asarray(pc.equal(keys, "0")) & (not counts_from_zero))
