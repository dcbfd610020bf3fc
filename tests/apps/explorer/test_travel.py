"""Modes, roles, sensors and large outputs, as the workspace's page asks for them."""

from pathlib import Path

import pytest

from apps.explorer.tasks import prepare_workspace
from tests.io.sensors.recordings import recording
from tests.samples import HOME, START, as_csv, commute

MIDNIGHT, HOUR = int(START.timestamp() * 1_000), 3_600_000
DAY = {"start": MIDNIGHT, "end": MIDNIGHT + 24 * HOUR}


def run_beside_the_map(member, analysis):
    return member.finish(member.post("runs/", {"analysis": analysis, "also": ["trips", "quality"]}))


@pytest.fixture
def ann(owner):
    """Her id. She drove to work and back on her first day, and took the train on the others."""
    owner.upload(as_csv(commute("Ann", days=4)))
    ann = owner.subjects()["Ann"]["id"]
    legs = owner.rows(owner.run("modes")["outputs"]["legs"])
    labels = [
        {"subject": ann, "kind": "mode", "start": leg["start"], "end": leg["end"]}
        | {"value": "car" if leg["start"] < "2024-03-05" else "train"}
        for leg in legs
    ]
    assert owner.post("labels/bulk/", {"labels": labels}).json()["count"] == 8
    run_beside_the_map(owner, "driver")
    return ann


def test_legs_and_roles_reach_the_map_the_timeline_and_the_details(ann, owner, fetch):
    assert fetch("")["run"]["travel"] == {"legs": ["car", "train"], "roles": ["driver"]}
    assert fetch("layers/legs/", **DAY)["marks"]["label"] == ["car", "car"]
    lane = fetch("lanes/roles/", bins=48, **DAY)[ann]["driver"]
    assert lane["bin"] == [16, 20, 21]  # 08:00 to 08:20, and 10:20 to 10:40
    split = fetch("tables/legs/charts/")["split"]["overall"]
    assert dict(zip(split["mode"], split["legs"], strict=True)) == {"car": 2, "train": 6}

    # The hour holds more of a stop than of the trip.
    hour = {"start": MIDNIGHT + 8 * HOUR, "end": MIDNIGHT + 9 * HOUR}
    assert fetch("moment/", **hour)["pick"].startswith("stays:")
    name, key = fetch("moment/", moves="roles", **hour)["pick"].split(":")
    related = fetch(f"tables/{name}/row/", key=key)["related"]
    assert related["loop"]["role"] == ["driver", "driver"]
    assert set(related["loop_vertices"]["mark"]) == {0, 1}

    [leg] = related["legs"]["_key"]
    label = fetch("tables/legs/row/", key=leg)["related"]["label"]
    assert owner.get(f"labels/{label}/").json()["start"] == "2024-03-04T08:00:00Z"


def test_a_subject_with_sensors_alone_has_a_timeline(owner, fetch):
    owner.upload(recording().drop("lon", "lat", "speed").write_csv().encode(), "phone.csv")
    assert run_beside_the_map(owner, "driving")["state"] == "done"
    prepare_workspace(str(owner.project.pk))
    [subject] = fetch("")["subjects"]["id"]
    survey = fetch("extent/")
    start, end = survey["whole"]
    assert survey["extent"] is None
    assert start < end
    paths = ["tracks/", "layers/legs/", "layers/events/", "activity/", "lanes/", "lanes/legs/"]
    for path in (
        *paths,
        "frames/",
        "tables/legs/charts/",
        "tables/motion/charts/",
        "previews/stays/",
    ):
        fetch(path, subject=subject, start=start, end=end, bins=10)


def test_a_bulky_output_is_read_only_when_asked_for(owner, project, fetch, settings, monkeypatch):
    monkeypatch.setattr("apps.explorer.caching.tables.BULKY_ROWS", 3)
    owner.upload(as_csv(commute()))
    run_beside_the_map(owner, "modes")
    prepare_workspace(str(project.pk))
    outputs = fetch("")["run"]["outputs"]
    assert (outputs["legs"]["rows"], outputs["trips"]["rows"]) == (None, 4)
    monkeypatch.setattr("apps.explorer.caching.tables.BULKY_BYTES", 0)
    run_beside_the_map(owner, "routine")
    assert fetch("")["run"]["outputs"]["whereabouts"]["rows"] is None
    assert not list(Path(settings.CACHE_ROOT, str(project.pk)).rglob("*.whereabouts.ipc"))
    assert fetch("tables/whereabouts/")["total"] == fetch("tables/whereabouts/rows/")["total"]


def test_a_page_gets_whole_rows_with_their_paths(owner, fetch):
    owner.upload(as_csv(commute()))
    owner.refresh()
    trips = fetch("tables/trips/rows/", limit=1, **DAY)
    [path] = trips["rows"]["geometry"]
    assert (trips["total"], trips["rows"]["start"]) == (2, [MIDNIGHT + 8 * HOUR])
    assert path[0] == pytest.approx(HOME, abs=1e-3)


def test_a_run_from_another_page_shares_the_maps_stops_and_leaves_it_whole(owner, fetch):
    owner.upload(as_csv(commute()))
    asked = {"analysis": "modes", "also": ["trips", "quality", "smot"], "params": {"scale_m": 90}}
    shown = owner.finish(owner.post("runs/", asked))
    standing = fetch("analyses/routine/")
    assert (standing["latest"], standing["current"]) == (None, False)
    assert standing["carried"] == {"stays": "smot", "destinations.scale_m": 90}

    own = owner.run("routine", **standing["carried"])
    assert fetch("analyses/routine/")["current"]
    overview = fetch("")
    assert (overview["run"]["id"], overview["overtaken"]) == (shown["id"], own["id"])
    assert {"legs", "weeks", "trips"} <= set(owner.refresh()["outputs"])


def test_a_setting_that_two_steps_share_is_offered_once_for_both(fetch):
    keys = [control["key"] for control in fetch("analyses/driving-profile/")["controls"]]
    assert [key for key in keys if key.endswith("min_rest_s")] == ["min_rest_s"]
    assert "event-rules.braking_mps2" in keys


def test_a_study_that_the_map_does_not_repeat_can_still_be_shown(owner, fetch):
    owner.upload(as_csv(commute(days=1)))
    study = owner.run("look-ahead")
    owner.refresh()
    overview = fetch("")
    [entry] = (each for each in overview["analyses"] if each["name"] == "look-ahead")
    assert "predictions" not in overview["run"]["outputs"]
    assert (entry["latest"], entry["page"]["title"]) == (study["id"], "Look-ahead")
    assert fetch("", run=study["id"])["run"]["outputs"]["predictions"]["rows"] > 0
    [key, *_] = fetch("tables/predictions/", run=study["id"])["rows"]["_key"]
    assert fetch("tables/predictions/row/", run=study["id"], key=key)["row"]["_placed"] == [True]


def test_only_what_nothing_else_needs_can_be_switched_off(owner, fetch):
    owner.upload(as_csv(commute()))
    owner.finish(owner.post("runs/", {"analysis": "modes", "also": ["trips", "quality", "smot"]}))
    assert fetch("")["run"]["optional"] == ["modes"]
