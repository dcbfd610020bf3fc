import json
from collections.abc import Collection
from typing import Any

import polars as pl
import shapely
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpResponseBase, QueryDict
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.jobs.api import Jobs, JobSerializer, JobsQuery
from apps.jobs.queries import Paged, Strict
from apps.projects.conventions import Pages, TooLarge
from apps.projects.models import Project
from apps.projects.rest import ProjectView, RowOfProject
from apps.runs import starting
from apps.runs.downloads import download, flagged_fixes
from apps.runs.hiding import hider
from apps.runs.history import collect, latest_with_stops
from apps.runs.models import Run
from apps.runs.openapi import params_schema
from apps.runs.queries import Exporting
from apps.runs.results import (
    outputs_of,
    require_results,
    resolved_params,
    subject_names,
    with_names,
)
from apps.runs.reusing import model_to_download, models_of
from apps.runs.tables import rows_for_client
from apps.tracks.editing import editing
from apps.tracks.signals import wanting_fixes
from lachesis.analyses import registry
from lachesis.analyses.declaration import Kind
from lachesis.analyses.methods import methods_paragraph
from lachesis.errors import ParamError
from lachesis.io.export import FORMATS, formats_for
from lachesis.tables.selecting import within

MAX_MODEL_BYTES = 200_000_000
FILE = {(200, each.media_type): OpenApiTypes.ANY for each in FORMATS.values()}


class Analyses(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """Every analysis, with its parameters and outputs."""
        return Response(
            {
                analysis.name: {
                    "question": analysis.question,
                    "method": analysis.method,
                    "params": params_schema(analysis),
                    "outputs": {
                        out.name: {"columns": out.columns.names(), "formats": formats_for(out.kind)}
                        for out in analysis.gives
                        if out.stored and not out.internal
                    },
                }
                for analysis in registry.offered()
            }
        )


class NewRunSerializer(Strict):
    analysis = serializers.CharField()
    params = serializers.JSONField(default=dict)
    also = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=50,
        help_text="More analyses to run.",
    )
    model = RowOfProject(
        queryset=Run.objects.done(),
        required=False,
        help_text="The id of an earlier run, whose model is applied instead of training one.",
    )

    file = serializers.FileField(
        required=False, help_text="Or a model that was downloaded. Send it as multipart."
    )

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, QueryDict) and isinstance(data.get("model"), UploadedFile):
            raise ParamError({"model": "This takes a run's id. Send a model's file as `file`."})
        return super().to_internal_value(data)

    def validate_params(self, params: Any) -> Any:
        if not isinstance(params, dict):
            raise serializers.ValidationError('Give an object, such as {"roaming_m": 100}.')
        return params

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "file" not in attrs:
            return attrs
        if attrs.get("model"):
            raise serializers.ValidationError("Give model or file, and not both.")
        return attrs | {"model": attrs["file"].read()}

    def validate_model(self, run: Run) -> Run:
        if not models_of(run):
            raise serializers.ValidationError("That run has no model.")
        return run


class RefreshSerializer(Strict):
    without = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=50,
        help_text="Analyses to keep current no longer. Running one brings it back.",
    )


class RunSerializer(JobSerializer):
    outputs = serializers.SerializerMethodField()
    models = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [
            *JobSerializer.Meta.fields,
            *("targets", "params", "steps", "automatic", "revision", "expired", "reused_parts"),
            *("outputs", "model", "models", "losses"),
        ]
        read_only_fields = fields

    def get_outputs(self, run: Run) -> dict[str, str]:
        absolute = self.context["request"].build_absolute_uri
        return {
            name: absolute(reverse("runs-output", args=[run.project_id, run.pk, name]))
            for name in outputs_of(run)
        }

    def get_models(self, run: Run) -> dict[str, str]:
        absolute = self.context["request"].build_absolute_uri
        return {
            name: absolute(reverse("runs-model", args=[run.project_id, run.pk, name]))
            for name in models_of(run)
        }


class RunsQuery(JobsQuery):
    analysis = serializers.CharField(required=False, help_text="Runs of which it is a step.")


class OutputQuery(Exporting, Paged):
    format = serializers.ChoiceField(["json", *formats_for(Kind.FIXES)], default="json")


class FixesQuery(Exporting, Strict):
    format = serializers.ChoiceField(formats_for(Kind.FIXES), default="csv")
    run = RowOfProject(
        queryset=Run.objects.done(),
        required=False,
        help_text="Its settings give the flags and stops. By default, the latest that found stops.",
    )


class Runs(Jobs, mixins.DestroyModelMixin):
    """Runs of analyses. A run computes its prerequisites, and reuses what earlier runs computed."""

    queryset = Run.objects.select_related("author")
    serializer_class = RunSerializer

    @extend_schema(parameters=[RunsQuery])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Newest first."""
        runs, query = self.get_queryset(), self.valid(RunsQuery)
        if "analysis" in query:
            runs = runs.filter(steps__contains=[{"analysis": registry.get(query["analysis"]).name}])
        return self.listed(runs, query)

    @extend_schema(request=NewRunSerializer, responses={202: RunSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Start a run. Poll the answer's `url` until it is done."""
        if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_MODEL_BYTES:
            raise TooLarge(f"A model can be at most {MAX_MODEL_BYTES // 10**6} MB.")
        asked = self.valid(NewRunSerializer)
        targets = list(dict.fromkeys([asked["analysis"], *asked["also"]]))
        run = starting.start_run(
            self.project, self.user, targets, asked["params"], model=asked.get("model")
        )
        return self.accepted(run)

    @extend_schema(request=RefreshSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def refresh(self, request: Request, **_: Any) -> Response:
        """Bring stops, destinations, trips and the latest run up to date, with its settings."""
        without = self.valid(RefreshSerializer)["without"]
        return self.accepted(starting.refresh(self.project, self.user, without))

    @extend_schema(parameters=[OutputQuery], responses={200: OpenApiTypes.OBJECT, **FILE})
    @action(detail=True, url_path="outputs/<str:name>")
    def output(self, request: Request, name: str, **_: Any) -> HttpResponseBase:
        """An output's rows: in pages of JSON, or whole in a file."""
        run, query = self.get_object(), self.valid(OutputQuery)
        _require(run, name, outputs_of(run))
        names = subject_names(self.project)
        table = rows_for_client(run, name, names, query.get("subject"))
        # Hidden first, or a small box would find what lies in a zone.
        table = hider(self.project, query)(table)
        table = within(table, query.get("since"), query.get("until"), query.get("bbox"))
        if query["format"] != "json":
            kind = outputs_of(run)[name].kind
            return download(self.project, name, [with_names(table, names)], kind, query["format"])
        pages = Pages()
        rows = pages.paginate_queryset(range(table.height), request) or []
        return pages.get_paginated_response(_records(with_names(table[rows], names)))

    @extend_schema(responses=FILE)
    @action(detail=True, url_path="models/<str:name>")
    def model(self, request: Request, name: str, **_: Any) -> HttpResponseBase:
        """A trained model, as a safetensors file."""
        run = self.get_object()
        _require(run, name, models_of(run))
        return download(
            self.project, name, [model_to_download(run, name)], Kind.MODEL, "safetensors"
        )

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def methods(self, request: Request, **_: Any) -> Response:
        """A paragraph to cite, and the parameters that were chosen for each subject."""
        run, names = self.get_object(), subject_names(self.project)
        resolved = resolved_params(run)
        return Response(
            {
                "paragraph": methods_paragraph(run.plan, resolved),
                "resolved": {
                    step: _records(with_names(rows, names)) for step, rows in resolved.items()
                },
            }
        )

    def perform_destroy(self, instance: Run) -> None:
        instance.cancel()
        with editing(self.project):
            instance.delete()
            collect(self.project)


class Fixes(ProjectView):
    @extend_schema(parameters=[FixesQuery], responses=FILE)
    def get(self, request: Request, **_: Any) -> HttpResponseBase:
        """Download fixes, flagged ones too, each with its flag and the number of its stop."""
        query = self.valid(FixesQuery)
        if query["sensitive"] == "keep":  # New fixes would outdate the places to be hidden.
            wanting_fixes.send(Project, project=self.project)
        run = query.get("run") or latest_with_stops(self.project)
        hide = hider(self.project, query)
        batches = (
            within(hide(batch), query.get("since"), query.get("until"), query.get("bbox"))
            for batch in flagged_fixes(self.project, run, query.get("subject"))
        )
        return download(self.project, "fixes", batches, Kind.FIXES, query["format"])


def _require(run: Run, name: str, offered: Collection[str]) -> None:
    require_results(run)
    if name not in offered:
        choices = f" Choose from: {', '.join(offered)}." if offered else ""
        raise Http404(f"This run gave nothing called {name}.{choices}")


def _records(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Rows for JSON, in which a line is GeoJSON and NaN is null."""
    rows = table.fill_nan(None).to_dicts()
    if "geometry" in table.columns:
        lines = shapely.to_geojson(shapely.from_wkb(table["geometry"].to_numpy()))
        for row, line in zip(rows, lines, strict=True):
            row["geometry"] = line and json.loads(line)
    return rows
