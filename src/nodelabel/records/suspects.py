"""A quick sieve for repeats, so that the engine need not group all the rows of a log to find a few."""

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.threads import thread_map
from nodelabel.io.ids import look_up

SIEVE_BITS = 22
ROWS_AT_A_TIME = 1 << 16


def suspected_repeats(rows: pa.Table) -> Bools:
    """All the rows that agree with another in every one of these integer columns, and a few more."""
    hashes = np.concatenate([np.empty(0, np.int32), *thread_map(_hashes, rows.to_batches(ROWS_AT_A_TIME))])
    ordered, sieve = np.sort(hashes), np.zeros(1 << SIEVE_BITS, bool)
    sieve[ordered[1:][ordered[1:] == ordered[:-1]] & len(sieve) - 1] = True
    hashes &= len(sieve) - 1
    return look_up(sieve.view(np.uint8), hashes).view(bool)


def _hashes(batch: pa.RecordBatch) -> Ints:
    mixed = np.zeros(len(batch), np.uint64)
    for column in batch.columns:
        mixed ^= mixed >> 29
        mixed += np.asarray(column).astype(np.uint64)
        mixed *= 0x2545F4914F6CDD1D
    return (mixed >> 32).astype(np.int32)
