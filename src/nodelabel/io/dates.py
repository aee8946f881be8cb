"""Columns of times, in any usual form, to integers that do not depend on this machine's time zone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.threads import thread_map
from nodelabel.io.date_text import NO_YEAR, DateParts, take_apart

SECOND = 1_000_000  # times are in microseconds
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
UNREAD = -(2**62)
FIRST_DAY, LAST_DAY = -354_285, 84_006  # the years 1000 and 2200; outside them a date is a placeholder or a slip

_ROWS_PER_PIECE = 1 << 17
_NUMBER = r"^\s*-?\d+([.,]\d*)?([eE]\+?\d+)?\s*$"
_SPREADSHEET_EPOCH = 25_569

Precision = Literal["clock", "day", "count"]
"""Times of day; dates alone; or plain numbers from an unknown start."""


@dataclass(frozen=True, eq=False)
class Times:
    utc: Ints  # UNREAD where there is no time; a time without a zone counts as UTC
    offset: Ints | None  # minutes east of UTC, where any is not 0
    precision: Precision


class DateError(ValueError):
    """The column cannot be read without a choice from the user."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def read_times(column: pa.ChunkedArray, day_first: bool | None = None, *, named_date: bool = False) -> Times:
    """Read timestamps, numbers or text. In a column `named_date`, whole numbers may be spreadsheet dates.

    >>> times = read_times(pa.chunked_array([["Thu, 1 Jan 1970 02:00:05 +0200", "31/12/1969 11:59 PM", "soon"]]))
    >>> (times.utc[:2] // SECOND).tolist(), times.offset.tolist(), bool(times.utc[2] == UNREAD)
    ([5, -60], [120, 0, 0], True)
    """
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        utc = _microseconds(column)
        zone = getattr(kind, "tz", None)
        if fixed := re.fullmatch(r"([+-])(\d\d):?(\d\d)", zone or ""):  # which PyArrow 21 cannot look up
            minutes = int(f"{fixed[1]}1") * (60 * int(fixed[2]) + int(fixed[3]))
            return _times(utc, np.where(utc == UNREAD, 0, minutes))
        local = _microseconds(pc.local_timestamp(column)) if zone else None
        return _times(utc, None if local is None else (local - utc) // MINUTE)
    if pa.types.is_duration(kind):
        return Times(
            np.array(column.cast(pa.duration("us"), safe=False).cast("int64").fill_null(UNREAD)), None, "count"
        )
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return _from_numbers(np.asarray(column.cast(pa.float64(), safe=False)), named_date)
    text = column if pa.types.is_string(kind) else column.cast(pa.large_string())
    sample = [cell for row in range(0, len(text), max(1, len(text) // 64)) if (cell := text[row].as_py())]
    if 2 * sum(bool(re.match(_NUMBER, cell)) for cell in sample) > len(sample):
        return _from_numbers(_as_floats(text), named_date)
    return read_date_text(text, day_first)


def read_date_text(text: pa.ChunkedArray, day_first: bool | None = None, *, refuse: bool = True) -> Times:
    """Unless `refuse`, a date that needs a choice from the user is left unread."""
    utc, offset = np.empty(len(text), np.int64), np.zeros(len(text), np.int16)
    pieces, start = [], 0
    for batch in pa.table({"text": text}).to_batches(_ROWS_PER_PIECE):
        pieces.append((batch[0], slice(start, start + len(batch))))
        start += len(batch)
    plain = thread_map(lambda piece: _read_iso(piece[0], utc[piece[1]], offset[piece[1]]), pieces)
    if others := [piece for piece, done in zip(pieces, plain, strict=True) if not done]:
        parts = DateParts.empty(len(text))
        thread_map(lambda piece: take_apart(piece[0], parts, piece[1].start), others)
        _settle_day_and_month(parts, text, day_first, refuse)
        _settle_years(parts, text, refuse)
        for _, rows in others:
            days, real = _days(parts.year[rows], parts.month[rows], parts.day[rows])
            offset[rows] = parts.offset[rows] * real
            local = days * DAY + parts.microseconds[rows]
            utc[rows] = np.where(real, local - offset[rows].astype(np.int64) * MINUTE, UNREAD)
    return _times(utc, offset)


def number_unit(typical: float) -> float:
    """The microseconds in one unit of epoch times of this size: seconds, or milli-, micro- or nanoseconds."""
    return SECOND / 1000 ** sum(abs(typical) >= limit for limit in (1e11, 1e14, 1e17))


def number_precision(typical: float) -> Precision:
    """Numbers that would fall before 1973 as epoch seconds count from some other start."""
    return "clock" if abs(typical) >= 1e8 else "count"


def believable_days(days: Ints, counts: Ints) -> tuple[int, int]:
    """The first and last day that a log with `counts` records on these sorted `days` can be taken to cover.

    A date is absurd if it lies outside the middle half of the records by more than both ten years and 1.5 times
    that half's span, unless its year holds 1% of the records, on more than two days.
    """
    possible = (days >= FIRST_DAY) & (days < LAST_DAY)
    days, counts = days[possible], counts[possible]
    if not len(days):
        return FIRST_DAY, LAST_DAY
    total = int(counts.sum())
    inward = min((total + 2) // 4, (total - 1) // 2)
    low, high = days[np.searchsorted(counts.cumsum(), [inward, total - 1 - inward], side="right")]
    margin = max(3653, 1.5 * (high - low))
    year = np.unique(days.astype("datetime64[D]").astype("datetime64[Y]"), return_inverse=True)[1]
    busy = (np.bincount(year, counts) >= total / 100) & (np.bincount(year) > 2)
    believed = days[busy[year] | ((days >= low - margin) & (days <= high + margin))]
    return int(believed[0]), int(believed[-1])


def read_bound(value: str | date | None, option: str, day_first: bool | None, *, end: bool) -> int | None:
    """`--since` or `--until` in epoch seconds. As an `end`, the first second after the year, month, day or second."""
    if value is None:
        return None
    text = value.isoformat() if isinstance(value, date | datetime) else str(value).strip()
    if re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
        return int((np.datetime64(text) + int(end)).astype("datetime64[s]").astype(np.int64))
    try:
        times = read_times(pa.chunked_array([[text]]), day_first)
    except DateError as error:
        raise InputError(f"{option}: {error}") from None
    if times.utc[0] == UNREAD:
        raise InputError(f"{option} is {text!r}, which is not a date. Write it as 2001-12-31 or 2001-12-31T17:05.")
    whole_day = times.precision == "day" and ":" not in text and not re.fullmatch(r"\d{9,}", text)
    return int(times.utc[0] // SECOND) + end * (DAY // SECOND if whole_day else 1)


def _times(utc: Ints, offset: Ints | None) -> Times:
    offset = offset.astype(np.int16, copy=False) if offset is not None and offset.any() else None

    def has_clock(rows: slice) -> bool:
        local = utc[rows] if offset is None else utc[rows] + offset[rows].astype(np.int64) * MINUTE
        return bool(((local % DAY != 0) & (utc[rows] != UNREAD)).any())

    return Times(utc, offset, "clock" if has_clock(slice(1000)) or has_clock(slice(None)) else "day")


def _microseconds(stamps: pa.Array | pa.ChunkedArray) -> Ints:
    stamps = stamps.cast(pa.timestamp("us", getattr(stamps.type, "tz", None)), safe=False)
    return np.array(stamps.cast(pa.int64()).fill_null(UNREAD))


def _read_iso(text: pa.Array, utc: Ints, offset: Ints) -> bool:
    """Arrow's own parser is twenty times as fast as patterns, but takes only a piece that is all ISO 8601."""
    for zone in (None, "UTC"):
        try:
            text[:8].cast(pa.timestamp("us", zone))  # a failing cast is slow, so try a few first
            stamps = text.cast(pa.timestamp("us", zone))
            if zone:
                local = pc.replace_substring_regex(text, r"(Z|[+-]\d\d(:?\d\d)?)$", "").cast(pa.timestamp("us"))
                offset[:] = (_microseconds(local) - _microseconds(stamps)) // MINUTE
        except pa.ArrowInvalid:
            continue
        utc[:] = _microseconds(stamps) if stamps.null_count else np.frombuffer(stamps.buffers()[1], np.int64, len(utc))
        return True
    return False


def _as_floats(text: pa.ChunkedArray) -> Floats:
    try:
        return np.asarray(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        numbers = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
        return np.asarray(pc.replace_substring(pc.utf8_trim_whitespace(numbers), ",", ".").cast(pa.float64()))


def _from_numbers(values: Floats, named_date: bool) -> Times:
    given = np.isfinite(values)
    sample = values[given][:: max(1, len(values) // 10_000)]
    if not len(sample):
        return Times(np.full(len(values), UNREAD), None, "day")
    for clock_digits in (0, 4, 6):  # 20011231, 200112311705 and 20011231170500
        if _from_digits(sample, clock_digits)[1].mean() > 0.9:
            utc, real = _from_digits(np.where(given, values, 0), clock_digits)
            return _times(np.where(real, utc, UNREAD), None)
    typical = float(np.median(sample))
    serial = ((sample > 20_000) & (sample < 70_000)).mean() > 0.9 and (named_date or (sample % 1).any())
    scaled = np.round((values - _SPREADSHEET_EPOCH) * 86_400) * SECOND if serial else values * number_unit(typical)
    utc = np.where(np.abs(scaled) < 2.0**61, np.round(scaled), UNREAD).astype(np.int64)
    return _times(utc, None) if serial or number_precision(typical) == "clock" else Times(utc, None, "count")


def _from_digits(values: Floats, clock_digits: int) -> tuple[Ints, Bools]:
    digits = np.clip(values * 10 ** (6 - clock_digits), 0, 1e14).astype(np.int64)
    year, (month, day, hour, minute, second) = digits // 10**10, (digits // 100**i % 100 for i in range(4, -1, -1))
    days, real = _days(year, month, day)
    real &= (year >= 1900) & (year < 2100) & (hour < 24) & (minute < 60) & (second < 60)
    return days * DAY + hour * HOUR + minute * MINUTE + second * SECOND, real


def _days(year: Ints, month: Ints, day: Ints) -> tuple[Ints, Bools]:
    """Days since 1970, and whether the calendar has that date."""
    months = (year.astype(np.int64) - 1970) * 12 + month - 1
    first, following = ((months + i).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) for i in (0, 1))
    return first + day - 1, (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)


def _settle_day_and_month(parts: DateParts, text: pa.ChunkedArray, day_first: bool | None, refuse: bool) -> None:
    rows = np.flatnonzero(parts.swappable & (parts.month > 0))
    year, first, second = parts.year[rows], parts.month[rows], parts.day[rows]
    as_month_first, as_day_first = _days(year, first, second)[1], _days(year, second, first)[1]
    only_day_first, only_month_first = rows[as_day_first & ~as_month_first], rows[as_month_first & ~as_day_first]
    either = rows[as_day_first & as_month_first & (first != second)]
    chosen = len(only_day_first) > len(only_month_first) if day_first is None else day_first
    contrary = only_month_first if chosen else only_day_first
    undecided = day_first is None and len(either) > 0 and not len(only_day_first) + len(only_month_first)
    if refuse and undecided:
        problem = f"{text[either[0]].as_py()!r} could have its day or its month first, and no other date shows which."
        raise DateError(int(either[0]), f"{problem} Say which with `day_first=True` or `day_first=False`.")
    if refuse and len(contrary):
        odd, usual = ("month", "day") if chosen else ("day", "month")
        cause = f"other dates have the {usual} first" if day_first is None else f"--{usual}-first was given"
        problem = f"{text[contrary[0]].as_py()!r} has its {odd} first, but {cause}."
        raise DateError(int(contrary[0]), f"{problem} Write all dates one way, best as 2001-12-31.")
    if chosen:
        parts.month[rows], parts.day[rows] = second, first
    if not refuse:
        parts.month[either] = 0


def _settle_years(parts: DateParts, text: pa.ChunkedArray, refuse: bool) -> None:
    """Where no date has a year, as in "Thu Dec 20 1:17pm", take years that agree with the weekdays."""
    yearless = (parts.year == NO_YEAR) & (parts.month > 0)
    rows = np.flatnonzero(yearless & (parts.weekday > 0))
    if not yearless.any() or not refuse or np.count_nonzero(parts.month) > yearless.sum():
        parts.month[yearless] = 0
        return
    if not len(rows):
        row = int(yearless.argmax())
        raise DateError(row, f"{text[row].as_py()!r} has no year. Add the year to each date.")

    def fits(year: int) -> Bools:
        days, real = _days(np.full(len(rows), year), parts.month[rows], parts.day[rows])
        return real & ((days + 3) % 7 + 1 == parts.weekday[rows])

    fitting = {year: fits(year) for year in range(2001, 2030)}  # the calendar repeats every 28 years
    year = max(range(2001, 2029), key=lambda year: (fitting[year] | fitting[year + 1]).sum())
    parts.year[rows] = np.where(fitting[year], year, np.where(fitting[year + 1], year + 1, NO_YEAR))
    parts.month[parts.year == NO_YEAR] = 0
