from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from apps.explorer.pages import render_page


@require_safe
def routines(request: HttpRequest, project: UUID) -> HttpResponseBase:
    return render_page(request, project, "routines/page.html")
