"""Handing freed memory back to the system."""

import ctypes
from contextlib import suppress

import pyarrow as pa


def release_freed_memory() -> None:
    """Arrow and the C library each keep what they free, and neither can use the other's. Call this after reading."""
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
