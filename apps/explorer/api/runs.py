from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request

from apps.explorer.api.queries import ChoiceQuery, ScreenQuery, WorkspaceView
from apps.explorer.caching.tables import matching, prepared
from apps.explorer.drawing import draw_layer
from apps.explorer.forms.previews import Preview, size_of
from apps.explorer.forms.standing import standing
from apps.explorer.panels.comparing import compare
from apps.explorer.panels.overview import overview
from apps.explorer.wire import answer
from apps.runs.history import latest_results
from apps.runs.models import Run
from apps.runs.starting import plan_for
from lachesis.analyses import registry
from lachesis.analyses.declaration import RESOLVED
from lachesis.maps.atlas import Choice


class Overview(WorkspaceView):
    def get(self, request: Request, **_: Any) -> HttpResponse:
        """With the run that is asked for or, if that is gone, the latest."""
        asked = Run.objects.done().filter(project=self.project, expired=False, pk=self.query["run"])
        return answer(overview(self.project, asked.first() or latest_results(self.project)))


class Standing(WorkspaceView):
    def get(self, request: Request, analysis: str, **_: Any) -> HttpResponse:
        return answer(standing(self.project, registry.get(analysis)))


class ComparisonQuery(ChoiceQuery):
    run = serializers.UUIDField()
    versus = serializers.UUIDField()


class Comparison(WorkspaceView):
    query_class = ComparisonQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        runs = [run for run in (self.run(), self.run("versus")) if run]
        return answer(compare(runs, self.choice))


class TrialQuery(ChoiceQuery):
    params = serializers.JSONField(binary=True, default=dict)

    def validate_params(self, params: Any) -> dict[str, Any]:
        if not isinstance(params, dict):
            raise serializers.ValidationError("Give an object.")
        return params


class TrialView(WorkspaceView):
    def preview(self, analysis: str) -> Preview:
        if not self.choice.subjects:
            raise Http404("Name a subject to preview.")
        subject = get_object_or_404(self.project.subjects.tracked(), pk=self.choice.subjects[0])
        return Preview(subject, plan_for(self.project, [analysis], self.query["params"]))


class PreviewQuery(TrialQuery, ScreenQuery):
    pass


class PreviewLayer(TrialView):
    query_class = PreviewQuery

    def get(self, request: Request, analysis: str, **_: Any) -> HttpResponse:
        preview = self.preview(analysis)
        gave = preview.compute()
        whole = gave[preview.output.name]
        rows = matching(prepared(whole), Choice(None, self.choice.start, self.choice.end))
        return answer(
            {
                "output": preview.output.name,
                "kind": preview.output.kind,
                "layer": draw_layer(rows, preview.output.kind, self.screen),
                "resolved": gave.get(RESOLVED),
                **size_of(whole),
            }
        )


class Sweep(TrialView):
    query_class = TrialQuery

    def get(self, request: Request, analysis: str, parameter: str, **_: Any) -> HttpResponse:
        return answer({"points": self.preview(analysis).sweep(parameter)})
