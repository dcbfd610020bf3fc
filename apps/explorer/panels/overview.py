"""How a project stands: all that the page needs before it asks for anything to draw."""

from typing import Any

import polars as pl

from apps.explorer.caching.tables import (
    bulky,
    is_drawn,
    label_column,
    optional_table,
    row_count,
    table_of,
)
from apps.explorer.forms.catalogue import catalogue
from apps.explorer.panels import activities, destinations, travel
from apps.explorer.panels.changes import with_changes
from apps.jobs.models import State
from apps.pois.models import Label, Poi
from apps.projects.models import Project
from apps.runs.history import latest_results
from apps.runs.models import Run
from apps.runs.results import outputs_of
from apps.runs.reusing import models_of
from apps.runs.starting import is_current, standard_targets
from apps.tracks.store import table
from lachesis.figures.columns import describe
from lachesis.io.export import formats_for
from lachesis.tables.fixes import TIME

_SUBJECTS = pl.Schema(
    {
        "id": pl.String(),
        "name": pl.String(),
        "simulated": pl.Boolean(),
        "fixes": pl.Int64(),
        "samples": pl.Int64(),
        "first": TIME,
        "last": TIME,
    }
)
_WITH_ACTIVITIES = ("activities", "sites")


def overview(project: Project, run: Run | None) -> dict[str, Any]:
    latest = latest_results(project)
    finished = Run.objects.done().filter(project=project, expired=False)
    attempt = Run.objects.filter(project=project).first()
    stalled = attempt is not None and attempt.state in (State.FAILED, State.CANCELLED)
    return {
        "revision": project.revision,
        "timezone": project.timezone or "UTC",
        "stated_timezone": project.timezone,
        "subjects": table(project.subjects.tracked(), _SUBJECTS),
        "pois": Poi.objects.live().filter(project=project).count(),
        "labelled": Label.objects.live().filter(project=project).exists(),
        "analyses": catalogue(project),
        "run": run and _describe_run(run),
        "latest": latest and latest.pk,
        "comparable": list(finished.values_list("pk", flat=True)),
        "current": is_current(project, latest),
        # A later run of one analysis alone may have settings or results for the map to take up.
        "overtaken": last.pk if (last := finished.first()) and last != latest else None,
        # Trying again unasked would only fail again, or overrule whoever cancelled.
        "stalled": {"state": attempt.state, "error": attempt.error}
        if attempt and stalled and is_current(project, attempt)
        else None,
        "unmatched_places": _unmatched_places(project, run),
    }


def _describe_run(run: Run) -> dict[str, Any]:
    outputs: dict[str, dict[str, Any]] = {}
    labels: set[str] = set()
    for name, output in outputs_of(run).items():
        is_light = name not in bulky(run)
        # Activities have colours of their own.
        is_labelled = is_drawn(output) and name not in _WITH_ACTIVITIES
        if is_labelled and is_light and (column := label_column(output.columns.to_frame())):
            labels.update(table_of(run, name)[column].drop_nulls().unique())
        outputs[name] = {
            "title": output.title,
            "kind": output.kind,
            "drawn": is_drawn(output),
            "rows": row_count(run, name) if is_light else None,
            "columns": describe(output.columns, name),
            "formats": formats_for(output.kind),
        }
    changes, scales = {}, []
    if (found := optional_table(run, "destinations")) is not None:
        counts = with_changes(run, found)["change"].drop_nulls().value_counts()
        if changes := dict(counts.iter_rows()):
            added = {"name": "change", "title": "With latest fixes", "type": "text"}
            outputs["destinations"]["columns"].insert(1, added)
    if (levels := optional_table(run, "levels")) is not None:
        scales = levels["scale_m"].unique().sort().to_list()
    return {
        "id": run.pk,
        "created": run.created.timestamp() * 1e3,
        "params": run.params,
        "targets": run.targets,
        "optional": _optional(run),
        "models": list(models_of(run)),
        "steps": [step | _declared(run, step["analysis"]) for step in run.steps],
        "outputs": outputs,
        "names": destinations.names(run),
        "ranked": [] if found is None else found.sort("rank")["destination"].to_list(),
        "labels": sorted(labels),
        "activities": activities.ranked(run),
        "travel": travel.present(run),
        "changes": changes,
        "scales": scales,
    }


def _optional(run: Run) -> list[str]:
    """The targets that can be switched off, because nothing else needs what they give."""
    standard = standard_targets(run.project)
    steps = {step.name: step for step in run.plan.steps}
    taken = {table for step in steps.values() for table in step.takes}
    return [
        name
        for name, step in steps.items()
        if name in run.targets
        and name not in standard
        and step.analysis.kept_current
        and taken.isdisjoint(output.name for output in step.analysis.gives)
    ]


def _declared(run: Run, name: str) -> dict[str, Any]:
    for step in run.plan.steps:
        if step.name == name:
            gives = [output.name for output in step.analysis.gives]
            return {
                "question": step.analysis.question,
                "gives": gives,
                "kept": step.analysis.kept_current,
            }
    return {"question": name, "gives": []}


def _unmatched_places(project: Project, run: Run | None) -> list[dict[str, Any]]:
    if run is None or (found := optional_table(run, "destinations")) is None:
        return []
    matched = found["place"].drop_nulls().to_list()
    places = project.places.filter(created__lt=run.created).exclude(pk__in=matched)
    return [{"id": pk, "name": name} for pk, name in places.values_list("pk", "name")]
