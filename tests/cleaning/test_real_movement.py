"""What subjects really do is left alone."""

import numpy as np
import pytest

from tests.cleaning.paths import DAY, HOUR, ORIGINS, flags, joined, noise, track, wander


def flight_m(speed_mps=280):
    """Metres flown at each second: the gate, a take-off roll, a climb, cruise, and the reverse."""
    knots = [0, 1800, 1840, 2100, 3000, 9000, 10_200, 10_500, 10_530, 12_000]
    speeds = [0, 0, 80, 150, speed_mps, speed_mps, 120, 70, 0, 0]
    return np.interp(np.arange(12_000), knots, speeds).cumsum()


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("interval_s", [1, 10, 60, 300, 900, 3600])
def test_a_flight_in_the_jet_stream(origin, interval_s):
    seconds = np.arange(0, 12_000, interval_s)
    east, north = noise(len(seconds), 5)
    assert not flags(track(seconds, flight_m(360)[seconds] + east, north, origin=origin))


def test_a_flight_whose_feed_repeats_stale_positions():
    seconds = np.arange(12_000)
    assert not flags(track(seconds, flight_m()[seconds // 10 * 10]))


def test_a_flight_seen_only_in_glimpses():
    seconds = np.r_[0:1800:10, 5000, 5010, 7000, 8000:8005, 10_600:12_000:10]
    assert not flags(track(seconds, flight_m()[seconds]))


@pytest.mark.parametrize("silence_s", [2 * HOUR, 20 * HOUR])
def test_a_flight_with_the_phone_off_that_ends_in_a_hotel(silence_s):
    home = track(np.arange(2000) * 60, *wander(2000, 50))
    east, north = noise(30, 5)
    hotel = track(2000 * 60 + silence_s + np.arange(30) * 60, east + 1.5e6, north)
    assert not flags(joined(home, hotel))


def test_a_migration_at_each_end():
    east, north = wander(1000, 200)
    leaving = np.arange(1, 21) * 60_000
    east = np.r_[east[0] - leaving[::-1], east, east[-1] + leaving]
    assert not flags(track(np.arange(1040) * HOUR, east, np.pad(north, 20, "edge")))


@pytest.mark.parametrize("count", [1, 40])
def test_a_dispersal_during_a_silence(count):
    home = track(np.arange(1000) * HOUR, *wander(1000, 200))
    east, north = wander(count, 200, seed=1)
    assert not flags(joined(home, track(60 * DAY + np.arange(count) * HOUR, east + 4e5, north)))


def test_a_migrant_whose_tag_wakes_every_third_day():
    seconds = (np.arange(60)[:, None] * 3 * DAY + np.arange(5) * 60).ravel()
    east = np.repeat(np.minimum(np.arange(60), 4) * 3e5, 5)
    assert not flags(track(seconds, east + noise(300, 5)[0]))


def test_foraging_trips_of_one_fix_each():
    east, north = noise(500, 10)
    east[5::10] += np.linspace(2000, 9000, 50)
    assert not flags(track(np.arange(500) * 1800, east, north))


def test_one_outing_in_a_sparse_track():
    east, north = noise(200, 10)
    east[100:103] += 30_000
    assert not flags(track(np.arange(200) * HOUR, east, north))


def test_a_u_turn():
    east = 15.0 * (600 - abs(np.arange(0, 1201, 30) - 600))
    assert not flags(track(np.arange(0, 1201, 30), east))


def test_a_phone_that_repeats_one_position_all_night():
    assert not flags(track(np.arange(0, 14 * HOUR, 60), 0.0))


def test_a_car_parked_for_a_fortnight():
    east = np.r_[np.arange(-100, 0), np.zeros(14 * 1440), np.arange(1, 100)] * 500
    assert not flags(track(np.arange(len(east)) * 60, east, speed_mps=np.where(east, 8.0, 0)))


def test_a_car_that_holds_its_position_and_is_parked_when_the_track_ends():
    east = np.r_[np.repeat(np.arange(-50, 0), 2), np.zeros(7 * 1440)] * 500
    assert not flags(track(np.arange(len(east)) * 60, east))


def test_a_long_time_at_home_and_then_a_journey_unseen():
    home = track(np.arange(500) * HOUR, *noise(500, 20))
    east, north = wander(100, 300)
    assert not flags(joined(home, track(30 * DAY + np.arange(100) * HOUR, east + 5e5, north)))


def test_a_jump_with_a_long_track_on_each_side():
    east, north = wander(1000, 2)
    east[500:] += 1e6
    assert not flags(track(np.arange(1000), east, north))


def test_devices_that_take_turns():
    morning, evening = np.arange(0, HOUR, 10), np.arange(4 * HOUR, 5 * HOUR, 10)
    watch = track(np.r_[morning, evening], 0.0, device="watch")
    car = track(np.arange(2 * HOUR, 3 * HOUR, 60), 10.0, device="car")
    assert not flags(joined(watch, car))


@pytest.mark.parametrize(
    "column", [{"accuracy_m": 1500.0}, {"dop": 99.9}, {"satellites": 0}, {"satellites": 1}]
)
def test_a_device_that_always_reports_a_poor_figure(column):
    assert not flags(track(np.arange(50) * HOUR, *wander(50, 200), **column))
