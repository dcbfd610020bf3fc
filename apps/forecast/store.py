"""A project's look-ahead models, and the tracks that they are applied to, ready in memory."""

from functools import lru_cache
from uuid import UUID

import polars as pl
from django.db.models import QuerySet

from apps.projects.models import Project
from apps.runs.models import Run
from apps.runs.results import model_of
from apps.tracks.models import Subject
from apps.tracks.store import FixStore
from lachesis.forecast.model import Forecaster
from lachesis.forecast.tables import ANALYSIS
from lachesis.forecast.timeline import usable


def finished_runs() -> QuerySet[Run]:
    """Those of any project that have a look-ahead model, latest first."""
    runs = Run.objects.done().filter(expired=False, steps__contains=[{"analysis": ANALYSIS}])
    return runs.defer("losses")


def current_run(project: Project) -> Run | None:
    return finished_runs().filter(project=project).first()


@lru_cache(maxsize=4)
def forecaster_of(run: Run) -> Forecaster:
    return Forecaster.from_table(model_of(run, "look_ahead_model"))


def track_of(project: Project, subject: Subject) -> pl.DataFrame:
    """Kept for the next request, as a page asks about one moment after another."""
    return _track(project, subject.pk, subject.revision)


@lru_cache(maxsize=2)
def _track(project: Project, subject: UUID, _revision: int) -> pl.DataFrame:
    return usable(FixStore(project).read([subject])).rechunk()
