from datetime import date
from typing import Any

import polars as pl
from django.db.models import Value
from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.places.api import LARGEST_ID
from apps.pois import sites
from apps.pois.api.checks import Finding
from apps.pois.api.entries import OutcomeSerializer, outcome
from apps.pois.api.fields import TileField
from apps.pois.api.pois import Details
from apps.pois.results import latest_stops, run_with
from apps.pois.sketches import sketch
from apps.projects.rest import ProjectView
from apps.runs.api import FILE
from apps.runs.downloads import download
from apps.runs.models import Run
from apps.runs.tables import table_of
from lachesis.analyses.declaration import Kind
from lachesis.io.export import formats_for


class SiteFilter(serializers.Serializer[Any]):
    labelled = serializers.BooleanField(default=None, allow_null=True, help_text="Has a POI.")
    checked = serializers.BooleanField(default=None, allow_null=True, help_text="Has a check.")
    since = serializers.DateField(default=None, allow_null=True, help_text="Used on or after.")
    search = serializers.CharField(default="", allow_blank=True, help_text="Part of a name.")


class SiteQuery(SiteFilter):
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=LARGEST_ID, help_text="The last `rank` already seen."
    )
    limit = serializers.IntegerField(default=50, min_value=1, max_value=500)


class ExportQuery(SiteFilter):
    format = serializers.ChoiceField(formats_for(Kind.POINTS), default="gpx")
    limit = serializers.IntegerField(
        required=False, min_value=1, max_value=LARGEST_ID, help_text="Only the most used."
    )


class StopsQuery(serializers.Serializer[Any]):
    bbox = TileField()


class SiteChoice(serializers.Serializer[Any]):
    destination = serializers.IntegerField(min_value=0, max_value=LARGEST_ID)


class SiteLabel(SiteChoice, Details):
    pass


class SiteFinding(SiteChoice, Finding):
    pass


class LabelledSerializer(OutcomeSerializer):
    poi = serializers.UUIDField()


class Sites(ProjectView, viewsets.GenericViewSet[Any]):
    """The latest results' destinations, the most used first."""

    pagination_class = None

    @extend_schema(parameters=[SiteQuery], responses=OpenApiTypes.OBJECT)
    def list(self, request: Request, **_: Any) -> Response:
        """`count` sites match, of a `total`. `run` is null until the `sites` analysis has run."""
        query = self.valid(SiteQuery)
        if not (run := run_with(self.project, "sites")):
            return Response({"run": None, "total": 0, "count": 0, "results": []})
        found = _matching(run, query).filter(pl.col("rank") > query["after"])
        return Response(
            {
                "run": run.pk,
                "total": table_of(run, "sites").height,
                "count": found.height,
                "results": sites.described(run, found.head(query["limit"])),
            }
        )

    @extend_schema(parameters=[ExportQuery], responses=FILE)
    @action(detail=False)
    def export(self, request: Request, **_: Any) -> HttpResponseBase:
        """Waypoints to take along. `checked=false` gives the sites that nobody has visited.

        As CSV it is a field sheet: fill in `found`, and send it to `check-imports/`.
        """
        query = self.valid(ExportQuery)
        run = run_with(self.project, "sites")
        if not run:
            raise serializers.ValidationError("There are no sites yet. Run the sites analysis.")
        found = _matching(run, query).slice(0, query.get("limit"))
        found = sites.for_the_field(run, found)
        return download(self.project, "sites", [found], Kind.POINTS, query["format"])

    @extend_schema(request=SiteLabel, responses=LabelledSerializer)
    @action(detail=False, methods=["post"])
    def label(self, request: Request, **_: Any) -> Response:
        """Turn a site into a POI: a polygon round its stops."""
        poi = sites.label_site(self.run(), author=self.user, **self.valid(SiteLabel))
        return outcome(poi.added, poi=poi.id)

    @extend_schema(request=SiteFinding, responses=OutcomeSerializer)
    @action(detail=False, methods=["post"])
    def check(self, request: Request, **_: Any) -> Response:
        """Relabel a site: add a check to each of its stops, as one step of history."""
        return outcome(sites.check_site(self.run(), author=self.user, **self.valid(SiteFinding)))

    @extend_schema(parameters=[StopsQuery], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def sketch(self, request: Request, **_: Any) -> Response:
        """The stops to draw on a map tile of 512 pixels, as `dots`."""
        stops = latest_stops(self.project).annotate(group=Value("stops"))
        return Response(sketch(stops, self.valid(StopsQuery)["bbox"]))

    def run(self) -> Run:
        if not (run := run_with(self.project, "visits")):
            raise Http404("There are no sites yet.")
        return run


def _matching(run: Run, query: dict[str, Any]) -> pl.DataFrame:
    states = {key: query[key] for key in ("labelled", "checked") if query[key] is not None}
    named = pl.col("name").str.contains(query["search"].upper(), literal=True)
    recent = pl.col("last_visit").dt.date() >= (query["since"] or date.min)
    return table_of(run, "sites").filter(named, recent, **states)
