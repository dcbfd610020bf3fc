"""Changes to whose fixes are whose. None of them touches a stored fix, but for withdrawing."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from uuid import UUID

from django.db.models import F

from apps.jobs.locks import turn
from apps.jobs.tasks import wake
from apps.projects.models import Project
from apps.tracks.deploying import part_namesakes, refuse_contradictions, settle_deployments
from apps.tracks.models import Series, Subject, Upload
from apps.tracks.recount import recount, subjects_of
from apps.tracks.signals import losing_fixes
from lachesis.errors import InputError, ParamError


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
        settle_deployments(project)
        refuse_contradictions(project)
        recount(project, before | part_namesakes(project) | subjects_of(project, devices))


def rename_subject(subject: Subject, name: str) -> None:
    with editing(subject.project):
        if subject.project.subjects.exclude(pk=subject.pk).filter(name=name).exists():
            raise ParamError({"name": f"There is a {name} already. Merge them if they are one."})
        subject.former_names, subject.name = sorted({*subject.former_names, subject.name}), name
        subject.save(update_fields=["name", "former_names"])


def merge_subjects(subject: Subject, into: Subject) -> None:
    if subject == into:
        raise InputError("A subject cannot be merged into itself.")
    if subject.simulated != into.simulated:
        raise InputError("A simulated subject cannot be merged with a real one.")
    with editing(subject.project):
        losing_fixes.send(Subject, project=subject.project, subjects=[subject.pk], into=into.pk)
        subject.alerts.update(subject=into)
        for rows in (subject.series, subject.deployments, subject.marks, subject.checks):
            rows.update(subject=into)
        into.former_names = sorted({*into.former_names, *subject.former_names, subject.name})
        into.save(update_fields=["former_names"])
        subject.delete()
        settle_deployments(into.project)
        recount(into.project, [into.pk])


def withdraw(upload: Upload) -> None:
    """Remove an upload, its file, and whatever came from it alone."""
    project = upload.project
    upload.cancel()
    with editing(project):
        devices = {*upload.chunks.values_list("series__device", flat=True).distinct()}
        devices.update(upload.deployments.values_list("device", flat=True))
        devices.update(upload.sample_files.values_list("series__device", flat=True))
        with losing(project, devices, since=upload.created) if devices else nullcontext():
            upload.delete()


@contextmanager
def losing(
    project: Project, devices: Collection[UUID], since: datetime | None = None
) -> Iterator[None]:
    """Wraps the deletion of some of these devices' data. Use with the project's turn held."""
    touched = project.subjects.filter(pk__in=subjects_of(project, devices))
    sizes = touched.values_list("pk", F("fixes") + F("samples"))
    before = dict(sizes)
    yield
    Series.objects.filter(device__in=devices, chunks=None, sample_files=None).delete()
    settle_deployments(project)
    recount(project, before)
    losers = [pk for pk, size in sizes.all() if size < before[pk]]
    losing_fixes.send(Subject, project=project, subjects=losers, since=since)
    project.devices.filter(pk__in=devices, series=None, deployments=None).delete()
    # People's checks wait for the fixes to come back.
    touched.filter(series=None, deployments=None, checks=None).delete()
