"""Long stops and silences, which need no model."""

from datetime import timedelta

import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from lachesis.alerts.episodes import episodes
from lachesis.alerts.finding import find_alerts
from lachesis.alerts.following import Follower
from lachesis.alerts.judging import Judge
from lachesis.alerts.places import KnownPlaces
from lachesis.alerts.tables import AlertParams
from tests.alerts.journeys import START, journey


def raised(tracks, **params):
    """Each alert's causes, and the minutes of its start, its raising and its end."""
    alerts = find_alerts(None, tracks, AlertParams(**params))
    minutes = (pl.col("start", "time", "end") - START).dt.total_minutes()
    return alerts.select("causes", minutes).rows()


@pytest.mark.parametrize("lon", [11.0, 179.93497])
def test_a_long_stop_is_one_alert_raised_after_half_an_hour(lon):
    track = journey(("drive", 10), ("stand", 300), ("drive", 10), lon=lon)
    assert raised(track) == [("long_stop", 10, 40, 310)]
    assert raised(track, long_stop_s=7_200) == [("long_stop", 10, 130, 310)]
    assert raised(track, long_stop_s=20_000) == []


def test_one_bad_fix_and_blurred_ones_do_not_put_it_off():
    track = journey(("drive", 10), ("stand", 50)).with_row_index()
    is_blurred = pl.col("index").is_between(30, 34)
    track = track.with_columns(
        lat=pl.col("lat") + 0.02 * (is_blurred | (pl.col("index") == 20)),
        accuracy_m=pl.when(is_blurred).then(2_000.0),
    )
    assert raised(track) == [("long_stop", 10, 40, 60)]


def test_a_place_is_known_after_two_visits():
    visit = [("drive", 40), ("stand", 60), ("back", 40)]
    assert [start for _, start, *_ in raised(journey(*visit * 4))] == [40, 180]


def test_assets_taken_together_do_not_vouch_for_each_other():
    tracks = pl.concat(journey(("drive", 10), ("stand", 200), subject=each) for each in "abcd")
    assert raised(tracks) == [("long_stop", 10, 40, 210)] * 4


def test_a_named_place_is_known_from_the_start():
    track = journey(("drive", 10), ("stand", 60))
    places = KnownPlaces(named=[shapely.box(11.06, 45.99, 11.07, 46.01)])
    assert Follower().follow(Judge(AlertParams(), places), track, {})[0].is_empty()


def test_silence_is_raised_when_the_wait_is_up_and_ends_at_the_next_fix():
    track = journey(("drive", 10), ("off", 99), ("drive", 5))
    assert raised(track) == [("silence", 10, 40, 110)]
    assert raised(track, silence_s=600) == [("silence", 10, 20, 110)]


def test_a_track_that_ends_while_others_go_on_is_silent():
    tracks = pl.concat([journey(("drive", 10)), journey(("drive", 100), subject="b")])
    assert raised(tracks) == [("silence", 10, 40, 40)]


def test_a_tracker_may_be_off_for_a_weekend_at_a_known_place_but_not_for_a_week():
    visits = [("drive", 40), ("stand", 10), ("back", 40)] * 2
    assert raised(journey(*visits, ("drive", 40), ("off", 62 * 60), ("back", 5))) == []
    week = raised(journey(*visits, ("drive", 40), ("off", 7 * 1_440), ("back", 5)))
    assert [(cause, time - start) for cause, start, time, _ in week] == [("silence", 3 * 1_440)]


def test_a_slow_tracker_is_not_silent_between_its_fixes():
    assert raised(journey(("drive", 5_000)).gather_every(240)) == []


def test_a_stop_and_the_silence_after_it_are_one_episode():
    track = journey(("drive", 10), ("stand", 45), ("off", 120), ("drive", 50), ("stand", 40))
    assert raised(track) == [("long_stop silence", 10, 40, 176), ("long_stop", 225, 255, 265)]


LEGS = st.tuples(st.sampled_from(["drive", "back", "stand", "off"]), st.integers(1, 70))


@settings(max_examples=25)
@given(st.lists(LEGS, max_size=6), st.integers(7, 90))
def test_alerts_do_not_depend_on_how_fixes_are_batched(legs, size):
    judge, track = Judge(AlertParams(), KnownPlaces()), journey(*legs)
    at_once = episodes(Follower().follow(judge, track, {})[0])
    follower, states, alerts = Follower(), {}, at_once.clear()
    for at in range(0, track.height, size):
        # Each batch repeats some of the last.
        signs, changed = follower.follow(judge, track[max(at - 3, 0) : at + size], states)
        states |= changed
        alerts = pl.concat([alerts.head(-1), episodes(signs, alerts.tail(1))])
    assert alerts.equals(at_once)
    assert (alerts["start"] - alerts["end"].shift() > timedelta(minutes=15)).all()
