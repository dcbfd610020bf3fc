from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from apps.explorer.basemaps import shows_map
from apps.projects.access import project_for
from apps.projects.models import timezones
from apps.tracks.models import Upload
from lachesis.io import ROLES

ROWS_PER_PAGE = 100


@require_safe
def uploads(request: HttpRequest, project: UUID) -> HttpResponse:
    found = project_for(request.user, project)
    rows = Upload.objects.filter(project=found).select_related("author")
    page = Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "tracks/uploads.html", {"project": found, "page": page})


@require_safe
@shows_map
def upload(request: HttpRequest, project: UUID, pk: UUID) -> HttpResponse:
    found = project_for(request.user, project)
    context = {
        "project": found,
        "upload": get_object_or_404(Upload, project=found, pk=pk),
        "roles": ROLES,
        "zones": timezones(),
    }
    return render(request, "tracks/upload.html", context)
