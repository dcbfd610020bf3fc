from typing import Any
from uuid import UUID

import polars as pl
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.pois.tables import poi_table
from apps.projects.access import project_for
from apps.runs.models import Run
from apps.runs.results import read_output
from apps.simulation import report, runs
from apps.simulation.models import Simulation
from apps.tracks.models import Subject
from lachesis.simulate.animals.tables import BASELINE

SUBJECTS_PER_PAGE = 12
CATEGORIES_OFFERED = 40


@require_safe
def detectors(request: HttpRequest, project: UUID) -> HttpResponse:
    """Every stop detector's scores for one subject, and the generator's form."""
    found = project_for(request.user, project)
    comparisons = Run.objects.filter(project=found, targets__contains=["detectors"])
    run = comparisons.done().filter(expired=False).first()
    tracked = found.subjects.tracked().order_by("simulated", "name")
    page = Paginator(tracked, SUBJECTS_PER_PAGE).get_page(request.GET.get("page"))
    categories = poi_table(found)["category"].value_counts(sort=True).head(CATEGORIES_OFFERED)
    context = {
        "project": found,
        "page": page,
        "run": run,
        "under_way": comparisons.active().first()
        or Simulation.objects.filter(project=found).active().first(),
        "comparing": runs.comparing(found),
        "everyone": tracked.values_list("pk", "name"),
        "categories": categories.sort("category").rows(),
    }
    if run and page:
        context |= _results(run, list(page), request.GET.get("subject"))
    return render(request, "simulation/detectors.html", context)


def _results(run: Run, subjects: list[Subject], wanted: str | None) -> dict[str, Any]:
    ids = [subject.pk for subject in subjects]
    scores = read_output(run, "detector_scores", ids)
    best = _by_subject(scores.filter("recommended"))
    baselines = _by_subject(scores.filter(detector=BASELINE))
    movement = _by_subject(read_output(run, "movement", ids))
    rows: list[dict[str, Any]] = [
        {
            "subject": subject,
            "best": report.with_settings(best[key]) if (key := str(subject.pk)) in best else None,
            "baseline": baselines.get(key),
            "movement": movement.get(key),
        }
        for subject in subjects
    ]
    scored = [row for row in rows if row["best"]]
    if not scored:
        return {"rows": rows}
    shown = next((row for row in scored if str(row["subject"].pk) == wanted), scored[0])
    own = scores.filter(pl.col("subject") == str(shown["subject"].pk))
    details: dict[str, Any] = {
        "rows": rows,
        "shown": shown,
        "scores": [report.with_settings(row) for row in own.to_dicts()],
        "knows_the_sites": not own.filter("simulated", detector="IB-SMoT").is_empty(),
        "adopting": runs.adopting(
            run.project, shown["best"]["analysis"], shown["best"]["thresholds"]
        ),
    }
    if (likeness := read_output(run, "likeness", [shown["subject"].pk])).height:
        details["figures"] = report.fitted_figures(shown["movement"])
        details["histograms"] = [
            report.histogram(likeness, "step_m", "Step lengths"),
            report.histogram(likeness, "turn_deg", "Turns"),
        ]
    return details


def _by_subject(table: pl.DataFrame) -> dict[str, dict[str, Any]]:
    return {row["subject"]: row for row in table.to_dicts()}
