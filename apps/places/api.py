import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.places.models import Place
from apps.places.naming import name_destinations, split_destination
from apps.projects.rest import WITHOUT_PUT, ProjectView, RowOfProject
from apps.runs.models import Run
from apps.tracks.models import NAME_LENGTH

LARGEST_ID = 2**53


class PlaceSerializer(serializers.ModelSerializer[Place]):
    geometry = serializers.SerializerMethodField(help_text="GeoJSON.")
    author = serializers.StringRelatedField[Any](allow_null=True)

    class Meta:
        model = Place
        fields = ["id", "name", "geometry", "author", "created"]

    def get_geometry(self, place: Place) -> dict[str, Any]:
        return json.loads(place.geometry.json)


class NamingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=NAME_LENGTH)
    run = RowOfProject(queryset=Run.objects.done())
    destinations = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_ID),
        min_length=1,
        max_length=1_000,
    )


class SplittingSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=NAME_LENGTH, allow_blank=True, default="")
    run = RowOfProject(queryset=Run.objects.done())
    destination = serializers.IntegerField(min_value=0, max_value=LARGEST_ID)


class Places(ProjectView, viewsets.ModelViewSet[Place]):
    """Areas that people have named. A change to them shows in the next run."""

    queryset = Place.objects.select_related("author")
    serializer_class = PlaceSerializer
    http_method_names = WITHOUT_PUT

    @extend_schema(request=NamingSerializer)
    def create(self, request: Request, *_: Any, **__: Any) -> Response:
        """Name one of a run's destinations, or merge several under a name."""
        with self.revising():
            place = name_destinations(**self.valid(NamingSerializer), author=self.user)
        return Response(self.get_serializer(place).data, status.HTTP_201_CREATED)

    @extend_schema(request=SplittingSerializer, responses={201: PlaceSerializer(many=True)})
    @action(detail=False, methods=["post"], pagination_class=None)
    def split(self, request: Request, **_: Any) -> Response:
        """Divide one of a run's destinations into two places."""
        with self.revising():
            places = split_destination(**self.valid(SplittingSerializer), author=self.user)
        return Response(self.get_serializer(places, many=True).data, status.HTTP_201_CREATED)

    def perform_update(self, serializer: serializers.BaseSerializer[Place]) -> None:
        with self.revising():
            serializer.save(author=self.user)

    def perform_destroy(self, instance: Place) -> None:
        with self.revising():
            instance.delete()

    @contextmanager
    def revising(self) -> Iterator[None]:
        with transaction.atomic():
            # First, since it also makes two people's edits take turns.
            self.project.revise()
            yield
