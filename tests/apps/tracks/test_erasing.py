"""A subject that is deleted leaves nothing of itself in the database or among the files."""

import polars as pl
from django.db import connection

from apps.live.models import Fix
from apps.projects.files import names_under
from tests.io.sensors.recordings import recording
from tests.samples import as_csv, commute

NAME = "Zenobia"


def tables_holding(*words):
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            search = f'SELECT 1 FROM "{table}" AS whole WHERE whole::text ~ %s LIMIT 1'
            cursor.execute(search, ["|".join(words)])
            found.update(table for _ in cursor)
    return found


def test_nothing_is_left_of_a_deleted_subject(owner, project):
    owner.upload(as_csv(commute(NAME, days=1)), f"{NAME} in March.csv")
    owner.upload(recording().with_columns(user=pl.lit(NAME)).write_csv().encode(), "phone.csv")
    subject, time = owner.subjects()[NAME]["id"], "2024-03-04T06:00Z"
    during = {"subject": subject, "start": time, "end": "2024-03-04T06:10Z"}
    owner.post("labels/", during | {"kind": "mode", "value": "bus"})
    removed = owner.post("labels/", during | {"kind": "event", "value": "brake"}).json()
    owner.delete(f"labels/{removed['id']}/")
    owner.post("checks/", {"subject": subject, "time": time, "value": "kill"})
    owner.post("marks/", during | {"verdict": "keep"})
    owner.run("stays")
    episode = dict.fromkeys(["time", "start", "end"], time) | {"lon": 11, "lat": 46}
    project.alerts.create(subject_id=subject, live=True, **episode)
    owner.post("live/", {"fixes": [{"subject": NAME, "time": time, "lon": 11, "lat": 46}]})
    assert Fix.objects.exists()
    assert list(names_under(f"{project.pk}/samples"))
    held = tables_holding(subject, NAME)
    assert {"alerts_alert", "live_feed", "pois_check", "pois_change", "tracks_mark"} < held

    assert owner.delete(f"subjects/{subject}/").status_code == 204
    assert not Fix.objects.exists()
    assert list(names_under(str(project.pk))) == []
    assert tables_holding(NAME) == set()
    assert tables_holding(subject) == {"runs_run"}  # which has expired


def test_others_labels_keep_their_history(owner):
    owner.upload(as_csv(pl.concat(commute(name, days=1) for name in (NAME, "b"))))
    ids = [owner.subjects()[name]["id"] for name in (NAME, "b")]
    ride = {
        "kind": "mode",
        "value": "bus",
        "start": "2024-03-04T06:00Z",
        "end": "2024-03-04T07:00Z",
    }
    both = owner.post("labels/bulk/", {"labels": [ride | {"subject": each} for each in ids]}).json()
    owner.delete(f"subjects/{ids[0]}/")
    assert len(owner.rows("labels/")) == 1
    assert owner.post(f"changes/{both['change']}/undo/").status_code == 200
    assert owner.rows("labels/") == []


def test_a_file_that_comes_again_names_its_subject_as_before(owner):
    unnamed = as_csv(commute(days=1).drop("subject"))
    first = owner.upload(unnamed, f"{NAME}.csv")
    owner.delete(f"subjects/{owner.subjects()[NAME]['id']}/")
    assert tables_holding(NAME) == set()
    assert owner.get(first["url"]).json()["report"]["rows"] == first["report"]["rows"]
    assert owner.get(f"/projects/{owner.project.pk}/uploads/{first['id']}/").status_code == 200

    owner.upload(unnamed, f"{NAME}.csv")
    assert list(owner.subjects()) == [NAME]
