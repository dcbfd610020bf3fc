"""The job that reads an upload and stores its fixes and samples."""

from pathlib import Path

import polars as pl

from apps.projects.files import on_disk, sha256
from apps.projects.models import Project
from apps.sensors.writing import storing_samples
from apps.tracks.chunks import write_chunks
from apps.tracks.deploying import (
    part_namesakes,
    refuse_contradictions,
    settle_deployments,
    store_deployments,
)
from apps.tracks.models import Upload
from apps.tracks.namesakes import place_unnamed
from apps.tracks.recount import recount, subjects_of, total_fixes
from apps.tracks.roster import Roster
from lachesis.errors import InputError
from lachesis.guesses import likely_kind, likely_timezone
from lachesis.io import Answers, Reading, Report, Source
from lachesis.io.questions import NOT_REMEMBERED
from lachesis.progress import Progress, portion
from lachesis.tables.fixes import REQUIRED

SAMPLE_FIXES = 100_000


def import_upload(upload: Upload, progress: Progress) -> None:
    roster = Roster(upload.project, simulated=upload.simulated)
    with on_disk(upload.file) as path, storing_samples(upload, roster) as samples:
        upload.sha256 = sha256(path)
        reading = Reading(
            [source(upload, path)],
            Answers(**upload.answers),
            answers_by_layout(upload),
            portion(progress, 0, 0.8),
            take_samples=samples.take,
        )
        start = None
        for fixes in reading:
            _store(upload, fixes, roster)
            start = fixes.head(SAMPLE_FIXES) if start is None else start
        samples.flush()
        _take_in(upload, reading, roster, portion(progress, 0.8, 1))
    if not upload.simulated:
        _settle_defaults(upload.project, start, reading.report)


def _take_in(upload: Upload, reading: Reading, roster: Roster, progress: Progress) -> None:
    """Give what was stored to its subjects, and report on it."""
    project, report = upload.project, reading.report
    if twin := _twin(upload):
        _refuse_other_reading(twin, report)
    for name in {file.named_after_file for file in report.files if file.kept}:
        if name and (note := place_unnamed(upload, name, roster)) and not twin:
            report.note(note)

    devices = {*upload.chunks.values_list("series__device", flat=True).distinct()}
    devices.update(upload.sample_files.values_list("series__device", flat=True))
    devices |= store_deployments(upload, reading.deployments, roster)
    settle_deployments(project)
    refuse_contradictions(project)
    subjects = part_namesakes(project) | subjects_of(project, devices)
    before = total_fixes(project)
    recount(project, subjects, progress)

    # Deployments can make duplicates of fixes that were there already.
    new = min(max(total_fixes(project) - before, 0), report.fixes)
    upload.report = report.model_dump(mode="json") | {
        "new": new,
        "duplicates": report.fixes - new,
        "subjects": project.subjects.tracked().filter(pk__in=subjects).count(),
        "deployments": reading.deployments.height,
    }
    upload.save(update_fields=["sha256", "report"])


def source(upload: Upload, path: Path) -> Source:
    """A file's name may be its subject's, so `a (1).gpx` is read as the `a.gpx` it repeats."""
    return Source(path, (_twin(upload) or upload).title)


def answers_by_layout(upload: Upload) -> dict[str, Answers]:
    """What the project was told about earlier files, and then what it was told about this one."""
    earlier = Upload.objects.done().filter(project=upload.project).order_by("created")
    known: dict[str, dict[str, object]] = {}
    for answered in earlier.values_list("layout_answers", flat=True):
        for layout, answers in answered.items():
            known[layout] = known.get(layout, {}) | answers | dict.fromkeys(NOT_REMEMBERED)
    for layout, answers in upload.layout_answers.items():
        known[layout] = known.get(layout, {}) | answers
    return {layout: Answers.model_validate(answers) for layout, answers in known.items()}


def _twin(upload: Upload) -> Upload | None:
    """The first upload of the very same bytes."""
    return Upload.objects.done().filter(project=upload.project, sha256=upload.sha256).last()


def _refuse_other_reading(twin: Upload, report: Report) -> None:
    """Read in another zone or CRS, a file would lie beside itself as a second track."""
    readings = [
        [(file.first, file.last, file.crs) for file in each.files]
        for each in (Report.model_validate(twin.report), report)
    ]
    if readings[0] != readings[1]:
        raise InputError(
            f"This file is here already as {twin.title}, read with other times or positions. "
            "Withdraw that upload first."
        )


def _store(upload: Upload, fixes: pl.DataFrame, roster: Roster) -> None:
    names = fixes.select("device", "subject")
    distinct = names.unique(maintain_order=True)
    series = [roster.series(device, subject) for device, subject in distinct.iter_rows()]
    roster.save()
    ids = distinct.with_columns(series=pl.Series([each.pk for each in series]))
    by_row = names.join(ids, ["device", "subject"], nulls_equal=True, maintain_order="left")
    write_chunks(upload.pk, fixes, by_row["series"])


def _settle_defaults(project: Project, fixes: pl.DataFrame | None, report: Report) -> None:
    projects = Project.objects.filter(pk=project.pk)
    if report.kept and not project.kind:
        kind = likely_kind(REQUIRED.to_frame() if fixes is None else fixes, report)
        projects.filter(kind="").update(kind=kind)
    if fixes is not None and not project.timezone:
        projects.filter(timezone="").update(timezone=likely_timezone(fixes))
