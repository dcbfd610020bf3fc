"""Alerts hold positions, so they go with the fixes that they came from."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from apps.alerts.models import Alert, Vigil


def forget_runs_alerts(subjects: Collection[UUID], **_: Any) -> None:
    Alert.objects.filter(subject__in=subjects, live=False).delete()


def forget_live_alerts(subjects: Collection[UUID], **_: Any) -> None:
    Alert.objects.filter(subject__in=subjects, live=True).delete()
    Vigil.objects.filter(subject__in=subjects).delete()
