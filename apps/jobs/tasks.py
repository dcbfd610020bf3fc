"""Celery's part: waking workers. A lost or repeated message costs a few seconds and no more."""

from uuid import UUID

from celery import shared_task
from django.db import transaction

from apps.jobs.models import Job


def wake(project_id: UUID) -> None:
    """Have a worker look at a project's jobs once this transaction commits."""
    # With the broker down, the job is still accepted, and the sweeper sends for it later.
    transaction.on_commit(lambda: work.apply_async([str(project_id)], retry=False), robust=True)


@shared_task
def work(project_id: str) -> None:
    # Imported after the fork: see lachesis_web.celery.
    from apps.jobs.runner import work_on

    work_on(UUID(project_id))


@shared_task
def sweep() -> None:
    """Send for every unfinished job. Those that a live worker holds are left to it."""
    for project_id in Job.objects.active().order_by().values_list("project", flat=True).distinct():
        wake(project_id)
