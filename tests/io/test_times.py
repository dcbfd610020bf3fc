from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lachesis.errors import InputError
from tests.io.samples import asked, read, utc

MOMENT = utc(2024, 6, 15, 22, 5, 7)
ROME = ZoneInfo("Europe/Rome")


def table(*times, header="time"):
    lines = (f"{time};{46 + n / 1000};11.5\n" for n, time in enumerate(times))
    return f"{header};lat;lon\n" + "".join(lines)


def times_in(path, **answers):
    return read(path, **answers)[0]["time"].to_list()


@pytest.mark.parametrize(
    "written",
    [
        "2024-06-15T22:05:07Z",
        "2024-06-16 00:05:07+02",
        "2024-06-15T18:35:07.000-0330",
        "2024-06-15 22:05:07 UTC",
        "2024-06-16 00:05:07 CEST",
        "2024-06-16 00:05:07 +0200 CEST",
        "Sat, 15 Jun 2024 22:05:07 GMT",
        "20240615T220507Z",
        "Sun Jun 16 2024 00:05:07 GMT+0200 (Central European Summer Time)",
        "Sat Jun 15 22:05:07 +0000 2024",
        "1718489107",
        "1718489107000",
        "1718489107000000000",
    ],
)
def test_a_stated_zone_wins_over_the_answer(write, written):
    assert times_in(write(table(written)), timezone="Asia/Tokyo") == [MOMENT]


@pytest.mark.parametrize(
    ("header", "written"),
    [
        ("time", "2024/6/15 22:05:07"),
        ("time", "2024.06.15 22:05:07,0"),
        ("time", "15.06.2024, 22:05:07"),
        ("time", "6/15/24 10:05:07 PM"),
        ("time", "15-Jun-24 22:05:07"),
        ("time", "June 15, 2024 10:05:07 pm"),
        ("time", "15JUN2024:22:05:07"),
        ("time", "2024年6月15日 22:05:07"),
        ("time", "20240615220507"),
        ("time", "22:05:07 15-Jun-2024"),
        ("time", "Sat Jun 15 22:05:07 2024"),
        ("date;time;AM/PM", "2024-06-15;10:05:07;PM"),
        ("date;hour", "2024-06-15;22:05:07"),
        ("Year;Julianday;Hour;Minute;Second", "24;167;22;05;07"),
        ("time", "45458.92021991"),
        ("date;time", "2024-06-15 00:00:00;22:05:07"),
        ("date;time", "20240615;220507"),
        ("date;time", "45458;0.92021991"),
        ("date;hour;minute;second", "15/06/2024;22;5;7"),
        ("Year;Month;Day;Hour;Minute;Second", "2024;6;15;22;5;7"),
        ("Year;Month;Day;Time", "24;6;15;22:05:07"),
    ],
)
def test_a_time_with_no_zone_is_asked_about(write, header, written):
    path = write(table(written, header=header))
    assert asked(path) == {"timezone": "Europe/Rome"}
    assert times_in(path, timezone="UTC-3") == [MOMENT + timedelta(hours=3)]


@pytest.mark.parametrize(
    ("header", "hours"), [("Time [GMT]", 0), ("time (UTC+2)", -2), ("timeUTC", 0)]
)
def test_the_header_may_state_the_zone(write, header, hours):
    path = write(table("2024-06-15 22:05:07", header=header))
    assert times_in(path, timezone="Asia/Tokyo") == [MOMENT + timedelta(hours=hours)]


def test_precision_and_offset_may_vary_from_row_to_row(write):
    written = ["2024-06-15T22:05:07Z", "2024-06-15T22:05:07.5Z", "2024-06-15T23:05+01:00"]
    found = times_in(write(table(*written, "2024-06-16T00:05+02:00")))
    assert [(time - MOMENT).total_seconds() for time in found] == [0, 0.5, -7, -7]


def test_later_rows_settle_the_order_of_day_and_month(write, small_blocks):
    path = write(table(*["01/02/2024 10:00"] * 30, "01/13/2024 10:00", header="UTC time"))
    assert times_in(path, date_order="dmy")[0] == utc(2024, 1, 2, 10)


def test_a_two_digit_year_may_come_first(write):
    path = write(table(*(f"24-06-{day} 10:00" for day in range(14, 18)), header="UTC time"))
    assert times_in(path)[0] == utc(2024, 6, 14, 10)


def test_dates_that_lost_their_times_are_refused(write):
    with pytest.raises(InputError, match="no time of day"):
        read(write(table(*["2024-06-15"] * 5)), timezone="UTC")


@pytest.mark.parametrize("minutes", [10, 60])
@pytest.mark.parametrize("direction", [1, -1])
def test_the_repeated_hour_is_settled_by_the_order_of_rows(write, minutes, direction):
    moments = [utc(2024, 10, 26, 22) + timedelta(minutes=minutes * n) for n in range(30)][
        ::direction
    ]
    path = write(table(*(f"{moment.astimezone(ROME):%F %T}" for moment in moments)))
    assert times_in(path, timezone="Europe/Rome") == moments


def test_local_times_that_cannot_be_placed_are_reported(write):
    path = write(table("2024-03-31 02:30", "2024-06-15 12:00", "2024-10-27 02:30"))
    _, report = read(path, timezone="europe/rome")
    assert report.skipped == {"nonexistent_time": 1, "ambiguous_time": 1}


@settings(max_examples=60)
@given(
    moments=st.lists(
        st.datetimes(*map(datetime.fromisoformat, ("1990-01-01", "2060-01-01"))),
        min_size=1,
        max_size=6,
    ),
    spelling=st.sampled_from(
        [
            ("%d/%m/%Y %H:%M:%S.%f", "dmy"),
            ("%-m/%-d/%Y %-I:%M:%S.%f %p", "mdy"),
            ("%Y-%m-%dT%H:%M:%S.%f", "dmy"),
            ("%-d %B %Y %H:%M:%S.%f", "mdy"),
        ]
    ),
)
def test_any_time_reads_back(tmp_path_factory, moments, spelling):
    path = tmp_path_factory.mktemp("times") / "track.csv"
    path.write_text(table(*(moment.strftime(spelling[0]) for moment in moments)))
    found = times_in(path, timezone="UTC", date_order=spelling[1])
    assert [moment.replace(tzinfo=None) for moment in found] == moments
