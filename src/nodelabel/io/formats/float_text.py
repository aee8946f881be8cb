"""Floats as text. Probabilities are most of a predictions file, and two lookups spell them faster than Arrow does."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MILLION = 1_000_000
_THOUSANDTHS = np.array([f"{count / 1000:.3f}" for count in range(1001)], "S8").view("<u8")
_MILLIONTHS = _THOUSANDTHS >> np.uint64(16) << np.uint64(40)


def spell_float(value: float | np.floating, exact_below: float = 2.0**53) -> str:
    """A whole number as digits. One too large to be exact keeps an exponent, by which it is refused as an id.

    >>> spell_float(7.0), spell_float(0.5), spell_float(1.2346e17)
    ('7', '0.5', '1.2346e+17')
    """
    if abs(float(value)) >= exact_below:
        return np.format_float_scientific(value, trim="-")
    return str(int(value)) if float(value).is_integer() else str(value)


def spell_floats(values: pa.Array) -> pa.Array:
    """The shortest text that reads back the same, and empty for a missing value.

    >>> spell_floats(pa.array([0.25, 1.0, 0.000001])).to_pylist(), spell_floats(pa.array([2.5, None])).to_pylist()
    (['0.25', '1', '0.000001'], ['2.5', ''])
    """
    numbers = values.to_numpy(zero_copy_only=False)
    if len(numbers) and numbers.dtype == np.float64 and 0 <= numbers.min() <= numbers.max() <= 1:
        counts = np.rint(numbers * MILLION).astype(np.int32)
        if (counts / MILLION == numbers).all():
            high = counts // 1000
            words = _THOUSANDTHS.take(high) | _MILLIONTHS.take(counts - 1000 * high)
            offsets = np.arange(0, 8 * len(words) + 1, 8, dtype=np.int32)
            text = pa.StringArray.from_buffers(len(words), pa.py_buffer(offsets), pa.py_buffer(words))
            return pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")
    return pc.if_else(pc.is_nan(values), None, values).cast(pa.string()).fill_null("")
