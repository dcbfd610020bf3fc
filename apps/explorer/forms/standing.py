"""How one analysis stands in a project, for a page that runs it."""

from typing import Any

from apps.explorer.forms.catalogue import FOLDED, entry
from apps.jobs.models import State
from apps.projects.models import Project
from apps.runs.history import latest_of
from apps.runs.models import Run
from apps.runs.starting import carried_over, plan_for
from lachesis.analyses import registry
from lachesis.analyses.declaration import Analysis


def standing(project: Project, analysis: Analysis[Any]) -> dict[str, Any]:
    attempts = Run.objects.filter(project=project, steps__contains=[{"analysis": analysis.name}])
    latest, active = latest_of(project, analysis.name), attempts.active().first()
    last = attempts.first()
    described = entry(project, analysis)
    own_steps = {analysis.name, *FOLDED.get(analysis.name, [])}
    own_steps.update(control["step"] for control in described["controls"])
    return described | {
        "revision": project.revision,
        "latest": latest and latest.pk,
        "active": active and active.pk,
        "current": latest is not None and latest.revision == project.revision,
        "failure": {"error": last.error}
        if last and last.state in (State.FAILED, State.CANCELLED)
        else None,
        "carried": _carried(project, analysis.name, own_steps),
    }


def _carried(project: Project, target: str, own_steps: set[str]) -> dict[str, Any]:
    """The project's present settings for the target's prerequisites, so that it sees the same
    stops and places as the map."""
    targets, asked = carried_over(project)
    present = plan_for(project, targets, asked)
    carried: dict[str, Any] = {
        table: provider.name
        for step in plan_for(project, [target], {}).steps
        for table in step.analysis.takes
        if len(registry.providers(table)) > 1 and (provider := present.provider(table))
    }
    needed = {step.name for step in plan_for(project, [target], carried).steps} - own_steps
    for step in present.to_json():
        for name, value in step["params"].items():
            key = f"{step['analysis']}.{name}"
            if step["analysis"] in needed and (name in asked or key in asked):
                carried[key] = value
    return carried
