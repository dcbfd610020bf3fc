"""Serves the pages that are made with static/kit/."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from apps.explorer.basemaps import shows_map
from apps.projects.access import project_for
from apps.projects.models import Project


@shows_map
def render_page(
    request: HttpRequest,
    project: Project | UUID,
    template: str,
    constants: Mapping[str, Any] | None = None,
    **context: Any,
) -> HttpResponseBase:
    """`constants` are for the page's modules. A `Project` must have come from `project_for`."""
    if not isinstance(project, Project):
        project = project_for(request.user, project)
    shared = {
        "api": reverse("projects-detail", args=[project.pk]),
        "data": reverse("workspace-overview", args=[project.pk]),
        "workspace": reverse("workspace", args=[project.pk]),
        "uploads": reverse("uploads", args=[project.pk]),
        "canEdit": project.can_edit,
        "timezone": project.timezone or "UTC",
        "kind": project.kind,
    }
    context |= {"project": project, "constants": {**shared, **(constants or {})}}
    return render(request, template, context)
