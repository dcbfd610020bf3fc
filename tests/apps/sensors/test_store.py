"""Samples follow their subjects through every edit, and their files go when they do."""

from datetime import timedelta

import polars as pl
import pytest

from apps.projects.files import names_under
from apps.sensors import store
from apps.sensors.store import read_samples, within_memory
from lachesis.tables.sensors import SAMPLES
from tests.io.sensors.recordings import START, A, recording

CLEAN = recording()
BARE = CLEAN.drop("lon", "lat", "speed")


def csv(table, **names):
    return (
        table.with_columns(**{key: pl.lit(name) for key, name in names.items()})
        .write_csv()
        .encode()
    )


def samples_of(member, name):
    return read_samples(member.project, [member.subjects()[name]["id"]])


def counts(member):
    return {name: (each["fixes"], each["samples"]) for name, each in member.subjects().items()}


def files(project):
    return list(names_under(f"{project.pk}/samples"))


def test_samples_come_back_once_however_they_were_sent(owner, project, monkeypatch):
    monkeypatch.setattr("apps.sensors.writing.FILE_SAMPLES", 50)
    monkeypatch.setattr("lachesis.io.text.BLOCK_BYTES", 7_000)
    report = owner.upload(csv(CLEAN[75:], user="Ada"))["report"]
    assert (report["samples"], report["new"], report["subjects"]) == (125, 5, 1)
    revision = project.subjects.get().revision
    owner.upload(csv(BARE[:100], user="Ada"))
    samples = samples_of(owner, "Ada")
    assert samples.schema == SAMPLES
    assert samples["time"].equals(CLEAN["time"])
    assert samples.select(A).equals(CLEAN.select(A).cast(pl.Float32))
    subject = project.subjects.get()
    assert (subject.samples, subject.first, subject.revision) == (200, START, revision + 1)


def test_merging_and_withdrawing(owner, project):
    sent = owner.upload(csv(BARE), "imu.csv")
    assert [each.name for each in project.subjects.tracked()] == ["imu"]
    assert not project.subjects.located()
    owner.upload(csv(CLEAN.select("time", "lon", "lat").gather_every(25)), "gps.csv")
    imu, gps = (owner.subjects()[name]["id"] for name in ("imu", "gps"))
    owner.post(f"subjects/{imu}/merge/", {"into": gps})
    owner.patch(f"subjects/{gps}/", {"name": "Ada"})
    assert counts(owner) == {"Ada": (8, 200)}
    assert set(samples_of(owner, "Ada")["subject"]) == {gps}
    assert owner.delete(sent["url"]).status_code == 204
    assert (counts(owner), files(project)) == ({"Ada": (8, 0)}, [])


def test_a_failed_import_leaves_no_files(owner, project, monkeypatch):
    monkeypatch.setattr("apps.sensors.writing.FILE_SAMPLES", 10)
    monkeypatch.setattr("lachesis.io.text.BLOCK_BYTES", 7_000)
    assert owner.upload(csv(CLEAN)[:-70])["state"] == "failed"
    assert (counts(owner), files(project)) == ({}, [])


def test_a_date_is_asked_of_every_recording_and_a_zone_only_once(owner):
    content = csv(BARE.with_columns(pl.col("time").dt.time()))
    first = owner.upload(content)
    answers = {"started": "2024-06-15", "timezone": "UTC"}
    seen = owner.post(f"{first['url']}preview/", answers).json()
    assert (seen["first"], seen["points"]) == ("2024-06-15T10:30:00Z", [])
    assert owner.finish(owner.post(f"{first['url']}answers/", answers))["state"] == "done"
    again = owner.upload(content + b"\n", "next.csv")
    assert [question["key"] for question in again["request"]["questions"]] == ["started"]


@pytest.fixture
def shared_phone(owner):
    """Ada has it for three seconds, and then Bo."""
    sent = owner.upload(csv(CLEAN, device="phone", note="kept"))
    handover = START + timedelta(seconds=2.99)
    for subject, window in [("Ada", {"end": handover}), ("Bo", {"start": handover})]:
        owner.post("deployments/", {"device": "phone", "subject": subject, **window})
    return sent


def test_deployments_share_out_samples(owner, project, shared_phone, monkeypatch):
    assert counts(owner) == {"Ada": (3, 75), "Bo": (5, 125)}
    assert samples_of(owner, "Bo")["time"].equals(CLEAN["time"][75:])
    ada, bo = (owner.subjects()[name]["id"] for name in ("Ada", "Bo"))
    monkeypatch.setattr(store, "BATCH_SAMPLES", 100)
    assert list(within_memory(project, [["other", ada, bo]])) == [["other", ada], [bo]]


def test_deleting_a_subject_takes_its_stretch_of_a_shared_device(
    owner, editor, project, shared_phone
):
    other = owner.upload(csv(BARE, user="Cy"), "cy.csv")
    url = f"subjects/{owner.subjects()['Ada']['id']}/"
    assert editor.delete(url).status_code == 403
    assert owner.delete(url).status_code == 204
    assert counts(owner) == {"Bo": (5, 125), "Cy": (0, 200)}
    assert owner.table("fixes/")["note"].to_list() == ["kept"] * 5
    assert owner.get(f"{shared_phone['url']}original/").status_code == 410
    assert owner.get(f"{other['url']}original/").status_code == 200
    assert len(list(names_under(str(project.pk)))) == 3

    # With no deployment left, the device shows all that it still has.
    owner.delete(f"deployments/{owner.rows('deployments/')[0]['id']}/")
    assert counts(owner)["phone"] == (5, 125)
    assert owner.delete(shared_phone["url"]).status_code == 204


def test_deleting_a_subject_leaves_the_others_of_its_file(owner, project):
    sent = owner.upload(csv(CLEAN, user="Ada") + csv(CLEAN, user="Bo").split(b"\n", 1)[1])
    run = owner.run("stays")
    assert owner.delete(f"subjects/{owner.subjects()['Ada']['id']}/").status_code == 204
    assert (counts(owner), len(files(project))) == ({"Bo": (8, 200)}, 1)
    assert [device.name for device in project.devices.all()] == ["Bo"]
    assert owner.get(f"{sent['url']}original/").status_code == 410
    assert owner.get(run["outputs"]["stays"]).status_code == 404
    assert owner.get(f"/projects/{project.pk}/uploads/").status_code == 200
