from typing import Any

from django.contrib.gis.db.models.functions import GeometryDistance
from django.db.models import F, Func, IntegerField, Q, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.pois import history
from apps.pois.api.entries import MOST_IDS, Entries, EntrySerializer, OutcomeSerializer, outcome
from apps.pois.api.fields import BoxField, GeoJson, Strict, TileField, Words
from apps.pois.models import Poi
from apps.pois.sketches import opening_box, sketch
from lachesis.activities.opening import MAX_LENGTH, check_hours, check_season

DETAILS = ["name", "category", "season", "hours", "valid_from", "valid_until"]


class Details(serializers.Serializer[Any]):
    name = Words(required=False, allow_blank=True, allow_null=True)
    category = Words()
    season = Words(
        check_season, required=False, allow_blank=True, allow_null=True, help_text="Nov-Apr"
    )
    hours = Words(
        check_hours,
        max_length=MAX_LENGTH,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="OpenStreetMap's opening_hours, such as sunset-sunrise.",
    )
    valid_from = serializers.DateField(required=False, allow_null=True)
    valid_until = serializers.DateField(required=False, allow_null=True)


class PoiSerializer(Details, EntrySerializer):
    geometry = GeoJson(help_text="GeoJSON: points, lines or polygons.")

    class Meta:
        model = Poi
        fields = ["id", *DETAILS, "geometry", *EntrySerializer.RECORD]


class PoiFilter(serializers.Serializer[Any]):
    bbox = BoxField(required=False)
    category = serializers.ListField(child=serializers.CharField(), required=False, max_length=500)
    search = serializers.CharField(
        required=False, allow_blank=True, help_text="Part of a name or category."
    )


class PoiQuery(PoiFilter):
    id = serializers.UUIDField(required=False)
    nearest = serializers.BooleanField(
        default=False, help_text="Points, lines, then polygons, each from the middle of `bbox` out."
    )
    geometry = serializers.BooleanField(
        default=None, allow_null=True, help_text="If false, shapes are left out."
    )


class SketchQuery(PoiFilter):
    bbox = TileField()


class StrictFilter(Strict, PoiFilter):
    category = serializers.ListField(
        child=serializers.CharField(), required=False, min_length=1, max_length=500
    )


class PoiChoice(Strict):
    ids = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=MOST_IDS)
    filter = StrictFilter(required=False, help_text="An empty one chooses every POI.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("ids" in attrs) == ("filter" in attrs):
            raise serializers.ValidationError({"ids": "Give either ids or a filter."})
        return attrs


class NewDetails(Strict, Details):
    category = Words(required=False)


class PoiEdit(PoiChoice):
    set = NewDetails()


class Pois(Entries):
    """Points of interest. After a change, `runs/refresh/` brings activities up to date."""

    model = Poi
    queryset = Poi.objects.live().select_related("version__author", "added")
    serializer_class = PoiSerializer

    @extend_schema(parameters=[PoiQuery])
    def list(self, request: Request, *_: Any, **__: Any) -> Response:
        query = self.valid(PoiQuery)
        pois = self.matching(query).order_by("category", "name", "id")
        if query["nearest"] and "bbox" in query:
            dimension = Func("geometry", function="ST_Dimension", output_field=IntegerField())
            distance = GeometryDistance("geometry", query["bbox"].polygon().centroid)
            pois = pois.order_by(dimension, distance, "-row")
        shapeless = query["geometry"] is False
        # Sorting keys alone, and then fetching one page, is several times quicker.
        keys = self.paginate_queryset(pois.values_list("pk", flat=True)) or []
        page = (self.get_queryset().defer("geometry") if shapeless else pois).in_bulk(keys)
        serializer: Any = self.get_serializer([page[key] for key in keys if key in page], many=True)
        if shapeless:
            del serializer.child.fields["geometry"]
        return self.get_paginated_response(serializer.data)

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.validated_data.pop("version_id", None)
        with self.changing() as change:
            poi = serializer.save(**history.stamp(change))
            self.check_written(Poi.objects.filter(pk=poi.pk))
            change.summary, change.count = f"Added {poi}", 1

    @extend_schema(request=PoiEdit, responses=OutcomeSerializer)
    @action(detail=False, methods=["post"], url_path="edit")
    def edit_many(self, request: Request, **_: Any) -> Response:
        """Set fields of many POIs, as one step of history."""
        asked = self.valid(PoiEdit)
        with self.changing() as change:
            self.edit(change, self.chosen(asked).exclude(**asked["set"]), asked["set"])
        return outcome(change)

    @extend_schema(request=PoiChoice, responses=OutcomeSerializer)
    @action(detail=False, methods=["post"], url_path="delete")
    def delete_many(self, request: Request, **_: Any) -> Response:
        """Delete many POIs, as one step of history."""
        asked = self.valid(PoiChoice)
        with self.changing() as change:
            self.remove(change, self.chosen(asked))
        return outcome(change)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def extent(self, request: Request, **_: Any) -> Response:
        """The `bbox` for a map to open on: round the stops, or else round the POIs."""
        return Response({"bbox": opening_box(self.project)})

    @extend_schema(parameters=[SketchQuery], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def sketch(self, request: Request, **_: Any) -> Response:
        """What to draw on a map tile of 512 pixels: `dots`, `specks` and `shapes`, by category."""
        query = self.valid(SketchQuery)
        box = query.pop("bbox")
        return Response(sketch(self.matching(query).annotate(group=F("category")), box))

    def check_written(self, entries: QuerySet[Any]) -> None:
        if backwards := entries.filter(valid_until__lt=F("valid_from")).first():
            raise serializers.ValidationError(
                {"valid_until": f"The last day of {backwards} would be before its first."}
            )

    def chosen(self, asked: dict[str, Any]) -> QuerySet[Poi]:
        if "ids" in asked:
            return self.get_queryset().filter(id__in=asked["ids"])
        return self.matching(asked["filter"])

    def matching(self, query: dict[str, Any]) -> QuerySet[Poi]:
        pois = self.get_queryset()
        if "id" in query:
            pois = pois.filter(id=query["id"])
        if box := query.get("bbox"):
            pois = pois.filter(box.meets())
        if categories := query.get("category"):
            pois = pois.filter(category__in=categories)
        if text := query.get("search"):
            pois = pois.filter(Q(name__icontains=text) | Q(category__icontains=text))
        return pois
