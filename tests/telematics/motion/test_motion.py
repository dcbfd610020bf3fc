from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks.accuracy.driving import correlations, without_gyroscope
from benchmarks.accuracy.driving_data import bmw, rotated
from lachesis.simulate.drives import START, Phone, Route, simulate_drive
from lachesis.telematics.motion.finding import find_motion
from lachesis.telematics.motion.tables import MOTION
from lachesis.telematics.series import seconds_of
from tests.shared_data import real_file

DRIVE = simulate_drive(route=3_000, phone=Phone(Rotation.identity()), seed=2)
FIXES, SENSORS = DRIVE.fixes, DRIVE.sensors
SIGNALS = ["longitudinal", "lateral", "yaw_rate", "confidence"]
rotations = (
    st.tuples(*[st.floats(-1, 1)] * 4)
    .filter(lambda quaternion: np.linalg.norm(quaternion) > 0.1)
    .map(Rotation.from_quat)
)


def motion_of(fixes=FIXES, sensors=SENSORS, **options):
    return find_motion(fixes, sensors, **options)["motion"]


@settings(max_examples=10)
@given(rotations, st.booleans())
def test_the_phones_angle_changes_nothing(rotation, with_gps):
    fixes = FIXES if with_gps else FIXES.clear()
    turned, straight = motion_of(fixes, rotated(SENSORS, rotation)), motion_of(fixes)
    np.testing.assert_allclose(turned[SIGNALS], straight[SIGNALS], atol=0.01)


@settings(max_examples=10)
@given(rotations, st.floats(0.3, 0.7))
def test_it_realigns_after_a_move_that_the_gyroscope_missed(rotation, share):
    cut = int(SENSORS.height * share)
    moved = pl.concat([SENSORS[:cut], rotated(SENSORS[cut:], rotation)])
    assert min(correlations(motion_of(sensors=moved), DRIVE.truth)) > 0.8


@pytest.mark.parametrize(
    ("fixes", "sensors"),
    [
        pytest.param(FIXES, SENSORS, id="everything"),
        pytest.param(FIXES.drop("speed_mps"), SENSORS, id="no speed"),
        pytest.param(FIXES.with_columns(speed_mps=0.0), SENSORS, id="a speed of zeros"),
        pytest.param(FIXES.gather_every(60), SENSORS, id="a fix a minute"),
        pytest.param(FIXES.clear(), SENSORS, id="no GPS"),
        pytest.param(FIXES, without_gyroscope(SENSORS), id="no gyroscope"),
        pytest.param(FIXES, SENSORS.gather_every(5), id="5 Hz"),
        pytest.param(FIXES.with_columns(pl.col("time") + timedelta(seconds=2)), SENSORS, id="late"),
    ],
)
def test_it_covers_the_recording_and_follows_the_car(fixes, sensors):
    motion = motion_of(fixes, sensors).filter("from_sensors")
    assert motion.schema == MOTION
    assert (motion["time"].diff().drop_nulls() == timedelta(seconds=0.1)).all()
    assert motion.height == pytest.approx(DRIVE.truth.height, abs=3)
    assert min(correlations(motion, DRIVE.truth)) > 0.9
    assert motion["confidence"].mean() > 0.8


def test_the_sources_method_follows_the_car_too():
    assert min(correlations(motion_of(alignment="fused"), DRIVE.truth)) > 0.9


def test_a_logged_speed_stands_in_for_gps():
    speeds = np.interp(seconds_of(SENSORS["time"]), seconds_of(FIXES["time"]), FIXES["speed_mps"])
    found = find_motion(FIXES.clear(), SENSORS.with_columns(speed_mps=speeds))
    assert "speed" in found["mounts"]["reason"].item()
    assert found["motion"]["speed_mps"].max() == pytest.approx(speeds.max(), abs=0.5)


def test_axes_that_keep_to_the_earth_are_recognised():
    heading = SENSORS["gz"].cum_sum().to_numpy() / 25
    level = (SENSORS["ax"].to_numpy() + 1j * SENSORS["ay"].to_numpy()) * np.exp(1j * heading)
    found = find_motion(FIXES, SENSORS.with_columns(ax=level.real, ay=level.imag))
    assert "Earth" in found["mounts"]["reason"].item()
    assert min(correlations(found["motion"], DRIVE.truth)) > 0.85


def test_a_moved_phone_gives_two_mounts():
    drive = simulate_drive(route=3_000, phone=Phone(), events=["phone_moved"])
    found = find_motion(drive.fixes, drive.sensors)
    first, second = found["mounts"].iter_rows(named=True)
    assert (
        first["end"] <= drive.events["start"].item() < drive.events["end"].item() <= second["start"]
    )
    assert min(correlations(found["motion"], drive.truth)) > 0.9


def test_a_parked_phone_has_no_confidence():
    parked = SENSORS.head(150)
    assert motion_of(FIXES.clear(), parked)["confidence"].max() < 0.3


@pytest.mark.parametrize("rows", [0, 1, 2, 30])
def test_a_few_samples_do_no_harm(rows):
    assert motion_of(FIXES.head(rows), SENSORS.head(rows)).schema == MOTION


@pytest.mark.parametrize("origin", [(10, 60), (179.997, -17)])
def test_gps_alone_gives_a_left_turn_a_positive_sign(origin):
    route = Route.through([0, 600, 600 + 600j])
    drive = simulate_drive(route=route, origin=origin, gps_error_m=0.1)
    motion = motion_of(drive.fixes.drop("speed_mps"), SENSORS.clear())
    assert not motion["from_sensors"].any()
    assert np.degrees(motion["yaw_rate"].sum()) == pytest.approx(90, abs=20)
    assert min(correlations(motion, drive.truth)) > 0.9


def test_gps_fills_in_where_the_sensors_were_off():
    cut = START + timedelta(seconds=100)
    motion = motion_of(sensors=SENSORS.filter(pl.col("time") > cut))
    assert motion["time"].is_sorted()
    assert motion["time"].is_unique().all()
    assert (motion["from_sensors"] == (motion["time"] >= cut)).all()


def test_sparse_gps_gives_no_motion():
    assert motion_of(FIXES.gather_every(20), SENSORS.clear()).is_empty()


def test_a_real_phone_agrees_with_its_car():
    fixes, samples, car = bmw(real_file("."))
    forward, left = correlations(motion_of(fixes, rotated(samples, Rotation.random(rng=5))), car)
    assert forward >= 0.93
    assert left >= 0.88
