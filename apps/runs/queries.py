"""The query strings by which clients narrow what they fetch."""

import math
from contextlib import suppress
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.jobs.queries import MomentField
from apps.jobs.text import storable
from apps.tracks.models import Subject
from lachesis.tables.selecting import Box


class BoxField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        try:
            numbers = [float(each) for each in str(data).split(",")]
            # OGC clients may add heights.
            west, south, east, north = numbers[:2] + numbers[3:5] if len(numbers) == 6 else numbers
        except ValueError:
            raise serializers.ValidationError("Give west,south,east,north, in degrees.") from None
        if not all(map(math.isfinite, numbers)) or south > north:
            raise serializers.ValidationError("Give west,south,east,north, in that order.")
        box: Box = west, south, east, north
        return box


@extend_schema_field(str)
class SubjectField(serializers.Field[Subject, str, str, Any]):
    """One of the project's subjects, by its id, its name or else a former name."""

    def to_internal_value(self, data: Any) -> Any:
        text, subjects = storable(str(data)), self.context["view"].project.subjects
        with suppress(ValueError, Subject.DoesNotExist):
            return subjects.get(pk=UUID(text))
        for named in ({"name": text}, {"former_names__contains": [text]}):
            if subject := subjects.filter(**named).first():
                return subject
        raise serializers.ValidationError(f"The project has no subject called {text[:80]}.")


class SubjectsField(serializers.ListField):
    child = SubjectField()

    def __init__(self, **options: Any) -> None:
        about = "A subject's name or id. It may be repeated."
        super().__init__(**{"required": False, "max_length": 500, "help_text": about, **options})


class Narrowing(serializers.Serializer[Any]):
    subject = SubjectsField()
    since = MomentField(required=False, help_text="Rows that last until then.")
    until = MomentField(required=False, help_text="Rows that have begun by then.")
    bbox = BoxField(required=False, help_text="Rows that touch west,south,east,north.")

    def validate_subject(self, subjects: list[Subject]) -> list[Any]:
        return [subject.pk for subject in subjects]


class Exporting(Narrowing):
    sensitive = serializers.ChoiceField(
        ["keep", "blur", "omit"], default="keep", help_text="What to do near homes and dens."
    )
    sensitive_m = serializers.IntegerField(
        min_value=100, max_value=50_000, default=500, help_text="The radius that hides each."
    )
