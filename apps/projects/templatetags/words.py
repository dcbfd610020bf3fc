"""Values as people write them."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django import template

from apps.projects.models import Project
from lachesis.units import spell

register = template.Library()


@register.filter
def duration(seconds: float | None) -> str:
    return "–" if seconds is None else spell("duration_s", seconds, digits=2)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def moment(time: datetime | str | None, project: Project) -> str:
    """A time in the project's zone."""
    if not time:
        return "–"
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    local = time.astimezone(ZoneInfo(project.timezone or "UTC"))
    return f"{local.day} {local:%b %Y, %H:%M}"


@register.filter
def day(time: datetime | None, project: Project) -> str:
    return moment(time, project).partition(",")[0]
