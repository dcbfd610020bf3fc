"""Which runs and parts are kept."""

import json

from django.db.models import Q, QuerySet, Sum

from apps.jobs.models import State
from apps.projects.models import Project
from apps.runs.models import Checkpoint, Run

# What a project shows without being asked. Its prerequisites are stops and destinations.
STANDARD_TARGETS = ["trips", "quality"]


def standard_runs(project: Project) -> QuerySet[Run]:
    steps = [{"analysis": name} for name in STANDARD_TARGETS]
    return Run.objects.done().filter(project=project, steps__contains=steps)


def latest_results(project: Project) -> Run | None:
    """What the map shows. A later run of one analysis takes its place only with other settings."""
    latest = Run.objects.done().filter(project=project, expired=False).first()
    standard = standard_runs(project).filter(expired=False).first()
    if not (latest and standard):
        return latest
    settings = {step["analysis"]: step["params"] for step in standard.steps}
    differs = any(
        settings.get(step["analysis"], step["params"]) != step["params"] for step in latest.steps
    )
    return latest if differs else standard


def latest_of(project: Project, analysis: str) -> Run | None:
    """The latest results of which this analysis was a step."""
    runs = Run.objects.done().filter(project=project, expired=False)
    return runs.filter(steps__contains=[{"analysis": analysis}]).first()


def latest_with_stops(project: Project) -> Run | None:
    """The run whose settings for cleaning and stops are the project's present ones."""
    runs = Run.objects.done().filter(project=project).iterator(chunk_size=10)
    return next((run for run in runs if "stays" in run.plan.outputs), None)


def collect(project: Project) -> None:
    """Drop superseded automatic runs, and the parts that no run uses. Needs the project's turn.

    The last two stay, as open pages are still reading the earlier one. So do the last with each set
    of settings, to be compared, and the last from before the latest fixes, to tell what is new.
    """
    automatic = Run.objects.filter(project=project, automatic=True)
    # A run's cleaning parts change when its fixes do, and new ones have higher ids.
    fixes = Sum("parts", filter=Q(parts__analysis="cleaning"))
    succeeded = automatic.filter(state__in=[State.RUNNING, State.DONE]).annotate(fixes=fixes)
    runs = list(succeeded.order_by("created"))
    kept = {run.pk for run in runs[-2:]}
    kept.update({json.dumps(run.params, sort_keys=True): run.pk for run in runs}.values())
    kept.update([run.pk for run in runs if run.fixes != runs[-1].fixes][-1:])
    automatic.exclude(pk__in=kept).exclude(state__in=[State.QUEUED, State.RUNNING]).delete()
    given_up = Run.objects.filter(project=project, state__in=[State.FAILED, State.CANCELLED])
    Run.parts.through.objects.filter(run__in=given_up).delete()
    Checkpoint.objects.filter(run__in=given_up).delete()
    project.parts.filter(runs=None).only("pk").delete()
