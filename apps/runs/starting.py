"""Queues runs, with the defaults that suit their project."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from apps.jobs.tasks import wake
from apps.pois.models import Check, Poi
from apps.projects.models import Project, User
from apps.runs.history import STANDARD_TARGETS, latest_with_stops, standard_runs
from apps.runs.models import Run
from lachesis.analyses import registry
from lachesis.analyses.plan import Plan
from lachesis.errors import ParamError


def standard_targets(project: Project) -> list[str]:
    """With POIs or checks, also what was done at each stop. For wildlife, always the sites."""
    if any(model.objects.live().filter(project=project).exists() for model in (Poi, Check)):
        return [*STANDARD_TARGETS, "activities", "sites"]
    return [*STANDARD_TARGETS, *(["sites"] if project.kind == Project.Kind.WILDLIFE else [])]


def plan_for(project: Project, targets: Sequence[str], params: Mapping[str, Any]) -> Plan:
    defaults = {
        "stays": "smot" if project.kind == Project.Kind.WILDLIFE else "stays",
        "suggest_roles": project.kind == Project.Kind.PEOPLE,
        "timezone": project.timezone or None,
    }
    return Plan.build(targets, params, defaults)


def start_run(
    project: Project,
    author: User | None,
    targets: Sequence[str],
    params: Mapping[str, Any],
    *,
    automatic: bool = False,
    model: Run | None = None,
) -> Run:
    run = Run.objects.create(
        project=project,
        author=author,
        title="Update results" if automatic else registry.get(targets[0]).question,
        targets=list(targets),
        params=dict(params),
        steps=plan_for(project, targets, params).to_json(),
        automatic=automatic,
        model=model,
        revision=project.revision,
    )
    wake(project.pk)
    return run


def is_current(project: Project, run: Run | None) -> bool:
    """Whether a run, whatever came of it, has tried the standard analyses on today's data."""
    return (
        run is not None
        and run.revision == project.revision
        and not run.expired
        and {step["analysis"] for step in run.steps}.issuperset(standard_targets(project))
    )


@transaction.atomic
def refresh(project: Project, author: User | None) -> Run:
    """Bring the last results up to date with the same settings, unless a run is doing so."""
    # Locked, so that two open pages start one run.
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    runs = Run.objects.filter(project=project)
    for run in (runs.active().first(), runs.done().first()):
        if run and is_current(project, run):
            return run
    return start_run(project, author, *carried_over(project), automatic=True)


def carried_over(project: Project) -> tuple[list[str], dict[str, Any]]:
    """The analyses that the workspace keeps current, and the settings last asked for."""
    kept = {name for name, each in registry.analyses().items() if each.kept_current}
    with_stops = latest_with_stops(project)
    targets, params = _left_alone(standard_runs(project).first(), with_stops)
    targets = [name for name in targets if name in kept]
    # The last run may have had no use for stops, and their settings must outlast it.
    last = Run.objects.done().filter(project=project).first()
    for run in filter(None, (with_stops, last)):
        targets += [name for name in run.targets if name in kept]
        params |= run.params
    targets = list(dict.fromkeys([*targets, *standard_targets(project)]))
    try:
        plan_for(project, targets, params)
    except ParamError as unusable:  # They belonged to an analysis that is not carried over.
        params = {key: value for key, value in params.items() if key not in unusable.problems}
    return targets, params


def _left_alone(earlier: Run | None, later: Run | None) -> tuple[list[str], dict[str, Any]]:
    """An earlier run's targets and settings, but for those that a later run had its own say on."""
    if earlier is None or later is None or earlier == later:
        return [], {}
    plan = later.plan
    redone = {step.name for step in plan.steps}
    targets = [
        step.name
        for step in earlier.plan.steps
        if step.name in earlier.targets
        and (
            step.name in redone or not any(out.name in plan.outputs for out in step.analysis.gives)
        )
    ]
    settled = {*plan.outputs, *(name for step in later.steps for name in step["params"])}
    return targets, {
        key: value
        for key, value in earlier.params.items()
        if key not in settled and key.partition(".")[0] not in redone
    }
