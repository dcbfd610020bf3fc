from itertools import combinations

import numpy as np
import polars as pl
import pytest
import shapely

import lachesis
from lachesis.activities.sites import encounters
from tests.activities.scenes import SPHERE, analyze, at, checks, hour, poi, pois, track
from tests.shared_data import real_file

FIXES = pl.concat([track("a", (0, 10), (5000, 4)), track("b", (9000, 7), (0, 6))])


def test_sites_are_ranked_and_say_what_is_known_of_them():
    entered = {"pois": pois(poi("den", at(9020))), "checks": checks(("a", 11, None, "kill"))}
    result = analyze(FIXES, "sites", **entered)
    assert result["sites"][
        "visitors", "encounters", "labelled", "category", "checked", "activity"
    ].rows() == [
        (2, 1, False, None, False, None),
        (1, 0, True, "den", False, None),
        (1, 0, False, None, True, "kill"),
    ]
    shared = result["sites"]["destination"][0]
    assert result["site_users"].filter(destination=shared)["subject", "rank"].rows() == [
        ("a", 1),
        ("b", 2),
    ]
    assert result["encounters"].sort("subject").rows() == [
        (1, subject, shared, hour(7), hour(9), 7200) for subject in "ab"
    ]
    to_visit = analyze(FIXES, "sites", {"unchecked_only": True}, **entered)["sites"]
    assert list(to_visit["rank"]) == [1, 2]


@pytest.mark.parametrize(
    ("size_deg", "confirmed", "labelled"), [(0.001, None, 1), (0.003, None, 0), (0.003, True, 1)]
)
def test_land_cover_leaves_a_site_to_be_reviewed(size_deg, confirmed, labelled):
    forest = pois(poi("forest", shapely.Point(at(0)).buffer(size_deg), confirmed=confirmed))
    assert analyze(FIXES, "sites", pois=forest)["sites"]["labelled"].sum() == labelled


def test_a_road_past_a_site_leaves_it_to_be_reviewed():
    road = pois(poi("tertiary", shapely.LineString([at(-30), at(30)])))
    assert not analyze(FIXES, "sites", pois=road)["sites"]["labelled"].any()


@pytest.mark.parametrize(("days_later", "checked"), [(3, True), (40, False)])
def test_a_site_that_is_used_again_much_later_needs_another_check(days_later, checked):
    visit = track("a", (0, 10), (5000, 4))
    fixes = pl.concat([visit, visit.with_columns(pl.col("time") + pl.duration(days=days_later))])
    sites = analyze(fixes, "sites", checks=checks(("a", 2, None, "no kill")))["sites"]
    assert sites["checked", "activity"].row(0) == (checked, "no kill")


def test_a_labelled_site_beats_a_crowd_of_pois():
    den = poi("den", shapely.Point(at(0)).buffer(0.001), confirmed=True)
    crowd = [poi("water", at(metres)) for metres in (5, 10, 15)]
    first = analyze(FIXES, "activities", pois=pois(den, *crowd))["activities"].row(0, named=True)
    assert (first["source"], first["share"]) == ("person", 1)
    assert "labelled the site" in first["reason"]


def test_waypoints_have_names_that_fit_a_gps_unit(tmp_path):
    import pyogrio

    sites = analyze(FIXES, "sites")["sites"]
    lachesis.export(sites, tmp_path / "sites.gpx")
    waypoints = pyogrio.read_arrow(tmp_path / "sites.gpx", layer="waypoints")[1]
    assert waypoints["name"].to_pylist() == list(sites["name"])
    assert waypoints["desc"][0].as_py() == f"used for 14 h, last {hour(0):%F}"
    assert sites["name"].str.contains(r"^S\d{6}$").all()


def test_encounters_agree_with_brute_force():
    random = np.random.default_rng(3)
    rows = [
        (subject, hour(start), hour(end), 0.0, 0.0, int(random.integers(3)))
        for subject in "abcd"
        for start, end in np.sort(random.choice(60, 20, replace=False)).reshape(-1, 2)
    ]
    expected = [
        (a[0], b[0], max(a[1], b[1]), min(a[2], b[2]))
        for a, b in combinations(rows, 2)
        if a[5] == b[5] and max(a[1], b[1]) < min(a[2], b[2])
    ]
    visits = pl.DataFrame(
        rows, ["subject", "start", "end", "lon", "lat", "destination"], orient="row"
    )
    found = (
        encounters(visits)
        .group_by("encounter")
        .agg(pl.min("subject"), pl.max("subject").alias("other"), pl.first("start", "end"))
    )
    assert sorted(found.drop("encounter").rows()) == sorted(expected)


@pytest.mark.parametrize("detector", ["stays", "smot"])
def test_the_known_stork_nest_is_that_birds_top_site(detector):
    bird, *nest = pl.read_csv(real_file("wildlife/truth/woodstorks_known_nests.csv")).row(0)
    result = lachesis.analyze(
        "sites", real_file("wildlife/truth/woodstorks_fixes.csv.gz"), stays=detector
    )
    top = result["site_users"].filter(subject=bird, rank=1).join(result["sites"], "destination")
    assert SPHERE.inv(*nest, *top["lon", "lat"].row(0))[2] < 50
