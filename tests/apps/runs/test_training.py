"""Runs that train, which leave their project free meanwhile."""

from contextlib import nullcontext
from dataclasses import replace

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError

from apps.jobs.models import Job, Lane
from apps.jobs.runner import work_on
from apps.runs import training
from apps.runs.models import Checkpoint, Part, Run
from apps.runs.starting import standard_targets, start_run
from lachesis.analyses import registry
from lachesis.learning.files import ModelFile
from tests.apps.elsewhere import elsewhere
from tests.samples import HOME, as_csv, commute
from tests.toy_learner import LEARNER

EPOCHS = 200


@pytest.fixture
def midway(monkeypatch, owner):
    """Step into a training, just after a checkpoint."""
    monkeypatch.setattr("apps.jobs.runner.REPORT_EVERY_S", 0)
    owner.upload(as_csv(commute().gather_every(30)))
    save, actions = training._Checkpoints.save, []

    def saving(self, number, state):
        if (step := ModelFile.from_bytes(state).card["step"]) % 50 == 0:
            save(self, number, state)
        if step == 100 and actions:
            actions.pop()()

    monkeypatch.setattr("lachesis.learning.training.CHECKPOINT_EVERY_S", -1)
    monkeypatch.setattr(training._Checkpoints, "save", saving)
    return actions.append


def learned(member, run):
    return member.table(run["outputs"]["learned"])["value"].item()


def test_a_model_is_trained_downloaded_and_reused(owner, midway):
    run = owner.run("toy", toy_epochs=EPOCHS)
    assert learned(owner, run) == pytest.approx(HOME[1], abs=1)
    assert run["losses"][0]["training"] > 100 * run["losses"][-1]["training"]
    assert list(run["outputs"]) == ["flags", "learned"]
    file = ModelFile.from_bytes(owner.get(run["models"]["toy_model"]).getvalue())
    assert file.card["analysis"] == "toy"
    assert not Checkpoint.objects.exists()

    owner.upload(as_csv(commute("far", north=9).gather_every(30)))
    asked = {"analysis": "toy", "params": {"toy_epochs": EPOCHS}, "model": run["id"]}
    again = owner.finish(owner.post("runs/", asked))
    assert (learned(owner, again), again["losses"]) == (learned(owner, run), [])


def test_a_run_with_no_model_cannot_lend_one(owner, midway):
    run = owner.run("toy")
    assert run["models"] == {}
    assert "model" in owner.post("runs/", {"analysis": "toy", "model": run["id"]}).json()["fields"]


def test_imports_and_runs_go_on_during_training(owner, editor, midway):
    states = []

    def meanwhile():
        states.append(editor.upload(as_csv(commute("b").gather_every(30)))["state"])
        states.append(editor.refresh()["state"])

    midway(lambda: elsewhere(meanwhile))
    run = owner.run("toy", toy_epochs=EPOCHS)
    assert [*states, run["state"]] == ["done"] * 3
    assert run["revision"] < owner.project.revision


def test_after_a_crash_it_resumes_and_gives_the_same_model(owner, project, midway, monkeypatch):
    expected = owner.run("toy", toy_epochs=EPOCHS)
    value = learned(owner, expected)
    owner.delete(expected["url"])

    def crash():
        raise OperationalError

    midway(crash)
    started = owner.post("runs/", {"analysis": "toy", "params": {"toy_epochs": EPOCHS}})
    with pytest.raises(OperationalError):
        work_on(project.pk)
    assert Run.objects.get().lane == Lane.TRAINING
    name = Checkpoint.objects.get().file.name
    notes = []
    monkeypatch.setattr("apps.jobs.runner._Reporter.__call__", lambda *said: notes.append(said[2]))
    resumed = owner.finish(started)
    assert notes.count("Training toy") == EPOCHS - 100
    assert (learned(owner, resumed), resumed["losses"]) == (value, expected["losses"])
    assert not default_storage.exists(name)


def test_cancelling_keeps_nothing(owner, midway):
    midway(lambda: elsewhere(lambda: Run.objects.get().cancel()))
    assert owner.run("toy", toy_epochs=EPOCHS)["state"] == "cancelled"
    assert not Checkpoint.objects.exists()
    assert not Part.objects.filter(analysis="toy").exists()


def test_no_model_is_kept_of_fixes_withdrawn_during_training(owner, editor, midway):
    midway(lambda: elsewhere(lambda: editor.delete(editor.rows("uploads/")[0]["url"])))
    assert "were removed" in owner.run("toy", toy_epochs=EPOCHS)["error"]
    assert not Part.objects.exists()
    assert not Checkpoint.objects.exists()


def test_a_refresh_trains_apart_unless_the_map_would_wait_for_it(owner, outsider, monkeypatch):
    kept = replace(LEARNER, kept_current=True)
    monkeypatch.setitem(registry.analyses(), "toy", kept)
    owner.upload(as_csv(commute().gather_every(30)))
    owner.run("toy", toy_epochs=2)

    def lane_after_upload(name):
        owner.upload(as_csv(commute(name).gather_every(30)))
        return owner.refresh()["lane"]

    assert lane_after_upload("b") == "training"
    Job.objects.create(project=outsider.project, lane=Lane.TRAINING)
    assert lane_after_upload("c") == "project"


def test_a_training_outlasts_a_refresh_that_made_the_same_model(owner, editor, midway, monkeypatch):
    monkeypatch.setitem(registry.analyses(), "toy", replace(LEARNER, kept_current=True))
    # One process stands in for two, each of which would have this lock to itself.
    monkeypatch.setattr("lachesis.learning.training._one_at_a_time", nullcontext())

    def refresh():
        start_run(owner.project, None, ["toy"], {"toy_epochs": EPOCHS}, automatic=True)
        work_on(owner.project.pk, [Lane.PROJECT])

    midway(lambda: elsewhere(refresh))
    assert owner.run("toy", toy_epochs=EPOCHS)["state"] == "done"
    assert (Run.objects.done().count(), Part.objects.filter(analysis="toy").count()) == (2, 1)


def test_the_map_does_not_wait_for_a_model_that_it_has_no_use_for(owner, midway):
    also = standard_targets(owner.project)
    asked = {"analysis": "toy", "also": also, "params": {"toy_epochs": EPOCHS}}
    assert owner.post("runs/", asked).status_code == 202
    assert owner.post("runs/refresh/", {}).json()["automatic"]


def test_a_sent_model_that_lacks_an_array_is_called_damaged(owner, midway):
    content = ModelFile({"analysis": "toy", "features_version": 1}, {}).to_bytes()

    def send(field):
        asked = {"analysis": "toy", field: SimpleUploadedFile("toy.safetensors", content)}
        return owner.post("runs/", asked, format="multipart")

    assert "damaged" in owner.finish(send("file"))["error"]
    assert "as `file`" in send("model").json()["detail"]
