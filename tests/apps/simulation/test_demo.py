from apps.jobs.runner import work_on
from apps.projects.models import Project
from apps.runs.history import latest_results
from apps.runs.starting import is_current
from apps.simulation.demo import BEARS, COMMUTERS, FLEET, make_demos
from apps.tracks.models import Upload
from tests.samples import as_csv, commute


def test_the_demos_are_made_once_by_the_real_jobs(owner):
    assert make_demos(owner.user) == make_demos(owner.user)
    outputs = {}
    for name in (BEARS, FLEET, COMMUTERS):
        owner.project = Project.objects.get(name=name)
        work_on(owner.project.pk)
        assert {job["state"] for job in owner.rows("jobs/")} == {"done"}
        assert all(each["simulated"] for each in owner.subjects().values())
        for run in owner.rows("runs/"):
            outputs |= run["outputs"]
        owner.project.refresh_from_db()
        assert is_current(owner.project, latest_results(owner.project))

    def values(output, column):
        return set(owner.table(outputs[output])[column])

    assert len(values("activities", "activity")) > 3
    assert {"walk", "bike", "car", "train"} <= values("legs", "mode")
    assert {"driver", "passenger"} <= values("roles", "role")
    assert "brake" in values("events", "event")
    assert len(values("synthesized", "subject")) > 3
    assert len(values("alerts", "subject")) > 0


def test_simulated_subjects_stay_out_of_real_destinations(owner):
    sent = owner.send(as_csv(commute("made-up")))
    Upload.objects.update(simulated=True)
    owner.finish(sent)
    assert set(owner.table(owner.refresh()["outputs"]["visits"])["subject"]) == {"made-up"}
    owner.upload(as_csv(commute("real")))
    assert set(owner.table(owner.refresh()["outputs"]["visits"])["subject"]) == {"real"}
