from typing import Any

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.queries import MomentField
from apps.pois import history
from apps.pois.api.categories import MappingSerializer
from apps.pois.api.checks import CheckSerializer
from apps.pois.api.entries import ChangeSerializer, OutcomeSerializer, outcome
from apps.pois.api.pois import PoiSerializer
from apps.pois.models import Change, Poi
from apps.projects.rest import ProjectView
from apps.travel.api import LabelSerializer

ENTRIES_SHOWN = 20
SERIALIZERS = {
    "pois": PoiSerializer,
    "categories": MappingSerializer,
    "checks": CheckSerializer,
    "labels": LabelSerializer,
}


class ChangeDetailSerializer(ChangeSerializer):
    entries = serializers.SerializerMethodField(
        help_text=f"Up to {ENTRIES_SHOWN} of them, each `before` and `after`."
    )

    class Meta:
        model = Change
        fields = [*ChangeSerializer.Meta.fields, "entries"]

    def get_entries(self, change: Change) -> list[dict[str, Any]]:
        serializer = SERIALIZERS[change.collection]
        return [
            {"before": old and serializer(old).data, "after": new and serializer(new).data}
            for old, new in history.differences(change, ENTRIES_SHOWN)
        ]


class ChangeQuery(serializers.Serializer[Any]):
    poi = serializers.UUIDField(required=False, help_text="Only the changes to this POI.")
    since = MomentField(required=False, help_text="Only those made then or later.")


class Changes(ProjectView, viewsets.ReadOnlyModelViewSet[Change]):
    """Who changed which POIs, categories, checks and labels, newest first."""

    queryset = Change.objects.select_related("author", "undoes")
    serializer_class = ChangeDetailSerializer
    lookup_field = "id"

    @extend_schema(parameters=[ChangeQuery], responses=ChangeSerializer(many=True))
    def list(self, request: Request, *_: Any, **__: Any) -> Response:
        changes, query = self.get_queryset(), self.valid(ChangeQuery)
        if "since" in query:
            changes = changes.filter(created__gte=query["since"])
        if poi := query.get("poi"):
            rows = Poi.objects.filter(project=self.project, id=poi)
            changes = changes.filter(
                Q(pk__in=rows.values("added")) | Q(pk__in=rows.values("removed"))
            )
        page = self.paginate_queryset(changes)
        return self.get_paginated_response(ChangeSerializer(page, many=True).data)

    @extend_schema(request=None, responses=OutcomeSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, **_: Any) -> Response:
        """Undo a change whole, or answer 409 if that would lose a later one. Undo this to redo."""
        return outcome(history.undo(self.get_object(), self.user))
