"""A hash table that numbers the strings in Arrow's buffers."""

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Ints
from nodelabel.core.jit import kernel, prefetch
from nodelabel.io.cells import string_buffers

FULLEST = 0.6
_BATCH = 128
_LOW_HALF = (1 << 32) - 1


class IdTable:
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
        new_rows, hashes = np.empty(len(chunk), np.int64), np.empty(2 * _BATCH, np.int64)
        offsets = (offsets - offsets[0]).astype(np.int64)
        added, self.words_used = _insert(
            offsets, word_at_byte, self.slots, self.keys, self.words_used, self.count, hashes, codes, new_rows
        )
        self.count += added
        self.ids.append(chunk.take(new_rows[:added]).cast(pa.large_string()))

    def _make_room(self, ids: int, words: int) -> None:
        if ids > FULLEST * len(self.slots):
            old, self.slots = self.slots, np.zeros(1 << int(ids / FULLEST).bit_length(), np.int64)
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
    """Number each string. Work goes in batches, so that a batch's cache misses overlap.

    `hashes` is room for a batch's hashes, and then for the first slot that each may be in.
    """
    mask, added, index = len(slots) - 1, 0, np.uint64

    def word(start: int, stop: int) -> int:
        unused = 64 - 8 * min(stop - start, 8)
        return word_at_byte[index(start)] << unused if unused < 64 else 0

    for first in range(0, len(codes), _BATCH):
        size = min(_BATCH, len(codes) - first)
        for item in range(size):
            position, stop = offsets[index(first + item)], offsets[index(first + item + 1)]
            mixed = stop - position
            while position < stop:
                mixed = (mixed ^ word(position, stop)) * 0x2545F4914F6CDD1D
                mixed ^= mixed >> 32 & _LOW_HALF
                position += 8
            hashes[item] = mixed * 0x5851F42D4C957F2D >> 33 & 0x7FFFFFFF
            prefetch(slots, hashes[item] & mask)
        for item in range(size):
            slot = hashes[item] & mask
            while slots[index(slot)] and slots[index(slot)] >> 32 != hashes[item]:
                slot = slot + 1 & mask
            prefetch(keys, slots[index(slot)] & _LOW_HALF)
            prefetch(keys, (slots[index(slot)] & _LOW_HALF) + 1)
            hashes[_BATCH + item] = slot
        for item in range(size):
            row, slot = index(first + item), hashes[_BATCH + item]
            start, stop = offsets[row], offsets[row + index(1)]
            while slots[index(slot)]:
                entry = slots[index(slot)]
                place = entry & _LOW_HALF
                if entry >> 32 == hashes[item] and keys[index(place)] >> 32 == stop - start:
                    position = start
                    while position < stop and keys[index(place + 1 + (position - start >> 3))] == word(position, stop):
                        position += 8
                    if position >= stop:
                        break
                slot = slot + 1 & mask
            if not slots[index(slot)]:
                slots[slot], keys[words_used] = hashes[item] << 32 | words_used, stop - start << 32 | count + added
                words_used += 1
                for position in range(start, stop, 8):
                    keys[words_used] = word(position, stop)
                    words_used += 1
                new_rows[added] = row
                added += 1
            codes[row] = keys[index(slots[index(slot)] & _LOW_HALF)] & _LOW_HALF
    return added, words_used
