import gzip
import zipfile
from datetime import date
from io import BytesIO
from pathlib import Path

import polars as pl
import pytest
from django.conf import settings
from django.db import connection
from polars.testing import assert_frame_equal

from apps.tracks.models import Chunk, Upload
from lachesis.io.limits import MAX_UPLOAD_BYTES
from tests.samples import as_csv, commute

DAY = commute(days=1).height
LOCAL_TIMES = b"animal,time,lon,lat\n%b,2024-07-20 12:00:00,11.1,46.1\n"
GPX = b"""<gpx xmlns="http://www.topografix.com/GPX/1/1" version="1.1"><trk><trkseg>
<trkpt lat="46.1" lon="11.1"><time>2024-07-20T12:00:00Z</time></trkpt></trkseg></trk></gpx>"""


def zipped(members):
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def test_every_row_is_accounted_for(owner):
    content = as_csv(commute("a"), commute("b"), commute("a").head(3))
    content += b"a,2024-03-09T00:00:00Z,0,0\na,2024-03-09T01:00:00Z,,\n"
    report = owner.upload(gzip.compress(content), "tracks.csv.gz")["report"]
    assert (report["rows"], report["new"], report["duplicates"]) == (4 * DAY + 5, 4 * DAY, 3)
    assert report["skipped"] == {"zero_position": 1, "no_position": 1}
    assert {name: each["fixes"] for name, each in owner.subjects().items()} == {
        "a": 2 * DAY,
        "b": 2 * DAY,
    }


def test_fixes_come_back_as_they_went_in(owner):
    fixes = pl.concat([commute("a", days=12), commute("lone").head(1)]).with_columns(
        time=pl.col("time") + pl.duration(microseconds=pl.int_range(pl.len())),
        lon=pl.col("lon") + 1e-13,
        altitude_m=pl.when(pl.int_range(pl.len()) % 3 == 0).then(201.5),
        series=pl.format("seen {}", pl.int_range(pl.len())),
    )
    owner.upload(as_csv(fixes.sample(fraction=1, shuffle=True, seed=1)))
    assert Chunk.objects.count() == 4
    assert_frame_equal(owner.table("fixes/").select(fixes.columns), fixes, check_exact=True)


def test_uploads_with_other_columns_export_together(owner, monkeypatch):
    monkeypatch.setattr("apps.tracks.store.BATCH_FIXES", 10)
    owner.upload(as_csv(commute("a", days=1)))
    owner.upload(as_csv(commute("a", days=1, first_day=1).with_columns(battery=pl.lit("low"))))
    owner.upload(as_csv(commute("b", days=1).with_columns(altitude_m=5.0)))
    counts = owner.table("fixes/").select("time", "battery", "altitude_m").count()
    assert counts.row(0) == (3 * DAY, DAY, DAY)


def test_a_subject_larger_than_a_batch_is_counted_in_pieces(owner, monkeypatch):
    monkeypatch.setattr("apps.tracks.store.BATCH_FIXES", 1_000)
    owner.upload(as_csv(commute(days=20)))
    report = owner.upload(as_csv(commute(days=20, first_day=7)))["report"]
    assert (report["new"], report["duplicates"]) == (7 * DAY, 13 * DAY)


def test_a_known_file_succeeds_with_nothing_new(owner):
    owner.upload(as_csv(commute()))
    again = owner.upload(as_csv(commute()))
    assert (again["state"], again["report"]["new"], again["report"]["duplicates"]) == (
        "done",
        0,
        2 * DAY,
    )


def test_a_copy_under_another_name_is_not_another_subject(owner):
    owner.upload(GPX, "walk.gpx")
    assert owner.upload(GPX, "walk (1).gpx")["report"]["new"] == 0
    assert list(owner.subjects()) == ["walk"]


def test_one_bad_member_stores_nothing(owner, monkeypatch):
    monkeypatch.setattr("lachesis.io.reading.BATCH_ROWS", 1)
    job = owner.upload(zipped({"good.csv": as_csv(commute()), "worse.gpx": GPX[:-30]}), "all.zip")
    assert job["state"] == "failed"
    assert "worse.gpx" in job["error"]
    assert "line 2" in job["error"]
    assert (Chunk.objects.count(), owner.subjects(), owner.rows("devices/")) == (0, {}, [])


def test_an_open_question_is_asked_answered_and_remembered(owner):
    job = owner.upload(LOCAL_TIMES % b"a")
    assert job["state"] == "needs_input"
    assert [(each["key"], each["suggested"]) for each in job["request"]["questions"]] == [
        ("timezone", "Europe/Rome")
    ]
    seen = owner.post(job["url"] + "preview/", {"timezone": "-05:00"}).json()
    assert (seen["first"], seen["points"]) == ("2024-07-20T17:00:00Z", [[11.1, 46.1]])
    assert "timezone" in owner.post(job["url"] + "answers/", {"timezone": "Mars"}).json()["fields"]

    owner.finish(owner.post(job["url"] + "answers/", {"timezone": "Europe/Rome"}))
    owner.upload(LOCAL_TIMES % b"remembered")
    owner.upload(LOCAL_TIMES % b"told", timezone="UTC")
    hours = {name: each["first"][11:13] for name, each in owner.subjects().items()}
    assert hours == {"a": "10", "remembered": "10", "told": "12"}


def test_a_withdrawn_answer_is_forgotten(owner):
    job = owner.upload(LOCAL_TIMES % b"a")
    owner.finish(owner.post(job["url"] + "answers/", {"timezone": "Asia/Tokyo"}))
    owner.delete(job["url"])
    assert owner.upload(LOCAL_TIMES % b"a")["state"] == "needs_input"


def test_withdrawing_loses_only_what_came_from_that_file_alone(owner):
    first = owner.upload(as_csv(commute("a", days=2), commute("b")))
    owner.upload(as_csv(commute("a", days=2, first_day=1)))
    original = Path(Upload.objects.get(pk=first["id"]).file.path)
    assert owner.delete(first["url"]).status_code == 204
    assert_frame_equal(owner.table("fixes/")[:, :4], commute("a", days=2, first_day=1))
    assert list(owner.subjects()) == ["a"]
    assert not original.exists()


def test_the_original_downloads_unchanged(owner, viewer):
    content = gzip.compress(as_csv(commute()))
    response = viewer.get(owner.upload(content, 'a "b".csv.gz')["url"] + "original/")
    assert response.getvalue() == content
    assert response["Content-Disposition"].startswith("attachment")


def test_deleting_a_project_deletes_its_files(owner, project):
    owner.upload(as_csv(commute()))
    owner.refresh()
    assert owner.delete("").status_code == 204
    assert not (settings.MEDIA_ROOT / str(project.pk)).exists()
    assert not Chunk.objects.exists()


def test_an_oversized_upload_is_refused_unread(owner):
    response = owner.generic("POST", "uploads/", CONTENT_LENGTH=str(MAX_UPLOAD_BYTES + 1))
    assert response.status_code == 413
    assert response.json()["detail"] == "A file can be at most 10 GB. Split or zip it."


@pytest.mark.parametrize(("every", "kind"), [(1, "people"), (60, "wildlife")])
def test_the_first_file_settles_the_kind_and_zone(owner, project, every, kind):
    owner.upload(as_csv(commute().gather_every(every)))
    assert (project.kind, project.timezone) == (kind, "Europe/Rome")


def test_sql_users_see_points(owner):
    fixes = commute().head(1)
    owner.upload(as_csv(fixes))
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name, time, ST_X(geometry), ST_Y(geometry)"
            " FROM tracks_fix JOIN tracks_subject ON id = subject_id"
        )
        assert cursor.fetchall() == fixes.rows()


def test_two_peoples_files_of_one_name_stay_apart(owner):
    for north, first_day in [(0, 0), (3, 0), (3, 1), (0, 9)]:
        fixes = commute(north=north, first_day=first_day).drop("subject")
        report = owner.upload(as_csv(fixes), "track.csv")["report"]
    assert "earlier file" in report["notes"][0]
    counts = {name: each["fixes"] for name, each in owner.subjects().items()}
    assert counts == {"track": 4 * DAY, "track (2)": 3 * DAY}


def test_a_known_file_read_in_another_zone_is_refused(owner):
    owner.upload(LOCAL_TIMES % b"a", timezone="UTC")
    assert "Withdraw" in owner.upload(LOCAL_TIMES % b"a", timezone="Europe/Rome")["error"]


def test_a_plainer_duplicate_erases_no_flag_or_column(owner):
    owner.upload(as_csv(commute().with_columns(visible=False, battery=3)))
    owner.upload(as_csv(commute()))
    assert owner.table("fixes/")["flag", "battery"].unique().rows() == [("marked_in_file", 3)]


def test_own_columns_keep_their_values_whatever_their_names_and_types(owner):
    for subject, value in [("a", True), ("b", date(2024, 1, 2))]:
        file = BytesIO()
        commute(subject).with_columns(stop=value).write_parquet(file)
        owner.upload(file.getvalue(), "own.parquet")
    fixes = owner.table("fixes/")
    assert (set(fixes["stop_in_file"]), fixes["stop"].max()) == ({"true", "2024-01-02"}, 5)


def test_a_nul_in_a_bad_row_or_an_answer_is_only_bad_input(owner):
    assert owner.upload(as_csv(commute()) + b"a,2024-\0,1,2\n")["state"] == "done"
    assert owner.send(as_csv(commute()), columns='{"lon": "\\u0000"}').status_code == 400


def test_withdrawing_mere_duplicates_keeps_the_results(owner):
    owner.upload(as_csv(commute()))
    again, run = owner.upload(as_csv(commute())), owner.run("stays")
    owner.delete(again["url"])
    assert len(owner.rows(run["outputs"]["stays"])) == 5
