from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import shapely
from polars.testing import assert_frame_equal

from lachesis.places.tables import TRIPS
from lachesis.routines.next_place import choosing, habits
from lachesis.routines.next_place.evidence import Evidence
from lachesis.routines.next_place.itinerary import Itinerary, merged_visits
from tests.routines.lives import (
    DESTINATIONS,
    GYM,
    HOME,
    POSITIONS,
    WORK,
    next_places,
    office_life,
    visits_of,
    without,
)


def until(hours, weeks=10):
    """An office life that is known up to some hour of its last week."""
    return visits_of(without(office_life(weeks), 168 * (weeks - 1) + hours, 168 * weeks))


def itinerary_of(rows):
    return Itinerary.of(merged_visits(visits_of(rows), DESTINATIONS))


def wandering(seed, visits=60):
    places = np.random.default_rng(seed).integers(1, 6, visits).tolist()
    return [(place, 5 * nth, 5 * nth + 1 + place / 2) for nth, place in enumerate(places)]


@pytest.mark.parametrize(
    ("hour", "origin", "place", "leaves_at_h"),
    [(12, WORK, HOME, 17.4), (36, WORK, GYM, 41.4), (50, HOME, WORK, 56.3)],
)
def test_it_knows_where_to_and_when(hour, origin, place, leaves_at_h):
    predictions = next_places(until(hour))["predictions"]
    first = predictions.row(0, named=True)
    expected = datetime(2024, 3, 10, 23, tzinfo=UTC) + timedelta(hours=leaves_at_h)
    assert (first["rank"], first["origin"], first["destination"]) == (1, origin, place)
    assert abs(first["leaves_at"] - expected) < timedelta(minutes=20)
    assert first["time"] <= first["leaves_from"] <= first["leaves_at"] <= first["leaves_until"]
    assert predictions["probability"].is_sorted(descending=True)
    assert origin not in predictions["destination"]


def test_a_stay_that_outlasts_all_others_ends_at_the_usual_time_of_day():
    rows = office_life(4)
    [first, *_] = next_places(visits_of([*rows, (HOME, 672, 672 + 50)]))["predictions"].to_dicts()
    assert f"{first['leaves_at']:%a %H}" == "Wed 07"


def test_a_subject_that_keeps_no_hours_leaves_after_its_usual_stay():
    random = np.random.default_rng(0)
    hours = np.cumsum(random.exponential(3, 401))
    rows = [(1 + nth % 4, start, end - 0.01) for nth, (start, end) in enumerate(pairwise(hours))]
    [outlook] = next_places(visits_of([row for row in rows if row[1] < row[2]]))[
        "outlooks"
    ].to_dicts()
    assert outlook["leaving_error_s"] == outlook["plain_leaving_error_s"]


def test_every_method_is_scored_on_later_moves_and_the_blend_beats_markov():
    found = next_places(until(168, weeks=16), try_lstm=True)
    top = dict(found["next_place_scores"].select("method", "top_1").rows())
    [outlook] = found["outlooks"].to_dicts()
    assert list(top) == ["most visited", "Markov", "habits", "LSTM", "combined"]
    assert min(top["combined"], top["LSTM"]) > top["Markov"] + 0.03
    assert outlook["leaving_error_s"] < outlook["plain_leaving_error_s"] + 60
    assert found["predictions"]["probability"].sum() + outlook["new_place_share"] == pytest.approx(
        1
    )


@pytest.mark.parametrize("seed", range(3))
def test_no_row_of_evidence_knows_its_future(seed):
    rows = wandering(seed)
    cut = next(nth for nth in range(40, 60) if rows[nth][0] != rows[nth - 1][0])
    whole, start = (
        Evidence.of(each, each.left_s) for each in map(itinerary_of, (rows, rows[:cut]))
    )
    known, possible = len(start.answer), start.possible
    assert (whole.candidates[:known] == start.candidates).all()
    assert (whole.features[:known][possible] == start.features[possible]).all()


def test_the_score_on_arrival_is_not_told_when_the_subject_leaves():
    # A coin decides between leaving early for work, and late for the gym.
    rows = []
    for day, late in enumerate(np.random.default_rng(0).integers(2, size=150).tolist()):
        leaves = 24 * day + 8 + 6 * late
        rows += [(HOME, 24 * day, leaves), ((WORK, GYM)[late], leaves + 0.5, 24 * day + 23.5)]
    scores = next_places(visits_of(rows), try_lstm=True)["next_place_scores"]
    learned = scores.filter(pl.col("method").is_in(["habits", "LSTM", "combined"]))
    assert learned["top_1_on_leaving"].min() > 0.95
    assert learned["top_1"].to_list() == pytest.approx([0.75] * 3, abs=0.1)


def test_markov_follows_the_counted_moves_with_repeats_merged():
    itinerary = itinerary_of(wandering(0))
    evidence, places = Evidence.of(itinerary, itinerary.left_s), itinerary.place.tolist()
    assert all(here != there for here, there in pairwise(places))
    moves = Counter(there for here, there in pairwise(places) if here == places[-1])
    chances = dict(zip(evidence.candidates[-1], habits.markov(evidence)[-1], strict=True))
    for place, count in moves.items():
        assert count < chances[place] * (moves.total() + 1) < count + 1


def test_the_winner_takes_over_only_after_it_has_won():
    right, wrong = np.tile([0.9, 0.1], (30, 1)), np.tile([0.1, 0.9], (30, 1))
    chances, used = choosing.combine({"Markov": right, "habits": wrong}, np.zeros(30, int))
    assert used == ("Markov",)
    assert chances[[0, -1], 0].tolist() == [0.1, 0.9]


def trip(start, path, *line, distance_m=2000):
    ends = {"origin": WORK, "destination": HOME} if path else {"origin": WORK}
    times = {"start": start, "end": start + timedelta(minutes=10), "duration_s": 600}
    shape = shapely.LineString([POSITIONS[WORK], *line]).wkb
    return (
        {"subject": "a", "path": path, "distance_m": distance_m, "geometry": shape} | ends | times
    )


def test_likely_paths_are_the_real_ones_by_their_shares():
    visits, earlier = until(12), datetime(2024, 1, 8, tzinfo=UTC)
    north, south = ([(11.03, lat), POSITIONS[HOME]] for lat in (46.01, 45.99))
    trips = [*[trip(earlier, 1, *north)] * 3, trip(earlier, 2, *south)]
    setting_off = trip(visits["end"].max(), None, (11.03, 46))
    found = next_places(visits, trips=pl.DataFrame([*trips, setting_off], TRIPS))
    first, paths = found["predictions"].row(0, named=True), found["likely_paths"]
    home = paths.filter(destination=HOME)
    chance = found["predictions"].filter(destination=HOME)["probability"].item()
    assert (home["probability"] / chance).to_list() == pytest.approx([0.75, 0.25])
    assert shapely.from_wkb(home["geometry"][0]).coords[1] == (11.03, 46.01)
    assert paths["recorded"].sum() == 2 < paths.height
    assert (first["has_left"], first["leaves_at"]) == (True, setting_off["start"])


def test_too_little_history_says_how_much_is_needed():
    found = next_places(until(48, weeks=1))
    assert found["predictions"].is_empty()
    assert found["outlooks"].select("moves", "moves_needed", "note").rows() == [
        (5, 5, "Ranking takes 10 moves between places, so 5 more: about 2 days at this pace.")
    ]


def test_others_matter_only_in_a_group():
    anna, bo = visits_of(office_life(3), "anna"), visits_of(wandering(1), "bo")
    alone = next_places(anna)["predictions"]
    beside, pooled = (
        next_places(anna, bo, as_group=group)["predictions"].filter(subject="anna")
        for group in (False, True)
    )
    assert_frame_equal(beside, alone)
    assert pooled["probability"][0] != pytest.approx(alone["probability"][0])
