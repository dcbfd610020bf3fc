from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from opening_hours import OpeningHours
from polars.testing import assert_frame_equal

from lachesis.activities import learning, sun
from lachesis.analyses.models import Model
from lachesis.errors import InputError
from tests.activities.scenes import analyze, at, checks, hour, poi, pois, track

# Stops at hours 0-5, 7-12, 14-19 and, back at the first spot, 21-26.
ROUND = track("a", (0, 6), (2000, 1), (4000, 6), (6000, 1), (8000, 6), (4500, 1), (0, 6))
LAYER = pois(
    poi("borehole", at(60), name="Afsaal"),
    poi("thicket", at(-70)),
    poi("meadow", at(4050)),
    poi("meadow", at(4080)),
)


def test_with_nothing_entered_every_stop_says_what_is_needed():
    found = analyze(ROUND)["activities"]
    assert found["activity", "source", "share"].rows() == [("unknown", "none", None)] * 4
    assert found["reason"].str.contains("Add points of interest").all()
    assert list(found["episode"]) == [1, 2, 3, 1]


def test_pois_give_activities_with_reasons():
    result = analyze(ROUND, pois=LAYER)
    assert result["activities"]["activity", "alternatives", "reason"].rows()[:3] == [
        ("drinking", "resting", "60 m from Afsaal (borehole)."),
        ("feeding", None, "50 m from meadow, the nearest of 2 POIs for feeding."),
        ("unknown", None, "No POI is within 110 m."),
    ]
    assert_frame_equal(result["activities"][:, :5], result["stays"][:, :5])
    assert list(result["evidence"].filter(start=hour(0))["poi"]) == ["0", "1"]


def test_an_ignored_category_counts_for_nothing():
    ignored = pl.DataFrame({"category": ["borehole"], "activity": ["ignore"]})
    found = analyze(ROUND, pois=LAYER, categories=ignored)["activities"]
    assert found["activity", "share"].row(0) == ("resting", 1)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([("a", 8.5, None, "X")], "drinking x unknown drinking"),
        ([("a", 9, 10, "x")], "drinking x unknown drinking"),
        ([("a", 4, 18, "x")], "drinking x x drinking"),
        ([("a", 2, None, "x")], "x feeding unknown x"),
        ([("a", 0, 5, "x")], "x feeding unknown drinking"),
        ([("a", 2, None, "x"), ("a", 22, None, "y")], "x feeding unknown y"),
        ([("a", 0, 99, "x"), ("a", 8, None, "y")], "x y x x"),
        ([("a", 7, 12, "x"), ("a", 8, None, "y")], "drinking x unknown drinking"),
        ([("a", 7, 12, "unknown")], "drinking unknown unknown drinking"),
    ],
)
def test_a_persons_label_wins(given, expected):
    found = analyze(ROUND, pois=LAYER, checks=checks(*given))["activities"]
    assert " ".join(found["activity"]) == expected


def test_checks_that_apply_to_nothing_are_listed():
    given = checks(("a", 6, None, "x"), ("b", 8, None, "x"), ("a", 7, 12, "y"), ("a", 9, None, "z"))
    result = analyze(ROUND, checks=given)
    assert [reason[:18] for reason in result["unmatched_checks"]["reason"]] == [
        "The subject was no",
        "There are no stops",
        "Another check of t",
    ]
    assert "So far: 1 of y." in result["activity_model"]["note"].item()


def test_two_checks_at_two_spots_of_one_stop_both_win():
    fixes = track("a", (0, 5), (120, 5), (3000, 1))
    assert len(analyze(fixes, checks=checks(("a", 1, None, "kill")))["activities"]) == 1
    found = analyze(fixes, checks=checks(("a", 4.5, None, "kill"), ("a", 6, None, "bed")))
    assert found["activities"]["start", "end", "activity", "stop_start"].rows() == [
        (hour(0), hour(5) - timedelta(seconds=1), "kill", hour(0)),
        (hour(5), hour(9), "bed", hour(0)),
    ]
    assert found["budgets"]["duration_s"].sum() == pytest.approx(9 * 3_600, abs=1.1)
    assert found["unmatched_checks"].is_empty()


def test_overlapping_checks_each_keep_the_spot_where_they_begin_and_end():
    fixes = track("a", (0, 4), (900, 4), (0, 6), (900, 4), (0, 6))
    found = analyze(fixes, checks=checks(("a", 0, 23, "kill"), ("a", 4, 17, "bed")))
    assert " ".join(found["activities"]["activity"]) == "kill bed kill bed kill"


def test_budgets_and_sequences():
    result = analyze(ROUND, checks=checks(("a", 0, 13, "x")))
    assert result["sequences"]["step", "activity", "stops", "duration_s"].rows() == [
        (1, "x", 2, 36_000),
        (2, "unknown", 2, 36_000),
    ]
    budgets = result["budgets"]
    assert set(budgets["season"]) == {"winter"}
    assert budgets["duration_s"].sum() == pytest.approx(72_000)
    night_s = budgets.filter(activity="x", light="night")["duration_s"].item()
    assert night_s == pytest.approx(4.55 * 3600, abs=180)


@pytest.mark.parametrize("where", [(31.5, -25), (11, 46), (-150, 61), (178.4, -18)])
@pytest.mark.parametrize("days", [0, 100, 200])
def test_sunrise_agrees_with_another_library(where, days):
    rule = OpeningHours("sunrise-sunset", coords=where[::-1])
    turns_s = rule.next_change(hour(24 * days).astimezone(ZoneInfo("UTC"))).timestamp() + np.array(
        [-240, 240]
    )
    before, after = sun.is_dark(turns_s, *(np.full(2, float(each)) for each in where))
    assert before != after


def test_the_polar_summer_has_no_night():
    budgets = analyze(track("a", (0, 50), origin=(15, 79)))["budgets"]
    assert budgets["season", "light", "duration_s"].rows() == [("summer", "day", 49 * 3600)]


def hunter(name, seed):
    """Kills are left and come back to, and beds are not. Both hold it for as long."""
    random = np.random.default_rng(seed)
    spots, found = [], []
    for number in range(12):
        east, hours, is_kill = 4000 * number, int(random.integers(4, 9)), number % 3 == 0
        found.append((name, sum(n for _, n in spots), None, "kill" if is_kill else "bed"))
        away = [(east, hours), (east + 900, 1), (east, hours)]
        spots += [*(away if is_kill else [(east, 2 * hours)]), (east + 2000, 1)]
    return track(name, *spots), checks(*found)


HUNTERS = [hunter(name, seed) for seed, name in enumerate("abcde")]
FIXES, FOUND = (pl.concat(each) for each in zip(*HUNTERS, strict=True))


@pytest.fixture(scope="module")
def learned():
    return analyze(FIXES, checks=FOUND.filter(pl.col("subject") != "e"))


def test_it_learns_for_an_animal_with_no_checks(learned):
    own = learned["activities"].filter(subject="e")
    assert set(own["source"]) == {"model"}
    assert own["activity"].to_list() == ["kill", "kill", "bed", "bed"] * 4
    assert list(learned["activity_training"]["subject"]) == list("abcd")
    f1 = dict(learned["activity_scorecard"].filter(label="kill")["method", "f1"].rows())
    assert f1["learned"] > 0.9 > f1["duration alone"]


def test_names_and_order_change_nothing(learned):
    renamed = pl.col("subject").replace(dict(zip("abcde", "zyxwv", strict=True)))
    given = FOUND.filter(pl.col("subject") != "e").with_columns(renamed).reverse()
    result = analyze(FIXES.with_columns(renamed), checks=given)
    for name in ("activities", "budgets", "activity_training"):
        assert_frame_equal(result[name], learned[name].with_columns(renamed), check_row_order=False)
    assert_frame_equal(result["activity_scorecard"], learned["activity_scorecard"])


def test_pois_keep_the_activities_that_checks_have_not_tested():
    water = pois(poi("river", at(4050)))
    result = analyze(FIXES, pois=water, checks=FOUND.filter(pl.col("subject") != "e"))
    assert list(result["activities"].filter(subject="e")["activity"][1:4]) == [
        "kill",
        "drinking",
        "bed",
    ]


def test_it_learns_from_poi_scores():
    fixes = pl.concat(track(name, *((3000 * n, 5) for n in range(12))) for name in "abc")
    marked = [1, 2, 5, 7, 8, 11]
    given = [(who, 5 * n, None, "x" if n in marked else "y") for who in "ab" for n in range(12)]
    layer = pois(*(poi("mound", at(3000 * n)) for n in marked))
    own = analyze(fixes, pois=layer, checks=checks(*given))["activities"].filter(subject="c")
    assert list((own["activity"] == "x").arg_true()) == marked


def test_one_animal_is_tested_on_stretches_of_its_time():
    given = checks(*(("a", 5 * n, None, "xy"[n % 2]) for n in range(12)))
    result = analyze(track("a", *((3000 * n, 5) for n in range(14))), checks=given)
    assert "stretches of time" in result["activity_model"]["note"].item()


def test_a_stored_model_applies_only_to_the_features_it_knows(learned):
    model = Model.from_tables("activity", learned)
    episode = {"episode_s": 43e3, "night_s": 2e4, "nights": 1, "returns": 1, "arrival_hour": 3.0}
    episodes = pl.DataFrame([episode | {"came_from_m": 4000.0, "rival_s": 0.0}])
    assert learning.apply(model, episodes)["activity"][0] == "kill"
    with pytest.raises(InputError, match="other features"):
        learning.apply(Model(**vars(model) | {"features_version": 0}), episodes)
