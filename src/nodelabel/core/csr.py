"""Edge lists to sorted CSR arrays.

Writing each entry straight to its row misses the cache on every write. So entries are first dealt into
buckets of consecutive rows, and each bucket is then radix-sorted while it fits in the cache.
"""

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.threads import even_blocks, thread_map

ENTRIES_PER_BUCKET = 1 << 15
MOST_BUCKET_BITS = 11
DIGIT_BITS = 11


def build_csr(
    size: int, source: Ints, target: Ints, weight: Floats | None, symmetric: bool
) -> tuple[Ints, Ints, Floats]:
    """Return (indptr, indices, weights). Repeats add up in input order, so (i, j) equals (j, i) to the last bit."""
    source, target = (np.require(ends, np.int32, ["C", "W"]) for ends in (source, target))
    weight = np.ones(len(source)) if weight is None else np.require(weight, np.float64, ["C", "W"])
    column_bits = size.bit_length()
    bucket_bits = min(MOST_BUCKET_BITS, column_bits, (len(source) * (1 + symmetric) // ENTRIES_PER_BUCKET).bit_length())
    row_bits = column_bits - bucket_bits
    blocks = even_blocks(len(source))

    def deal(block: int, cursors: Ints, keys: Ints, weights: Floats) -> None:
        part = slice(*blocks[block])
        _deal(source[part], target[part], weight[part], symmetric, row_bits, column_bits, cursors[block], keys, weights)

    counts = np.zeros((len(blocks), 1 << bucket_bits), np.int64)
    thread_map(lambda block: deal(block, counts, np.empty(0, np.int64), np.empty(0)), range(len(blocks)))
    cursors = np.ascontiguousarray(counts.T.cumsum().reshape(counts.T.shape).T - counts)
    bounds = np.append(cursors[0], counts.sum())
    keys, weights = np.empty(bounds[-1], np.int64), np.empty(bounds[-1])
    thread_map(lambda block: deal(block, cursors, keys, weights), range(len(blocks)))

    indptr = np.zeros(size + 1, np.int64)

    def sort(bucket: int) -> slice:
        part = slice(bounds[bucket], bounds[bucket + 1])
        spare = np.empty_like(keys[part]), np.empty_like(weights[part])
        starts = np.empty((1 << DIGIT_BITS) + 1, np.int64)
        kept = _sort_and_merge(keys[part], weights[part], *spare, starts, row_bits, column_bits, indptr[1:])
        return slice(part.start, part.start + kept)

    parts = thread_map(sort, range(len(bounds) - 1))
    np.cumsum(indptr, out=indptr)
    indices = np.concatenate([keys[part] for part in parts], dtype=np.int32, casting="same_kind")
    filled = 0
    for part in parts:  # in place, to spare a second array of the largest kind
        weights[filled : filled + part.stop - part.start] = weights[part]
        filled += part.stop - part.start
    return indptr, indices, weights[:filled]


@kernel
def _deal(
    source: Ints,
    target: Ints,
    weight: Floats,
    symmetric: bool,
    row_bits: int,
    column_bits: int,
    cursors: Ints,
    keys: Ints,
    weights: Floats,
) -> None:
    """Write each entry at its bucket's cursor. With empty `keys`, only advance the cursors, which counts."""
    for edge in range(len(source)):
        row, column = np.int64(source[edge]), np.int64(target[edge])
        if row == column or weight[edge] == 0:
            continue
        for _ in range(2 if symmetric else 1):
            slot = cursors[row >> row_bits]
            cursors[row >> row_bits] = slot + 1
            if len(keys):
                keys[slot] = row << column_bits | column
                weights[slot] = weight[edge]
            row, column = column, row


@kernel
def _sort_and_merge(
    keys: Ints,
    weights: Floats,
    spare_keys: Ints,
    spare_weights: Floats,
    starts: Ints,
    row_bits: int,
    column_bits: int,
    degrees: Ints,
) -> int:
    """Leave the bucket's distinct columns at the front of `keys`, with their weights; return how many."""
    merged_keys, merged_weights = keys, weights
    digit_mask = (1 << DIGIT_BITS) - 1
    for shift in range(0, row_bits + column_bits, DIGIT_BITS):
        for digit in range(len(starts)):
            starts[digit] = 0
        for entry in range(len(keys)):
            starts[(keys[entry] >> shift & digit_mask) + 1] += 1
        for digit in range(1, len(starts)):
            starts[digit] += starts[digit - 1]
        for entry in range(len(keys)):
            digit = keys[entry] >> shift & digit_mask
            slot = starts[digit]
            starts[digit] = slot + 1
            spare_keys[slot], spare_weights[slot] = keys[entry], weights[entry]
        keys, spare_keys, weights, spare_weights = spare_keys, keys, spare_weights, weights
    kept, previous = 0, -1
    for entry in range(len(keys)):
        key = keys[entry]
        if key == previous:
            merged_weights[kept - 1] += weights[entry]
        else:
            merged_keys[kept], merged_weights[kept] = key & (1 << column_bits) - 1, weights[entry]
            degrees[key >> column_bits] += 1
            kept += 1
            previous = key
    return kept
