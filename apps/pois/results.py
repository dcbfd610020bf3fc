"""The latest results, as these pages read them."""

from django.db.models import QuerySet

from apps.places.models import Stay
from apps.projects.models import Project
from apps.runs.history import latest_results, latest_with_stops
from apps.runs.models import Run
from apps.runs.results import outputs_of


def run_with(project: Project, output: str) -> Run | None:
    """The latest results, if they have this output."""
    run = latest_results(project)
    return run if run and output in outputs_of(run) else None


def latest_stops(project: Project) -> QuerySet[Stay]:
    run = latest_with_stops(project)
    return Stay.objects.filter(part__runs=run) if run else Stay.objects.none()
