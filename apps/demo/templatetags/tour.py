"""The bar that leads through a demo project."""

from typing import Any

from django import template
from django.http import HttpRequest

from apps.demo.models import Demo
from apps.demo.tour import STEPS
from apps.projects.models import Project

register = template.Library()


@register.inclusion_tag("demo/tour.html")
def tour_bar(request: HttpRequest, project: Project, page: str) -> dict[str, Any]:
    demo = Demo.objects.filter(project=project, author=request.user.pk).only("story").first()
    if demo is None:
        return {}
    own = [name for name, step in STEPS.items() if step.story == demo.story]
    here = [name for name in own if STEPS[name].page == page]
    if not here:
        return {"next": own[0]}
    name = asked if (asked := request.GET.get("tour", "")) in here else here[0]
    names = [None, *STEPS, None]
    number = names.index(name)
    return {
        "step": STEPS[name],
        "number": number,
        "count": len(STEPS),
        "previous": names[number - 1],
        "next": names[number + 1],
    }
