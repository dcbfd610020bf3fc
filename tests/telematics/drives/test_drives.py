from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from lachesis.simulate.drives import ORIGIN, START, simulate_drive
from lachesis.simulate.plane import to_fixes
from lachesis.telematics.drives.finding import find_drives
from lachesis.telematics.drives.rails import sign_in
from lachesis.telematics.modes.tables import LEGS
from lachesis.telematics.motion.finding import find_motion
from lachesis.telematics.motion.tables import MOTION
from lachesis.telematics.series import times_of

DRIVE = simulate_drive("a", route=3_000)
MINUTE = timedelta(minutes=1)


def leg(mode, start, end, confidence=0.9, source="rules", speed_mps=10):
    return {
        "subject": "a",
        "start": START + start * MINUTE,
        "end": START + end * MINUTE,
        "mode": mode,
        "confidence": confidence,
        "source": source,
        "distance_m": (end - start) * 60.0 * speed_mps,
    }


def minutes(*legs):
    drives = find_drives(pl.DataFrame(legs, LEGS), MOTION.to_frame(), DRIVE.fixes.clear())
    return [tuple((at - START) / MINUTE for at in row) for row in drives["start", "end"].rows()]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (leg("idle", 10, 14), [(0, 20)]),
        (leg("walk", 10, 11, speed_mps=1), [(0, 20)]),
        (leg("bus", 10, 14, confidence=0.4), [(0, 20)]),
        (leg("walk", 10, 14, speed_mps=1), [(0, 10), (14, 20)]),
        (leg("train", 10, 14), [(0, 10), (14, 20)]),
        (leg("walk", 10, 11, source="label"), [(0, 10), (14, 20)]),
    ],
)
def test_what_lies_between_two_car_legs_decides_if_they_are_one_drive(between, expected):
    assert minutes(leg("car", 0, 10), between, leg("car", 14, 20)) == expected


@pytest.mark.parametrize(("cars", "drives"), [(12, 17), (4, 4)])
def test_a_doubtful_bus_ride_is_a_drive_only_for_someone_who_mostly_drives(cars, drives):
    modes = ["car"] * cars + ["bus"] * 5
    legs = (leg(mode, 60 * hour, 60 * hour + 9, confidence=0.5) for hour, mode in enumerate(modes))
    assert len(minutes(*legs)) == drives


def test_a_long_halt_ends_a_drive():
    assert minutes(leg("car", 0, 10), leg("car", 16, 20)) == [(0, 10), (16, 20)]


def track(corners, speed_mps, jitter_m=0):
    """A fix every 5 s along a line in metres. A corner given twice is a halt of ten minutes."""
    steps_s = np.abs(np.diff(corners)) / speed_mps
    at_corners = np.append(0, np.where(steps_s, steps_s, 600).cumsum())
    seconds = np.arange(0, at_corners[-1], 5)
    jitter = np.random.default_rng(0).normal(0, jitter_m, (len(seconds), 2)) @ [1, 1j]
    fixes = to_fixes("a", seconds, np.interp(seconds, at_corners, corners) + jitter, ORIGIN)
    return fixes.with_columns(time=times_of(START.timestamp() + seconds))


def test_a_parked_receivers_jitter_is_no_drive():
    fixes = track([0] * 20, 1, jitter_m=8)
    motion = find_motion(fixes, DRIVE.sensors.clear())["motion"]
    assert (motion["speed_mps"] > 4).any()
    assert find_drives(LEGS.to_frame(), motion, fixes).is_empty()


def test_a_brisk_bike_ride_is_no_drive():
    fixes = track([0, 4_000], 6)
    motion = find_motion(fixes, DRIVE.sensors.clear())["motion"]
    legs = pl.DataFrame([leg("bike", 0, 12, confidence=0.7, speed_mps=6)], LEGS)
    assert find_drives(legs, motion, fixes).is_empty()


@pytest.mark.parametrize(("pause_s", "distances_m"), [(300, [3_000, 6_000]), (900, [9_000])])
def test_a_long_halt_within_one_leg_ends_a_drive(pause_s, distances_m):
    fixes, legs = track([0, 3_000, 3_000, 9_000], 10), pl.DataFrame([leg("car", 0, 25)], LEGS)
    drives = find_drives(legs, MOTION.to_frame(), fixes, pause_s)
    assert drives["distance_m"].to_list() == pytest.approx(distances_m, abs=100)


@pytest.mark.parametrize(
    ("corners", "speed_mps", "sign"),
    [
        ([0, 30_000, 60_000 + 9_000j], 30, "line"),
        ([0, 40_000, 40_000, 80_000], 35, "line"),
        ([0, 60_000], 15, None),
        ([900j, 0, 60_000], 30, None),
        ([900j, 0, 60_000], 60, "speed"),
    ],
)
def test_a_train_is_fast_and_turns_no_corner(corners, speed_mps, sign):
    assert sign_in(track(corners, speed_mps, jitter_m=5)) == sign


def test_a_flight_is_no_drive():
    assert minutes(leg("train", 0, 60, confidence=0.3, speed_mps=200)) == []


@pytest.mark.parametrize(
    ("legs", "count"),
    [
        ([], 1),
        ([leg("bus", 0, 9, confidence=0.8)], 1),
        ([leg("walk", -4, 0), leg("bus", 0, 9, confidence=0.8)], 0),
        ([leg("bus", 0, 9, source="label")], 0),
    ],
)
def test_a_recording_is_a_drive_unless_something_rules_it_out(legs, count):
    motion = find_motion(DRIVE.fixes, DRIVE.sensors)["motion"]
    drives = find_drives(pl.DataFrame(legs, LEGS), motion, DRIVE.fixes)
    assert drives["distance_m"].to_list() == pytest.approx([3_000] * count, rel=0.06)
