"""Text ids to integers: the main cost of reading a large network."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.jit import kernel
from nodelabel.core.prefetch import prefetch
from nodelabel.core.threads import even_blocks, thread_count, thread_map
from nodelabel.io.cells import string_buffers

CELLS_PER_CALL = 1 << 16
FEWEST_CELLS_TO_HASH = 1 << 18  # below this, Arrow is done before a kernel has loaded
_BATCH = 128
_LOW_HALF = (1 << 32) - 1


def number_ids(*columns: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, list[Ints]]:
    """The distinct strings of these columns in order of first appearance, and each column as numbers.

    >>> ids, (first, second) = number_ids(pa.array(["b", "a"]), pa.array(["a", "c"]))
    >>> ids.to_pylist(), first.tolist(), second.tolist()
    (['b', 'a', 'c'], [0, 1], [1, 2])
    """
    bounds = np.cumsum([0, *map(len, columns)])
    chunks = [
        chunk.slice(start, CELLS_PER_CALL)
        for column in columns
        for chunk in (column.chunks if isinstance(column, pa.ChunkedArray) else [column])
        for start in range(0, len(chunk), CELLS_PER_CALL)
    ]
    if bounds[-1] < FEWEST_CELLS_TO_HASH:
        encoded = _concatenate(chunks).dictionary_encode()
        ids, codes = encoded.dictionary, np.array(encoded.indices)
    else:
        ids, codes = _number_in_threads(chunks)
    return ids, [codes[start:stop] for start, stop in pairwise(bounds)]


def sort_ids(ids: pa.Array, columns: list[Ints]) -> tuple[pa.Array, list[Ints]]:
    """Renumber in sorted order, so that no result depends on the order of rows. Digits sort as numbers."""
    if pc.all(pc.ascii_is_decimal(ids)).as_py():
        keys = pa.table({"length": pc.binary_length(ids), "id": ids})
        order = np.asarray(pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")]))
    else:
        order = np.asarray(pc.sort_indices(ids))
    number = np.empty(len(ids), np.int32)
    number[order] = np.arange(len(ids))
    for codes in columns:
        _renumber(codes, number)
    return ids.take(order), columns


def _renumber(codes: Ints, number: Ints) -> None:
    parts = [codes[start:stop] for start, stop in even_blocks(len(codes))]
    thread_map(lambda part: np.take(number, part, out=part, mode="clip"), parts)


def _concatenate(chunks: list[pa.Array]) -> pa.Array:
    return pa.chunked_array([chunk.cast(pa.large_string()) for chunk in chunks], pa.large_string()).combine_chunks()


def _number_in_threads(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    """Each thread numbers a run of chunks by itself; the later runs' ids then join the first run's table."""
    starts = np.cumsum([0, *map(len, chunks)])
    codes = np.empty(starts[-1], np.int32)
    runs = np.array_split(np.arange(len(chunks)), min(thread_count(), 4, len(chunks)))

    def number(run: Ints) -> _IdTable:
        table = _IdTable()
        for index in run:
            table.add(chunks[index], codes[starts[index] : starts[index + 1]])
        return table

    first, *later = thread_map(number, runs)
    for table, run in zip(later, runs[1:], strict=True):
        merged, ids = np.empty(table.count, np.int32), _concatenate(table.ids)
        for start in range(0, table.count, CELLS_PER_CALL):
            first.add(ids.slice(start, CELLS_PER_CALL), merged[start : start + CELLS_PER_CALL])
        _renumber(codes[starts[run[0]] : starts[run[-1] + 1]], merged)
    return _concatenate(first.ids), codes


class _IdTable:
    """Open addressing. A slot holds 31 bits of hash and a place in `keys`, where an id is stored as one
    word of length and number, and then its bytes in whole words."""

    def __init__(self) -> None:
        self.slots = np.zeros(1, np.int64)
        self.keys = np.empty(1, np.int64)
        self.words_used = 1  # so that no filled slot is zero
        self.count = 0
        self.ids: list[pa.Array] = []

    def add(self, chunk: pa.Array, codes: Ints) -> None:
        offsets, content = string_buffers(chunk)
        size = int(offsets[-1] - offsets[0])
        padded = np.concatenate([content[offsets[0] : offsets[-1]], np.zeros(8, np.uint8)])
        word_at_byte = np.ndarray((size + 1,), "<i8", padded, strides=(1,))
        self._make_room(self.count + len(chunk), self.words_used + 2 * len(chunk) + size // 8)
        new_rows, hashes = np.empty(len(chunk), np.int64), np.empty(_BATCH, np.int64)
        offsets = (offsets - offsets[0]).astype(np.int64)
        added, self.words_used = _insert(
            offsets, word_at_byte, self.slots, self.keys, self.words_used, self.count, hashes, codes, new_rows
        )
        self.count += added
        self.ids.append(chunk.take(new_rows[:added]))

    def _make_room(self, ids: int, words: int) -> None:
        if 2 * ids > len(self.slots):
            old, self.slots = self.slots, np.zeros(1 << (2 * ids).bit_length(), np.int64)
            _move_slots(old, self.slots)
        if words > len(self.keys):
            old, self.keys = self.keys, np.empty(2 * words, np.int64)
            self.keys[: self.words_used] = old[: self.words_used]


@kernel
def _move_slots(old: Ints, slots: Ints) -> None:
    mask = len(slots) - 1
    for entry in old:
        if entry:
            slot = entry >> 32 & mask
            while slots[slot]:
                slot = slot + 1 & mask
            slots[slot] = entry


@kernel
def _insert(
    offsets: Ints,
    word_at_byte: Ints,
    slots: Ints,
    keys: Ints,
    words_used: int,
    count: int,
    hashes: Ints,
    codes: Ints,
    new_rows: Ints,
) -> tuple[int, int]:
    """Number each string. Work goes in batches, so that a batch's cache misses overlap."""
    mask, added = len(slots) - 1, 0

    def word(start: int, stop: int) -> int:
        return word_at_byte[start] if stop - start >= 8 else word_at_byte[start] & (1 << 8 * (stop - start)) - 1

    for first in range(0, len(codes), _BATCH):
        size = min(_BATCH, len(codes) - first)
        for item in range(size):
            start, stop = offsets[first + item], offsets[first + item + 1]
            mixed = stop - start
            for position in range(start, stop, 8):
                mixed = (mixed ^ word(position, stop)) * 0x2545F4914F6CDD1D
                mixed ^= mixed >> 32 & _LOW_HALF
            hashes[item] = mixed * 0x5851F42D4C957F2D >> 33 & 0x7FFFFFFF
            prefetch(slots, hashes[item] & mask)
        for item in range(size):
            prefetch(keys, slots[hashes[item] & mask] & _LOW_HALF)
        for item in range(size):
            row, slot = first + item, hashes[item] & mask
            start, stop = offsets[row], offsets[row + 1]
            while slots[slot]:
                place = slots[slot] & _LOW_HALF
                if slots[slot] >> 32 == hashes[item] and keys[place] >> 32 == stop - start:
                    position = start
                    while position < stop and keys[place + 1 + (position - start >> 3)] == word(position, stop):
                        position += 8
                    if position >= stop:
                        break
                slot = slot + 1 & mask
            if not slots[slot]:
                slots[slot] = hashes[item] << 32 | words_used
                keys[words_used] = stop - start << 32 | count + added
                words_used += 1
                for position in range(start, stop, 8):
                    keys[words_used] = word(position, stop)
                    words_used += 1
                new_rows[added] = row
                added += 1
            codes[row] = keys[slots[slot] & _LOW_HALF] & _LOW_HALF
    return added, words_used
