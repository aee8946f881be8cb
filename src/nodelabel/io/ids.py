"""Text ids to integers: the main cost of reading a large network."""

import os
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.jit import kernels_are_ready
from nodelabel.core.threads import even_blocks, run_blocks, thread_count, thread_map
from nodelabel.io.cells import string_buffers
from nodelabel.io.id_table import IdTable

MOST_DIGITS = 40
MOST_RUNS = 4
CELLS_PER_CALL = 1 << 16
FEWEST_CELLS_TO_HASH = 1 << 18  # below this, Arrow is done before a kernel is read from the cache
PATIENCE = 16  # and below so many times more, before Numba is imported


def number_ids(*columns: pa.Array | pa.ChunkedArray, repetitive: bool = False) -> tuple[pa.Array, list[Ints]]:
    """The distinct strings of these columns in order of first appearance, and each column as numbers.

    Say that they are `repetitive` where the distinct strings are few, which suits Arrow's hash table.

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
    patience = 1 if kernels_are_ready() else PATIENCE * (1 + 2 * repetitive)
    if bounds[-1] >= FEWEST_CELLS_TO_HASH * patience:
        ids, codes = _number_with_kernels(chunks)
    else:
        ids, codes = _number_in_runs(chunks) if repetitive else _number_with_arrow(chunks)
    return ids, [codes[start:stop] for start, stop in pairwise(bounds)]


def sort_ids(ids: pa.Array, columns: list[Ints]) -> tuple[pa.Array, list[Ints]]:
    """Renumber in sorted order, so that no result depends on the order of rows. Digits sort as numbers."""
    digits = pc.all(pc.ascii_is_decimal(ids)).as_py() and pc.max(pc.binary_length(ids)).as_py()
    order = _text_order(pc.ascii_lpad(ids, digits) if 0 < (digits or 0) <= MOST_DIGITS else ids)
    number = np.empty(len(ids), np.int32)
    number[order] = np.arange(len(ids))
    for codes in columns:
        look_up(number, codes, codes)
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


def look_up(table: Ints, codes: Ints, out: Ints | None = None) -> Ints:
    """`table[codes]`, on all threads."""
    found = np.empty(len(codes), table.dtype) if out is None else out

    def take(start: int, stop: int) -> None:
        for first in range(start, stop, CELLS_PER_CALL):  # NumPy widens the codes, so keep that copy in the cache
            part = slice(first, min(first + CELLS_PER_CALL, stop))
            np.take(table, codes[part], out=found[part], mode="clip")

    run_blocks(take, even_blocks(len(codes)))
    return found


def _runs(chunks: list[pa.Array]) -> list[tuple[list[pa.Array], slice]]:
    """A run of chunks for each thread, with the cells that it covers."""
    starts = np.cumsum([0, *map(len, chunks)])
    count = max(1, min(thread_count(), MOST_RUNS, starts[-1] // CELLS_PER_CALL))
    cuts = [len(chunks) * run // count for run in range(count + 1)]
    return [(chunks[first:last], slice(starts[first], starts[last])) for first, last in pairwise(cuts)]


def _number_with_arrow(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    kind = pa.string() if all(chunk.type == pa.string() for chunk in chunks) else pa.large_string()
    column = pa.chunked_array([chunk if chunk.type == kind else chunk.cast(kind) for chunk in chunks], kind)
    encoded = column.dictionary_encode().combine_chunks()
    return encoded.dictionary.cast(pa.large_string()), np.array(encoded.indices)


def _number_in_runs(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    """Each thread numbers a run with Arrow, and then the runs' ids are numbered together."""
    runs = _runs(chunks)
    parts = thread_map(_number_with_arrow, [run for run, _ in runs])
    ids, numbers = _number_with_arrow([distinct for distinct, _ in parts])
    codes = np.empty(runs[-1][1].stop, np.int32)
    for (distinct, own), (_, cells) in zip(parts, runs, strict=True):
        look_up(numbers, own, codes[cells])
        numbers = numbers[len(distinct) :]
    return ids, codes


def _number_with_kernels(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    """Each thread numbers a run by itself; the later runs' ids then join the first run's table."""
    runs = _runs(chunks)
    codes = np.empty(runs[-1][1].stop, np.int32)

    def number(run: tuple[list[pa.Array], slice]) -> IdTable:
        table, start = IdTable(), run[1].start
        for chunk in run[0]:
            table.add(chunk, codes[start : start + len(chunk)])
            start += len(chunk)
        return table

    first, *later = thread_map(number, runs)
    for table, (_, cells) in zip(later, runs[1:], strict=True):
        merged, ids = np.empty(table.count, np.int32), pa.concat_arrays(table.ids)
        for start in range(0, table.count, CELLS_PER_CALL):
            first.add(ids.slice(start, CELLS_PER_CALL), merged[start : start + CELLS_PER_CALL])
        look_up(merged, codes[cells], codes[cells])
    return pa.concat_arrays(first.ids), codes
