"""Celery's part: waking workers. A lost or repeated message costs a few seconds and no more."""

from uuid import UUID

from celery import shared_task
from django.db import transaction

from apps.jobs.models import Job, Lane

MESSAGE_LIFE_S = 600


def wake(project_id: UUID, lane: str = Lane.PROJECT) -> None:
    """Have a worker look at a project's jobs once this transaction commits."""

    def send() -> None:
        # A queue may go long without a worker, and the sweeper adds to it all the while.
        work.apply_async([str(project_id), lane], queue=lane, retry=False, expires=MESSAGE_LIFE_S)

    # With the broker down, the job is still accepted, and the sweeper sends for it later.
    transaction.on_commit(send, robust=True)


@shared_task
def work(project_id: str, lane: str) -> None:
    # Imported after the fork: see lachesis_web.celery.
    from apps.jobs.runner import work_on

    work_on(UUID(project_id), [Lane(lane)])


@shared_task
def sweep() -> None:
    """Send for every unfinished job. Those that a live worker holds are left to it."""
    for waiting in Job.objects.active().order_by().values_list("project", "lane").distinct():
        wake(*waiting)
