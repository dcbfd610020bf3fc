"""Modes and events on a server, where one step of each learns from every subject's labels."""

from datetime import timedelta

import polars as pl
from polars.testing import assert_frame_equal

from apps.jobs.models import Lane
from apps.jobs.runner import work_on
from apps.runs.models import Part, Run
from apps.tracks.models import Subject
from lachesis.simulate.drives import START, Phone, simulate_drive
from tests.samples import as_csv
from tests.telematics.modes.test_learning import rides, town


def test_modes_are_the_same_in_batches_and_simulated_subjects_teach_nothing(owner, monkeypatch):
    def results():
        outputs = (run := owner.run("modes"))["outputs"]
        assert run["lane"] == "project"
        assert set(owner.table(outputs["mode_training"])["subject"]) == {"a", "b", "c"}
        return owner.table(outputs["legs"])

    twin = rides("twin", ["bus", "car"], 7).cast({"mode": pl.String})
    owner.upload(as_csv(town({"bus": "tram"}), twin))
    Subject.objects.filter(name="twin").update(simulated=True)
    together = results()
    assert "gps model" in together["source"]
    Part.objects.filter(analysis="modes").update(key="gone")
    monkeypatch.setattr("apps.tracks.store.BATCH_FIXES", 1)
    assert_frame_equal(results().drop("id", strict=False), together.drop("id", strict=False))


def test_only_labels_that_train_a_network_take_a_run_to_the_training_lane(owner):
    def lane(analysis, **params):
        run = owner.post("runs/", {"analysis": analysis, "params": params}).json()
        work_on(owner.project.pk, [Lane.PROJECT])
        (run := Run.objects.get(pk=run["id"])).cancel()
        assert not run.error
        return run.lane

    def mark(kind, values):
        starts = (START + timedelta(seconds=30 + 65 * n) for n in range(len(values)))
        length = timedelta(seconds=50 if kind == "mode" else 3)
        labels = [
            {"subject": ada, "kind": kind, "value": value, "start": start, "end": start + length}
            for start, value in zip(starts, values, strict=True)
        ]
        assert owner.post("labels/bulk/", {"labels": labels}).status_code == 200

    drive = simulate_drive("Ada", route=5_000, phone=Phone(rate_hz=10))
    held = drive.sensors.join_asof(drive.fixes.select(pl.col("time", "lon", "lat")), on="time")
    owner.upload(held.drop("speed_mps").write_csv().encode())
    ada = owner.subjects()["Ada"]["id"]
    mark("event", ["brake"] * 4)
    assert lane("events") == Lane.PROJECT
    mark("event", ["brake"] * 5)
    assert [lane("events"), lane("events", event_method="rules")] == [Lane.TRAINING, Lane.PROJECT]
    mark("mode", ["car", "car", "car", "bus"])
    assert lane("modes") == Lane.PROJECT
    mark("mode", ["car", "car", "bus", "bus"])
    assert lane("modes") == Lane.TRAINING
