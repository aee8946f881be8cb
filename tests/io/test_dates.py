from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel import InputError
from nodelabel.io.dates import MINUTE, SECOND, UNREAD, DateError, believable_days, read_bound, read_times

EVE = 1_009_818_300  # 2001-12-31 17:05 UTC


def seconds(*cells, **options):
    return [None if time == UNREAD else time / SECOND for time in read_times(pa.chunked_array([cells]), **options).utc]


@pytest.mark.parametrize(
    "cell",
    [
        *("2001-12-31T17:05:00", "2001-12-31 17:05", "2001-12-31T17:05:00.000Z", "2001-12-31T18:05:00+01:00"),
        *(" 2001/12/31 17:05:00 UTC", "20011231T170500Z", "20011231170500", "200112311705", "2001-12-31 12:05 -0500"),
        *("1009818300", "1009818300000", "1009818300.0", "1009818300000000000", EVE, EVE * 1000, float(EVE)),
        *("Mon, 31 Dec 2001 09:05:00 -0800 (PST)", "31 Dec 01 17:05 GMT", "Mon, 31 Dec 2001 12:05:00 EST"),
        *("Mon, 31 Dec 2001 17:05:00 -0000", "Mon Dec 31 17:05:00 2001", "Mon Dec 31 17:05:00 +0000 2001"),
        *(
            "31/12/2001 17:05",
            "12/31/2001 5:05 PM",
            "31.12.2001, 17.05",
            "12/31/01 5:05\u202fp.m.",
            "31-Dec-2001 17:05",
        ),
        *("Monday, December 31, 2001 5:05 PM", "Dec 31st, 2001 at 5:05pm", "31/Dec/2001:17:05:00 +0000"),
        *(datetime(2001, 12, 31, 17, 5), datetime(2001, 12, 31, 17, 5, tzinfo=UTC), 37256.711805556),
    ],
)
def test_usual_forms(cell):
    assert seconds(cell) == [EVE]


@pytest.mark.parametrize("cell", ["2001-12-31", "31/12/2001", "20011231", 20011231, date(2001, 12, 31), "Dec 31, 2001"])
def test_dates_alone_have_no_clock(cell):
    assert seconds(cell) == [EVE - 17 * 3600 - 300]
    assert read_times(pa.chunked_array([[cell]])).precision == "day"


@given(st.lists(st.tuples(st.integers(-(10**9), 4 * 10**9), st.integers(-48, 56)), min_size=1, max_size=5))
def test_instants_and_zones_round_trip(moments):
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    stamps = [(epoch + timedelta(seconds=s)).astimezone(timezone(timedelta(minutes=15 * zone))) for s, zone in moments]
    for spell in (datetime.isoformat, format_datetime, lambda stamp: stamp.strftime("%m/%d/%Y %I:%M:%S %p %z")):
        times = read_times(pa.chunked_array([list(map(spell, stamps))]), day_first=False)
        assert (times.utc // SECOND).tolist() == [s for s, _ in moments]
        assert ([0] * len(moments) if times.offset is None else times.offset.tolist()) == [15 * z for _, z in moments]


def test_a_typed_zone_gives_the_local_clock():
    times = read_times(pa.chunked_array([pa.array([EVE, None], pa.timestamp("s", "America/Chicago"))]))
    assert (times.utc.tolist(), times.offset.tolist()) == ([EVE * SECOND, UNREAD], [-360, 0])


def test_sliced_pieces_in_different_forms():
    plain = pa.array(["1999-01-01", "2001-12-31 17:05"])[1:]
    assert (read_times(pa.chunked_array([plain, ["31/12/2001 17:06"]])).utc - EVE * SECOND).tolist() == [0, MINUTE]


def test_one_telling_date_settles_the_column():
    assert seconds("01/02/2024", "13/02/2024") == seconds("2024-02-01", "2024-02-13")
    assert seconds("01/02/2024", "02/13/2024") == seconds("2024-01-02", "2024-02-13")
    assert seconds("01/02/2024", day_first=True) == seconds("2024-02-01")


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (("01/02/2024", "03/04/2024"), {}, "`day_first=True` or `day_first=False`"),
        (("13/02/2024", "14/02/2024", "02/13/2024"), {}, "'02/13/2024' has its month first"),
        (("13/02/2024",), {"day_first": False}, "--month-first was given"),
        (("Dec 20 13:17:01",), {}, "no year"),
    ],
)
def test_ambiguity_is_refused(cells, options, message):
    with pytest.raises(DateError, match=message):
        seconds(*cells, **options)


@pytest.mark.parametrize("cell", ["", None, "soon", "2001-02-30", "2001-12-31 25:00", "Wed, 15 Dec 2010 59:10 -0500"])
def test_a_broken_date_is_unread(cell):
    assert seconds("2001-12-31 17:05", cell) == [EVE, None]


def test_weekdays_stand_in_for_years():
    first, second = seconds("Mon Dec 31 5:05pm", "Tue Jan 1 5:05pm")
    assert second - first == 86_400
    assert datetime.fromtimestamp(first, UTC).weekday() == 0


def believed(days):
    distinct, counts = np.unique(np.array(days, "datetime64[D]").astype(int), return_counts=True)
    return tuple(str(np.datetime64(day, "D")) for day in believable_days(distinct, counts))


def test_absurd_dates_are_told_from_long_logs():
    assert believed(["0100-01-01", "1979-12-31", "2001-01-05", "2001-03-01", "2001-04-01"]) == (
        "2001-01-05",
        "2001-04-01",
    )
    assert believed(["1979-12-31"] * 9 + ["2001-01-05"] * 30 + ["2044-01-04"]) == ("2001-01-05", "2001-01-05")
    assert believed([f"{year}-06-01" for year in range(1700, 1800, 7)]) == ("1700-06-01", "1798-06-01")
    assert believed(["1990-01-01", "1990-01-02", "1990-01-03", *["2020-01-01"] * 50]) == ("1990-01-01", "2020-01-01")


@pytest.mark.parametrize(
    ("value", "after"),
    [("2001", 24900), ("2001-12", 24900), ("31/12/2001", 24900), (date(2001, 12, 31), 24900), ("2001-12-31 17:05", 1)],
)
def test_until_includes_what_it_names(value, after):
    assert read_bound(value, "--until", None, end=True) == EVE + after


def test_a_bound_that_is_no_date():
    with pytest.raises(InputError, match="--since is 'lately'"):
        read_bound("lately", "--since", None, end=False)
