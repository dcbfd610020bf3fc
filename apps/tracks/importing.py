"""The job that reads an upload and stores its fixes."""

import hashlib
from pathlib import Path
from uuid import UUID

import polars as pl

from apps.projects.models import Project
from apps.tracks.chunks import write_chunks
from apps.tracks.models import Deployment, Upload
from apps.tracks.recount import recount, subjects_of, total_fixes
from apps.tracks.roster import Roster
from apps.tracks.store import deployments_of
from lachesis.deployments import check_deployments
from lachesis.guesses import likely_kind, likely_timezone
from lachesis.io import Answers, Reading, Source
from lachesis.progress import Progress, portion


def import_upload(upload: Upload, progress: Progress) -> None:
    project = upload.project
    with upload.file.open() as original:
        upload.sha256 = hashlib.file_digest(original, "sha256").hexdigest()
    reading = Reading(
        [source(upload)],
        Answers(**upload.answers),
        answers_by_layout(upload),
        portion(progress, 0, 0.8),
    )
    roster = Roster(project, simulated=upload.simulated)
    devices: set[UUID] = set()
    guesses: dict[str, str] = {}
    for fixes in reading:
        if fixes.height:
            devices |= _store(upload, fixes, roster)
            if not (guesses or (project.kind and project.timezone)):
                guesses = {"kind": likely_kind(fixes), "timezone": likely_timezone(fixes)}

    devices |= {roster.device(name).pk for name in reading.deployments["device"]}
    _store_deployments(upload, reading.deployments, roster)
    before = total_fixes(project)
    subjects = subjects_of(project, devices)
    recount(project, subjects, portion(progress, 0.8, 1))
    for field, guess in guesses.items():
        Project.objects.filter(pk=project.pk, **{field: ""}).update(**{field: guess})

    new = total_fixes(project) - before
    upload.report = reading.report.model_dump(mode="json") | {
        "new": new,
        "duplicates": reading.report.fixes - new,
        "subjects": project.subjects.tracked().filter(pk__in=subjects).count(),
        "deployments": reading.deployments.height,
    }
    upload.save(update_fields=["sha256", "report"])


def source(upload: Upload) -> Source:
    """A file's name may be its subject's, so `a (1).gpx` is read as the `a.gpx` it repeats."""
    twins = Upload.objects.done().filter(project=upload.project, sha256=upload.sha256)
    return Source(Path(upload.file.path), (twins.order_by("created").first() or upload).title)


def answers_by_layout(upload: Upload) -> dict[str, Answers]:
    """What the project was told about earlier files, and then what it was told about this one."""
    earlier = Upload.objects.done().filter(project=upload.project).order_by("created")
    known: dict[str, dict[str, object]] = {}
    for answered in [*earlier.values_list("layout_answers", flat=True), upload.layout_answers]:
        for layout, answers in answered.items():
            known[layout] = known.get(layout, {}) | answers
    return {layout: Answers.model_validate(answers) for layout, answers in known.items()}


def _store(upload: Upload, fixes: pl.DataFrame, roster: Roster) -> set[UUID]:
    """Store a batch, and return the devices in it."""
    names = fixes.select("device", "subject")
    distinct = names.unique(maintain_order=True)
    series = [roster.series(device, subject) for device, subject in distinct.iter_rows()]
    roster.save()
    ids = distinct.with_columns(series=pl.Series([each.pk for each in series]))
    by_row = names.join(ids, ["device", "subject"], nulls_equal=True, maintain_order="left")
    write_chunks(upload.pk, fixes, by_row["series"])
    return {each.device_id for each in series}


def _store_deployments(upload: Upload, stated: pl.DataFrame, roster: Roster) -> None:
    """A window that overlaps a known one of the same device and subject is a correction of it."""
    for device_name, subject_name, start, end in stated.select(
        "device", "subject", "start", "end"
    ).rows():
        device, subject = roster.device(device_name), roster.subject(subject_name)
        roster.save()
        same = Deployment.objects.filter(device=device, subject=subject)
        same = same.exclude(end__lte=start) if start else same
        same = same.exclude(start__gte=end) if end else same
        if not (deployment := same.first()):
            deployment = Deployment(project=upload.project, device=device, subject=subject)
        elif not deployment.uploads.exists():
            continue  # A person set it, and has the last word.
        deployment.start, deployment.end = start, end
        deployment.save()
        deployment.uploads.add(upload)
    check_deployments(deployments_of(upload.project, subject="subject__name"))
