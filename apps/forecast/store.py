"""A project's look-ahead models, ready in memory."""

from functools import lru_cache

from apps.jobs.models import JobQuerySet
from apps.projects.models import Project
from apps.runs.models import Run
from apps.runs.results import read_output
from lachesis.forecast.model import Forecaster
from lachesis.forecast.tables import ANALYSIS


def runs_of(project: Project) -> JobQuerySet:
    """Its look-ahead runs, latest first."""
    runs = Run.objects.filter(project=project, expired=False)
    return runs.filter(steps__contains=[{"analysis": ANALYSIS}]).defer("losses")


def current_run(project: Project) -> Run | None:
    return runs_of(project).done().first()


@lru_cache(maxsize=4)
def forecaster_of(run: Run) -> Forecaster:
    return Forecaster.from_table(read_output(run, "look_ahead_model"))
