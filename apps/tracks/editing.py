"""Changes to whose fixes are whose. None of them touches a stored fix, but for withdrawing."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import Count, F

from apps.jobs.locks import turn
from apps.jobs.tasks import wake
from apps.projects.models import Project
from apps.tracks.models import Deployment, Series, Subject, Upload
from apps.tracks.recount import recount, subjects_of
from apps.tracks.signals import losing_fixes
from apps.tracks.store import deployments_of
from lachesis.deployments import check_deployments
from lachesis.errors import InputError


@contextmanager
def editing(project: Project) -> Iterator[None]:
    with turn(project.pk):
        yield
        wake(project.pk)  # A job that arrived meanwhile found the project taken.


@contextmanager
def redeploying(project: Project, devices: Collection[UUID]) -> Iterator[None]:
    """Wraps a change to these devices' deployments, and undoes it if they then contradict."""
    with editing(project):
        before = subjects_of(project, devices)
        yield
        check_deployments(deployments_of(project, subject="subject__name"))
        recount(project, before | subjects_of(project, devices))


def merge_subjects(subject: Subject, into: Subject) -> None:
    if subject == into:
        raise InputError("A subject cannot be merged into itself.")
    if subject.simulated != into.simulated:
        raise InputError("A simulated subject cannot be merged with a real one.")
    with editing(subject.project):
        losing_fixes.send(Subject, project=subject.project, subjects=[subject.pk])
        for rows in (subject.series, subject.deployments, subject.marks):
            rows.update(subject=into)
        subject.delete()
        recount(into.project, [into.pk])


def withdraw(upload: Upload) -> None:
    """Remove an upload, its file, and whatever came from it alone."""
    project = upload.project
    upload.cancel()
    with editing(project):
        stated = Deployment.objects.annotate(files=Count("uploads")).filter(
            files=1, pk__in=upload.deployments.values("pk")
        )
        devices = {*upload.chunks.values_list("series__device", flat=True).distinct()}
        devices.update(stated.values_list("device", flat=True))
        subjects = subjects_of(project, devices)
        losing_fixes.send(Subject, project=project, subjects=subjects)

        file = upload.file
        stated.delete()
        upload.delete()
        Series.objects.filter(device__in=devices, chunks=None).delete()
        project.devices.filter(pk__in=devices, series=None, deployments=None).delete()
        project.subjects.filter(pk__in=subjects, series=None, deployments=None).delete()
        if devices:
            recount(project, subjects)
        transaction.on_commit(lambda: file.delete(save=False))


def revise_subject(subject: Subject) -> None:
    """Put out of date what was made from a subject's fixes, where their number is unchanged."""
    Subject.objects.filter(pk=subject.pk).update(revision=F("revision") + 1)
    subject.project.revise()
