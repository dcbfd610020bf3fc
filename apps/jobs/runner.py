"""Owns a job's life: starting it, reporting on it, and telling a refusal from a crash."""

import logging
import time
from contextlib import closing
from uuid import UUID

from django.db import InterfaceError, OperationalError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.module_loading import import_string
from pydantic import BaseModel

from apps.jobs.locks import turn_if_free
from apps.jobs.models import Job, State
from apps.jobs.signals import job_done
from apps.jobs.text import storable
from lachesis.errors import InputError
from lachesis.io import NeedsInput

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
REPORT_EVERY_S = 0.2


class Cancelled(Exception):
    pass


class Asking(Exception):
    """The job can go on once someone has answered this request."""

    def __init__(self, request: BaseModel, note: str) -> None:
        super().__init__(note)
        self.request = request


def work_on(project_id: UUID) -> None:
    """Do a project's jobs, oldest first, unless another worker is at it.

    In order, so that a run asked for straight after an upload sees its fixes.
    """
    waiting = Job.objects.filter(project=project_id).active().order_by("created")
    # Look again after each turn: a message that came during it found the project taken.
    while waiting.exists():
        with turn_if_free(project_id) as held:
            if not held:
                return
            if job := waiting.first():
                _attempt(job)


def _attempt(job: Job) -> None:
    active = [State.QUEUED, State.RUNNING]
    if job.attempts >= MAX_ATTEMPTS:
        error = f"Its worker died {MAX_ATTEMPTS} times. The machine may be short of memory or disk."
        job.move(active, State.FAILED, error=error, note="")
        return
    if not job.move(active, State.RUNNING, attempts=job.attempts + 1, progress=0, note="Starting"):
        return
    try:
        _perform(job)
    except Cancelled:
        pass
    except (NeedsInput, Asking) as question:
        request = question.request.model_dump(mode="json")
        job.move([State.RUNNING], State.NEEDS_INPUT, request=request, note=str(question))
    except InputError as refusal:
        job.move([State.RUNNING], State.FAILED, error=str(refusal), note="")
    except (OperationalError, InterfaceError):
        raise  # The database went away. The sweeper will have the job tried again.
    except Exception as crash:
        logger.exception("Job %s crashed", job.pk)
        error = f"Lachesis failed unexpectedly ({type(crash).__name__}). The worker's log has more."
        job.move([State.RUNNING], State.FAILED, error=error, note="")
    else:
        job_done.send_robust(Job, job=job)


def _perform(job: Job) -> None:
    """The results and `done` commit together, or neither does."""
    with closing(connections.create_connection("default")) as outside, transaction.atomic():
        import_string(job.subclass.work)(
            job.subclass.objects.get(pk=job.pk), _Reporter(job, outside)
        )
        if not job.move([State.RUNNING], State.DONE, progress=1, note=""):
            raise Cancelled


class _Reporter:
    """Writes progress on a connection of its own, where others can see it before the commit."""

    def __init__(self, job: Job, connection: BaseDatabaseWrapper) -> None:
        self.job = job
        self.connection = connection
        self.due = 0.0

    def __call__(self, share: float, note: str) -> None:
        if time.monotonic() < self.due:
            return
        with self.connection.cursor() as cursor:
            cursor.execute(
                "UPDATE jobs_job SET progress = %s, note = %s WHERE id = %s AND state = %s",
                [share, storable(note), self.job.pk, State.RUNNING],
            )
            if not cursor.rowcount:
                raise Cancelled
        self.due = time.monotonic() + REPORT_EVERY_S
