"""The analyses that the workspace offers, in the order in which they build on each other."""

from dataclasses import asdict
from typing import Any

from django.urls import reverse

from apps.explorer.forms.previews import previewed_output
from apps.pois.models import Check, Poi
from apps.projects.models import Project
from apps.projects.templatetags.navigation import TITLES
from apps.runs.forms import controls
from apps.runs.history import STANDARD_TARGETS
from apps.runs.models import Run
from apps.runs.starting import plan_for
from lachesis.analyses import registry
from lachesis.analyses.declaration import Analysis
from lachesis.analyses.plan import ParamError, Plan

# The name of the URL of the page that an analysis has to itself.
PAGES = {
    **dict.fromkeys(["routine", "next-place"], "routines"),
    **dict.fromkeys(["driving", "driving-profile", "car-signals"], "driving"),
    "look-ahead": "forecast",
}
_DRIVING = ["events", "event-rules", "event-learning", "drives", "motion"]
# Steps that people would not look for by themselves are set in the form of the one that they feed.
FOLDED = {
    "modes": ["mode-learning"],
    "driving": _DRIVING,
    "driving-profile": ["driving", *_DRIVING],
    "driver": ["fingerprints"],
}
# What each kind of project is offered next after its stops, places and trips.
SUITED: dict[str, list[str]] = {
    Project.Kind.PEOPLE: [
        "activities",
        "routine",
        "next-place",
        "modes",
        "driver",
        "driving",
        "driving-profile",
    ],
    Project.Kind.WILDLIFE: ["activities", "sites", "detectors", "routine"],
    Project.Kind.FLEET: ["look-ahead", "driving", "driving-profile", "routine", "next-place"],
}


def catalogue(project: Project) -> list[dict[str, Any]]:
    standard = plan_for(project, [*STANDARD_TARGETS, "summary"], {})
    tables, steps = list(standard.outputs), {step.name for step in standard.steps}
    suited, folded = SUITED.get(project.kind, []), set().union(*FOLDED.values()) - set(FOLDED)

    def place(analysis: Analysis[Any]) -> tuple[int, bool, int]:
        table = analysis.gives[0].name
        position = tables.index(table) if table in tables else len(tables)
        rank = suited.index(analysis.name) if analysis.name in suited else len(suited)
        return position, analysis.name not in steps, rank

    runs = Run.objects.done().filter(project=project, expired=False).order_by("created")
    latest = {step["analysis"]: pk for pk, its in runs.values_list("pk", "steps") for step in its}
    entries = [
        entry(project, analysis) | {"latest": latest.get(analysis.name)}
        for analysis in sorted(registry.offered(), key=place)
        if analysis.name not in folded
    ]
    # One that always runs, and has nothing to set, needs no form.
    return [each for each in entries if each["controls"] or each["name"] not in steps]


def entry(project: Project, analysis: Analysis[Any]) -> dict[str, Any]:
    try:
        plan: Plan | None = plan_for(project, [analysis.name], {})
    except ParamError:  # A parameter has no default, so there is nothing to start from.
        plan = None
    defaults = {step["analysis"]: step["params"] for step in plan.to_json()} if plan else {}
    previewed = plan and previewed_output(plan)
    # A step that gives nothing to look at has its parameters in the form of the one that it feeds.
    feeders = (each for table in analysis.takes for each in registry.providers(table)[:1])
    steps = [analysis, *(each for each in feeders if all(out.internal for out in each.gives))]
    steps += map(registry.get, FOLDED.get(analysis.name, []))
    return {
        "name": analysis.name,
        "question": analysis.question,
        "method": " ".join(step.method for step in reversed(steps)),
        "gives": [output.name for step in steps for output in step.gives],
        "controls": _controls(steps, defaults),
        "previews": previewed.title if previewed else None,
        "needs": _needs(project, analysis),
        "page": _page(project, analysis),
    }


def _controls(steps: list[Analysis[Any]], defaults: dict[str, Any]) -> list[dict[str, Any]]:
    """A parameter that several steps have is shown once, under a key that reaches them all."""
    found: dict[str, dict[str, Any]] = {}
    for step in steps:
        for control in controls(step, defaults.get(step.name)):
            if control.name in found:
                found[control.name]["key"] = control.name
            else:
                key = f"{step.name}.{control.name}"
                found[control.name] = asdict(control) | {"step": step.name, "key": key}
    return list(found.values())


def _page(project: Project, analysis: Analysis[Any]) -> dict[str, str] | None:
    if (name := PAGES.get(analysis.name)) is None:
        return None
    return {"title": TITLES[name], "url": reverse(name, args=[project.pk])}


def _needs(project: Project, analysis: Analysis[Any]) -> dict[str, Any] | None:
    """What an analysis lacks for its answer to be of any use, and the pages that supply it."""
    entered = (model.objects.live().filter(project=project) for model in (Poi, Check))
    if analysis.name != "activities" or any(each.exists() for each in entered):
        return None
    return {
        "what": "POIs or checks",
        "why": "Without points of interest (POIs), or checks of what was found at some stops, "
        "every stop is unknown.",
        "links": {
            "Add POIs": reverse("pois", args=[project.pk]),
            "Add checks": reverse("field", args=[project.pk]),
        },
    }
