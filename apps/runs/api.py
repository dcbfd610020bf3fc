import json
from typing import Any

import polars as pl
import shapely
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.jobs.api import Jobs, JobSerializer
from apps.projects.conventions import Pages
from apps.projects.rest import ProjectView, RowOfProject
from apps.runs import starting
from apps.runs.downloads import download, flagged_fixes
from apps.runs.history import collect, latest_with_stops
from apps.runs.models import Run
from apps.runs.openapi import params_schema
from apps.runs.results import outputs_of, read_output, resolved_params, subject_names, with_names
from apps.tracks.editing import editing
from apps.tracks.models import Subject
from lachesis.analyses import registry
from lachesis.analyses.declaration import Kind
from lachesis.analyses.methods import methods_paragraph
from lachesis.io.export import FORMATS, formats_for

FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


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


class NewRunSerializer(serializers.Serializer[Any]):
    analysis = serializers.CharField()
    params = serializers.DictField(default=dict)
    also = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=50,
        help_text="More analyses to run.",
    )


class RunSerializer(JobSerializer):
    outputs = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [
            *JobSerializer.Meta.fields,
            *("targets", "params", "steps", "automatic", "revision", "expired", "reused_parts"),
            "outputs",
        ]
        read_only_fields = fields

    def get_outputs(self, run: Run) -> dict[str, str]:
        absolute = self.context["request"].build_absolute_uri
        return {
            name: absolute(reverse("runs-output", args=[run.project_id, run.pk, name]))
            for name in outputs_of(run)
        }


class SubjectsQuery(serializers.Serializer[Any]):
    subject = serializers.ListField(
        child=RowOfProject(queryset=Subject.objects.all()), required=False, max_length=500
    )

    def validate_subject(self, subjects: list[Subject]) -> list[Any]:
        return [subject.pk for subject in subjects]


class OutputQuery(SubjectsQuery):
    format = serializers.ChoiceField(["json", *FORMATS], default="json")
    limit = serializers.IntegerField(required=False, help_text="Rows in a page of JSON.")
    offset = serializers.IntegerField(required=False)


class FixesQuery(SubjectsQuery):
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

    @extend_schema(request=NewRunSerializer, responses={202: RunSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Start a run. Poll the answer's `url` until it is done."""
        asked = self.valid(NewRunSerializer)
        targets = list(dict.fromkeys([asked["analysis"], *asked["also"]]))
        return self.accepted(starting.start_run(self.project, self.user, targets, asked["params"]))

    @extend_schema(request=None, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def refresh(self, request: Request, **_: Any) -> Response:
        """Bring stops, destinations, trips and the latest run up to date, with its settings."""
        return self.accepted(starting.refresh(self.project, self.user))

    @extend_schema(parameters=[OutputQuery], responses={200: OpenApiTypes.OBJECT, **FILE})
    @action(detail=True, url_path="outputs/<str:name>")
    def output(self, request: Request, name: str, **_: Any) -> HttpResponseBase:
        """An output's rows: in pages of JSON, or whole in a file."""
        run, query = self.get_object(), self.valid(OutputQuery)
        table = with_names(
            read_output(run, name, query.get("subject")), subject_names(self.project)
        )
        if query["format"] != "json":
            return download(
                self.project, name, [table], outputs_of(run)[name].kind, query["format"]
            )
        pages = Pages()
        rows = pages.paginate_queryset(range(table.height), request) or []
        return pages.get_paginated_response(_records(table[rows]))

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
        run = query.get("run") or latest_with_stops(self.project)
        batches = flagged_fixes(self.project, run, query.get("subject"))
        return download(self.project, "fixes", batches, Kind.FIXES, query["format"])


def _records(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Rows for JSON, in which a line is GeoJSON and NaN is null."""
    rows = table.fill_nan(None).to_dicts()
    if "geometry" in table.columns:
        lines = shapely.to_geojson(shapely.from_wkb(table["geometry"].to_numpy()))
        for row, line in zip(rows, lines, strict=True):
            row["geometry"] = line and json.loads(line)
    return rows
