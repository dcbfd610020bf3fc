from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from pydantic import ValidationError

from lachesis.errors import InputError
from lachesis.places.outlines import outline
from lachesis.stops.table import STAYS
from tests.places.made_up import (
    LONDON,
    MONDAY,
    apart_m,
    around,
    centres,
    destinations_of,
    places_of,
    random_stays,
    seeds,
    stays_of,
)

HOME, OFFICE, GYM = (0, 0), (3000, 0), (0, 2000)


def square(east, north, half_side):
    corners = [(east + x * half_side, north + y * half_side) for x in (-1, 1) for y in (-1, 1)]
    return shapely.multipoints(shapely.points(*around(LONDON, corners))).convex_hull


def test_a_destination_sums_up_its_visits():
    rows = [("a", 0, 8, 0, 0), ("b", 12, 13, 30, 0), ("a", 20, 23, 70, 0), ("a", 9, 10, *OFFICE)]
    found = destinations_of(stays_of(rows))
    home, office = found["destinations"].to_dicts()
    assert (home["lon"], home["lat"]) == stays_of(rows).select("lon", "lat").row(1)
    assert home["radius_m"] == pytest.approx(40)
    assert (home["visits"], home["visitors"], home["rank"], office["rank"]) == (3, 2, 1, 2)
    assert (home["total_s"], home["typical_s"]) == (12 * 3600, 3 * 3600)
    assert (home["first_visit"], home["last_visit"]) == (MONDAY, MONDAY + timedelta(hours=23))
    assert (home["night_share"], office["night_share"]) == (pytest.approx(7 / 12), 0)
    assert home["subject"] is home["place"] is home["name"] is home["role"] is None
    visitors = found["visitors"].filter(destination=home["destination"])
    assert visitors.select("subject", "visits", "total_s").rows() == [
        ("a", 2, 11 * 3600),
        ("b", 1, 3600),
    ]
    assert found["resolved"].rows() == [(None, 100, "Europe/London")]


@settings(max_examples=40)
@given(seeds, centres, st.sampled_from([5, 80, 300]), st.booleans())
def test_every_stay_is_within_the_scale_and_levels_nest(seed, centre, scale_m, shared):
    found = destinations_of(
        random_stays(seed, centre, 240), scale_m=scale_m, shared_destinations=shared
    )
    visits = found["visits"].with_columns(cluster="destination")
    assert visits.height == 240
    levels = found["levels"].partition_by("scale_m")
    assert_frame_equal(
        levels[0].select("lon", "lat", "radius_m", "subject", destination="cluster"),
        found["destinations"].select("lon", "lat", "radius_m", "subject", "destination"),
        check_row_order=False,
    )
    for level in levels:
        inside = visits.join(level, "cluster", validate="m:1")
        away_m = apart_m(*inside.select("lon", "lat", "lon_right", "lat_right"))
        assert inside.height == 240
        assert away_m.max() <= level["scale_m"][0] + 1e-6
        assert away_m.max() == pytest.approx(level["radius_m"].max(), abs=1e-6)
        assert dict(level.select("cluster", "visits").rows()) == Counter(visits["cluster"])
        assert shared or inside["subject"].equals(inside["subject_right"])
        visits = inside.select("subject", "lon", "lat", cluster="parent")
    assert levels[-1].height == visits["cluster"].null_count() / 240 * (1 if shared else 3)


@settings(max_examples=20)
@given(seeds, st.booleans())
def test_names_and_row_order_change_nothing(seed, shared):
    stays = random_stays(seed)
    twin = stays.filter(subject="a").head(10).with_columns(subject=pl.lit("d"))
    stays = pl.concat([stays, twin])
    swap = pl.col("^subject$").replace({"a": "d", "d": "a", "b": "c", "c": "b"})
    shuffled = stays.sample(fraction=1, shuffle=True, seed=seed).with_columns(swap)
    again = destinations_of(shuffled, shared_destinations=shared)
    for name, table in destinations_of(stays, shared_destinations=shared).items():
        assert_frame_equal(
            table, again[name].with_columns(swap), check_row_order=False, check_exact=True
        )


def test_ids_outlast_later_visits_and_another_subjects_earlier_ones():
    rows = [("a", 10, 11, *HOME), ("a", 12, 13, *OFFICE)]
    before = destinations_of(stays_of(rows))["visits"]["destination"].to_list()
    rows += [("a", 20, 21, 30, 0), ("a", 22, 23, 40, 0), ("b", 0, 1, *GYM), ("b", 10, 11, -5000, 0)]
    after = destinations_of(stays_of(rows))["visits"]["destination"].to_list()
    assert after[:4] == [*before, before[0], before[0]]
    assert len(set(after)) == 4
    assert before == [441051, 145344]  # users keep these, so a new release must not change them


def test_subjects_that_all_start_together_get_ids_of_their_own():
    stays = stays_of([(str(n), 0, 1, *HOME) for n in range(3000)])
    ids = destinations_of(stays, shared_destinations=False)["destinations"]["destination"]
    assert ids.n_unique() == 3000
    assert ids.is_between(10**5, 10**8).all()


@pytest.mark.parametrize(("radius_m", "scale_m"), [(0, 100), (12, 100), (110, 200), (260, 500)])
def test_the_default_scale_follows_the_size_of_the_stays(radius_m, scale_m):
    stays = random_stays(0).with_columns(radius_m=float(radius_m))
    assert destinations_of(stays)["resolved"]["scale_m"].item() == scale_m


@pytest.mark.parametrize("shared", [True, False])
def test_no_stays_give_empty_tables(shared):
    places = places_of(Home=square(0, 0, 50))
    found = destinations_of(STAYS.to_frame(), places, shared_destinations=shared)
    assert found.pop("resolved").height == 1
    assert all(table.is_empty() for table in found.values())


def test_a_stay_of_no_length_has_no_hours():
    found = destinations_of(stays_of([("a", 3, 3, *HOME)]))
    assert found["hours"].is_empty()
    assert found["destinations"].select("total_s", "night_share").rows() == [(0, 0)]


def test_a_place_holds_its_stays_whatever_the_scale_and_the_smallest_wins():
    easts = [-900, 900, 0, 20, 1010, 1030]
    stays = stays_of([("a", n, n + 1, east, 0) for n, east in enumerate(easts)])
    places = places_of(Lab=square(0, 0, 50), Campus=square(0, 0, 1000), Unseen=square(0, 9000, 50))
    found = destinations_of(stays, places, scale_m=200)
    named = found["visits"].join(found["destinations"], "destination", maintain_order="left")
    assert named["name"].to_list() == ["Campus", "Campus", "Lab", "Lab", None, None]
    assert named["place"].to_list() == ["campus", "campus", "lab", "lab", None, None]
    assert named["radius_m"].to_list() == pytest.approx([1800, 1800, 20, 20, 20, 20])
    assert found["levels"].filter(scale_m=2000).select("destinations", "visits").rows() == [(3, 6)]


def test_a_place_is_shared_only_if_several_subjects_come():
    stays = stays_of([("a", 0, 1, *HOME), ("a", 2, 4, *OFFICE), ("b", 2, 4, *OFFICE)])
    places = places_of(Home=square(*HOME, 50), Office=square(*OFFICE, 50))
    found = destinations_of(stays, places, shared_destinations=False)["destinations"]
    assert found.select("name", "subject", "visitors").rows() == [
        ("Office", None, 2),
        ("Home", "a", 1),
    ]


@settings(max_examples=20)
@given(seeds, centres)
def test_naming_a_destination_keeps_its_id_and_its_visits(seed, centre):
    stays = random_stays(seed, centre)
    found = destinations_of(stays)
    top = found["destinations"]["destination"][0]
    own = found["visits"].filter(destination=top)
    others = found["visits"].filter(pl.col("destination") != top)
    shape = outline(own["lon"], own["lat"], others["lon"], others["lat"])
    again = destinations_of(stays, places_of(Den=shape))
    assert again["destinations"].filter(name="Den")["destination"].item() == top
    assert_frame_equal(again["visits"].filter(destination=top), own)


def test_a_place_that_is_no_polygon_is_named_in_the_error():
    with pytest.raises(InputError, match="'Pin' is not a polygon"):
        destinations_of(random_stays(0), places_of(Pin=shapely.Point(0, 0)))


@settings(max_examples=60)
@given(
    st.sampled_from(["Europe/London", "America/St_Johns", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.sampled_from([(3, 9), (3, 30), (4, 5), (10, 4), (10, 26), (11, 2)]),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 900)), min_size=1, max_size=3),
)
def test_hours_equal_a_walk_along_the_local_clock(zone, date, quarters):
    since = datetime(2024, *date, tzinfo=UTC)
    rows = [("a", start / 4, (start + length) / 4, *HOME) for start, length in quarters]
    expected = Counter()
    for start, length in quarters:
        for quarter in range(start, start + length):
            local = (since + timedelta(minutes=15 * quarter)).astimezone(ZoneInfo(zone))
            expected[24 * local.weekday() + local.hour] += 900
    hours = destinations_of(stays_of(rows, since=since), timezone=zone)["hours"]
    assert dict(hours.select("hour_of_week", "duration_s").rows()) == expected


@pytest.mark.parametrize(
    ("date", "expected"), [((3, 31), {144: 1, 146: 1, 147: 1}), ((10, 27), {145: 2, 146: 1})]
)
def test_an_hour_is_skipped_in_spring_and_doubled_in_autumn(date, expected):
    stays = stays_of([("a", 0, 3, *HOME)], since=datetime(2024, *date, tzinfo=UTC))
    hours = destinations_of(stays)["hours"]
    assert dict(hours.select("hour_of_week", pl.col("duration_s") / 3600).rows()) == expected


def test_each_destination_keeps_its_own_local_time():
    tokyo = stays_of([("a", 14, 16, *HOME)], centre=(139.7, 35.7))
    found = destinations_of(pl.concat([stays_of([("b", 14, 15, *HOME)]), tokyo]))
    assert found["destinations"].select("timezone", "night_share").rows() == [
        ("Asia/Tokyo", 1),
        ("Europe/London", 0),
    ]
    assert found["resolved"]["timezone"].item() is None


def test_a_time_zone_is_read_in_any_case_and_an_unknown_one_is_refused():
    found = destinations_of(random_stays(0), timezone=" asia/tokyo")
    assert set(found["destinations"]["timezone"]) == {"Asia/Tokyo"}
    with pytest.raises(ValidationError, match="'Mars' is not a time zone"):
        destinations_of(random_stays(0), timezone="Mars")


def test_a_time_zone_can_be_an_offset():
    hours = destinations_of(stays_of([("a", 0, 1, *HOME)]), timezone="UTC-3:30")["hours"]
    assert hours.select("hour_of_week", "duration_s").rows() == [(164, 1800), (165, 1800)]


def fortnight(subject, *daily, days=range(14)):
    return [
        (subject, 24 * day + start, 24 * day + end, *where)
        for day in days
        for start, end, where in daily
    ]


def roles_of(rows, unseen=0, **params):
    assumed_s = unseen * (pl.col("end") - pl.col("start")).dt.total_seconds()
    found = destinations_of(stays_of(rows).with_columns(assumed_s=assumed_s), **params)
    first = found["visits"].join(stays_of(rows).with_row_index(), ["subject", "start"])
    where = {number: rows[index][3:] for number, index in first["destination", "index"].rows()}
    visitors = found["visitors"].drop_nulls("role").select("subject", "role", "destination")
    return {(subject, role): where[number] for subject, role, number in visitors.rows()}


def test_home_and_work_are_suggested_unless_switched_off():
    rows = fortnight("a", (9, 17, OFFICE), (17.5, 18.5, GYM), (19, 32, HOME))
    assert roles_of(rows) == {("a", "home"): HOME, ("a", "work"): OFFICE}
    assert destinations_of(stays_of(rows))["destinations"]["role"].to_list() == [
        "home",
        "work",
        None,
    ]
    assert roles_of(rows, suggest_roles=False) == {}


def test_a_home_is_found_though_the_logger_is_off_all_night():
    rows = fortnight("a", (7, 7.5, HOME), (9, 17, OFFICE), (21, 21.5, HOME))
    assert roles_of(rows) == {("a", "home"): HOME, ("a", "work"): OFFICE}


def test_an_office_is_not_taken_for_a_home_that_was_never_logged():
    assert roles_of(fortnight("a", (7.5, 18, OFFICE))) == {("a", "work"): OFFICE}
    deadline = fortnight("a", (20, 31, OFFICE), days=range(4))
    assert roles_of(fortnight("a", (9, 18, OFFICE)) + deadline) == {("a", "work"): OFFICE}


def test_a_day_and_night_in_one_place_tells_of_a_home_only_if_it_was_seen():
    rows = fortnight("a", (10, 33, OFFICE))
    assert roles_of(rows) == {("a", "home"): OFFICE}
    assert roles_of(rows, unseen=0.9) == {}
    assert roles_of(fortnight("a", (19, 32, HOME)), unseen=0.9) == {("a", "home"): HOME}


def test_a_home_is_not_its_own_rival_when_it_falls_into_two_destinations():
    rows = fortnight("a", (19, 32, HOME), days=range(8))
    rows += fortnight("a", (19, 42, (250, 0)), days=range(8, 14))
    assert roles_of(rows) == {("a", "home"): HOME}


def test_nothing_is_suggested_from_two_days_or_between_two_beds():
    assert roles_of(fortnight("a", (9, 17, OFFICE), (19, 32, HOME), days=range(2))) == {}
    rows = fortnight("a", (19, 32, HOME), days=range(8))
    assert roles_of(rows + fortnight("a", (19, 32, GYM), days=range(8, 14))) == {}


def test_one_persons_home_can_be_anothers_work():
    rows = fortnight("a", (19, 32, HOME)) + fortnight("b", (9, 17, HOME))
    assert roles_of(rows) == {("a", "home"): HOME, ("b", "work"): HOME}
    assert destinations_of(stays_of(rows))["destinations"]["role"].item() is None
