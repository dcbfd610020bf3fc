"""Brings subjects' counts and revisions up to date after their fixes or samples change."""

from collections import Counter
from collections.abc import Collection, Iterable
from uuid import UUID

import polars as pl
from django.db.models import Q, Sum

from apps.projects.models import Project
from apps.sensors.store import extents
from apps.tracks.models import Device, Subject
from apps.tracks.store import FixStore
from lachesis.progress import Progress, silent


def subjects_of(project: Project, devices: Collection[UUID]) -> set[UUID]:
    """Everyone who may have fixes from these devices."""
    linked = Q(series__device__in=devices) | Q(deployments__device__in=devices)
    return set(project.subjects.filter(linked).values_list("pk", flat=True))


def total_fixes(project: Project) -> int:
    deployed = project.subjects.aggregate(total=Sum("fixes", default=0))
    undeployed = project.devices.aggregate(total=Sum("undeployed_fixes", default=0))
    return int(deployed["total"] + undeployed["total"])


def save_counts(subjects: Iterable[Subject]) -> None:
    """Save their counts, spans and revisions. Call with the project's turn held."""
    # An upsert, because bulk_update takes seconds to build its SQL for thousands of rows.
    Subject.objects.bulk_create(
        subjects,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["fixes", "samples", "first", "last", "revision"],
    )


def recount(project: Project, subject_ids: Collection[UUID], progress: Progress = silent) -> None:
    """Call with the project's turn held. Results made from these subjects' fixes go out of date."""
    subjects = {str(each.pk): each for each in project.subjects.filter(pk__in=subject_ids)}
    for subject in subjects.values():
        subject.fixes, subject.samples, subject.first, subject.last = 0, 0, None, None
        subject.revision += 1

    store = FixStore(project)
    counted: set[str] = set()
    for tracks in store.stream(subjects):
        spans = tracks.group_by("subject").agg(pl.len(), first=pl.min("time"), last=pl.max("time"))
        for subject_id, fixes, first, last in spans.iter_rows():
            subject = subjects[subject_id]
            subject.fixes += fixes
            subject.first, subject.last = subject.first or first, last
            counted.add(subject_id)
        progress(len(counted) / len(subjects), "Checking for duplicates")
    for subject_id, (samples, first, last) in extents(project, subjects).items():
        subject = subjects[subject_id]
        subject.samples = samples
        subject.extend_to(first, last)
    save_counts(subjects.values())

    undeployed: Counter[str] = Counter()
    for fixes in store.stream([None]):
        undeployed.update(dict(fixes["device"].value_counts().iter_rows()))
    project.devices.filter(undeployed_fixes__gt=0).update(undeployed_fixes=0)
    for name, count in undeployed.items():
        Device.objects.filter(project=project, name=name).update(undeployed_fixes=count)
    project.revise()
