from collections.abc import Mapping
from typing import Any, ClassVar

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.pois.api.entries import MOST_IDS, Entries, EntrySerializer, OutcomeSerializer, outcome
from apps.pois.api.fields import Words
from apps.pois.categories import spelled
from apps.pois.checks import add_checks, learned_model, problems_of_checks
from apps.pois.models import Check
from apps.projects.rest import RowOfProject
from apps.runs.queries import Narrowing
from apps.tracks.models import Subject


class Finding(serializers.Serializer[Any]):
    value = Words(lambda text: spelled([text])[0], help_text="The activity, such as kill.")
    note = Words(max_length=2_000, required=False, allow_blank=True, allow_null=True)


class CheckSerializer(Finding, EntrySerializer):
    subject = RowOfProject(queryset=Subject.objects.all())

    class Meta:
        model = Check
        fields = ["id", "subject", "time", "end", "value", "note", *EntrySerializer.RECORD]


class ListedCheckSerializer(CheckSerializer):
    subject_name = serializers.CharField(source="subject.name")
    problem = serializers.CharField(
        allow_null=True, help_text="Why it applies to no stop in the latest results."
    )

    class Meta:
        model = Check
        fields = [*CheckSerializer.Meta.fields, "subject_name", "problem"]


class CheckQuery(Narrowing):
    bbox = None  # type: ignore[assignment]
    unmatched = serializers.BooleanField(default=False, help_text="Only those with a `problem`.")


class CheckChoice(serializers.Serializer[Any]):
    ids = serializers.ListField(child=serializers.UUIDField(), max_length=MOST_IDS)


class Findings(Entries):
    """What checks and labels have in common."""

    model: ClassVar[type[Check]]

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.validated_data.pop("version_id", None)
        with self.changing() as change:
            add_checks(change, [check := self.model(**serializer.validated_data)])
            self.check_written(self.model.objects.filter(pk=check.pk))
            change.summary, serializer.instance = f"Added {check}", check

    @extend_schema(request=CheckChoice, responses=OutcomeSerializer)
    @action(detail=False, methods=["post"], url_path="delete")
    def delete_many(self, request: Request, **_: Any) -> Response:
        """Delete many, as one step of history."""
        ids = self.valid(CheckChoice)["ids"]
        with self.changing() as change:
            self.remove(change, self.get_queryset().filter(id__in=ids))
        return outcome(change)

    def narrowed(self, query: Mapping[str, Any]) -> QuerySet[Any]:
        """Those of a `Narrowing`'s subjects and times, newest first."""
        lookups = {"subject": "subject__in", "since": "last__gte", "until": "time__lte"}
        asked = {lookup: query[name] for name, lookup in lookups.items() if name in query}
        entries = self.get_queryset().alias(last=Coalesce("end", "time"))
        return entries.filter(**asked).order_by("-version_id", "row")

    def check_written(self, entries: QuerySet[Any]) -> None:
        if entries.filter(end__lt=F("time")).exists():
            raise serializers.ValidationError({"end": "This is before the start."})


class Checks(Findings):
    """What people found or decided, newest first. A check beats every model.

    To relabel a stop, send its `subject`, its start as `time`, and its `end`. A check with the same
    three is replaced. With no `end`, a check says what was found at the spot where the subject
    was at that `time`.
    """

    model = Check
    queryset = Check.objects.live().select_related("version__author", "added")
    serializer_class = CheckSerializer

    @extend_schema(parameters=[CheckQuery], responses=ListedCheckSerializer(many=True))
    def list(self, request: Request, *_: Any, **__: Any) -> Response:
        query, problems = self.valid(CheckQuery), problems_of_checks(self.project)
        checks = self.narrowed(query).select_related("subject")
        if query["unmatched"]:
            keys = checks.values_list("pk", "subject", "time", "end", "value")
            unmatched = [pk for pk, subject, *rest in keys if (str(subject), *rest) in problems]
            checks = checks.filter(pk__in=unmatched)
        page = self.paginate_queryset(checks) or []
        for check in page:
            check.problem = problems.get(
                (str(check.subject_id), check.time, check.end, check.value)
            )
        return self.get_paginated_response(ListedCheckSerializer(page, many=True).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=False, url_path="model")
    def learned(self, request: Request, **_: Any) -> Response:
        """The latest model's `scores` on subjects left out, and a `note` on what it lacks."""
        return Response(learned_model(self.project))
