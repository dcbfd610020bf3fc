"""What the queries of jobs, runs and results have in common."""

import re
from datetime import datetime
from typing import Any

from django.utils.dateparse import parse_datetime
from rest_framework import serializers

from apps.projects.conventions import Paging
from lachesis.errors import ParamError


class Strict(serializers.Serializer[Any]):
    """Refuses what it does not know. A misspelt filter would else give everything, in silence."""

    def to_internal_value(self, data: Any) -> Any:
        checked = super().to_internal_value(data)
        if unknown := sorted(set(data) - set(self.fields)):
            problem = f"No such parameter. Choose from: {', '.join(self.fields)}."
            raise ParamError(dict.fromkeys((name[:80] for name in unknown[:10]), problem))
        return checked


class MomentField(serializers.DateTimeField):
    """A time. It must say its zone, unless the project's clock is UTC too."""

    default_error_messages = {"invalid": "Write a time like 2024-03-04T18:00Z."}

    def to_internal_value(self, value: Any) -> datetime:
        # A plus sign that is typed into a URL arrives as a space.
        text = re.sub(r"(T[\d:.]+) (\d\d(:?\d\d)?)$", r"\1+\2", str(value))
        moment = super().to_internal_value(text)
        zone, written = self.context["view"].project.timezone, parse_datetime(text)
        if zone not in ("", "UTC") and written and not written.tzinfo:
            raise serializers.ValidationError(
                f"This could be in UTC or in {zone}. End it with Z, or an offset such as +01:00."
            )
        return moment


class Paged(Strict, Paging):
    pass
