"""Owns a job's life: starting it, reporting on it, and telling a refusal from a crash."""

import errno
import logging
import time
from collections.abc import Iterable
from contextlib import closing, nullcontext
from uuid import UUID

from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.module_loading import import_string
from pydantic import BaseModel

from apps.jobs.locks import turn_if_free
from apps.jobs.models import Job, Lane, State
from apps.jobs.outages import OUTAGES
from apps.jobs.signals import job_done
from apps.jobs.tasks import wake
from apps.jobs.text import storable
from lachesis.errors import InputError
from lachesis.io import NeedsInput

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
REPORT_EVERY_S = 0.2
# The time that remains is guessed from the pace so far, once there has been this much of both.
GUESS_AFTER_S, GUESS_AFTER_SHARE = 10, 0.05


class Cancelled(Exception):
    pass


class Asking(Exception):
    """The job can go on once someone has answered this request."""

    def __init__(self, request: BaseModel, note: str) -> None:
        super().__init__(note)
        self.request = request


def work_on(project_id: UUID, lanes: Iterable[Lane] = Lane) -> None:
    """Do a project's jobs, oldest first, unless another worker is at it.

    In order, so that a run asked for straight after an upload sees its fixes.
    """
    for lane in lanes:
        waiting = Job.objects.filter(project=project_id, lane=lane).active().order_by("created")
        # Look again after each turn: a message that came during it found the project taken.
        while waiting.exists():
            with turn_if_free(project_id, lane) as held:
                if not held:
                    break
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
    except OUTAGES:
        raise  # The database went away. The sweeper will have the job tried again.
    except Exception as crash:
        logger.exception("Job %s crashed", job.pk)
        error = f"Lachesis failed unexpectedly ({type(crash).__name__}). The worker's log has more."
        if isinstance(crash, OSError) and crash.errno == errno.ENOSPC:
            error = "The server's disk is full. Try again once there is room."
        job.move([State.RUNNING], State.FAILED, error=error, note="")
    else:
        if job.state == State.DONE:
            job_done.send_robust(Job, job=job)


def _perform(job: Job) -> None:
    """In the project's lane, the results and `done` commit together, or neither does."""
    own = job.subclass.objects.get(pk=job.pk)
    own.get_ready()
    whole = transaction.atomic() if job.lane == Lane.PROJECT else nullcontext()
    with closing(connections.create_connection("default")) as outside, whole:
        if lane := import_string(own.work)(own, _Reporter(job, outside)):
            note = f"Waiting for a {lane} worker"
            moved = job.move([State.RUNNING], State.QUEUED, lane=lane, attempts=0, note=note)
            wake(job.project_id, lane)
        else:
            moved = job.move([State.RUNNING], State.DONE, progress=1, note="")
        if not moved:
            raise Cancelled


class _Reporter:
    """Writes progress on a connection of its own, where others can see it before the commit."""

    def __init__(self, job: Job, connection: BaseDatabaseWrapper) -> None:
        self.job = job
        self.connection = connection
        self.due = 0.0
        self.first: tuple[float, float] | None = None

    def __call__(self, share: float, note: str) -> None:
        if time.monotonic() < self.due:
            return
        with self.connection.cursor() as cursor:
            cursor.execute(
                "UPDATE jobs_job SET progress = %s, remaining_s = %s, note = %s "
                "WHERE id = %s AND state = %s",
                [
                    round(float(share), 3),
                    self.remaining_s(share),
                    storable(note),
                    self.job.pk,
                    State.RUNNING,
                ],
            )
            if not cursor.rowcount:
                raise Cancelled
        self.due = time.monotonic() + REPORT_EVERY_S

    def remaining_s(self, share: float) -> int | None:
        now = time.monotonic()
        self.first = self.first or (now, share)
        spent_s, done = now - self.first[0], share - self.first[1]
        if spent_s < GUESS_AFTER_S or done < GUESS_AFTER_SHARE:
            return None
        return max(round(spent_s * (1 - share) / done), 0)
