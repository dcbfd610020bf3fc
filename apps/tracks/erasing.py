"""Deleting a subject for good. Nothing else rewrites stored fixes, or removes an original file."""

from functools import partial
from uuid import UUID

import polars as pl
from django.core.files.storage import default_storage
from django.db import transaction

from apps.pois.models import Change, Check
from apps.sensors.models import SampleFile
from apps.sensors.store import read_file
from apps.sensors.writing import write_samples
from apps.tracks.chunks import read_chunks, write_chunks
from apps.tracks.editing import editing, losing
from apps.tracks.models import Chunk, Series, Subject, Upload
from apps.tracks.signals import losing_fixes
from apps.tracks.store import deployments_of
from lachesis.tables.deployments import deploy

ERASED_TITLE = "A file that held a deleted subject"


def erase_subject(subject: Subject) -> None:
    """Its data goes, with every uploaded file that held any. Others keep what those files gave."""
    project = subject.project
    with editing(project):
        losing_fixes.send(Subject, project=project, subjects=[subject.pk])
        devices = {*subject.series.values_list("device", flat=True)}
        devices.update(subject.deployments.values_list("device", flat=True))
        uploads: set[UUID | None] = {*subject.deployments.values_list("upload", flat=True)}
        deployments = deployments_of(project)
        with losing(project, devices):
            for series in list(Series.objects.filter(device__in=devices).select_related("device")):
                windows = deployments.filter(pl.col("device") == series.device.name)
                uploads |= _erase_from(series, subject.pk, windows)
            subject.marks.all().delete()
            _erase_checks(subject)
            subject.delete()
        for upload in Upload.objects.filter(pk__in=[*filter(None, uploads)]).exclude(file=""):
            _erase_original(upload)


def _erase_original(upload: Upload) -> None:
    """Its name, its files' names and its notes may all name the subject, so only counts stay."""
    transaction.on_commit(partial(default_storage.delete, upload.file.name), robust=True)
    blank: dict[str, object] = {"files": [], "notes": [], "first": None, "last": None}
    Upload.objects.filter(pk=upload.pk).update(
        file="", title=ERASED_TITLE, sha256="", answers={}, report=(upload.report or {}) | blank
    )


def _erase_checks(subject: Subject) -> None:
    """Steps of history that concern it alone go too, since their summaries name it."""
    steps = {step for pair in subject.checks.values_list("added", "removed") for step in pair}
    others = Check.objects.filter(project=subject.project).exclude(subject=subject)
    shared = {step for pair in others.values_list("added", "removed").distinct() for step in pair}
    Change.objects.filter(pk__in=steps - shared - {None}).delete()


def _erase_from(series: Series, subject: UUID, windows: pl.DataFrame) -> set[UUID | None]:
    """Take the subject's rows out of a series, and return the uploads that they came in."""
    stored: list[Chunk | SampleFile] = [*series.chunks.only("upload"), *series.sample_files.all()]
    is_own = series.subject_id == subject
    if windows.is_empty():  # Then its own go with it, and others are none of its business.
        return {row.upload_id for row in stored} if is_own else set()
    heir = series
    if is_own:  # Deployments gave some of it to others, who will find it under no name.
        heir, _ = Series.objects.get_or_create(device=series.device, name="")

    def others(rows: pl.DataFrame) -> pl.DataFrame:
        keys = rows.select(
            "time",
            device=pl.lit(series.device.name, pl.Categorical),
            subject=pl.lit(series.subject_id and str(series.subject_id), pl.Categorical),
        )
        whose = deploy(keys, windows, pl.lit(series.is_named))["subject"]
        return rows.filter(whose.ne_missing(str(subject)))

    uploads: set[UUID | None] = set()
    for row in stored:
        rows = _contents(row)
        if len(kept := others(rows)) == len(rows):
            type(row).objects.filter(pk=row.pk).update(series=heir)
            continue
        uploads.add(row.upload_id)
        if len(kept) and isinstance(row, Chunk):
            write_chunks(row.upload_id, kept, pl.repeat(heir.pk, len(kept), eager=True))
        elif len(kept) and row.upload:
            write_samples(row.upload, heir, kept)
        row.delete()
    return uploads


def _contents(row: Chunk | SampleFile) -> pl.DataFrame:
    if isinstance(row, Chunk):
        return read_chunks([row.pk], extras=True)[0]
    return read_file(row).drop("subject", "device")
