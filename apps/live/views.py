from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_safe

from apps.explorer.pages import render_page


@require_safe
def live(request: HttpRequest, project: UUID) -> HttpResponseBase:
    server = (settings.PUBLIC_URL or request.build_absolute_uri("/")).rstrip("/")
    inbox = reverse("alerts", args=[project])
    return render_page(request, project, "live/page.html", {"server": server, "alerts": inbox})
