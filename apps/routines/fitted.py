"""The routines that runs have fitted."""

from uuid import UUID

from apps.projects.models import Project
from apps.runs.history import latest_of
from apps.runs.models import Run
from apps.runs.tables import table_of
from lachesis.errors import InputError
from lachesis.routines.questions import FittedRoutine, routine_of

TABLES = ("routines", "routine_models", "routes")


def run_with_routines(project: Project, asked: Run | None) -> Run:
    run = asked or latest_of(project, "routine")
    if not (run and run.has_results and "routine_models" in run.plan.outputs):
        raise InputError("There are no routines to ask. Run the analysis called routine first.")
    return run


def sources_of(run: Run, routine: FittedRoutine) -> list[UUID]:
    """The subjects that a routine was fitted to."""
    if routine.subject:
        return [UUID(routine.subject)]
    return list(map(UUID, table_of(run, "time_by_month")["subject"].unique()))


def routine_in(run: Run, subject: UUID | None) -> FittedRoutine:
    tables = {name: table_of(run, name) for name in TABLES}
    return routine_of(tables, str(subject) if subject else None)
