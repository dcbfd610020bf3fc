from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Exists, Max, Min, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.projects.access import project_for
from apps.projects.models import Project
from apps.runs.history import latest_results
from apps.runs.results import outputs_of, read_output
from apps.runs.starting import is_current
from apps.tracks.models import Series, Subject
from lachesis.cleaning import REASONS

SUBJECTS_PER_PAGE = 100


@require_safe
def subjects(request: HttpRequest, project: UUID) -> HttpResponse:
    """Who was tracked, with which devices, and how well."""
    found = project_for(request.user, project)
    everyone = found.subjects.listed()
    named = everyone.filter(name__icontains=request.GET.get("name", "").replace("\0", ""))
    page = Paginator(named, SUBJECTS_PER_PAGE).get_page(request.GET.get("page"))
    shown = list(page)
    quality = _quality(found, shown)
    as_in_files = (
        Series.objects.filter(subject__in=shown)
        .exclude(
            Exists(found.deployments.filter(device=OuterRef("device"), subject=OuterRef("subject")))
        )
        .annotate(start=Min("chunks__start"), end=Max("chunks__end"))
        .select_related("device", "subject")
    )
    deployments = (
        found.deployments.in_force().filter(subject__in=shown).select_related("device", "subject")
    )
    context = {
        "project": found,
        "page": page,
        "rows": [(subject, quality.get(str(subject.pk))) for subject in shown],
        "everyone": everyone.values_list("pk", "name"),
        "devices": found.devices.all(),
        "deployments": deployments,
        "as_in_files": as_in_files.order_by("device__name", "start"),
        "marks": found.marks.select_related("subject", "author"),
        "is_current": is_current(found, latest_results(found)),
        "reasons": {
            flag: reason
            for flag, reason in REASONS.items()
            if any(row[flag] for row in quality.values())
        },
    }
    return render(request, "tracks/subjects.html", context)


def _quality(project: Project, subjects: list[Subject]) -> dict[str, dict[str, Any]]:
    run = latest_results(project)
    if not (run and "quality" in outputs_of(run)):
        return {}
    rows = read_output(run, "quality", [subject.pk for subject in subjects]).to_dicts()
    return {
        row["subject"]: row | {"flags": {flag: row[flag] for flag in REASONS if row[flag]}}
        for row in rows
    }
