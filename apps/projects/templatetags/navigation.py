"""The top bar's links. A project's kind decides which come first."""

from dataclasses import dataclass

from django import template
from django.urls import reverse

from apps.projects.models import Project

register = template.Library()

# By the name of each page's URL.
TITLES = {
    "workspace": "Map",
    "routines": "Routines",
    "driving": "Driving",
    "live": "Live",
    "alerts": "Alerts",
    "forecast": "Look-ahead",
    "pois": "POIs",
    "review": "Review",
    "detectors": "Detectors",
    "uploads": "Files",
    "subjects": "Subjects",
    "settings": "Settings",
}
WITHIN = {"field": "review", "upload": "uploads", "alert-settings": "alerts"}
ALWAYS = {"workspace", "uploads", "subjects"}
FIRST: dict[str, set[str]] = {
    Project.Kind.PEOPLE: {"routines", "driving"},
    Project.Kind.WILDLIFE: {"pois", "review"},
    Project.Kind.FLEET: {"live", "alerts", "forecast"},
}


@dataclass(frozen=True)
class Link:
    title: str
    url: str
    is_current: bool


@register.inclusion_tag("navigation.html")
def project_links(project: Project, url_name: str) -> dict[str, list[Link]]:
    here = WITHIN.get(url_name, url_name)
    shown = {here, *ALWAYS, *FIRST.get(project.kind, {"live"})}
    links: dict[str, list[Link]] = {"shown": [], "more": []}
    for name, title in TITLES.items():
        link = Link(title, reverse(name, args=[project.pk]), name == here)
        links["shown" if name in shown else "more"].append(link)
    return links
