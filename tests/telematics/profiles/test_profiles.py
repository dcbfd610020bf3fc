from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import shapely

import lachesis
from lachesis.simulate.drives import ORIGIN, START, Phone, Route, Style, simulate_drive
from lachesis.simulate.plane import to_globe
from lachesis.tables.labels import LABELS
from lachesis.telematics.profiles.hours import HoursRule, night_s
from lachesis.telematics.roads import SPEED_LIMITS

HOUR = timedelta(hours=1)
EAST = Route.through([0, 4_000], limit_mps=25)


def driving(*drives, name="driving", every=1, inputs=None, **params):
    fixes = pl.concat(drive.fixes.gather_every(every) for drive in drives)
    inputs = {"sensors": pl.concat(drive.sensors for drive in drives), **(inputs or {})}
    return lachesis.analyze(name, fixes, inputs=inputs, **params)


def roads(*limited):
    lines = [
        (limit, shapely.linestrings(*to_globe(np.array(corners, complex), ORIGIN)).wkb)
        for limit, corners in limited
    ]
    return {"speed_limits": pl.DataFrame(lines, SPEED_LIMITS, orient="row")}


def test_events_are_counted_over_the_distance():
    drive = simulate_drive(route=5_000, phone=Phone(), events=["brake", "phone_handling"])
    profile = driving(drive)["drive_profiles"].row(0, named=True)
    assert (profile["brakes"], profile["phone_handlings"], profile["crashes"]) == (1, 1, 0)
    assert profile["events_per_100km"] == pytest.approx(40, rel=0.05)
    assert (profile["basis"], profile["note"], profile["speeding_s"]) == ("sensors", None, None)


def test_what_gps_cannot_show_is_null_and_explained():
    drive = simulate_drive(route=EAST)
    dense, sparse = (driving(drive, every=n)["drive_profiles"].row(0, named=True) for n in (1, 20))
    assert (dense["basis"], dense["brakes"], dense["phone_handlings"]) == ("dense GPS", 0, None)
    assert "GPS alone" in dense["note"]
    assert (sparse["events_per_100km"], sparse["smoothness"], sparse["brakes"]) == (None,) * 3
    assert "too far apart" in sparse["note"]


def test_a_calm_driver_is_smoother():
    calm, hasty = (
        driving(simulate_drive(style=Style(1, push, push, push)))["drive_profiles"]["smoothness"][0]
        for push in (1.0, 2.5)
    )
    assert calm > hasty + 0.05


def test_a_roads_limit_holds_along_it_and_the_set_one_elsewhere():
    layer = roads((10.0, [0, 2_000]), (5.0, [3_000 - 500j, 3_000 + 500j]))
    result = driving(simulate_drive(route=EAST), inputs=layer, speed_limit_kmh=130)
    (spell,) = result["speeding"].iter_rows(named=True)
    profile = result["drive_profiles"].row(0, named=True)
    assert spell["limit_mps"] == 10
    assert spell["top_speed_mps"] == pytest.approx(24, abs=3)
    assert profile["speeding_s"] == (spell["end"] - spell["start"]).total_seconds()
    assert 0.3 < profile["speeding_s"] / profile["limit_known_s"] < 0.55


@pytest.mark.parametrize("own_limit", [30.0, None])
def test_a_slow_road_alongside_accuses_nobody(own_limit):
    layer = roads((own_limit, [0, 4_000]), (8.0, [6j, 4_000 + 6j]))
    assert driving(simulate_drive(route=EAST), inputs=layer)["speeding"].is_empty()


def spans(*hours, day=datetime(2025, 3, 29, tzinfo=UTC)):
    rows = [
        ("a", day + start * HOUR, day + end * HOUR, (end - start) * 3600.0) for start, end in hours
    ]
    return pl.DataFrame(rows, ["subject", "start", "end", "duration_s"], orient="row")


def test_night_is_on_the_local_clock_even_as_it_changes():
    drives = spans((12, 13), (20, 21.5), (24, 29))
    assert (night_s(drives, "Europe/Rome") / 3600).to_list() == [0, 0.5, 4]


def test_night_follows_where_a_drive_is():
    chicago_midnight = simulate_drive(start=START - 8 * HOUR, route=EAST)
    profile = driving(chicago_midnight)["drive_profiles"].row(0, named=True)
    assert profile["night_s"] == pytest.approx(profile["duration_s"])


def test_only_a_real_rest_starts_the_hours_again():
    drives, rule = spans((0, 3), (3.5, 6), (6.1, 7), (8, 12)), HoursRule()
    assert drives.select(rule.overtime_s() / 3600).to_series().to_list() == pytest.approx(
        [0, 1, 0.9, 0]
    )
    (breach,) = rule.breaches(drives).iter_rows(named=True)
    assert (breach["start"].hour, breach["end"].hour) == (5, 7)
    assert "6.4 h" in breach["reason"]


def test_a_long_stop_after_a_jolt_is_a_warning_unless_the_place_is_usual():
    crash = simulate_drive(route=EAST, phone=Phone(), events=["crash"])
    (warning,) = driving(crash)["warnings"].iter_rows(named=True)
    assert warning["warning"] == "stop_after_jolt"
    assert "simulation only" in warning["reason"]
    assert driving(crash, long_stop_s=1_800)["warnings"].is_empty()
    parked_there = Route.through([0, crash.car.positions[-1]], limit_mps=25)
    earlier = simulate_drive(start=START - 48 * HOUR, route=parked_there)
    assert driving(earlier, crash)["warnings"].is_empty()


def test_passenger_trips_drop_out_of_a_persons_profile():
    own = simulate_drive("a", route=4_000, phone=Phone(rate_hz=10), seed=1)
    lift = simulate_drive("a", START + HOUR, phone=Phone(rate_hz=10), events=["brake"] * 2)

    def profile(role):
        labels = [("a", own.start, own.end, "driver"), ("a", lift.start, lift.end, role)]
        inputs = {"role_labels": pl.DataFrame(labels, LABELS, orient="row")}
        return driving(own, lift, name="driving-profile", inputs=inputs)["profiles"].row(
            0, named=True
        )

    drove, rode = profile("driver"), profile("passenger")
    assert (drove["drives"], drove["brakes_per_100km"]) == (2, pytest.approx(20, rel=0.05))
    assert (rode["drives"], rode["passenger_trips"], rode["brakes_per_100km"]) == (1, 1, 0)
    assert rode["distance_m"] == pytest.approx(4_000, rel=0.05)
