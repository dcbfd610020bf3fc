"""What the Driving page asks of the server."""

import json

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.driving.limits import speed_limits
from apps.projects.files import names_under
from lachesis.simulate.drives import Phone, simulate_drive

DRIVE = simulate_drive("Ada", route=2_000, phone=Phone(rate_hz=10), events=["brake"])


def import_roads(member, **answers):
    line = {"type": "LineString", "coordinates": DRIVE.fixes.select("lon", "lat").rows()}
    road = {"type": "Feature", "properties": {"posted": 10}, "geometry": line}
    content = json.dumps({"type": "FeatureCollection", "features": [road]}).encode()
    file = SimpleUploadedFile("roads.geojson", content)
    return member.finish(
        member.post("speed-limits/", {"file": file, **answers}, format="multipart")
    )


def test_roads_are_imported_or_say_what_they_lack_and_can_be_removed(owner, project):
    asking = import_roads(owner)
    assert asking["error"].startswith("limit_column: Which attribute of roads.geojson")
    layer = import_roads(owner, limit_column="posted", limit_unit="mph")
    assert (layer["roads"], layer["with_limit"]) == (1, 1)
    assert speed_limits(project)["limit_mps"].to_list() == [pytest.approx(4.4704)]
    revision = project.revision
    for job in (asking, layer):
        assert owner.delete(job["url"]).status_code == 204
    project.refresh_from_db()
    assert project.revision == revision + 1
    assert speed_limits(project).is_empty() and not list(names_under(str(project.pk)))


def test_an_uploaded_recording_gives_events_speeding_and_signals(owner, project):
    held = DRIVE.sensors.join_asof(
        DRIVE.fixes.select("time", "lon", "lat", speed="speed_mps"), on="time"
    )
    owner.upload(held.drop("speed_mps").write_csv().encode())
    import_roads(owner, limit_column="posted", limit_unit="kmh")
    run = owner.run("driving")
    (drive,) = owner.rows(run["outputs"]["drive_profiles"])
    assert (drive["basis"], drive["brakes"]) == ("sensors", 1)
    assert drive["speeding_s"] > drive["duration_s"] / 2

    start, end = DRIVE.events.select(pl.col("start", "end").dt.epoch("ms")).row(0)
    query = {"run": run["id"], "subject": owner.subjects()["Ada"]["id"], "start": start, "end": end}
    signals = owner.get(f"/projects/{project.pk}/driving/signals/", query).json()
    assert min(signals["motion"]["longitudinal"]) < -3.5
    for rows in signals.values():
        assert start <= rows["time"][0] < rows["time"][-1] <= end
