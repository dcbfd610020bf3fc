from datetime import UTC, timedelta

import numpy as np
import polars as pl
import pytest
import shapely

import lachesis
from lachesis.simulate.demos.commuters import MONDAY
from lachesis.simulate.drives import simulate_drive
from lachesis.simulate.journeys import demo_traveller, journey
from lachesis.tables.labels import LABELS

COMMUTE = [("walk", 400), ("car", 1200), ("walk", 300)]


def at(seconds):
    return MONDAY.astimezone(UTC) + timedelta(seconds=seconds)


def legs_of(fixes, *labels):
    rows = [("a", at(start), at(end), mode) for start, end, mode in labels]
    given = {"mode_labels": pl.DataFrame(rows, LABELS, orient="row")}
    return lachesis.analyze("modes", fixes, inputs=given)["legs"]


def unlabelled(itinerary, **settings):
    return journey("a", itinerary, **settings).drop("mode")


def spans(legs):
    seconds = (pl.col("start", "end") - at(0)).dt.total_seconds()
    return legs.select(seconds, "mode").rows()


@pytest.mark.parametrize("every_s", [1, 10, 60])
@pytest.mark.parametrize(
    "itinerary",
    [
        COMMUTE,
        [("walk", 360), ("idle", 360), ("bus", 1500), ("walk", 300)],
        [("bike", 900), ("walk", 240), ("train", 1500)],
    ],
)
def test_a_journey_is_cut_and_named_with_no_labels(itinerary, every_s):
    legs = legs_of(unlabelled(itinerary, every_s=every_s))
    modes, seconds = zip(*itinerary, strict=True)
    assert tuple(legs["mode"]) == modes
    assert legs["duration_s"].to_list() == pytest.approx(seconds, abs=60 + every_s)
    assert legs["confidence"].is_between(0.3, 0.99).all()


def test_a_steady_jog_is_told_from_a_bike_ride():
    assert legs_of(unlabelled([("run", 1500)]))["mode"].to_list() == ["run"]


@pytest.mark.parametrize("seed", range(4))
def test_a_drive_through_traffic_lights_is_one_car_leg(seed):
    assert legs_of(simulate_drive(seed=seed, route=9000).fixes)["mode"].to_list() == ["car"]


def test_a_long_wait_in_traffic_does_not_end_a_drive():
    itinerary = [("car", 600), ("idle", 180), ("car", 600)]
    assert spans(legs_of(unlabelled(itinerary))) == [(0, 1379, "car")]


def test_legs_reach_into_a_stay_only_while_the_subject_moves():
    result = lachesis.analyze("modes", unlabelled([("idle", 1800), ("walk", 600), ("idle", 1800)]))
    assert result["stays"]["end"][0] > at(1900)
    assert spans(result["legs"]) == [
        (pytest.approx(1800, abs=20), pytest.approx(2400, abs=20), "walk")
    ]


def test_a_correction_wins_and_cuts_a_leg_and_a_later_one_cuts_it():
    legs = legs_of(unlabelled([("car", 1200)]), (300, 900, "bus"), (600, 700, "walk"))
    assert spans(legs) == [
        (0, 300, "car"),
        (300, 600, "bus"),
        (600, 700, "walk"),
        (700, 900, "bus"),
        (900, 1199, "car"),
    ]
    assert legs["source"].to_list() == ["rules", "label", "label", "label", "rules"]
    whole = legs_of(unlabelled([("car", 1200)]))
    assert legs["distance_m"].sum() == pytest.approx(whole["distance_m"].item())


def test_stated_modes_become_legs_and_yield_to_corrections():
    words = {"walk": "On Foot", "car": "TAXI"}
    fixes = journey("a", COMMUTE).with_columns(pl.col("mode").cast(pl.String).replace(words))
    assert spans(legs_of(fixes, (1600, 1899, "run"))) == [
        (0, 400, "walk"),
        (400, 1600, "car"),
        (1600, 1899, "run"),
    ]


def test_a_stated_ride_takes_the_step_that_is_left_beside_it():
    fixes = journey("a", [("car", 1200)], every_s=60)
    inner = pl.col("time").is_between(at(60), at(1080))
    fixes = fixes.with_columns(mode=pl.when(inner).then(pl.lit("train")))
    assert spans(legs_of(fixes)) == [(0, 1140, "train")]


def test_a_label_of_nothing_is_listed_and_makes_no_leg():
    labels = pl.DataFrame(
        [("a", at(9000), at(9100), "bus"), ("b", at(0), at(99), "bus")], LABELS, orient="row"
    )
    result = lachesis.analyze("modes", unlabelled(COMMUTE), inputs={"mode_labels": labels})
    assert "bus" not in result["legs"]["mode"]
    assert result["unmatched_mode_labels"].equals(labels)


@pytest.mark.parametrize(
    ("every_s", "step_deg", "cause"), [(3600, 0.02, "1 h apart"), (60, 0.13, "too fast")]
)
def test_it_says_unknown_rather_than_guess(every_s, step_deg, cause):
    times = [at(every_s * step) for step in range(30)]
    fixes = pl.DataFrame(
        {"subject": "a", "time": times, "lon": 5.0, "lat": step_deg * np.arange(30)}
    )
    mode, confidence, reason = legs_of(fixes).select("mode", "confidence", "reason").row()
    assert (mode, confidence) == ("unknown", None)
    assert cause in reason


def test_a_metro_whose_position_leaps_from_station_to_station_is_no_flight():
    seconds = np.arange(0, 900, 5)
    lat = 0.011 * (seconds // 120) + np.random.default_rng(0).normal(0, 2e-5, len(seconds))
    times = [at(each) for each in seconds.tolist()]
    legs = legs_of(pl.DataFrame({"subject": "a", "time": times, "lon": 5.0, "lat": lat}))
    assert legs.sort("distance_m")["mode"][-1] == "train"


def test_the_date_line_changes_nothing():
    fixes = unlabelled(COMMUTE)
    moved = fixes.with_columns((pl.col("lon") - pl.col("lon").mean()) % 360 - 180)
    here, there = legs_of(fixes), legs_of(moved)
    assert spans(there) == spans(here)
    assert there["distance_m"].to_list() == pytest.approx(here["distance_m"].to_list())
    assert shapely.length(shapely.from_wkb(there["geometry"])).max() < 1


def test_the_demo_shows_every_mode_and_its_split_adds_up():
    result = lachesis.analyze("modes", demo_traveller())
    split, legs = result["mode_split"], result["legs"]
    assert split.height == 7
    assert split["share_of_time"].sum() == pytest.approx(1)
    assert split["distance_m"].sum() == pytest.approx(legs["distance_m"].sum())
    assert (legs["start"][1:] >= legs["end"][:-1]).all()
