"""Tracks that are made from a subject's show where it lived, so they go when its fixes do."""

from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from apps.projects.models import Project
from apps.simulation.models import Source
from apps.tracks.models import Deployment, Series, Upload


def note_sources(upload: Upload, subjects: Collection[UUID]) -> None:
    carried = (
        Deployment.objects.in_force()
        .filter(Exists(Series.objects.filter(device=OuterRef("device"))), subject__in=subjects)
        .values_list("subject", "device", "start", "end", "subject__first", "subject__last")
    )
    named = Series.objects.filter(subject__in=subjects).values_list(
        "subject", "device", "subject__first", "subject__last"
    )
    spans = [
        (subject, device, start or first, end or last)
        for subject, device, start, end, first, last in carried
    ]
    Source.objects.bulk_create(
        Source(upload=upload, subject=subject, device=device, start=start, end=end)
        for subject, device, start, end in (*spans, *named)
    )


def withdraw_likenesses(
    project: Project,
    subjects: Collection[UUID],
    since: datetime | None = None,
    into: UUID | None = None,
    **_: Any,
) -> None:
    """Receives `losing_fixes`."""
    from apps.tracks.editing import withdraw  # which loads polars

    sources = Source.objects.filter(upload__project=project)
    if into:  # No fix is lost.
        sources.filter(subject__in=subjects).update(subject=into)
        return
    if since:
        sources = sources.filter(upload__created__gte=since)
    worn = Deployment.objects.in_force().filter(device=OuterRef("device"))
    series = Series.objects.filter(device=OuterRef("device"))
    took_over = (
        worn.filter(subject__in=subjects)
        .filter(Q(start=None) | Q(start__lt=OuterRef("end")))
        .filter(Q(end=None) | Q(end__gt=OuterRef("start")))
    )
    # With its deployment gone, they fell back to the device's stand-in or to its nearest wearer.
    own, theirs = Q(subject=OuterRef("subject")), Q(subject__in=subjects)
    fell_back = ~Exists(worn.filter(own)) & ~Exists(series.filter(own))
    to_them = Exists(worn.filter(theirs)) | Exists(series.filter(theirs)) | ~Exists(series)
    lost = sources.filter(theirs | Exists(took_over) | fell_back & to_them)
    # One at a time, since each takes along those that were made from it.
    while source := lost.first():
        withdraw(source.upload)
