from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_safe

from apps.explorer.pages import render_page


@require_safe
def alerts(request: HttpRequest, project: UUID) -> HttpResponseBase:
    links = {name: reverse(name, args=[project]) for name in ("live", "forecast")}
    return render_page(request, project, "alerts/inbox.html", links)


@require_safe
def alert_settings(request: HttpRequest, project: UUID) -> HttpResponseBase:
    return render_page(request, project, "alerts/settings.html", sends_email=settings.SENDS_EMAIL)
