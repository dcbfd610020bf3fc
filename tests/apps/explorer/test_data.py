import json
from io import BytesIO

import polars as pl
import pytest
from PIL import Image

from apps.explorer.panels.comparing import count_unshared
from tests.apps.pois.entering import point
from tests.samples import START, WORK, as_csv, commute

HOUR = 3_600_000
MIDNIGHT = int(START.timestamp() * 1_000)
FIRST_DAY = {"start": MIDNIGHT, "end": MIDNIGHT + 24 * HOUR}


@pytest.fixture
def ids(owner):
    """Two commuters, far apart. The second starts a day later."""
    owner.upload(as_csv(commute("a"), commute("b", first_day=1, north=10)))
    owner.refresh()
    return {name: each["id"] for name, each in owner.subjects().items()}


def test_tiles_and_layers_obey_the_choice(ids, fetch):
    def lit_pixels(**choice):
        response = fetch("tiles/0/0/0.png", **choice)
        assert "no-store" in response["Cache-Control"]
        return sum(map(bool, Image.open(BytesIO(response.content)).tobytes()))

    assert [lit_pixels(), lit_pixels(subject=ids["b"]), lit_pixels(**FIRST_DAY)] == [2, 1, 1]
    assert lit_pixels(subject=ids["b"], **FIRST_DAY) == 0
    for name, of_both in [("destinations", 4), ("flows", 4), ("paths", 4)]:
        assert fetch(f"layers/{name}/")["chosen"] == of_both
        assert fetch(f"layers/{name}/", subject=ids["a"])["chosen"] == of_both / 2
        assert fetch(f"layers/{name}/", **FIRST_DAY)["chosen"] == of_both / 2
    assert fetch("layers/levels/", scale_m=100_000)["chosen"] == 2
    assert fetch("layers/levels/", scale_m=100_000, subject=ids["a"])["chosen"] == 1


def test_a_lane_shows_silence_stops_and_moves(ids, fetch):
    lane = fetch(
        "lanes/", subject=ids["a"], start=MIDNIGHT + 5 * HOUR, end=MIDNIGHT + 9 * HOUR, bins=24
    )
    assert lane[ids["a"]] == " " * 6 + "9" * 12 + "00" + "9" * 4
    moment = {"subject": ids["a"], "start": MIDNIGHT + 8 * HOUR + 600_000}
    assert fetch("moment/", **moment, end=moment["start"] + 1)["pick"].startswith("trips:")


def test_a_table_sorts_by_name_and_turns_to_a_row(owner, fetch):
    owner.upload(as_csv(*(commute(f"s{number:02}", days=1) for number in range(20))))
    owner.refresh()
    page = fetch("tables/stays/", sort="-subject", offset=50)
    assert (page["total"], page["rows"]["subject"][-1]) == (60, owner.subjects()["s00"]["id"])
    assert fetch("tables/stays/", sort="-subject", key=page["rows"]["_key"][3])["offset"] == 50


def test_destinations_are_new_or_grown_with_the_latest_fixes(ids, owner, fetch):
    assert fetch("")["run"]["changes"] == {}
    owner.upload(as_csv(commute("a", first_day=5), commute("c", north=20)))
    owner.refresh()
    rows = fetch("tables/destinations/", sort="lat")["rows"]
    assert rows["change"] == ["grown", "grown", None, None, "new", "new"]

    merged = rows["destination"][2:4]
    owner.post("places/", {"name": "Town", "run": fetch("")["latest"], "destinations": merged})
    owner.refresh()
    assert fetch("tables/destinations/", sort="lat")["rows"]["change"][2] is None
    owner.run("trips", min_duration_s=7_200)
    assert fetch("")["run"]["changes"] == {}


def test_roles_are_those_of_the_chosen_subjects(owner, fetch):
    owner.upload(as_csv(commute("a", days=4), commute("b", days=1)))
    owner.refresh()
    a, b = (owner.subjects()[name]["id"] for name in "ab")
    assert "a\N{RIGHT SINGLE QUOTATION MARK}s work?" in fetch("")["run"]["names"].values()
    assert "work" in fetch("layers/destinations/", subject=a)["marks"]["role"]
    assert fetch("tables/destinations/", subject=b)["rows"]["role"] == [None, None]
    heaviest = [fetch("layers/destinations/", subject=each)["heaviest"] for each in (a, b)]
    assert heaviest[0] > heaviest[1]


def test_flows_are_summed_at_a_larger_scale(owner, fetch):
    owner.upload(as_csv(commute("a"), commute("b", north=0.004)))
    owner.refresh()
    assert fetch("layers/flows/")["marks"]["weight"] == [2] * 4
    assert fetch("layers/flows/", scale_m=1_000)["marks"]["weight"] == [4] * 2
    assert fetch("layers/flows/", scale_m=100_000)["chosen"] == 0


def test_lanes_and_budgets_of_activities_obey_the_choice(ids, owner, fetch):
    owner.post("pois/", {"category": "pan", "geometry": point(*WORK)})
    owner.refresh()
    assert fetch("")["run"]["activities"] == ["drinking", "unknown"]
    hours = {"start": MIDNIGHT + 7 * HOUR, "end": MIDNIGHT + 10 * HOUR, "bins": 3}
    lane = fetch("lanes/activities/", subject=ids["a"], **hours)[ids["a"]]
    assert (lane["drinking"]["bin"], lane["drinking"]["share"][-1]) == ([1, 2], 1)
    summary = fetch("budgets/", **FIRST_DAY)
    assert set(summary["by_subject"]["group"]) == {ids["a"]}
    assert summary["steps"]["activity"] == ["unknown", "drinking", "unknown"]
    assert fetch("budgets/", subject=ids["b"], **FIRST_DAY)["subjects"] == 0

    by_season = {"column": "activity", "by": "season", "colour": "drinking#123456"}
    chart = owner.get(f"runs/{fetch('')['latest']}/outputs/activities/chart/", by_season).content
    assert b">spring<" in chart
    assert b"#123456" in chart

    at_work = f"{ids['a']}_{(MIDNIGHT + 9 * HOUR) * 1_000}"
    assert fetch("tables/activities/row/", key=at_work)["row"]["activity"] == ["drinking"]
    assert fetch("tables/activities/row/", key="nonsense")["row"] is None


def test_a_named_place_whose_stays_are_gone_is_listed(ids, owner, fetch):
    home = fetch("tables/destinations/")["rows"]["destination"][0]
    owner.post("places/", {"name": "Home", "run": fetch("")["latest"], "destinations": [home]})
    assert fetch("")["unmatched_places"] == []
    owner.run("destinations", min_duration_s=10**6)
    assert [place["name"] for place in fetch("")["unmatched_places"]] == ["Home"]
    assert fetch("layers/destinations/")["chosen"] == fetch("tables/stays/")["total"] == 0


@pytest.mark.parametrize(("analysis", "output"), [("stays", "stays"), ("northmost", "northmost")])
def test_a_preview_is_what_a_run_gives(ids, owner, fetch, analysis, output):
    params = {"stays": {"min_duration_s": 4 * 3_600}, "northmost": {"how_many": 3}}[analysis]
    preview = fetch(f"previews/{analysis}/", subject=ids["a"], params=json.dumps(params))
    layer = fetch(f"layers/{output}/", subject=ids["a"], run=owner.run(analysis, **params)["id"])
    assert preview["rows"] > 0
    assert preview["layer"]["marks"] == layer["marks"]


def test_a_sweep_shows_where_stops_become_too_short(ids, fetch):
    points = fetch("previews/stays/min_duration_s/", subject=ids["a"])["points"]
    stops = {point["value"] / 3_600: point["rows"] for point in points}
    assert (stops[1], stops[4], stops[48]) == (5, 1, 0)


def test_a_comparison_lists_what_differs(ids, owner, fetch):
    first = fetch("")["latest"]
    owner.run("trips", min_duration_s=4 * 3_600)
    found = fetch("comparison/", versus=first)
    assert [(row["title"], row["values"]) for row in found["settings"]] == [
        ("Shortest stop", ["4 h", "10 min"])
    ]
    figures = {row["title"]: row["values"] for row in found["figures"]}
    assert (figures["Stops"], figures["Stops that the other run lacks"]) == ([2, 10], [0, 8])


def test_stops_are_shared_only_within_a_subject():
    ours = pl.DataFrame({"subject": list("aab"), "start": [0, 10, 0], "end": [5, 15, 5]})
    assert (
        count_unshared(
            ours, ours.head(1).with_columns(start=pl.lit(4, pl.Int64), end=pl.lit(9, pl.Int64))
        )
        == 2
    )


def test_another_project_is_out_of_reach(ids, outsider, fetch):
    outsider.upload(as_csv(commute("theirs")))
    run, subject = outsider.refresh()["id"], outsider.subjects()["theirs"]["id"]
    fetch("layers/stays/", 404, run=run)
    fetch("comparison/", 404, versus=run)
    fetch("previews/stays/", 404, subject=subject)
    assert fetch("tracks/", subject=subject) == {}
    assert fetch("", run=run)["run"]["id"] != run


def test_bad_requests_are_refused(ids, fetch):
    fetch("tiles/1/2/0.png", 404)
    fetch("tiles/0/0/0.png", 400, by="time", low="nan")
    fetch("layers/visitors/", 404)
    fetch("activity/", 400, start=5, end=5, bins=10)
    fetch("previews/trips/", 400, subject=ids["a"])
    fetch("previews/stays/", 400, subject=ids["a"], params="[]")
    refusal = fetch("previews/stays/", 400, subject=ids["a"], params='{"roaming_m": -1}')
    assert list(refusal["fields"]) == ["stays.roaming_m"]
