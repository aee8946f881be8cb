"""Dates as people and programs write them, taken apart a column at a time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints

NO_YEAR = -1
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# Hours east of UTC. Any other name counts as UTC, which leaves the local time right.
ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "adt": -3}
ZONES |= {"bst": 1, "cet": 1, "met": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11}

_WEEKDAY = rf"(?:(?P<weekday>{'|'.join(WEEKDAYS)})[a-z]*\.?,? ?)?"
_MONTH = rf"(?P<month_name>{'|'.join(MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_CLOCK = (
    r"(?P<hour>\d\d?)(?: ?[:.] ?(?P<minute>\d\d)(?: ?[:.] ?(?P<second>\d\d)(?:[.,:](?P<fraction>\d{1,6})\d*)?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r" ?(?P<zone>[a-z]{1,5})? ?(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?(?: [a-z]{1,5})?)?"
_TIME = rf"(?:(?:,? at |,? - |,? |[t_:]){_CLOCK}{_ZONE})?"
_FORMS = [
    rf"{_WEEKDAY}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_TIME}",
    rf"{_WEEKDAY}(?P<either>\d\d?)[-/.] ?(?P<day>\d\d?)[-/.] ?(?P<year>\d{{4}}|\d\d){_TIME}",
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH}[-/, ]*(?P<year>\d{{2,4}}){_TIME}",
    rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}[-/, ]+(?P<year>\d{{4}}){_TIME}",
    rf"{_WEEKDAY}{_MONTH} {_DAY},? {_CLOCK}{_ZONE}(?: (?P<year>\d{{4}}))?",
    rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}{_TIME}",
    rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d)[t ](?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d)?{_ZONE}",
]


@dataclass(frozen=True, eq=False)
class DateParts:
    """One entry for each text. `month` is 0 where it is no date."""

    year: Ints
    month: Ints
    day: Ints
    swappable: Bools  # written as 01/02/2024, and taken here as month first
    weekday: Ints  # 1 is Monday; 0 is not given
    microseconds: Ints  # since local midnight
    offset: Ints  # minutes east of UTC

    @classmethod
    def empty(cls, size: int) -> DateParts:
        kinds = np.int16, np.int8, np.int8, np.bool_, np.int8, np.int64, np.int16
        return cls(*(np.zeros(size, kind) for kind in kinds))  # type: ignore[arg-type]


def take_apart(text: pa.Array, parts: DateParts, start: int = 0) -> None:
    """Write the parts of each text into `parts`, from row `start` on."""
    text = pc.replace_substring_regex(pc.utf8_lower(text.fill_null("")), r"(?:\(.*\)|\[.*\]|[\s\pZ])+", " ")
    text, rows = pc.utf8_trim(text, " '"), np.arange(start, start + len(text))
    for form in _FORMS:
        found = pc.extract_regex(text, f"^{form}$")
        fits = np.asarray(found.is_valid())
        if fits.any():
            _record(found.filter(fits), parts, rows[fits])
            text, rows = text.filter(~fits), rows[~fits]
        if not len(rows):
            break


def _record(found: pa.StructArray, parts: DateParts, rows: Ints) -> None:
    groups = {field.name: found.field(field.name) for field in found.type}

    def number(name: str, digits: int = 1) -> Ints:
        if name not in groups:
            return np.zeros(len(rows), np.int64)
        return np.asarray(pc.ascii_rpad(groups[name], digits, "0").cast(pa.int64()))

    def place(name: str, words: tuple[str, ...]) -> Ints:
        """Counted from 1, and 0 for any other text."""
        if name not in groups:
            return np.zeros(len(rows), np.int64)
        return np.asarray(pc.index_in(groups[name], pa.array(words, groups[name].type)).fill_null(-1)) + 1

    year, year_digits = number("year"), np.asarray(pc.binary_length(groups["year"]))
    year = np.where(year_digits == 2, year + np.where(year < 69, 2000, 1900), year)
    hour, minute, second, half = number("hour"), number("minute"), number("second"), place("half", ("a", "p"))
    hour = np.where((half > 0) & (hour <= 12), hour % 12 + 12 * (half - 1), hour)
    sign = place("sign", ("+", "-"))
    named = 60 * np.array([0, *ZONES.values()])[place("zone", tuple(ZONES))]
    offset = np.where(sign > 0, (3 - 2 * sign) * (60 * number("zone_hour") + number("zone_minute")), named)
    sound = (60 * hour + minute <= 24 * 60) & (minute < 60) & (second <= 60) & (np.abs(offset) < 24 * 60)

    parts.year[rows] = np.where(year_digits == 0, NO_YEAR, year)
    parts.month[rows] = sound * (number("month") + number("either") + place("month_name", MONTHS))
    parts.day[rows] = number("day")
    parts.swappable[rows] = "either" in groups
    parts.weekday[rows] = place("weekday", WEEKDAYS)
    parts.microseconds[rows] = (3600 * hour + 60 * minute + second) * 1_000_000 + number("fraction", 6)
    parts.offset[rows] = offset


def looks_like_dates(text: pa.Array) -> bool:
    """Whether most of a few texts are written as dates."""
    parts = DateParts.empty(len(text))
    take_apart(text, parts)
    return bool(2 * np.count_nonzero(parts.month) > len(text))
