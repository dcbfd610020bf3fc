"""Waiting for jobs, and finding them."""

from types import SimpleNamespace

from apps.jobs import waiting
from apps.jobs.runner import work_on
from tests.samples import as_csv, commute

TRACK = as_csv(commute(days=1).gather_every(30))


def test_a_request_that_waits_is_answered_when_the_job_ends(owner, project, monkeypatch):
    url = owner.send(TRACK).json()["url"]
    assert owner.get(url).json()["state"] == "queued"
    clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: work_on(project.pk))
    monkeypatch.setattr(waiting, "time", clock)
    assert owner.get(url, {"wait": 30}).json()["state"] == "done"


def test_it_waits_no_longer_than_the_limit(owner, monkeypatch):
    monkeypatch.setattr(waiting, "MOST_WAIT_S", 0.01)
    assert owner.get(owner.send(TRACK).json()["url"], {"wait": 3_600}).json()["state"] == "queued"


def test_lists_are_filtered_and_refuse_what_they_would_have_ignored(owner):
    upload, run = owner.upload(TRACK), owner.run("stays")

    def found(path):
        return [job["id"] for job in owner.rows(path)]

    assert found(f"jobs/?until={upload['created']}&state=done") == [upload["id"]]
    assert found(f"jobs/?since={run['created']}") == found("runs/?analysis=cleaning") == [run["id"]]
    assert found("runs/?analysis=trips") == found("jobs/?state=failed") == []
    assert list(owner.get("jobs/?state=runing").json()["fields"]) == ["state"]
    assert "Choose from" in owner.get("jobs/?status=done").json()["fields"]["status"]
