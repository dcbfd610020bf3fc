from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
import shapely
from polars.testing import assert_frame_equal

import lachesis
from lachesis.errors import InputError
from lachesis.routines.questions import routine_of, second_of_week
from lachesis.simulate.demos.commuters import demo_fixes
from tests.routines.lives import CABIN, HOME, WORK, office_life, routines, visits_of


@pytest.fixture(scope="module")
def routine():
    # The weeks that follow hold the spring clock change.
    return routine_of(routines(visits_of(office_life(10))))


@pytest.mark.parametrize("when", ["Tuesday 15:00", " tue 15", "TUESDAY at 3 pm", "Tues, 15.00"])
def test_times_of_the_week_are_read_as_people_type_them(when):
    assert second_of_week(when) == 39 * 3600


@pytest.mark.parametrize("when", ["15:00", "t 15", "Tuesday", "Tuesday 24:00", "Tue 15 pm", ""])
def test_other_times_are_refused(when):
    with pytest.raises(InputError, match="a weekday and a time"):
        second_of_week(when)


def test_where_gives_every_place_a_probability(routine):
    places = routine.where("Tuesday 15:20")
    assert places.select("weekday", "clock", "destination").row(0) == ("Tuesday", "15:00", WORK)
    assert places["probability"][0] > 0.9
    assert places["probability"].sum() == pytest.approx(1)
    assert places["destination"].null_count() == 1


def test_histories_rank_by_how_like_the_routine_they_are(routine):
    nights = [(place, a + 12, b + 12) for place, a, b in office_life(2)]
    lives = {
        "twin": office_life(2, seed=5),
        "neighbour": office_life(2, work=CABIN),
        "night shift": nights,
        "stranger": [(CABIN, 0, 336)],
    }
    stays = pl.concat(visits_of(rows, name) for name, rows in lives.items())
    scores = routine.likelihood(stays.drop("destination").to_pandas())
    assert scores["subject"].gather([0, -1]).to_list() == ["twin", "stranger"]
    assert scores["markovian_log_likelihood"].arg_max() == 0
    assert scores["known_share"].gather([0, -1]).to_list() == [1, 0]

    day = [datetime(2024, 1, date, tzinfo=UTC) for date in (9, 10)]
    assert set(routine.likelihood(stays, *day)["observed_s"].gather([0, -1])) == {24 * 3600}
    assert routine.likelihood(stays.clear()).is_empty()
    written = stays.with_columns(pl.col("start", "end").dt.strftime("%FT%T%.fZ"))
    assert_frame_equal(routine.likelihood(written), scores)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda stays: stays.drop("lat"), "called lat"),
        (lambda stays: stays.with_columns(pl.col("end").dt.replace_time_zone(None)), "time zone"),
        (lambda stays: stays.with_columns(start="end", end="start"), "Stay 1 needs"),
        (lambda stays: stays.with_columns(end=pl.lit("2024-01-08T05:00:00")), "written like"),
        (lambda stays: stays.with_columns(lon=np.nan), "Stay 1 needs"),
        (lambda stays: stays.with_columns(pl.col("end").dt.offset_by("900y")), "at most"),
    ],
)
def test_a_bad_history_is_explained(routine, spoil, message):
    with pytest.raises(InputError, match=message):
        routine.likelihood(spoil(visits_of([(HOME, 0, 5)])))


@pytest.mark.parametrize("asked", [{"weeks": 0}, {"weeks": 1.5}, {"seed": -1}])
def test_weeks_and_seeds_are_whole_numbers(routine, asked):
    with pytest.raises(InputError, match="whole number"):
        routine.track(**asked)


def test_too_much_work_is_refused(routine, monkeypatch):
    monkeypatch.setattr("lachesis.routines.questions.MAX_STEPS", 2 * routine.model.pi.size)
    monkeypatch.setattr("lachesis.routines.synthesis.MAX_WAYPOINTS", 100)
    with pytest.raises(InputError, match="2 weeks at a time, and these are 3"):
        routine.likelihood(visits_of(office_life(3)))
    with pytest.raises(InputError, match="over 100 turns"):
        routine.track(weeks=3)
    assert routine.likelihood(visits_of(office_life(2))).height == 1
    assert routine.waypoints(weeks=1).height < 100


@pytest.mark.parametrize("markovian", [True, False])
def test_a_seed_gives_one_set_of_whole_weeks(routine, markovian):
    visits = routine.synthesize(3, seed=1, markovian=markovian)
    assert visits.equals(routine.synthesize(3, seed=1, markovian=markovian))
    assert not visits.equals(routine.synthesize(3, seed=2, markovian=markovian))
    assert visits["start"][0] == datetime(2024, 3, 17, 23, tzinfo=UTC)
    assert visits["end"][-1] == datetime(2024, 4, 7, 22, tzinfo=UTC)
    assert (visits["start"][1:] == visits["end"][:-1]).all()
    assert visits["simulated"].all()


def test_a_synthesized_track_keeps_to_real_paths_and_makes_its_visits():
    result = lachesis.analyze("routine", demo_fixes().filter(subject="commuter-2"))
    routine = routine_of(result)
    fixes, visits = routine.track(seed=3), routine.synthesize(seed=3)
    roads = shapely.GeometryCollection(list(shapely.from_wkb(result["trips"]["geometry"])))
    points = shapely.points(fixes.select("lon", "lat").to_numpy())
    off_road = shapely.distance(points[::5], roads) > 0.001
    assert off_road.mean() < 0.05

    seen = visits.join_asof(fixes, left_on="start", right_on="time")
    assert (seen["lon"] - seen["lon_right"]).abs().max() < 0.0005
    assert lachesis.analyze("cleaning", fixes)["flags"].is_empty()


def test_a_track_across_the_date_line_takes_the_short_way():
    fixes = demo_fixes().filter(subject="commuter-2").head(2000)
    moved = fixes.with_columns(lon=(pl.col("lon") + 87.7 + 360) % 360 - 180)
    lon = routine_of(lachesis.analyze("routine", moved)).track()["lon"]
    assert lon.min() < 0 < lon.max()
    assert lon.abs().is_between(179.8, 180).all()
