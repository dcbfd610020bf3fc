from datetime import UTC, date, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lachesis
from lachesis.analyses.builtin.routine import ROUTINE, RoutineParams
from lachesis.errors import ParamError
from lachesis.routines.questions import routine_of
from lachesis.simulate.demos.commuters import demo_fixes
from tests.routines.lives import (
    CABIN,
    DESTINATIONS,
    GYM,
    HOME,
    SHOP,
    TOKYO_HOME,
    TOKYO_WORK,
    WORK,
    office_life,
    routines,
    tables_of,
    visits_of,
    without,
)

WEEK = 168


def at_work(slots):
    hours = slots.filter(pl.col("destination").is_in([WORK, TOKYO_WORK]))["slot_of_week"] % 24
    return set(hours)


@pytest.mark.parametrize(
    ("monday", "hours", "slots", "next_monday"),
    [
        (date(2024, 3, 25), 23, 23, datetime(2024, 3, 31, 22, tzinfo=UTC)),
        (date(2024, 10, 21), 25, 24, datetime(2024, 10, 27, 23, tzinfo=UTC)),
    ],
)
def test_a_clock_change_shifts_no_habit_and_invents_no_time(monday, hours, slots, next_monday):
    found = routines(visits_of(office_life(2), monday=monday))
    sunday = found["routine_slots"].filter(pl.col("slot_of_week") >= 144, monday=f"{monday:%F}")
    spent = found["time_by_weekday"].filter(weekday="Sunday")["duration_s"].sum()
    assert at_work(found["routine_slots"]) == set(range(9, 18))
    assert sunday.height == sunday["time"].n_unique() == slots
    assert spent == (hours + 24) * 3600
    assert found["weeks"]["week_start"][1] == next_monday


@pytest.mark.parametrize("eastwards", [True, False])
def test_a_routine_moves_with_its_subject_to_another_time_zone(eastwards):
    rome, tokyo = date(2024, 1, 8), date(2024, 1, 22)
    rome, tokyo = (rome, tokyo) if eastwards else (tokyo, rome)
    abroad = [row for row in office_life(2, home=TOKYO_HOME, work=TOKYO_WORK) if row[0] > CABIN]
    visits = [
        visits_of(without(office_life(2), 2 * WEEK - 12, 2 * WEEK), monday=rome),
        visits_of(abroad, monday=tokyo, zone="Asia/Tokyo"),
    ]
    slots = routines(*visits)["routine_slots"]
    assert at_work(slots) == set(range(9, 18))
    assert slots["time"].is_sorted()
    assert not slots.select("monday", "slot_of_week").is_duplicated().any()
    assert len(at_work(routines(*visits, clock="fixed")["routine_slots"])) > 9


@pytest.mark.parametrize(
    ("stated", "clock", "used", "starts_at"),
    [("UTC", None, "fixed", 8), ("UTC", "local", "local", 9), ("Europe/Rome", None, "local", 9)],
)
def test_a_zone_in_which_no_place_lies_was_chosen_on_purpose(stated, clock, used, starts_at):
    visits = visits_of(office_life(2))
    tables = tables_of(visits) | {
        "destinations": DESTINATIONS.with_columns(timezone=pl.lit(stated))
    }
    found = ROUTINE.run(RoutineParams(clock=clock), tables)
    assert found["routines"]["clock"].item() == used
    assert min(at_work(found["routine_slots"])) == starts_at
    assert routine_of(found).likelihood(visits)["log_likelihood"].item() > -0.2


@pytest.mark.parametrize("spent_at", [CABIN, HOME])
def test_a_planted_holiday_is_the_least_likely_week_and_its_hours_say_why(spent_at):
    life = [*without(office_life(10), 6 * WEEK, 7 * WEEK), (spent_at, 6 * WEEK, 7 * WEEK)]
    found = routines(visits_of(life))
    weeks = found["weeks"]
    assert weeks["log_likelihood"].arg_min() == weeks["surprise"].arg_max() == 6
    assert weeks["unusual"].arg_true().to_list() == [6]
    missed = found["routine_slots"].filter(pl.col("surprise") > 1.5, monday="2024-02-19")
    assert (missed["expected"] == WORK).sum() == 45


def test_a_week_with_little_data_is_not_unusual_for_that():
    life = without(office_life(10), 3 * WEEK, 4 * WEEK)
    life = without(life, 5 * WEEK + 30, 6 * WEEK)
    # All that is known of the fourth week is its least foreseeable part.
    life.append((SHOP, 3 * WEEK + 132.5, 3 * WEEK + 135.5))
    weeks = routines(visits_of(life))["weeks"]
    assert weeks["observed_s"].gather([3, 5]).to_list() == [3 * 3600, 30 * 3600]
    assert weeks["surprise"].max() < 0.15
    assert not weeks["unusual"].any()


def test_no_week_is_scored_by_a_routine_that_saw_it():
    weeks = routines(visits_of([(HOME, 0, WEEK), (CABIN, WEEK, 2 * WEEK)]))["weeks"]
    assert weeks["log_likelihood"].max() < -4
    assert weeks["markovian_log_likelihood"].max() < -2


def test_markovian_weeks_move_as_often_as_real_ones():
    found = routines(visits_of(office_life(12)))
    real, markovian, independent = found["realism"].rows(named=True)
    assert markovian["moves_per_day"] == pytest.approx(real["moves_per_day"], rel=0.1)
    assert independent["moves_per_day"] > 1.2 * real["moves_per_day"]
    assert markovian["stay_length_error"] < independent["stay_length_error"]
    assert markovian["time_share_error"] < 0.03
    ours, plain, commonest = found["routine_scores"].rows(named=True)
    assert ours["accuracy"] > 0.97 > 0.75 > commonest["accuracy"]
    assert ours["log_likelihood"] > plain["log_likelihood"] > commonest["log_likelihood"]


def test_real_moves_count_between_places_that_the_routine_never_saw():
    roaming = [((CABIN, SHOP)[nth % 2], 168 + 6 * nth, 174 + 6 * nth) for nth in range(12)]
    real, *_ = routines(visits_of([(HOME, 0, 168), *roaming]))["realism"].rows(named=True)
    assert real["moves_per_day"] == pytest.approx(11 / 3)
    assert real["median_stay_s"] == 6 * 3600


@pytest.mark.parametrize(
    ("cycle", "places"),
    [
        ("week", [GYM, HOME, HOME]),
        ("weekday-weekend", [HOME, HOME, HOME]),
        ("day", [HOME, HOME, WORK]),
    ],
)
def test_the_cycle_says_which_days_are_alike(cycle, places):
    routine = routine_of(routines(visits_of(office_life(8)), cycle=cycle, slot_s=1800))
    asked = ("Tuesday 18:30", "Wednesday 18:30", "Sunday 15:00")
    assert [routine.where(when)["destination"][0] for when in asked] == places


def test_time_is_cut_at_local_midnights():
    found = routines(visits_of([(HOME, 20, 30), (WORK, 31, 33)], monday=date(2024, 9, 30)))
    rows = [(HOME, 4 * 3600, 1), (HOME, 6 * 3600, 0.75), (WORK, 2 * 3600, 0.25)]
    for period, names in {
        "weekday": ("Monday", "Tuesday"),
        "month": ("2024-09", "2024-10"),
    }.items():
        expected = [("a", names[nth], *row) for nth, row in zip((0, 1, 1), rows, strict=True)]
        assert found[f"time_by_{period}"].rows() == expected


def test_a_group_shares_one_model_and_otherwise_subjects_do_not_meet():
    anna, bo = visits_of(office_life(4), "anna"), visits_of(office_life(4, 1, work=CABIN), "bo")
    group = routines(anna, bo, as_group=True)
    noon = routine_of(group, "anna").where("Monday 12:00")
    assert group["routines"]["subject"].to_list() == [None]
    assert group["weeks"]["subject"].value_counts()["count"].to_list() == [4, 4]
    assert noon["probability"].head(2).to_list() == pytest.approx([0.5, 0.5], abs=0.05)
    assert_frame_equal(routines(anna, bo)["weeks"].filter(subject="anna"), routines(anna)["weeks"])


def test_a_group_of_chosen_members_knows_nothing_of_the_others():
    anna, bo = visits_of(office_life(3), "anna"), visits_of(office_life(3, 1), "bo")
    cy = visits_of(office_life(3, 2, work=CABIN), "cy")
    chosen = routines(anna, bo, cy, as_group=True, members="anna, bo, nobody")
    assert_frame_equal(chosen["whereabouts"], routines(anna, bo, as_group=True)["whereabouts"])
    assert set(chosen["time_by_month"]["subject"]) == {"anna", "bo"}
    assert "for 1 of the subjects" in chosen["routines"]["note"].item()


def test_members_may_be_numbers_and_a_choice_of_nobody_is_explained():
    assert RoutineParams(members=[7, "8"]).members == ["7", "8"]
    found = routines(visits_of(office_life(1), "anna"), members=["Anna"])
    assert found["routines"]["note"].item().startswith("No stops were found for 1 of")


def test_too_little_says_how_much_is_needed():
    found = routines(visits_of([(HOME, 0, 10)]))
    assert found["weeks"].is_empty()
    with pytest.raises(ParamError, match="takes 24 hours of stops, and there are 10"):
        routine_of(found)


def test_a_slot_must_divide_a_day():
    with pytest.raises(ParamError, match="divide a day"):
        lachesis.analyze("routine", demo_fixes().head(9), slot_s=7000)


def test_the_demo_has_one_unusual_week():
    weeks = lachesis.analyze("routine", demo_fixes())["weeks"]
    assert weeks.filter("unusual").select("subject", "monday").rows() == [
        ("commuter-1", "2025-05-12")
    ]
