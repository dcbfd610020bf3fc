"""Each kind of bad fix is flagged, for its own reason, and its neighbours are not."""

import numpy as np
import pytest

from lachesis.tables.fixes import Flag
from tests.cleaning.paths import DAY, HOUR, ORIGINS, each, flags, joined, noise, track, wander


def resting(interval_s, bad, off_m, count=200, **options):
    east, north = noise(count, 5)
    east[bad] += off_m
    return track(np.arange(count) * interval_s, east, north, **options)


def deer(start_s=100 * DAY, count=1000, **options):
    return track(start_s + np.arange(count) * 4 * HOUR, *wander(count, 200), **options)


def bench(start_s, count, east_m, **options):
    east, north = noise(count, 10)
    return track(start_s + np.arange(count) * 600, east + east_m, north, **options)


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize(
    ("interval_s", "off_m", "flag"),
    [
        (1, 80, Flag.SPIKE),
        (1, 500, Flag.IMPOSSIBLE_SPEED),
        (60, 300, Flag.SPIKE),
        (60, 20_000, Flag.IMPOSSIBLE_SPEED),
        (600, 1000, Flag.SPIKE),
        (4 * HOUR, 20_000, Flag.SPIKE),
        (HOUR, 5e6, Flag.IMPOSSIBLE_SPEED),
    ],
)
def test_one_bad_fix(origin, interval_s, off_m, flag):
    assert flags(resting(interval_s, 77, off_m, origin=origin)) == {77: flag}


@pytest.mark.parametrize("bad", [[0], [199], [1], [198], [0, 1, 2], [50, 52], list(range(50, 90))])
def test_impossible_fixes_wherever_they_fall(bad):
    assert flags(resting(10, bad, 50_000)) == each(bad, Flag.IMPOSSIBLE_SPEED)


@pytest.mark.parametrize("off_m", [2000, 200_000])
def test_a_bad_fix_between_two_good_ones(off_m):
    assert list(flags(resting(60, 1, off_m, count=3))) == [1]


def test_a_spike_of_several_fixes():
    assert flags(resting(30, [50, 51, 52], 1000)) == each([50, 51, 52], Flag.SPIKE)


def test_a_bad_first_fix_after_a_silence():
    east, north = noise(200, 5)
    east[100] += 8000
    seconds = np.r_[0:100, 30_000:30_100]
    assert flags(track(seconds, east, north)) == {100: Flag.IMPOSSIBLE_SPEED}


def test_a_bad_fix_in_flight():
    north = np.where(np.arange(100) == 40, 30_000, 0)
    assert list(flags(track(np.arange(100) * 10, np.arange(100) * 2500, north))) == [40]


def test_a_top_speed_for_the_species():
    tracks = resting(HOUR, [50, 51], 100_000)
    assert not flags(tracks)
    assert flags(tracks, max_speed_mps=5) == each([50, 51], Flag.IMPOSSIBLE_SPEED)


def test_two_vehicles_under_one_id():
    main = track(np.arange(0, 6000, 20), np.arange(0, 6000, 20) * 8.0, label="main")
    other = track(np.arange(5, 6000, 60), np.arange(5, 6000, 60) * 5.0, 20_000, label="other")
    tracks = joined(main, other)
    assert list(flags(tracks)) == (tracks["label"] == "other").arg_true().to_list()


def test_a_stuck_unit_that_cuts_into_a_moving_one():
    seconds = np.r_[0:6000:60, 9000:15_000:60]
    moving = track(seconds, seconds * 2.0, label="moving")
    tracks = joined(moving, track(np.arange(5, 15_000, 60), -9000.0, label="stuck"))
    assert flags(tracks) == each((tracks["label"] == "stuck").arg_true(), Flag.FROZEN)


def test_a_phone_at_home_is_not_blamed_for_its_many_spikes():
    east, north = noise(600, 20_000) * (np.arange(600) % 4 == 2)
    assert list(flags(track(np.arange(600) * 10, east, north))) == list(range(2, 600, 4))


@pytest.mark.parametrize("off_m", [-300, 300])
def test_of_fixes_at_one_time_the_one_on_the_way_is_kept(off_m):
    walk = track(np.arange(10) * 60, np.arange(10) * 80, label="good")
    tracks = joined(
        walk, track([0, 240, 300, 540], np.array([0, 320, 400, 720]), off_m, label="bad")
    )
    assert flags(tracks) == each((tracks["label"] == "bad").arg_true(), Flag.REPEATED_TIME)


def test_a_tablet_left_at_home_even_while_the_phone_is_silent():
    seconds = np.r_[0 : 2 * HOUR : 30, 5 * HOUR : 7 * HOUR : 30]
    phone = track(seconds, 5000 + seconds * 0.1, device="phone")
    tracks = joined(phone, track(np.arange(15, 6 * HOUR, 900), 0.0, device="tablet"))
    assert flags(tracks) == each((tracks["device"] == "tablet").arg_true(), Flag.SECOND_DEVICE)
    assert Flag.SECOND_DEVICE not in flags(tracks, flag_second_devices=False).values()


def test_a_replacement_collar_is_flagged_only_while_it_overlaps():
    old = track(np.arange(100) * HOUR, *noise(100, 50), device="old")
    new = track((np.arange(97, 150) + 0.5) * HOUR, *noise(53, 50), device="new")
    assert flags(joined(old, new)) == each([98, 100], Flag.SECOND_DEVICE)


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [("dop", 2.0, 60.0), ("accuracy_m", 10.0, 2000.0), ("satellites", 7, 2)],
)
def test_poor_fixes(column, good, bad):
    tracks = deer(count=6, **{column: [good, good, bad, None, good, good]})
    assert flags(tracks) == {2: Flag.POOR_FIX}


def test_a_limit_that_is_set_holds_however_many_fixes_it_takes():
    assert flags(deer(count=3, dop=[8.0, 4.0, 9.0]), max_dop=5) == each([0, 2], Flag.POOR_FIX)


def test_a_future_time():
    assert flags(joined(deer(), track([200 * 365 * DAY], 0.0))) == {1000: Flag.FUTURE_TIME}


@pytest.mark.parametrize("origin", ORIGINS)
def test_factory_tests_in_several_places_and_a_return_for_repair(origin):
    before = [(0, 100, 7e5), (DAY, 20, 7.2e5), (10 * DAY, 1, -2e6), (30 * DAY, 15, 1.3e5)]
    benches = [bench(*place, origin=origin) for place in [*before, (300 * DAY, 50, 7e5)]]
    tracks = joined(deer(origin=origin), *benches)
    assert flags(tracks) == each([*range(136), *range(1136, 1186)], Flag.FAR_OFF_END)
    assert not flags(tracks, flag_far_off_ends=False)


def test_factory_tests_that_outnumber_a_fresh_deployment():
    assert flags(joined(bench(0, 100, 7e5), deer(count=40))) == each(range(100), Flag.FAR_OFF_END)


def test_a_factory_test_before_a_long_migration():
    north = np.linspace(0, 4e6, 500)
    stork = track(30 * DAY + np.arange(500) * HOUR, 0.0, north)
    assert flags(joined(bench(0, 5, 3e5), stork)) == each(range(5), Flag.FAR_OFF_END)


def test_a_stray_date_at_the_same_place():
    assert flags(joined(track([-20 * 365 * DAY], 0.0), deer())) == {0: Flag.FAR_OFF_END}


def test_a_device_that_never_moves_at_all():
    tracks = track(np.arange(1440) * 60, 0.0)
    assert flags(tracks) == each(range(1440), Flag.FROZEN)
    assert not flags(tracks, flag_frozen=False)


def test_a_collar_that_freezes_for_good():
    east, north = np.pad(wander(200, 200), ((0, 0), (0, 100)), "edge")
    assert flags(track(np.arange(300) * HOUR, east, north)) == each(range(200, 300), Flag.FROZEN)


def test_a_position_that_sticks_while_the_speedometer_runs():
    east = np.arange(100) * 600.0
    east[40:60] = east[40]
    tracks = track(np.arange(100) * 60, east, speed_mps=10.0)
    assert flags(tracks) == each(range(41, 60), Flag.FROZEN)


@pytest.mark.parametrize(("parked_s", "first"), [(0, 101), (3600, 3520)])
def test_a_position_held_through_a_tunnel_is_frozen(parked_s, first):
    """At 10 m/s, with a minute lost. A car that was parked first keeps most of its stay."""
    seconds = np.arange(300 + parked_s)
    east = 10.0 * (seconds.clip(max=100) + (seconds - 100 - parked_s).clip(0))
    east[100 : 160 + parked_s] = 1000
    found = flags(track(seconds, east))
    frozen = [row for row, flag in found.items() if flag == Flag.FROZEN]
    assert frozen[0] == pytest.approx(first, abs=1)
    assert frozen[-1] == 159 + parked_s and len(frozen) == len(found)
