from types import SimpleNamespace

import pytest

from apps.jobs.locks import turn_if_free
from apps.jobs.models import Job, State
from apps.jobs.runner import MAX_ATTEMPTS, _Reporter, work_on
from apps.tracks import importing
from apps.tracks.models import Chunk
from tests.apps.elsewhere import elsewhere
from tests.samples import as_csv, commute


@pytest.fixture
def after_storing(monkeypatch):
    """Step into an import, once its fixes are written and before they are committed."""
    monkeypatch.setattr("apps.jobs.runner.REPORT_EVERY_S", 0)
    recount = importing.recount

    def install(action, then_report=True):
        def interrupted(project, subjects, progress):
            action()
            recount(project, subjects, *[progress] * then_report)

        monkeypatch.setattr(importing, "recount", interrupted)

    return install


def test_progress_shows_before_results_do(owner, after_storing):
    seen = []
    look = lambda: (*Job.objects.values_list("state", "progress").get(), Chunk.objects.count())  # noqa: E731
    after_storing(lambda: seen.append(elsewhere(look)))
    assert owner.upload(as_csv(commute()))["progress"] == 1
    [(state, progress, chunks)] = seen
    assert (state, chunks) == ("running", 0)
    assert 0 < progress < 1


@pytest.mark.parametrize("reports_again", [True, False])
def test_a_job_cancelled_at_work_keeps_nothing(owner, after_storing, reports_again):
    after_storing(lambda: elsewhere(lambda: Job.objects.get().cancel()), reports_again)
    assert owner.upload(as_csv(commute()))["state"] == "cancelled"
    assert not Chunk.objects.exists()


def test_a_queued_job_can_be_cancelled_once(owner):
    accepted = owner.send(as_csv(commute()))
    cancel = accepted.json()["url"] + "cancel/"
    assert [owner.post(cancel).status_code for _ in range(2)] == [200, 400]
    assert owner.finish(accepted)["state"] == "cancelled"


def test_a_crash_fails_the_job_without_showing_its_details(owner, after_storing):
    after_storing(lambda: {}["a secret"])
    job = owner.upload(as_csv(commute()))
    assert job["state"] == "failed"
    assert "KeyError" in job["error"]
    assert "secret" not in job["error"]
    assert not Chunk.objects.exists()


@pytest.mark.parametrize(("attempts", "state"), [(1, "done"), (MAX_ATTEMPTS, "failed")])
def test_a_dead_workers_job_is_tried_again_up_to_a_limit(owner, attempts, state):
    accepted = owner.send(as_csv(commute()))
    Job.objects.update(state=State.RUNNING, attempts=attempts)
    assert owner.finish(accepted)["state"] == state


def test_a_repeated_message_does_nothing(owner, project, after_storing):
    after_storing(lambda: elsewhere(lambda: work_on(project.pk)))
    owner.upload(as_csv(commute()))
    work_on(project.pk)
    assert (Job.objects.get().attempts, Chunk.objects.count()) == (1, 1)


def test_an_edit_gives_up_on_a_long_job(owner, project, monkeypatch):
    monkeypatch.setattr("apps.jobs.locks.PATIENCE", "50ms")
    upload = owner.upload(as_csv(commute()))
    with turn_if_free(project.pk):
        assert elsewhere(lambda: owner.delete(upload["url"])).status_code == 409
    assert Chunk.objects.exists()


def test_the_time_that_remains_follows_from_the_pace(monkeypatch):
    reporter, clock = _Reporter(None, None), iter([100, 105, 130])
    monkeypatch.setattr("apps.jobs.runner.time", SimpleNamespace(monotonic=clock.__next__))
    assert [reporter.remaining_s(share) for share in (0.1, 0.2, 0.4)] == [None, None, 60]
