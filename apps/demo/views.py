from typing import cast

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from apps.demo.starting import demos_of
from apps.demo.tour import STEPS, address
from apps.projects.models import User


@require_safe
def tour(request: HttpRequest, step: str) -> HttpResponse:
    """Leads to a step's view. Its address is known only once the subjects have been simulated."""
    if step not in STEPS:
        raise Http404
    project = demos_of(cast(User, request.user)).get(STEPS[step].story)
    return redirect(address(step, project) if project else "home")
