import math

import polars as pl
import pytest

import lachesis
from tests.places.made_up import LONDON, track_of

# Home, then 3 km east, then home again. In London the last stay runs past midnight.
DAY = [(1200, 0, 0), (1260, 0, 0), (1262, 3000, 0), (1320, 3000, 0), (1322, 0, 0), (1500, 0, 0)]


def summary_of(fixes, **params):
    return lachesis.analyze("summary", fixes, clean=False, **params)["summary"]


@pytest.mark.parametrize("centre", [LONDON, (179.99, -17)])
def test_a_worked_example(centre):
    row = summary_of(track_of(DAY, centre=centre), timezone="UTC").row(0, named=True)
    expected = {
        "days": 2,
        "fixes_used": 601,
        "stays": 3,
        "destinations": 2,
        "trips": 2,
        "open_trips": 0,
        "trips_per_day": 1,
        "distance_m": 6000,
        "distance_per_day_m": 3000,
        "median_trip_m": 3000,
        "radius_of_gyration_m": math.sqrt((1000**2 + 2000**2 + 1000**2) / 3),
        "entropy_bits": math.log2(3) - 2 / 3,
        "stay_time_s": 296 * 60,
        "travel_time_s": 4 * 60,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_days_are_those_of_where_each_subject_is():
    fixes = pl.concat([track_of(DAY, "beijing", (116.4, 40)), track_of(DAY, "london")])
    assert summary_of(fixes)["days"].to_list() == [1, 2]
    assert summary_of(fixes, timezone="-05:00")["days"].to_list() == [1, 1]


def test_a_subject_with_one_fix_has_a_row():
    fixes = pl.concat([track_of(DAY), track_of([(1500, 0, 0)], "once")])
    row = summary_of(fixes).row(1, named=True)
    assert (row["days"], row["stays"], row["trips"], row["distance_m"]) == (1, 0, 0, 0)
    assert row["radius_of_gyration_m"] is row["median_trip_m"] is None
