"""Timelines go in as fixes, a minute apart, with their modes stated, or else as plain points."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import lachesis
from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.places.tables import PLACES
from lachesis.tables.labels import LABELS
from lachesis.telematics.drivers.context import longest_loop
from lachesis.telematics.drivers.journeys import By, Move
from lachesis.telematics.series import times_of

SPOTS = {
    "home": (4.40, 51.20),
    "station": (4.52, 51.20),
    "shop": (4.46, 51.27),
    "far station": (5.60, 51.40),
    "hotel": (5.72, 51.40),
    "office": (5.66, 51.47),
}
MINUTES = {"car": 12, "train": 50, "bike": 35, "unrecorded": 180}
SLIDES = [
    ("car", "station", 0.5),
    ("train", "far station", 0.5),
    ("car", "hotel", 1),
    ("car", "office", 2),
    ("car", "far station", 0.5),
    ("train", "station", 0.5),
    ("car", "home", 15),
]


def timeline(steps, hours_at_home=80, subject="a", east=0):
    """Each step is a mode, where it leads and the hours spent there. The first leaves at 08:00."""
    now = datetime(2025, 3, 6, 8, tzinfo=UTC) - timedelta(hours=hours_at_home)
    here, rows = SPOTS["home"], []
    for mode, goal, hours in [(None, "home", hours_at_home), *steps]:
        there, minutes = SPOTS[goal], MINUTES.get(mode, 0)
        for minute in range(minutes):
            if mode != "unrecorded":
                at = (a + (b - a) * minute / minutes for a, b in zip(here, there, strict=True))
                rows.append((now + timedelta(minutes=minute), *at, mode))
        now += timedelta(minutes=minutes)
        for minute in range(0, round(hours * 60), 5):
            rows.append(
                (
                    now + timedelta(minutes=minute),
                    there[0] + minute % 7 * 1e-5,
                    there[1],
                    None if minute or mode == "unrecorded" else mode,
                )
            )
        now, here = now + timedelta(hours=hours), there
    fixes = pl.DataFrame(
        rows, ["time", "lon", "lat", "mode"], orient="row", infer_schema_length=None
    )
    return fixes.with_columns((pl.col("lon") + east + 180) % 360 - 180, subject=pl.lit(subject))


def roles_of(fixes, **params):
    return lachesis.analyze("driver", fixes, **params)["roles"].sort("start")


@pytest.mark.parametrize(("method", "east"), [("context", 0), ("combined", 0), ("context", 175.55)])
def test_the_home_loop_is_driven_and_the_far_end_is_ridden(method, east):
    roles = roles_of(timeline(SLIDES, east=east), method=method)
    assert roles["role"].to_list() == ["driver", "passenger", "passenger", "passenger", "driver"]
    starts, ends = roles["start"], roles["end"]
    home_loop, far_loop = (starts[0], ends[4]), (starts[1], ends[3])
    assert roles["loop_start", "loop_end"].rows() == [home_loop, *[far_loop] * 3, home_loop]
    assert roles["reason"][1].startswith("In a loop of 3 car trips away from home.")
    assert set(roles["source"]) == {"context"}


def plain(steps, interval_s=60, train_mps=30, jitter_m=5):
    """The same timelines as bare positions, in straight lines, with cars at 15 m/s."""
    east_m = METRES_PER_DEGREE * np.cos(np.radians(51.3))
    spots = {
        name: complex(lon * east_m, lat * METRES_PER_DEGREE) for name, (lon, lat) in SPOTS.items()
    }
    seconds, way = [0, 12 * 3600], [spots["home"]] * 2
    for mode, goal, hours in steps:
        arrival = seconds[-1] + abs(spots[goal] - way[-1]) / (15 if mode == "car" else train_mps)
        seconds += [arrival, arrival + hours * 3600]
        way += [spots[goal]] * 2
    times = np.arange(0, seconds[-1], interval_s)
    jitter = np.random.default_rng(0).normal(0, jitter_m, (len(times), 2)) @ [1, 1j]
    at = np.interp(times, seconds, way) + jitter
    times = times_of(datetime(2025, 3, 5, 20, tzinfo=UTC).timestamp() + times)
    return pl.DataFrame(
        {"time": times, "lon": at.real / east_m, "lat": at.imag / METRES_PER_DEGREE}
    )


@pytest.mark.parametrize(
    ("interval_s", "train_mps", "wait_h"),
    [(5, 30, 1), (60, 30, 1), (20, 70, 1), (30, 30, 0.12), (10, 19, 0.05)],
)
def test_a_train_is_no_part_of_the_home_loop_when_no_mode_is_stated(interval_s, train_mps, wait_h):
    steps = [*((mode, goal, wait_h) for mode, goal, _ in SLIDES[:-1]), SLIDES[-1]]
    result = lachesis.analyze("driver", plain(steps, interval_s, train_mps))
    is_long = result["drives"]["distance_m"] > 50_000
    roles = result["roles"]["role"]
    assert roles.filter(~is_long).to_list() == ["driver", *["passenger"] * 3, "driver"]
    assert set(roles.filter(is_long)) <= {"passenger"}


def test_a_ride_like_a_trains_is_unknown_with_no_other_evidence_until_its_mode_is_set():
    fixes = plain([SLIDES[0], SLIDES[1], *SLIDES[-2:]])
    roles = roles_of(fixes)
    assert roles["role"].to_list() == ["driver", "unknown", "unknown", "driver"]
    assert roles["reason"][1].startswith("It may have been by train.")
    by_car = roles[1:3].select("subject", "start", "end", value=pl.lit("car"))
    assert roles_of(fixes, inputs={"mode_labels": by_car})["role"].to_list() == ["driver"] * 4


def test_a_fast_straight_ride_from_the_door_is_by_car():
    roles = roles_of(plain([("train", "far station", 8), ("train", "home", 15)]))
    assert roles["role"].to_list() == ["driver"] * 2


@pytest.mark.parametrize("modes", [("car", "bike"), ("bike", "car")])
def test_a_car_that_goes_only_one_way_gave_a_lift(modes):
    roles = roles_of(timeline([(modes[0], "station", 8), (modes[1], "home", 15)]))
    assert roles["role"].to_list() == ["passenger"]


def test_lifts_on_different_days_make_no_loop():
    out = [("car", "station", 8), ("bike", "home", 15)]
    back = [("bike", "station", 8), ("car", "home", 15)]
    assert roles_of(timeline(out + back))["role"].to_list() == ["passenger"] * 2


def test_a_missing_trip_leaves_its_day_unknown():
    broken = [("car", "station", 4), ("unrecorded", "shop", 4), ("car", "home", 15)]
    roles = roles_of(timeline([*broken, ("car", "shop", 8), ("car", "home", 15)]))
    assert roles["role"].to_list() == ["unknown", "unknown", "driver", "driver"]
    assert "A trip is missing" in roles["reason"][0]
    assert roles["passenger_score"][0] is roles["confidence"][0] is None


def test_a_trip_missing_at_the_far_end_changes_no_other():
    steps = [*SLIDES[:3], ("unrecorded", "office", 2), *SLIDES[4:]]
    roles = roles_of(timeline(steps))
    assert roles["role"].to_list() == ["driver", "passenger", "passenger", "driver"]


def test_the_far_end_is_ridden_even_if_the_train_was_not_recorded():
    steps = [("unrecorded" if mode == "train" else mode, *rest) for mode, *rest in SLIDES]
    roles = roles_of(timeline(steps))
    assert roles["role"].to_list() == ["driver", "passenger", "passenger", "passenger", "driver"]


def test_a_loop_that_may_still_close_is_unknown():
    roles = roles_of(timeline([("car", "station", 4)]))
    assert roles["role"].to_list() == ["unknown"]
    assert "does not come back home" in roles["reason"][0]


def test_with_no_known_home_it_says_so_until_one_is_named():
    fixes = timeline([("car", "shop", 1), ("car", "home", 2)], hours_at_home=1)
    roles = roles_of(fixes)
    assert roles["role"].to_list() == ["unknown"] * 2
    assert "No home is known" in roles["reason"][0]
    assert "Style needs" in roles["reason"][0]

    home = pl.DataFrame(
        [("1", "Home", shapely.Point(SPOTS["home"]).buffer(0.002).wkb)], PLACES, orient="row"
    )
    assert roles_of(fixes, inputs={"places": home})["role"].to_list() == ["driver"] * 2


def test_a_night_at_each_end_of_the_record_is_home():
    assert roles_of(timeline(SLIDES, hours_at_home=10))["role"][0] == "driver"


def test_corrections_win_and_score_the_methods():
    fixes = timeline(SLIDES)
    start, end = roles_of(fixes)["start", "end"]
    nowhere = ("a", start[0] - timedelta(days=1), start[0] - timedelta(hours=23), "driver")
    rows = [("a", start[0], end[0], "passenger"), ("a", start[1], end[2], "passenger"), nowhere]
    labels = pl.DataFrame(rows, LABELS, orient="row")
    result = lachesis.analyze("driver", fixes, inputs={"role_labels": labels}, method="context")
    first = result["roles"].sort("start").row(0, named=True)
    assert (first["role"], first["source"], first["confidence"]) == ("passenger", "label", 1)
    assert first["inferred_role"] == "driver"
    assert result["role_scorecard"].rows() == [("context", "passenger", 3, 1, 2 / 3, 0.8)]
    assert result["unmatched_role_labels"].rows() == [nowhere]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=7))
def test_the_loop_found_is_as_long_as_any(hops):
    def is_loop(chosen):
        stops = [0, *(spot for at in chosen for spot in hops[at]), 0]
        return stops[::2] == stops[1::2]

    moves = [Move(0, 0, [origin], [goal], By.CAR) for origin, goal in hops]
    subsets = ([at for at in range(len(hops)) if mask >> at & 1] for mask in range(2 ** len(hops)))
    found = longest_loop(moves, [0], 0.5)
    assert is_loop(found)
    assert len(found) == max(map(len, filter(is_loop, subsets)))
