"""A run's outputs as charts and tables for print. These are part of the REST API."""

from typing import Any

import polars as pl
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.projects.rest import ProjectView
from apps.runs.models import Run
from apps.runs.queries import Narrowing
from apps.runs.results import outputs_of, subject_names, summing_up, with_names
from apps.runs.tables import rows_for_client
from lachesis.activities.summaries import budgets
from lachesis.figures.tables import printed, tabulate
from lachesis.tables.selecting import within

CHARTS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
TABLES = {"latex": ("tex", "application/x-tex"), "html": ("html", "text/html")}


class FigureQuery(Narrowing):
    bbox = None  # type: ignore[assignment]


class FigureView(ProjectView):
    def rows(self, name: str, query: dict[str, Any]) -> pl.DataFrame:
        run = get_object_or_404(Run.objects.done(), project=self.project, pk=self.kwargs["pk"])
        if name not in outputs_of(run):
            raise Http404(f"This run has no output called {name}.")
        names, span = subject_names(self.project), (query.get("since"), query.get("until"))

        def chosen(output: str) -> pl.DataFrame:
            table = rows_for_client(run, output, names, query.get("subject"))
            return summing_up(within(table, *span), run, chosen) if any(span) else table

        return with_names(chosen(name), names)


class ChartQuery(FigureQuery):
    column = serializers.CharField()
    by = serializers.CharField(default=None, help_text="For labels: a bar for each of these.")
    weight = serializers.CharField(default=None, help_text="For labels: such as `duration_s`.")
    colour = serializers.ListField(
        child=serializers.RegexField(r"^.+#[0-9a-f]{6}$"),
        default=list,
        max_length=100,
        help_text="A label and its colour, as `walk#009e73`.",
    )
    format = serializers.ChoiceField(list(CHARTS), default="svg")


class OutputChart(FigureView):
    @extend_schema(
        parameters=[ChartQuery],
        responses={(200, media): OpenApiTypes.BINARY for media in CHARTS.values()},
    )
    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        """A chart of one column of an output, for print."""
        from lachesis.figures.charts import chart  # matplotlib would slow every start

        query = self.valid(ChartQuery)
        rows, column, format = self.rows(name, query), query["column"], query["format"]
        figure = chart(
            budgets(rows) if name == "activities" and query["by"] in ("season", "light") else rows,
            column,
            by=query["by"],
            weight=query["weight"],
            timezone=self.project.timezone,
            colours={each[:-7]: each[-7:] for each in query["colour"]},
        )
        return _file(f"{name}-{column}.{format}", figure.as_bytes(format), CHARTS[format])


class TableQuery(FigureQuery):
    column = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=100, help_text="By default, all."
    )
    format = serializers.ChoiceField([*TABLES, "json"], default="latex")


class OutputTable(FigureView):
    @extend_schema(
        parameters=[TableQuery],
        responses={200: OpenApiTypes.OBJECT}
        | {(200, media): OpenApiTypes.STR for _, media in TABLES.values()},
    )
    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        """An output set for print: titled, rounded, and with no positions."""
        query, zone = self.valid(TableQuery), self.project.timezone
        rows, columns = self.rows(name, query), query["column"]
        if query["format"] == "json":
            return Response({"columns": [each._asdict() for each in printed(rows, columns, zone)]})
        suffix, media = TABLES[query["format"]]
        text = tabulate(rows, query["format"], columns=columns, timezone=zone)
        return _file(f"{name}.{suffix}", text.encode(), media)


def _file(name: str, content: bytes, media: str) -> HttpResponse:
    return HttpResponse(
        content, media, headers={"Content-Disposition": content_disposition_header(True, name)}
    )
