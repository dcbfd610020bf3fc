"""The job of a run: compute the parts that are missing, and let go of the project to train."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from apps.jobs.locks import turn
from apps.jobs.models import Job, Lane
from apps.jobs.tasks import wake
from apps.projects.files import remove_with_row
from apps.runs.expiry import deployed
from apps.runs.history import collect
from apps.runs.models import Run
from apps.runs.parts import Parts
from apps.runs.sharing import complete_with_help
from apps.runs.starting import plan_for
from apps.runs.training import Outdated, supervising
from lachesis.analyses.declaration import MODEL
from lachesis.analyses.plan import Step
from lachesis.errors import InputError
from lachesis.learning.files import DAMAGED
from lachesis.learning.supervision import Supervisor, supervised
from lachesis.progress import Progress

logger = logging.getLogger(__name__)


def compute_run(run: Run, progress: Progress) -> Lane | None:
    tables: dict[str, pl.DataFrame] = {}
    with _holding(run):
        parts = _begin(run)
        each, shares = parts.plan.shares_of(progress)
        complete_with_help(parts, each)
        lesson = _go_on(parts, tables, shares)
    while lesson:
        if run.lane != Lane.TRAINING:
            return Lane.TRAINING
        with supervising(run, parts.keys[lesson.name, None], shares[lesson.name]):
            gave = parts.compute(lesson, parts.pooled, tables)
        with _holding(run):
            if not Run.objects.filter(pk=run.pk, expired=False).exists():
                raise Outdated
            parts.look_again()
            if parts.missing(lesson):  # A refresh may have trained it in the other lane.
                parts.save(lesson, [None], gave)
            lesson = _go_on(parts, tables, shares)
    if run.sent_model:  # or it would outlast the fixes that it tells of
        remove_with_row(run)
        Run.objects.filter(pk=run.pk).update(sent_model="")
    return None


@contextmanager
def _holding(run: Run) -> Iterator[None]:
    with turn(run.project_id, patient=True):
        yield
        if run.lane == Lane.TRAINING:
            wake(run.project_id)  # A job that arrived meanwhile found the project taken.


def _begin(run: Run) -> Parts:
    project = run.project
    if run.model_id and not Run.objects.filter(pk=run.model_id).exists():
        raise InputError("The run whose model this was to use has been deleted.")
    project.refresh_from_db()
    subjects = list(project.subjects.tracked())
    # A model alone can answer for the fixes that clients send.
    if not subjects and not run.sent_model:
        raise InputError("This project has no fixes to analyse. Upload a track file first.")
    # Planned again, since an upload that was ahead in the queue may have settled the defaults.
    parts = Parts(run, plan_for(project, run.targets, run.params), subjects)
    run.steps, run.revision, run.expired = parts.plan.to_json(), project.revision, False
    if run.lane == Lane.PROJECT:
        run.reused_parts = len(parts.present())
    run.subjects, run.deployed = parts.revisions, deployed(project)
    if lender := run.model:  # Its model holds the fixes that subjects had then.
        run.subjects = run.subjects | lender.subjects
        run.deployed = run.deployed if run.deployed == lender.deployed else ""
    run.save(update_fields=["subjects", "deployed", "steps", "revision", "reused_parts", "expired"])
    return parts


def _go_on(
    parts: Parts, tables: dict[str, pl.DataFrame], shares: dict[str, Progress]
) -> Step | None:
    """Complete the project-wide steps, up to one that trains, and return that one."""
    run, lesson = parts.run, None
    for step in filter(parts.missing, parts.plan.project_wide):
        shares[step.name](0, step.analysis.question)
        if _trains(parts, step, tables):
            lesson = step
            if run.lane == Lane.TRAINING:
                parts.gather(step, parts.pooled, tables)
            break
        with supervised(Supervisor(shares[step.name])), _doubting_sent_model(run):
            parts.save(step, [None], parts.compute_pooled(step, tables))
    # Linked even if it is not done, so that they are neither collected nor missed by a withdrawal.
    run.parts.set(parts.present())
    collect(run.project)
    return lesson


@contextmanager
def _doubting_sent_model(run: Run) -> Iterator[None]:
    """A file that someone sent may lack an array, or have one of any shape."""
    try:
        yield
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        if isinstance(error, InputError) or not run.sent_model:
            raise
        logger.exception("Run %s could not apply the model that was sent", run.pk)
        raise InputError(DAMAGED) from error


def _trains(parts: Parts, step: Step, tables: dict[str, pl.DataFrame]) -> bool:
    if step is parts.plan.reuser_of(parts.inputs.read(MODEL)):
        return False
    if trains_on := step.analysis.trains_on:
        parts.gather(step, parts.pooled, tables)
    if not (trains_on(step.params, tables) if trains_on else step.analysis.trains(step.params)):
        return False
    if parts.run.automatic and parts.run.lane == Lane.PROJECT:
        # The map is waiting for it, and must not wait for someone else's training as well.
        return not Job.objects.active().filter(lane=Lane.TRAINING).exists()
    return True
