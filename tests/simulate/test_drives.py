import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.spatial.transform import Rotation

from lachesis.errors import InputError
from lachesis.simulate.demos.commuters import demo_fixes
from lachesis.simulate.demos.drivers import with_drives
from lachesis.simulate.drives import Phone, Route, Style, simulate_drive
from lachesis.tables.sensors import SAMPLES
from lachesis.tables.tracks import arrange


def test_the_signals_add_up_to_the_route():
    car = simulate_drive(route=Route.through([0, 800, 800 + 600j])).car
    assert abs(car.positions[-1] - (800 + 600j)) < 15
    assert np.degrees(car.yaw_rate.sum() / 10) == pytest.approx(90, abs=15)
    assert np.abs(car.longitudinal.cumsum() / 10 - car.speed_mps).max() < 0.3
    assert car.speed_mps[0] == car.speed_mps[-1] == 0


def test_a_phone_that_faces_forward_reads_the_car_and_gravity():
    drive = simulate_drive(route=1_500, phone=Phone(Rotation.identity(), rate_hz=10, noise=0))
    sensors = drive.sensors
    assert sensors.schema == SAMPLES
    assert sensors["az"].median() == pytest.approx(9.81, abs=0.05)
    for axis, signal in ("ax", "longitudinal"), ("ay", "lateral"), ("gz", "yaw_rate"):
        assert np.corrcoef(sensors[axis], drive.truth[signal][: sensors.height])[0, 1] > 0.85


def test_a_seed_gives_the_same_drive_with_or_without_a_phone():
    assert_frame_equal(simulate_drive(seed=4).fixes, simulate_drive(seed=4, phone=Phone()).fixes)
    assert not simulate_drive(seed=4).fixes.equals(simulate_drive(seed=5).fixes)


def test_a_hasty_style_is_quicker_on_the_same_route():
    calm, hasty = (simulate_drive(style=Style(pace, pace * 2, pace * 2)) for pace in (0.8, 1.2))
    assert hasty.end < calm.end


def test_an_unknown_event_is_refused():
    with pytest.raises(InputError, match="skid"):
        simulate_drive(events=["skid"])


def test_the_demos_drives_fit_into_its_tracks():
    before = demo_fixes()
    fixes, sensors = with_drives(before)
    assert_frame_equal(arrange(fixes), fixes)
    assert sensors["subject"].unique().to_list() == ["commuter-4"]
    assert sensors["time"].is_sorted()
    untouched = pl.col("subject") == "commuter-1"
    assert_frame_equal(fixes.filter(untouched).select(before.columns), before.filter(untouched))
