"""Fans a run's subjects out over workers.

The run's own worker goes through the batches from the first, and idle workers from the last. A lock
says who has a batch. A helper that dies has committed nothing, and the run's worker does it over.
"""

from contextlib import suppress

from django.db import connection, transaction
from kombu.exceptions import OperationalError

from apps.jobs.locks import try_lock, wait_for_lock
from apps.jobs.models import State
from apps.runs.models import Run
from apps.runs.parts import Parts
from apps.runs.starting import plan_for
from apps.runs.tasks import help_with
from apps.tracks.models import Subject
from lachesis.analyses.plan import Plan
from lachesis.progress import Progress

MAX_HELPERS = 16


def complete_with_help(parts: Parts, progress: Progress) -> None:
    """Compute every subject's own parts."""
    run, behind = parts.run, parts.behind(parts.revisions)
    batches = parts.batches(behind)
    for _ in batches[1 : MAX_HELPERS + 1]:
        _call_for_help(str(run.pk), run.attempts, batches[1:])

    def complete(batch: list[str]) -> None:
        if len(batches) > 1:
            parts.look_again()
        done = 1 - len(parts.behind(behind)) / len(behind)
        progress(done, f"Analysing {len(behind):,} of {len(parts.revisions):,} subjects")
        parts.complete(batch)

    taken = []
    for batch in batches:
        if try_lock(run.pk, batch[0]):
            complete(batch)
        else:
            taken.append(batch)
    for batch in taken:
        wait_for_lock(run.pk, batch[0])
        complete(batch)


def help_once(run_id: str, attempt: int, batches: list[list[str]]) -> None:
    """Do one batch that nobody has, then queue again behind other projects' work."""
    running = Run.objects.filter(pk=run_id, state=State.RUNNING, attempts=attempt)
    while batches and (run := running.first()):
        batch = batches.pop()
        with transaction.atomic():
            if not (try_lock(run_id, batch[0]) and _complete(run, batch)):
                continue
        _call_for_help(run_id, attempt, batches)
        return


def _complete(run: Run, batch: list[str]) -> bool:
    plan = Plan(tuple(plan_for(run.project, run.targets, run.params).per_subject))
    parts = Parts(run, plan, list(Subject.objects.filter(pk__in=batch)))
    if not parts.behind(parts.revisions):
        return False
    parts.complete(list(parts.revisions))
    # A helper relies on the run's worker for the project's turn, and that one may have died.
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT subject.id::text, revision FROM tracks_subject subject, jobs_job job
            WHERE subject.id = ANY(%s::uuid[]) AND job.id = %s AND state = %s AND attempts = %s
            FOR SHARE""",
            [batch, run.pk, State.RUNNING, run.attempts],
        )
        unchanged = dict(cursor.fetchall()) == parts.revisions
    transaction.set_rollback(not unchanged)
    return unchanged


def _call_for_help(run_id: str, attempt: int, batches: list[list[str]]) -> None:
    with suppress(OperationalError):  # With the broker down, the run's own worker does it all.
        help_with.apply_async([run_id, attempt, batches], retry=False)
