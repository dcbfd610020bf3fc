"""What the demo shows, step by step. The browser test and the manual's screenshots follow it."""

from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import urlencode

from django.urls import reverse

from apps.demo.models import Demo
from apps.projects.models import Project

COMMUTERS, BEARS, FLEET = Demo.Story


@dataclass(frozen=True)
class Step:
    story: Demo.Story
    title: str
    text: str
    page: str  # the name of its URL
    subject: str | None = None
    view: dict[str, object] = field(default_factory=dict)


def _between(start: str, end: str) -> dict[str, object]:
    """A range of time, as the map's address holds it."""
    start_ms, end_ms = (
        int(datetime.fromisoformat(each).timestamp() * 1e3) for each in (start, end)
    )
    return {"start": start_ms, "end": end_ms}


STEPS = {
    "stops": Step(
        COMMUTERS,
        "Where did they stop?",
        "Click a circle, or drag across the timeline. “For a paper” makes a figure and a table.",
        "workspace",
        view={"colour": "subject", "layers": "-events.-flags"},
    ),
    "modes": Step(
        COMMUTERS,
        "How did they travel?",
        "Each trip is cut into legs. Click one to see why it got its mode, and to correct it.",
        "workspace",
        "traveller",
        {"colour": "mode"},
    ),
    "drivers": Step(
        COMMUTERS,
        "Who was driving?",
        "On some mornings of this week a colleague gave a lift. Click a trip for the evidence.",
        "workspace",
        "commuter-2",
        {"colour": "role"} | _between("2025-06-09T00:00-05:00", "2025-06-16T00:00-05:00"),
    ),
    "driving": Step(
        COMMUTERS,
        "How did they drive?",
        "A phone's sensors are turned to the car's axes, and scanned for hard brakes and turns.",
        "driving",
        "commuter-4",
    ),
    "weeks": Step(
        COMMUTERS,
        "Which week was unusual?",
        "Each week is scored against the routine. This commuter spent one of them at a cabin.",
        "routines",
        "commuter-1",
        {"tab": "weeks"},
    ),
    "synthesis": Step(
        COMMUTERS,
        "What would another week look like?",
        "These weeks are drawn from the routine. Press Play to watch one.",
        "routines",
        "commuter-1",
        {"tab": "synthesis"},
    ),
    "activities": Step(
        BEARS,
        "What were the bears doing?",
        "Points of interest near a stop suggest its activity. Click a stop to see which counted.",
        "workspace",
        view={"colour": "activity"},
    ),
    "review": Step(
        BEARS,
        "Which sites does nobody know yet?",
        "Much-used places with no point of interest come first. One key labels each.",
        "review",
    ),
    "look-ahead": Step(
        FLEET,
        "Where will the pallet be in a minute?",
        "A model learns from the first nine days, and is scored on the rest, beside simple rules.",
        "forecast",
    ),
    "alerts": Step(
        FLEET,
        "Which pallet left its round?",
        "One was taken on the last day. An alert shows what was expected, and what happened.",
        "alerts",
    ),
}


def first_page() -> str:
    return reverse("tour", args=[next(iter(STEPS))])


def address(name: str, project: Project) -> str:
    step = STEPS[name]
    query = step.view | {"tour": name}
    if subject := project.subjects.filter(name=step.subject).first():
        query["subjects" if step.page == "workspace" else "subject"] = subject.pk
    return f"{reverse(step.page, args=[project.pk])}?{urlencode(query)}"
