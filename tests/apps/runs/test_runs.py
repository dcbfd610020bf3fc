import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from polars.testing import assert_frame_equal

import lachesis
from apps.places.models import Stay
from apps.runs.models import Part, Run
from apps.runs.results import read_output, subject_names, with_names
from lachesis.analyses import registry
from lachesis.analyses.declaration import Kind
from lachesis.io.export import FORMATS, formats_for
from tests.samples import HOME, as_csv, commute

TWO = [commute("a", days=4), commute("b", days=3, north=0.3)]


@pytest.mark.parametrize("name", [each.name for each in registry.offered()])
def test_the_server_gives_what_a_notebook_gives(owner, project, name):
    fixes = pl.concat([*TWO, commute("lone").head(1)])
    fixes[50, "lat"] = 47.0
    owner.upload(as_csv(fixes))
    job = owner.run(name)
    assert job["state"] == "done", job["error"]
    run, expected = Run.objects.get(), lachesis.analyze(name, fixes)
    assert job["outputs"]
    for output, url in job["outputs"].items():
        stored = with_names(read_output(run, output), subject_names(project))
        assert_frame_equal(stored, expected[output], check_row_order=False)
        assert len(owner.rows(url)) == owner.table(url).height == stored.height


def test_stays_are_postgis_rows(owner):
    owner.upload(as_csv(commute(days=1)))
    owner.run("stays")
    first, *others = Stay.objects.order_by("start")
    assert len(others) == 2
    assert first.geometry.coords == pytest.approx(HOME, abs=1e-4)
    assert (first.subject.name, first.duration_s) == ("a", 7_200)


def test_a_run_asked_for_straight_after_an_upload_sees_it(owner):
    owner.send(as_csv(commute().gather_every(30)))
    run = owner.run("destinations")
    assert [step["analysis"] for step in run["steps"]] == ["cleaning", "smot", "destinations"]
    assert run["state"] == "done"


def test_only_what_changed_is_computed(owner):
    def made_by(work):
        before = set(Part.objects.values_list("pk", flat=True))
        work()
        return set(Part.objects.exclude(pk__in=before).values_list("analysis", "subject__name"))

    owner.upload(as_csv(*TWO))
    owner.run("destinations")
    assert made_by(lambda: owner.run("destinations")) == set()
    assert made_by(lambda: owner.run("destinations", scale_m=5_000)) == {("destinations", None)}
    assert made_by(lambda: owner.run("stays", roaming_m=50)) == {("stays", "a"), ("stays", "b")}
    owner.upload(as_csv(commute("b", first_day=5, north=0.3)))
    assert made_by(lambda: owner.run("destinations")) == {
        ("cleaning", "b"),
        ("stays", "b"),
        ("destinations", None),
    }


def test_results_do_not_depend_on_how_fixes_were_uploaded(owner, outsider):
    fixes = pl.concat(TWO)
    owner.upload(as_csv(fixes))
    for piece in (fixes[900:], fixes[:1_000].reverse()):
        outsider.upload(as_csv(piece))
        outsider.refresh()
    at_once, in_pieces = owner.refresh()["outputs"], outsider.refresh()["outputs"]
    for name, url in at_once.items():
        assert_frame_equal(owner.table(url), outsider.table(in_pieces[name]))


def test_refresh_keeps_the_settings_and_replaces_its_own_runs(owner):
    owner.upload(as_csv(commute()))
    asked = owner.run("stays", roaming_m=77)
    for day in range(2, 6):
        owner.upload(as_csv(commute(days=1, first_day=day)))
        latest = owner.refresh()
    assert owner.refresh()["id"] == latest["id"]
    assert "77 m" in owner.get(latest["url"] + "methods/").json()["paragraph"]
    assert [run["automatic"] for run in owner.rows("runs/")] == [True, True, False]
    assert owner.rows(asked["outputs"]["stays"])
    assert not Part.objects.filter(runs=None).exists()


def test_defaults_are_recorded_for_each_subject(owner):
    owner.upload(as_csv(commute("dense"), commute("sparse", days=6).gather_every(60)))
    resolved = owner.get(owner.run("stays")["url"] + "methods/").json()["resolved"]["stays"]
    durations = {row["subject"]: row["min_duration_s"] for row in resolved}
    assert durations["sparse"] > durations["dense"]


def test_withdrawing_takes_the_results_too(owner):
    owner.upload(as_csv(TWO[0]))
    withdrawn = owner.upload(as_csv(TWO[1]))
    run = owner.refresh()
    owner.delete(withdrawn["url"])
    assert owner.get(run["url"]).json()["outputs"] == {}
    assert owner.get(run["outputs"]["trips"]).status_code == 404
    assert set(Part.objects.values_list("subject__name", flat=True)) == {"a"}
    assert set(owner.table(owner.refresh()["outputs"]["visits"])["subject"]) == {"a"}


def test_deleting_a_run_frees_its_rows(owner):
    owner.upload(as_csv(commute()))
    assert owner.delete(owner.run("stays")["url"]).status_code == 204
    assert not Stay.objects.exists()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"analysis": "naps"}, "stays"),
        ({"analysis": "stays", "params": {"roaming": 5}}, "roaming_m"),
        ({"analysis": "stays", "params": {"roaming_m": -5}}, "greater than"),
        ({"analysis": "trips", "params": {"stays": "naps"}}, "smot"),
        ({"analysis": "stays", "also": ["smot"]}, "Run one"),
        ({"analysis": "stays", "roaming_m": 5}, "params"),
        ({"analysis": "stays", "params": [5]}, "object"),
    ],
)
def test_a_bad_request_is_refused_at_once(owner, body, said):
    response = owner.post("runs/", body)
    assert response.status_code == 400
    assert said in response.json()["detail"]


def test_outputs_are_paged_filtered_and_exported(owner):
    owner.upload(as_csv(*TWO))
    url = owner.run("stays")["outputs"]["stays"]
    everything = owner.rows(url)
    assert everything[0]["start"] == "2024-03-04T06:00:00Z"
    assert owner.rows(url + "?limit=2&offset=1") == everything[1:3]
    only_b = owner.rows(f"{url}?subject={owner.subjects()['b']['id']}")
    assert only_b == [row for row in everything if row["subject"] == "b"]
    assert owner.get(url, {"format": "gpkg"}).getvalue().startswith(b"SQLite")
    assert owner.get(url, {"format": "movebank"}).status_code == 400


@pytest.mark.parametrize("format", formats_for(Kind.FIXES))
def test_exported_fixes_upload_again_unchanged(owner, outsider, format):
    owner.upload(as_csv(*TWO))
    owner.run("stays")
    file = owner.get("fixes/", {"format": format}).getvalue()
    assert outsider.upload(file, f"again{FORMATS[format].suffix}")["state"] == "done"
    assert_frame_equal(outsider.table("fixes/")[:, :4], pl.concat(TWO))


def test_queries_do_not_grow_with_subjects(owner, outsider):
    def queries(member, subjects):
        with CaptureQueriesContext(connection) as captured:
            member.upload(as_csv(*(commute(f"s{number}", days=1) for number in range(subjects))))
            member.table(member.refresh()["outputs"]["stays"])
            assert member.get(f"/projects/{member.project.pk}/subjects/").status_code == 200
        return len(captured)

    assert queries(owner, 2) == queries(outsider, 30)


def test_a_run_outlives_an_analysis_that_was_taken_off_the_server(owner, monkeypatch):
    owner.upload(as_csv(commute()))
    run = owner.run("northmost", how_many=2)
    monkeypatch.delitem(registry.analyses(), "northmost")
    assert list(owner.get(run["url"]).json()["outputs"]) == ["flags"]
    assert owner.refresh()["state"] == "done"


def test_settings_for_stops_outlast_other_runs_and_reach_new_fixes(owner):
    owner.upload(as_csv(commute(days=1)))
    owner.run("stays", max_gap_s=600)
    owner.run("quality")
    owner.upload(as_csv(commute(days=1, first_day=1)))
    assert owner.table("fixes/")["stop"].max() == 6
    assert owner.refresh()["params"] == {"max_gap_s": 600}


def test_one_subjects_downloads_hold_nobody_elses_places(owner):
    owner.upload(as_csv(*TWO))
    outputs, only_a = owner.refresh()["outputs"], owner.subjects()["a"]["id"]
    for name in ("destinations", "hours", "paths", "flows"):
        assert (
            0
            < owner.table(outputs[name], subject=only_a).height
            < owner.table(outputs[name]).height
        )
    assert owner.table(outputs["destinations"], subject=only_a)["lat"].max() < 46.1
    assert (
        owner.table(outputs["levels"], subject=only_a)["scale_m"].value_counts()["count"].max() == 2
    )


def test_the_last_automatic_run_with_other_settings_is_kept(owner):
    owner.upload(as_csv(commute()))
    first = owner.refresh()
    owner.run("stays", roaming_m=77)
    for day in range(2, 5):
        owner.upload(as_csv(commute(days=1, first_day=day)))
        owner.refresh()
    assert owner.rows(first["outputs"]["trips"])


def test_the_run_from_before_the_latest_fixes_outlasts_edits(owner):
    owner.upload(as_csv(commute()))
    before = owner.refresh()
    owner.upload(as_csv(commute(first_day=2)))
    for zone in ("UTC", "Asia/Tokyo", "Europe/Oslo"):
        owner.patch("", {"timezone": zone})
        owner.refresh()
    assert [run["id"] for run in owner.rows("runs/")][2:] == [before["id"]]


def test_rows_come_in_the_order_of_subjects_present_names(owner):
    owner.upload(as_csv(*(commute(name, days=1) for name in "fedcba")))
    outputs = owner.refresh()["outputs"]

    def order(name):
        return "".join(row["subject"] for row in owner.rows(outputs[name]))

    assert (order("trips"), order("quality")) == ("aabbccddeeff", "abcdef")
    owner.patch(f"subjects/{owner.subjects()['a']['id']}/", {"name": "z"})
    assert (order("trips"), order("quality")) == ("bbccddeeffzz", "bcdefz")


def test_an_analysis_is_kept_current_until_it_is_switched_off(owner):
    owner.upload(as_csv(commute(days=1)))
    owner.run("northmost", how_many=2)
    assert "northmost" in owner.refresh()["outputs"]
    without = owner.finish(owner.post("runs/refresh/", {"without": ["northmost"]}))
    owner.upload(as_csv(commute(days=1, first_day=1)))
    assert "northmost" not in without["outputs"] | owner.refresh()["outputs"]
    assert "always" in owner.post("runs/refresh/", {"without": ["trips"]}).json()["detail"]


def test_a_form_s_parameters_count_and_an_unfinished_run_says_so(owner):
    owner.upload(as_csv(commute(days=1)))
    form = {"analysis": "stays", "params": '{"roaming_m": 77}'}
    started = owner.post("runs/", form, format="multipart")
    assert started.json()["params"] == {"roaming_m": 77}
    assert owner.get(started.json()["url"] + "outputs/stays/").status_code == 409
    mistyped = owner.get(owner.finish(started)["url"] + "outputs/stay/")
    assert "Choose from: flags, stays" in mistyped.json()["detail"]
