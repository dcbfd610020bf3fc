from datetime import timedelta

import polars as pl
import pytest

from lachesis.simulate.drives import START, simulate_drive
from lachesis.telematics.driving.drives import find_drives
from lachesis.telematics.driving.motion import find_motion
from lachesis.telematics.driving.tables import MOTION
from lachesis.telematics.modes.tables import LEGS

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


def test_a_long_halt_ends_a_drive():
    assert minutes(leg("car", 0, 10), leg("car", 16, 20)) == [(0, 10), (16, 20)]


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
