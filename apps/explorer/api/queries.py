"""What the page's requests have in common: a run, a choice of subjects and times, and a screen."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request

from apps.explorer.drawing import Screen
from apps.projects.rest import ProjectView
from apps.runs.models import Run
from apps.runs.results import outputs_of
from lachesis.analyses.declaration import Output
from lachesis.maps.atlas import EVER, Choice
from lachesis.maps.plane import WORLD, Window

# As many ids as fit in a URL that gunicorn accepts.
MOST_SUBJECTS = 75


class Instant(serializers.IntegerField):
    """Milliseconds since 1970 in the request, and microseconds from there on."""

    def to_internal_value(self, data: Any) -> int:
        return max(-EVER // 2, min(super().to_internal_value(data) * 1_000, EVER // 2))


class ChoiceQuery(serializers.Serializer[Any]):
    run = serializers.UUIDField(default=None)
    subject = serializers.ListField(
        child=serializers.UUIDField(), default=list, max_length=MOST_SUBJECTS
    )
    start = Instant(default=-EVER)
    end = Instant(default=EVER)


class ScreenQuery(ChoiceQuery):
    west = serializers.IntegerField(min_value=0, max_value=WORLD)
    north = serializers.IntegerField(min_value=0, max_value=WORLD)
    width = serializers.IntegerField(min_value=0, max_value=WORLD)
    height = serializers.IntegerField(min_value=0, max_value=WORLD)
    pixel = serializers.IntegerField(min_value=1, max_value=WORLD)


class WorkspaceView(ProjectView):
    """Serves the workspace page alone, and so is no part of the documented API."""

    schema = None
    query_class: type[ChoiceQuery] = ChoiceQuery

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.query = self.valid(self.query_class)
        subjects = tuple(dict.fromkeys(map(str, self.query["subject"])))
        self.choice = Choice(subjects or None, self.query["start"], self.query["end"])

    @property
    def screen(self) -> Screen:
        window = Window(*(self.query[side] for side in ("west", "north", "width", "height")))
        return Screen(window, self.query["pixel"])

    def run(self, field: str = "run") -> Run | None:
        runs = Run.objects.done().filter(project=self.project, expired=False)
        return self.query[field] and get_object_or_404(runs, pk=self.query[field])

    def output(self, name: str) -> tuple[Run, Output]:
        if (run := self.run()) is None or name not in (outputs := outputs_of(run)):
            raise Http404(f"This run has no output called {name}.")
        return run, outputs[name]
