"""Reasons for millions of nodes: each distinct sentence is formatted once."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints

ON_AVERAGE = " on average"  # it ends the stand-in for a class, where the labels are numbers


def phrase(sentence: Callable[..., str], *columns: Ints) -> pa.Array:
    """`sentence(*row)` for each row of some integer columns.

    >>> phrase(lambda part, whole: f"{part} of {whole}", np.array([1, 2]), np.array([3, 3])).to_pylist()
    ['1 of 3', '2 of 3']
    """
    key, span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        low, high = int(column.min(initial=0)), int(column.max(initial=0))
        if span * (high - low + 1) >= 2**62:
            key, span = np.unique(key, return_inverse=True)[1], len(key)
        key, span = key * (high - low + 1) + (column.astype(np.int64) - low), span * (high - low + 1)
    encoded = pa.array(key).dictionary_encode()
    example = np.empty(len(encoded.dictionary), np.int64)
    example[np.asarray(encoded.indices)] = np.arange(len(key))
    rows = zip(*(column[example].tolist() for column in columns), strict=True)
    return pa.array([sentence(*row) for row in rows], pa.large_string()).take(encoded.indices)


def joined(*phrases: pa.Array | str) -> pa.Array:
    """Parts that vary apart have far fewer distinct forms than the whole sentence."""
    parts = (pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*phrases, ""))
    return pc.binary_join_element_wise(*parts)


def rounded(values: Floats) -> tuple[Ints, Ints]:
    """Three digits of each value, and their power of ten: the columns from which `phrase` can make a `figure`."""
    values = np.nan_to_num(values.astype(np.float64))
    power = np.floor(np.log10(np.abs(values) + (values == 0))).astype(np.int64) - 2
    return np.rint(values / 10.0**power).astype(np.int64), power


def figure(digits: int, power: int) -> str:
    """
    >>> [figure(*pair) for pair in zip(*rounded(np.array([0, 14, 12_345, -0.12345])))]
    ['0', '14', '12,300', '-0.123']
    """
    return f"{digits * 10.0**power:,.15g}" if abs(power) < 10 else f"{digits * 10.0**power:.3g}"


def amount(value: float, digits: int = 4) -> str:
    """A number in the user's own unit.

    >>> amount(51_441.0), amount(0.123456), amount(4821.7, 2)
    ('51,440', '0.1235', '4,800')
    """
    return f"{float(f'{value:.{digits}g}'):z,.15g}"


def percent(shares: Floats) -> Ints:
    return np.rint(100 * shares).astype(np.int64)


def spoken(name: str) -> str:
    """A class in a sentence, where a bare number would read as a count."""
    return f"class {name}" if name.lstrip("-").isdecimal() else name


def tally(agreeing: int, total: int, name: str, noun: str = "contact") -> str:
    """
    >>> tally(7, 9, "senior"), tally(1, 1, "senior")
    ('7 of 9 labelled contacts are senior', 'its only labelled contact is senior')
    """
    if total == 0:
        return f"no labelled {noun}"
    if name.endswith(ON_AVERAGE) and total > 1:
        return f"its {total} labelled {noun}s are {name}"
    if total == 1:
        return f"its only labelled {noun} is {'' if agreeing else 'not '}{name}"
    return f"{agreeing} of {total} labelled {noun}s {'is' if agreeing == 1 else 'are'} {name}"
