"""Text ids to integers: the main cost of reading a large network."""

import os
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.jit import kernels_are_ready
from nodelabel.core.threads import even_blocks, thread_count, thread_map
from nodelabel.io.cells import string_buffers
from nodelabel.io.id_table import IdTable

MOST_DIGITS = 40
CELLS_PER_CALL = 1 << 16
FEWEST_CELLS_TO_HASH = 1 << 18  # below this, Arrow is done before a kernel is read from the cache
TIMES_MORE_TO_AWAIT_KERNELS = 16  # and below so many times more, before Numba is imported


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
    if bounds[-1] < FEWEST_CELLS_TO_HASH * (1 if kernels_are_ready() else TIMES_MORE_TO_AWAIT_KERNELS):
        encoded = _chained(chunks).dictionary_encode().combine_chunks()
        ids, codes = encoded.dictionary.cast(pa.large_string()), np.array(encoded.indices)
    else:
        ids, codes = _number_in_threads(chunks)
    return ids, [codes[start:stop] for start, stop in pairwise(bounds)]


def sort_ids(ids: pa.Array, columns: list[Ints]) -> tuple[pa.Array, list[Ints]]:
    """Renumber in sorted order, so that no result depends on the order of rows. Digits sort as numbers."""
    digits = pc.all(pc.ascii_is_decimal(ids)).as_py() and pc.max(pc.binary_length(ids)).as_py()
    order = _text_order(pc.ascii_lpad(ids, digits) if 0 < (digits or 0) <= MOST_DIGITS else ids)
    number = np.empty(len(ids), np.int32)
    number[order] = np.arange(len(ids))
    for codes in columns:
        _renumber(codes, number)
    parts = thread_map(lambda block: ids.take(order[slice(*block)]), even_blocks(len(ids), 4))
    return pa.concat_arrays(parts), columns


def _text_order(ids: pa.Array) -> Ints:
    """Sorts the first eight bytes that differ as one integer, and only the ties as strings."""
    ends = [end.encode() for end in pc.min_max(ids).as_py().values() if end is not None]
    offsets, content = string_buffers(ids)
    starts = offsets[:-1] + len(os.path.commonprefix(ends))  # noqa: RUF071 (these are not paths)
    padded = np.concatenate([content, np.zeros(8, np.uint8)])
    beyond_end = (8 * (8 - np.minimum(offsets[1:] - starts, 8))).astype(np.uint64)
    keys = np.ndarray((len(content) + 1,), ">u8", padded, strides=(1,))[starts] >> beyond_end << beyond_end
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    order[tied] = order[tied][np.asarray(pc.sort_indices(ids.take(order[tied])))]
    return order


def _renumber(codes: Ints, number: Ints) -> None:
    parts = [codes[start:stop] for start, stop in even_blocks(len(codes))]
    thread_map(lambda part: np.take(number, part, out=part, mode="clip"), parts)


def _chained(chunks: list[pa.Array]) -> pa.ChunkedArray:
    kind = pa.string() if all(chunk.type == pa.string() for chunk in chunks) else pa.large_string()
    return pa.chunked_array([chunk if chunk.type == kind else chunk.cast(kind) for chunk in chunks], kind)


def _number_in_threads(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    """Each thread numbers a run of chunks by itself; the later runs' ids then join the first run's table."""
    starts = np.cumsum([0, *map(len, chunks)])
    codes = np.empty(starts[-1], np.int32)
    runs = np.array_split(np.arange(len(chunks)), min(thread_count(), 4, len(chunks)))

    def number(run: Ints) -> IdTable:
        table = IdTable()
        for index in run:
            table.add(chunks[index], codes[starts[index] : starts[index + 1]])
        return table

    first, *later = thread_map(number, runs)
    for table, run in zip(later, runs[1:], strict=True):
        merged, ids = np.empty(table.count, np.int32), pa.concat_arrays(table.ids)
        for start in range(0, table.count, CELLS_PER_CALL):
            first.add(ids.slice(start, CELLS_PER_CALL), merged[start : start + CELLS_PER_CALL])
        _renumber(codes[starts[run[0]] : starts[run[-1] + 1]], merged)
    return pa.concat_arrays(first.ids), codes
