from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from apps.explorer.pages import render_page
from apps.pois.sketches import opening_box
from apps.projects.access import project_for
from apps.projects.models import Project, timezones
from apps.runs.history import latest_results
from apps.runs.starting import is_current
from lachesis.activities.starters import STARTERS

# What the review queue's keys give, until a reviewer chooses others.
WILDLIFE_KEYS = ["den", "nest", "bed site", "waterhole", "carcass", "pasture", "wallow", "cover"]
PEOPLE_KEYS = ["home", "work", "school", "shop", "restaurant", "gym", "park", "station"]


@require_safe
def pois(request: HttpRequest, project: UUID) -> HttpResponseBase:
    found = project_for(request.user, project)
    return _page(request, found, "pois/pois.html", bbox=opening_box(found))


@require_safe
def review(request: HttpRequest, project: UUID) -> HttpResponseBase:
    return _page(request, project_for(request.user, project), "pois/review.html")


@require_safe
def field(request: HttpRequest, project: UUID) -> HttpResponseBase:
    found = project_for(request.user, project)
    return _page(request, found, "pois/field.html", zones=timezones())


def _page(
    request: HttpRequest, project: Project, template: str, **context: Any
) -> HttpResponseBase:
    is_wildlife = project.kind not in (Project.Kind.PEOPLE, Project.Kind.FLEET)
    starters = STARTERS["wildlife" if is_wildlife else "people"]
    constants = {
        "tracked": project.subjects.tracked().exists(),
        "current": is_current(project, latest_results(project)),
        "subject": "animal" if is_wildlife else "subject",
        "starter": "wildlife" if is_wildlife else "people",
        "keys": WILDLIFE_KEYS if is_wildlife else PEOPLE_KEYS,
        "activities": list(starters),
    }
    return render_page(request, project, template, constants, **context)
