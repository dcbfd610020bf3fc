"""Queues runs, with the defaults that suit their project."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import polars as pl
from django.core.files.base import ContentFile
from django.db import transaction

from apps.jobs.tasks import wake
from apps.pois.models import Check, Poi
from apps.projects.models import Project, User
from apps.runs.history import STANDARD_TARGETS, latest_with_stops, standard_runs
from apps.runs.models import Run
from lachesis.analyses import registry
from lachesis.analyses.plan import Plan
from lachesis.errors import ParamError
from lachesis.learning.files import MODEL_FILE


def standard_targets(project: Project) -> list[str]:
    """With POIs or checks, also what was done at each stop. For wildlife, always the sites."""
    always = [*STANDARD_TARGETS, "summary"]
    if any(model.objects.live().filter(project=project).exists() for model in (Poi, Check)):
        return [*always, "activities", "sites"]
    return [*always, *(["sites"] if project.kind == Project.Kind.WILDLIFE else [])]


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
    model: Run | bytes | None = None,
) -> Run:
    """`model` is an earlier run whose model to apply, or the content of a model's file."""
    plan, sent = plan_for(project, targets, params), None
    if isinstance(model, bytes):
        plan.reuser_of(pl.DataFrame({"file": [model]}, MODEL_FILE))
        sent = ContentFile(model, "model")
    run = Run.objects.create(
        project=project,
        author=author,
        title="Update results" if automatic else registry.get(targets[0]).question,
        targets=list(targets),
        params=dict(params),
        steps=plan.to_json(),
        automatic=automatic,
        model=model if isinstance(model, Run) else None,
        sent_model=sent,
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
def refresh(project: Project, author: User | None, without: Collection[str] = ()) -> Run:
    """Bring the last results up to date with the same settings, unless a run is doing so.

    The analyses in `without`, and those that need them, are no longer kept current.
    """
    # Locked, so that two open pages start one run.
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    runs = Run.objects.filter(project=project)
    coming = (run for run in runs.active() if not _trains_aside(run.plan))
    for run in (next(coming, None), runs.done().first()):
        if run and is_current(project, run) and not _has_any(run.plan, without):
            return run
    return start_run(project, author, *carried_over(project, without), automatic=True)


def carried_over(
    project: Project, without: Collection[str] = ()
) -> tuple[list[str], dict[str, Any]]:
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
    for name in without:
        if _has_any(plan_for(project, standard_targets(project), {}), [registry.get(name).name]):
            raise ParamError({"without": f"The map needs {name}, so it is always kept current."})
    if without:
        targets = [
            name
            for name in targets
            if not _has_any(plan_for(project, [name], _usable(project, [name], params)), without)
        ]
    return targets, _usable(project, targets, params)


def _usable(project: Project, targets: Sequence[str], params: dict[str, Any]) -> dict[str, Any]:
    try:
        plan_for(project, targets, params)
    except ParamError as unusable:  # They belonged to an analysis that is not carried over.
        return {key: value for key, value in params.items() if key not in unusable.problems}
    return params


def _trains_aside(plan: Plan) -> bool:
    """Whether it may spend minutes on something that the map does not need."""
    aside = (step for step in plan.steps if not step.analysis.kept_current)
    return any(step.analysis.trains(step.params) for step in aside)


def _has_any(plan: Plan, analyses: Collection[str]) -> bool:
    return any(step.name in analyses for step in plan.steps)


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
