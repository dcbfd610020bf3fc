from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import lachesis
from lachesis.analyses.builtin.trips import MOVES, TRIPS, MoveParams, TripParams
from lachesis.places.routes import first_on_route
from lachesis.tables.tracks import arrange
from tests.places.made_up import (
    LONDON,
    MONDAY,
    apart_m,
    around,
    destinations_of,
    seeds,
    stays_of,
    track_of,
)

HOME, OFFICE = (0, 0), (3000, 0)


def trips_of(fixes, stay_rows=(), centre=LONDON, min_trip_m=0, **params):
    """Stays are given in minutes, as tracks are."""
    stays = stays_of([(who, a / 60, b / 60, *xy) for who, a, b, *xy in stay_rows], centre)
    tables = MOVES.run(MoveParams(**params), {"fixes": arrange(fixes), "stays": stays})
    return tables | TRIPS.run(TripParams(min_trip_m=min_trip_m), destinations_of(stays) | tables)


def spans(trips):
    minutes = (pl.col("start", "end") - MONDAY).dt.total_minutes()
    return trips.select(minutes, "open_start", "open_end").rows()


def line(row):
    return shapely.get_coordinates(shapely.from_wkb(row["geometry"]))


def commutes(vias, subject="a", centre=LONDON):
    """Each day, a drive to the office by way of a position. The way home is not recorded."""
    waypoints, stays = [], []
    for day, (minutes, via) in enumerate(vias):
        leave = 1440 * day + 60
        arrive = leave + minutes
        waypoints += [(leave - 60, *HOME), (leave, *HOME), (leave + minutes / 2, *via)]
        waypoints += [(arrive, *OFFICE), (arrive + 60, *OFFICE), None]
        stays += [(subject, leave - 60, leave, *HOME), (subject, arrive, arrive + 60, *OFFICE)]
    return track_of(waypoints, subject, centre), stays


def test_a_trip_joins_two_stays_and_is_measured_along_its_fixes():
    fixes, stays = commutes([(10, (1500, 2000))])
    found = trips_of(fixes, stays)
    (trip,) = found["trips"].to_dicts()
    assert spans(found["trips"]) == [(60, 70, False, False)]
    assert (trip["distance_m"], trip["speed_mps"]) == pytest.approx((5000, 5000 / 600))
    assert trip["duration_s"] == 600
    corners = np.column_stack(around(LONDON, [HOME, (1500, 2000), OFFICE]))
    np.testing.assert_allclose(line(trip), corners)
    assert None is not trip["origin"] != trip["destination"] is not None


def test_trips_at_the_edges_of_the_data_are_kept_and_marked_open():
    fixes = track_of([(0, -2000, 0), (10, *HOME), (70, *HOME), (80, *OFFICE)])
    found = trips_of(fixes, [("a", 10, 70, *HOME)])
    arriving, leaving = found["trips"].to_dicts()
    assert spans(found["trips"]) == [(0, 10, True, False), (70, 80, False, True)]
    assert arriving["origin"] is leaving["destination"] is arriving["path"] is None
    assert arriving["destination"] == leaving["origin"] is not None
    assert found["paths"].height == found["flows"].height == 0


def test_drift_between_two_stays_is_no_trip():
    fixes = track_of([(0, *HOME), (60, *HOME), (61, 30, 0), (120, 30, 0), (130, *OFFICE)])
    stays = [("a", 0, 60, *HOME), ("a", 61, 120, 30, 0)]
    assert spans(trips_of(fixes, stays, min_trip_m=TripParams().min_trip_m)["trips"]) == [
        (120, 130, False, True)
    ]


def test_a_gap_is_neither_drawn_nor_measured():
    there = [(0, *HOME), (60, *HOME), (65, 500, 0), None, (200, 1500, 0), None]
    fixes = track_of([*there, (300, 2600, 0), (305, *OFFICE), (400, *OFFICE)])
    stays = [("a", 0, 60, *HOME), ("a", 305, 400, *OFFICE)]
    trips = trips_of(fixes, stays)["trips"]
    assert spans(trips) == [(60, 65, False, True), (300, 305, True, False)]
    assert trips["distance_m"].to_list() == pytest.approx([500, 400])
    bridged = trips_of(fixes, stays, trip_gap_s=3 * 3600)["trips"]
    assert spans(bridged) == [(60, 305, False, False)]


def test_the_gap_suits_each_subjects_schedule():
    walk = [(0, 0, 0), (1200, 9000, 0), None, (1320, 9900, 0), (2400, 20000, 0)]
    collar = track_of(walk, "collar", step_s=3600)
    fixes = pl.concat([track_of(walk, "phone"), collar, track_of([(0, 0, 0)], "once")])
    found = trips_of(fixes)
    assert dict(found["resolved"].rows()) == {"collar": 12600, "phone": 900, "once": 900}
    assert found["trips"]["subject"].to_list() == ["collar", "phone", "phone"]
    assert found["trips"].select(pl.all_horizontal("open_start", "open_end").all()).item()


def test_no_fixes_give_empty_tables():
    assert all(table.is_empty() for table in trips_of(track_of([(0, 0, 0)]).clear()).values())


@pytest.mark.parametrize("centre", [(179.99, -17), (-179.999, 60)])
def test_lines_run_on_past_the_date_line(centre):
    found = trips_of(*commutes([(10, (-1500, 2000))], centre=centre), centre=centre)
    assert found["trips"]["distance_m"].item() == pytest.approx(2500 + np.hypot(4500, 2000))
    for name in ("trips", "paths", "flows"):
        assert np.ptp(line(found[name].row(0, named=True))[:, 0]) < 0.1
    assert np.abs(line(found["trips"].row(0, named=True))[:, 0]).max() > 180


@settings(max_examples=60)
@given(seeds, st.sampled_from([2, 3, 40, 600]), st.sampled_from([2, 6, 50]))
def test_a_simplified_line_keeps_its_ends_and_passes_near_every_fix(seed, count, step_m):
    metres = np.random.default_rng(seed).normal(0, step_m, (count, 2)).cumsum(axis=0)
    fixes = track_of([(n / 2, *xy) for n, xy in enumerate(metres)], centre=(0, 0))
    trip = trips_of(fixes)["trips"].row(0, named=True)
    degrees = fixes.select("lon", "lat").to_numpy()
    np.testing.assert_array_equal(line(trip)[[0, -1]], degrees[[0, -1]])
    away = shapely.distance(shapely.points(degrees), shapely.from_wkb(trip["geometry"]))
    assert away.max() * 111_194 <= 5
    assert len(line(trip)) <= 3 + count * step_m / 6
    assert trip["distance_m"] == pytest.approx(apart_m(*degrees[:-1].T, *degrees[1:].T).sum())


@settings(max_examples=60)
@given(seeds)
def test_trips_cover_exactly_the_steps_that_are_neither_gaps_nor_inside_a_stay(seed):
    rng = np.random.default_rng(seed)
    tracks, stays, expected = [], [], set()
    for subject in "abc":
        minutes = rng.choice([1, 1, 2, 40], rng.integers(1, 30)).cumsum().tolist()
        tracks.append(track_of([p for m in minutes for p in [(m, m, 0), None]], subject))
        stay_of, row = {}, int(rng.integers(0, 6))
        while row < len(minutes):
            held = minutes[row : row + rng.integers(1, 5)]
            stays.append((subject, held[0], held[-1], held[0], 0))
            stay_of |= dict.fromkeys(held, row)
            row += len(held) + int(rng.integers(0, 6))
        for a, b in pairwise(minutes):
            if b - a < 15 and stay_of.get(a, "x") != stay_of.get(b, "y"):
                expected.update((subject, minute) for minute in range(a, b))
    trips = trips_of(pl.concat(tracks), stays, trip_gap_s=900)["trips"]
    covered = []
    for subject, (start, end, open_start, open_end) in zip(
        trips["subject"], spans(trips), strict=True
    ):
        covered += [(subject, minute) for minute in range(start, end)]
        assert open_start != any(stay[0] == subject and stay[2] == start for stay in stays)
        assert open_end != any(stay[:2] == (subject, end) for stay in stays)
    assert sorted(covered) == sorted(expected)
    assert trips["origin"].is_null().equals(trips["open_start"])
    assert trips["destination"].is_null().equals(trips["open_end"])


def test_each_route_is_a_path_with_its_share_and_typical_time():
    north = [(10, (1500, 900)), (12, (1520, 940)), (20, (1480, 870))]
    fixes, stays = commutes([north[0], (30, (1500, -900)), *north[1:]])
    found = trips_of(fixes, stays)
    assert found["paths"].select("trips", "share", "typical_s").rows() == [
        (3, 0.75, 720),
        (1, 0.25, 1800),
    ]
    usual, other = found["paths"]["path"]
    assert found["trips"]["path"].to_list() == [usual, other, usual, usual]
    assert found["paths"]["geometry"][0] == found["trips"]["geometry"][0]
    (flow,) = found["flows"].to_dicts()
    assert (flow["trips"], flow["subjects"], flow["typical_s"]) == (4, 1, 960)
    np.testing.assert_allclose(line(flow), np.column_stack(around(LONDON, [HOME, OFFICE])))
    earlier = trips_of(*commutes([north[0], (30, (1500, -900))]))
    assert earlier["trips"]["path"].to_list() == [usual, other]


def test_a_round_trip_has_a_path_but_no_flow():
    fixes = track_of([(0, *HOME), (60, *HOME), (70, 900, 0), (80, *HOME), (140, *HOME)])
    found = trips_of(fixes, [("a", 0, 60, *HOME), ("a", 80, 140, *HOME)])
    assert (found["paths"].height, found["flows"].height) == (1, 0)


def test_a_trip_that_never_leaves_its_destination_has_no_path():
    fixes = track_of([(0, *HOME), (60, *HOME), (61, 40, 0), (62, *HOME), (140, *HOME)])
    found = trips_of(fixes, [("a", 0, 60, *HOME), ("a", 62, 140, *HOME)])
    assert found["trips"]["path"].to_list() == [None]
    assert found["paths"].is_empty()


def routes_of(*trips, slack_m=100):
    lines = [shapely.linestrings(*around(LONDON, metres)).wkb for metres in trips]
    pairs, slack = np.zeros(len(trips), np.int64), np.full((len(trips), 2), float(slack_m))
    return first_on_route(pl.Series(lines), pairs, slack, 100).tolist()


def test_a_side_trip_is_another_route_whichever_came_first():
    direct, errand = [HOME, OFFICE], [HOME, (1500, 0), (1500, 900), (1500, 0), OFFICE]
    assert routes_of(direct, errand, direct) == routes_of(errand, direct, errand) == [0, 1, 0]


def test_where_a_trip_leaves_its_origin_makes_no_other_route():
    trips = [[(0, side), (250, 0), (700, 0)] for side in (-180, 180)]
    assert routes_of(*trips, slack_m=300) == [0, 0]


def test_the_usual_route_is_remembered_among_hundreds_taken_once():
    rng = np.random.default_rng(0)
    odd = [[HOME, *rng.normal(0, 4000, (4, 2)), OFFICE] for _ in range(300)]
    usual = [HOME, OFFICE]
    leaders = routes_of(usual, usual, *odd, usual)
    assert len(set(leaders)) > 280
    assert leaders[-1] == 0


def test_names_and_batches_change_nothing():
    vias = [(10, (1500, north)) for north in (0, 120, 240, 360)]
    (one, one_stays), (two, two_stays) = commutes(vias, "a"), commutes(vias[::-1], "b")
    found = trips_of(pl.concat([one, two]), one_stays + two_stays)
    alone = [trips_of(one, one_stays)["moves"], trips_of(two, two_stays)["moves"]]
    assert_frame_equal(found["moves"], pl.concat(alone))
    (one, one_stays), (two, two_stays) = commutes(vias, "b"), commutes(vias[::-1], "a")
    swapped = trips_of(pl.concat([one, two]), one_stays + two_stays)
    for name in ("paths", "flows"):
        assert_frame_equal(found[name], swapped[name])


def test_fixes_become_trips_with_no_settings():
    found = lachesis.analyze("trips", commutes([(10, (1500, 900))] * 3)[0])
    assert found["destinations"]["visits"].to_list() == [3, 3]
    assert found["paths"]["trips"].to_list() == found["flows"]["trips"].to_list() == [3]
