"""Where live subjects are, and where they have just been."""

from datetime import timedelta
from functools import lru_cache
from typing import Any

import polars as pl
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.queries import MomentField
from apps.live.filing import erase
from apps.live.models import Feed
from apps.live.recent import recent_fixes
from apps.live.rows import feeds_of
from apps.projects.models import Project
from apps.projects.rest import ProjectView
from apps.runs.queries import Narrowing
from apps.runs.results import subject_names
from apps.tracks.store import FixStore
from lachesis.tables.selecting import within

MOST_TRAIL_FIXES = 5_000


class FeedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    device = serializers.CharField()
    subject = serializers.UUIDField(allow_null=True, help_text="Null for its first few seconds.")
    name = serializers.CharField(help_text="The subject's.")
    heard = serializers.DateTimeField(help_text="When its latest fix came.")
    time = serializers.DateTimeField(allow_null=True, help_text="Of its latest fix.")
    lon = serializers.FloatField(allow_null=True)
    lat = serializers.FloatField(allow_null=True)
    speed_mps = serializers.FloatField(allow_null=True)


class FeedQuery(Narrowing):
    heard_since = MomentField(required=False, help_text="By the server's clock.")


class TrailQuery(serializers.Serializer[Any]):
    last_s = serializers.FloatField(default=3_600, min_value=1, max_value=30 * 86_400)


class TrailSerializer(serializers.Serializer[Any]):
    time = serializers.ListField(child=serializers.DateTimeField())
    lon = serializers.ListField(child=serializers.FloatField())
    lat = serializers.ListField(child=serializers.FloatField())


class Feeds(ProjectView, mixins.DestroyModelMixin, viewsets.GenericViewSet[Feed]):
    """Devices that send live fixes, and the latest of each. Deleting one erases all it sent."""

    queryset = Feed.objects.all()
    serializer_class = FeedSerializer

    @extend_schema(parameters=[FeedQuery], responses=FeedSerializer(many=True))
    def list(self, request: Request, **_: Any) -> Response:
        query = self.valid(FeedQuery)
        heard = query.get("heard_since")
        feeds = self._described(**({"heard__gte": heard} if heard else {}))
        feeds = within(feeds, query.get("since"), query.get("until"), query.get("bbox"))
        if subjects := query.get("subject"):
            feeds = feeds.filter(pl.col("subject").is_in(list(map(str, subjects))))
        return self.get_paginated_response(self.paginate_queryset(feeds.to_dicts()))

    def retrieve(self, request: Request, **_: Any) -> Response:
        return Response(self._described(pk=self.get_object().pk).row(0, named=True))

    @extend_schema(parameters=[TrailQuery], responses=TrailSerializer)
    @action(detail=True)
    def trail(self, request: Request, **_: Any) -> Response:
        """The way to its latest fix, thinned to at most 5,000 fixes."""
        store, last = self._store(), timedelta(seconds=self.valid(TrailQuery)["last_s"])
        feed = feeds_of(store, pk=self.get_object().pk).row(0, named=True)
        if not feed["subject"]:
            return Response({"time": [], "lon": [], "lat": []})
        fixes = recent_fixes(store, [feed["subject"]], feed["time"] - last, feed["time"])
        own = fixes.filter(device=feed["device"]).select("time", "lon", "lat")
        thinned = own.reverse().gather_every(own.height // MOST_TRAIL_FIXES + 1).reverse()
        return Response(thinned.to_dict(as_series=False))

    def perform_destroy(self, instance: Feed) -> None:
        erase(instance)

    def _store(self) -> FixStore:
        return _store_at(self.project, self.project.revision)

    def _described(self, **filters: Any) -> pl.DataFrame:
        feeds = feeds_of(self._store(), **filters)
        names = subject_names(self.project) if feeds.height else {}
        name = pl.col("subject").replace_strict(
            names, default=pl.col("name"), return_dtype=pl.String
        )
        return feeds.with_columns(name=name, id="feed").select(*FeedSerializer().fields)


@lru_cache(maxsize=16)
def _store_at(project: Project, _revision: int) -> FixStore:
    return FixStore(project)
