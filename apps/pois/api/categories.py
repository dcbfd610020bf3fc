from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.pois import categories
from apps.pois.api.entries import OutcomeSerializer, outcome
from apps.pois.api.fields import Words
from apps.pois.models import Category
from apps.projects.rest import ProjectView
from lachesis.activities.starters import STARTERS

MOST_AT_ONCE = 10_000


class MappingSerializer(serializers.Serializer[Any]):
    category = Words()
    activity = Words(
        allow_blank=True,
        allow_null=True,
        help_text="`ignore` leaves its POIs out. Blank gives it back to the starter sets.",
    )


class CategorySerializer(MappingSerializer):
    pois = serializers.IntegerField()
    origin = serializers.ChoiceField(["project", "starter", "itself"])


class CategoryQuery(serializers.Serializer[Any]):
    starter = serializers.ChoiceField([*STARTERS], required=False, help_text="List its rows too.")


class AssignmentSerializer(serializers.Serializer[Any]):
    categories = serializers.ListField(child=MappingSerializer(), max_length=MOST_AT_ONCE)


class Categories(ProjectView, viewsets.GenericViewSet[Category]):
    """Each category's activity: by the project's own row, by a starter set, or else itself."""

    queryset = Category.objects.live()
    serializer_class = CategorySerializer

    @extend_schema(parameters=[CategoryQuery])
    def list(self, request: Request, **_: Any) -> Response:
        rows: Any = categories.listed(self.project, self.valid(CategoryQuery).get("starter"))
        return self.get_paginated_response(self.paginate_queryset(rows.to_dicts()))

    @extend_schema(request=AssignmentSerializer, responses={200: OutcomeSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Set the activities of some categories, as one step of history."""
        rows = self.valid(AssignmentSerializer)["categories"]
        wanted = {row["category"]: row["activity"] for row in rows}
        return outcome(categories.assign(self.project, self.user, wanted))
