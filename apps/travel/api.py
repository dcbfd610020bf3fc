from collections.abc import Mapping
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.pois.api.checks import Findings
from apps.pois.api.entries import EntrySerializer, OutcomeSerializer, outcome
from apps.pois.api.fields import Words
from apps.pois.api.imports import CheckAnswers, Imports, ImportSerializer, NewCheckImport
from apps.pois.checks import add_checks
from apps.pois.models import Label
from apps.projects.rest import RowOfProject
from apps.runs.queries import Narrowing
from apps.tracks.models import Subject
from apps.travel.matching import problems_of_labels
from apps.travel.models import LabelImport
from apps.travel.tables import last_of_each
from lachesis.tables.labels import VALUES

MOST_AT_ONCE = 10_000
KINDS = [name.removesuffix("_labels") for name in VALUES]


class Verdict(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(KINDS)
    start = serializers.DateTimeField(source="time")
    end = serializers.DateTimeField()
    value = Words(
        lambda text: "_".join(text.lower().split()),
        help_text=" ".join(f"{kind}: {', '.join(VALUES[f'{kind}_labels'])}." for kind in KINDS),
    )
    note = Words(max_length=2_000, required=False, allow_blank=True, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = (vars(self.instance) if self.instance else {}) | attrs
        if given["value"] not in (values := VALUES[f"{given['kind']}_labels"]):
            raise serializers.ValidationError({"value": f"Choose from: {', '.join(values)}."})
        is_instant = given["end"] == given["time"] and given["kind"] == Label.Kind.EVENT
        if given["end"] <= given["time"] and not is_instant:
            raise serializers.ValidationError({"end": "This is not after the start."})
        return attrs


class LabelSerializer(Verdict, EntrySerializer):
    subject = RowOfProject(queryset=Subject.objects.all())

    class Meta:
        model = Label
        fields = ["id", "subject", "kind", "start", "end", "value", "note", *EntrySerializer.RECORD]


class ListedLabelSerializer(LabelSerializer):
    subject_name = serializers.CharField(source="subject.name")
    problem = serializers.CharField(
        allow_null=True, help_text="Why it applies to nothing in the latest results."
    )

    class Meta:
        model = Label
        fields = [*LabelSerializer.Meta.fields, "subject_name", "problem"]


class OneOfMany(Verdict):
    # Checked for all at once, or each would cost a query.
    subject = serializers.UUIDField(source="subject_id")


class ManyLabels(serializers.Serializer[Any]):
    labels = serializers.ListField(child=OneOfMany(), max_length=MOST_AT_ONCE)

    def validate_labels(self, labels: list[dict[str, Any]]) -> list[Label]:
        known = set(self.context["view"].project.subjects.values_list("pk", flat=True))
        for number, label in enumerate(labels, 1):
            if label["subject_id"] not in known:
                raise serializers.ValidationError(f"Label {number}: there is no such subject.")
        return last_of_each(Label(**label) for label in labels)

    def to_internal_value(self, data: Any) -> Any:
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError as invalid:
            raise _naming_the_first(invalid) from None


def _naming_the_first(invalid: serializers.ValidationError) -> serializers.ValidationError:
    """Of thousands of labels, say which is wrong, and where."""
    detail: Any = invalid.detail
    faults = detail.get("labels")
    if not isinstance(faults, Mapping):
        return invalid
    at, fault = next(iter(faults.items()))
    name, [words, *_] = next(iter(fault.items())) if isinstance(fault, Mapping) else ("", fault)
    where = "" if name in ("", "non_field_errors") else f", {name}"
    return serializers.ValidationError({"labels": f"Label {at + 1}{where}: {words}"})


class LabelQuery(Narrowing):
    bbox = None  # type: ignore[assignment]
    kind = serializers.ChoiceField(KINDS, required=False)
    unmatched = serializers.BooleanField(default=False, help_text="Only those with a `problem`.")


class Labels(Findings):
    """People's modes, driving events and roles, newest first. A label beats every model.

    To correct a leg, an event or a car trip, send its `subject`, `start` and `end`. A label of the
    same kind with the same three is replaced. Where others overlap, the later counts.
    """

    model = Label
    queryset = Label.objects.live().select_related("version__author", "added", "subject")
    serializer_class = LabelSerializer

    @extend_schema(parameters=[LabelQuery], responses=ListedLabelSerializer(many=True))
    def list(self, request: Request, *_: Any, **__: Any) -> Response:
        query, problems = self.valid(LabelQuery), problems_of_labels(self.project)
        labels = self.narrowed(query)
        if "kind" in query:
            labels = labels.filter(kind=query["kind"])
        if query["unmatched"]:
            labels = labels.filter(pk__in=problems)
        page = self.paginate_queryset(labels) or []
        for label in page:
            label.problem = problems.get(label.pk)
        return self.get_paginated_response(ListedLabelSerializer(page, many=True).data)

    @extend_schema(request=ManyLabels, responses=OutcomeSerializer)
    @action(detail=False, methods=["post"])
    def bulk(self, request: Request, **_: Any) -> Response:
        """Add up to 10,000 labels as one step of history, or none if any is wrong."""
        with self.changing() as change:
            add_checks(change, labels := self.valid(ManyLabels)["labels"])
            change.summary = (
                f"Added {labels[0] if len(labels) == 1 else Label.counted(len(labels))}"
            )
        return outcome(change)


class NewLabelImport(NewCheckImport):
    kind = serializers.ChoiceField(KINDS)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        kind = attrs.pop("kind")
        return super().validate(attrs) | {"kind": kind}


@extend_schema_view(
    create=extend_schema(
        request={"multipart/form-data": NewLabelImport}, responses={202: ImportSerializer}
    ),
    answers=extend_schema(request=CheckAnswers, responses={202: ImportSerializer}),
)
class LabelImports(Imports):
    """Tables of labels of one `kind`: a subject, a start, an end, and the mode, event or role."""

    queryset = LabelImport.objects.select_related("author", "change")
    new_class, answers_class = NewLabelImport, CheckAnswers

    def job_fields(self, file: UploadedFile, answers: dict[str, Any]) -> dict[str, Any]:
        kind = answers.pop("kind")
        return super().job_fields(file, answers) | {"label_kind": kind}
