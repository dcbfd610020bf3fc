"""What the collections of POIs and of checks have in common."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, ClassVar

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.pois import history
from apps.pois.models import Change, Entry
from apps.projects.rest import WITHOUT_PUT, Conflict, ProjectView

MOST_IDS = 100_000


class ChangeSerializer(serializers.ModelSerializer[Change]):
    author = serializers.StringRelatedField[Any](allow_null=True)
    undoes = serializers.UUIDField(source="undoes.id", allow_null=True, read_only=True)

    class Meta:
        model = Change
        fields = ["id", "collection", "summary", "count", "author", "created", "undoes", "undone"]


class OutcomeSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(help_text="How many entries changed.")
    change = serializers.UUIDField(allow_null=True, help_text="What to undo, if any did.")
    summary = serializers.CharField()


def outcome(change: Change, **more: Any) -> Response:
    if not change.count:
        return Response({"count": 0, "change": None, "summary": "Nothing changed"})
    return Response({"count": change.count, "change": change.id, "summary": change.summary, **more})


class EntrySerializer(serializers.ModelSerializer[Any]):
    version = serializers.IntegerField(
        source="version_id",
        required=False,
        help_text="An edit sends the version that it read, and gets 409 if that is out of date.",
    )
    author = serializers.StringRelatedField[Any](source="version.author", allow_null=True)
    changed = serializers.DateTimeField(source="version.created", read_only=True)
    change = serializers.UUIDField(source="added.id", read_only=True, help_text="What to undo.")

    RECORD = ["version", "author", "changed", "change"]


class VersionQuery(serializers.Serializer[Any]):
    version = serializers.IntegerField(required=False)


class Entries(ProjectView, viewsets.ModelViewSet[Any]):
    model: ClassVar[type[Entry]]
    lookup_field = "id"
    http_method_names = WITHOUT_PUT

    def get_object(self) -> Any:
        # Versions guard these edits, inside a transaction of their own.
        return self.find_object()

    def changing(self) -> AbstractContextManager[Change]:
        return history.changing(self.project, self.user, self.model)

    def check_written(self, entries: QuerySet[Any]) -> None:
        """Raise if an edit has left entries at odds with themselves."""

    def partial_update(self, request: Request, *_: Any, **__: Any) -> Response:
        """Change the fields that are given. `version` is required."""
        with self.changing() as change:
            entry = self.get_object()
            serializer = self.get_serializer(entry, data=request.data, partial=True)
            serializer.is_valid(raise_exception=True)
            values = dict(serializer.validated_data)
            if "version_id" not in values:
                raise serializers.ValidationError(
                    {"version": "Send the version that you read, so that no edit is lost."}
                )
            _check_version(entry, values.pop("version_id"))
            values = {name: new for name, new in values.items() if new != getattr(entry, name)}
            self.edit(change, self.get_queryset().filter(pk=entry.pk), values, str(entry))
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(parameters=[OpenApiParameter("version", int)])
    def destroy(self, request: Request, *_: Any, **__: Any) -> Response:
        with self.changing() as change:
            entry = self.get_object()
            query = VersionQuery(data=request.query_params)
            query.is_valid(raise_exception=True)
            _check_version(entry, query.validated_data.get("version", entry.version_id))
            self.remove(change, self.get_queryset().filter(pk=entry.pk))
        return Response(status=204)

    def edit(
        self, change: Change, entries: QuerySet[Any], values: Mapping[str, Any], what: str = ""
    ) -> None:
        change.count = history.edit(change, entries, values)
        self.check_written(self.get_queryset().filter(added=change))
        fields = ", ".join(name.replace("_", " ").replace("geometry", "shape") for name in values)
        change.summary = f"Edited {what or self.model.counted(change.count)}: {fields}"

    def remove(self, change: Change, entries: QuerySet[Any]) -> None:
        change.count = history.remove(change, entries)
        gone = self.model._default_manager.filter(removed=change)
        what = gone.get() if change.count == 1 else self.model.counted(change.count)
        change.summary = f"Deleted {what}"


def _check_version(entry: Entry, version: int) -> None:
    if version != entry.version_id:
        who = entry.added.author or "Someone"
        raise Conflict(f"{who} has changed {entry} since you read it. Nothing was saved.")
