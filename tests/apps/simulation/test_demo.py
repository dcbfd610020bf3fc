from apps.jobs.runner import work_on
from apps.projects.models import Project
from apps.simulation.demo import BEARS, make_demos
from tests.samples import as_csv, commute


def test_the_demos_are_made_once_by_the_real_jobs(owner):
    assert make_demos(owner.user) == make_demos(owner.user)
    owner.project = Project.objects.get(name=BEARS)
    work_on(owner.project.pk)
    assert {job["state"] for job in owner.rows("jobs/")} == {"done"}
    assert all(each["simulated"] for each in owner.subjects().values())
    [run] = owner.rows("runs/")
    assert owner.refresh()["id"] == run["id"]
    assert owner.table(run["outputs"]["activities"])["activity"].n_unique() > 3


def test_simulated_subjects_stay_out_of_real_destinations(owner):
    owner.project = make_demos(owner.user)
    assert owner.table(owner.refresh()["outputs"]["visits"]).height > 50
    owner.upload(as_csv(commute("real")))
    assert set(owner.table(owner.refresh()["outputs"]["visits"])["subject"]) == {"real"}
