"""The query strings by which clients narrow what they fetch."""

import math
from typing import Any

from rest_framework import serializers

from apps.projects.rest import RowOfProject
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


class Narrowing(serializers.Serializer[Any]):
    subject = serializers.ListField(
        child=RowOfProject(queryset=Subject.objects.all()), required=False, max_length=500
    )
    since = serializers.DateTimeField(required=False, help_text="Rows that last until then.")
    until = serializers.DateTimeField(required=False, help_text="Rows that have begun by then.")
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
