from collections.abc import Iterable

import polars as pl

from apps.jobs.text import storable
from apps.pois import history
from apps.pois.checks import add_checks, interval_of
from apps.pois.importing.jobs import NOTES_KEPT, check_read_alike, finish, opened
from apps.pois.models import Check, CheckImport
from apps.projects.models import Project
from apps.tracks.models import Subject
from apps.tracks.roster import Roster
from lachesis.activities.starters import plain
from lachesis.io.layers.checks import as_checks, sheets_of
from lachesis.progress import Progress


def import_checks(job: CheckImport, progress: Progress) -> None:
    """A row that differs from a check of the same interval corrects it, unless the file is old."""
    progress(0.05, "Reading the file")
    with opened(job) as source:
        sheets = sheets_of(source)
    table = pl.concat(as_checks(*sheet, **job.answers or {}) for sheet in sheets)
    twin = CheckImport.objects.filter(
        project=job.project, sha256=job.sha256, change__undone=False
    ).first()
    subjects = _subjects(job.project, table["subject"].unique())
    rows = table.with_columns(plain(pl.col("activity"))).unique(maintain_order=True)
    checks = [
        Check(subject=subjects[name], time=time, end=end, value=storable(value))
        for name, time, end, value in rows.rows()
    ]
    with history.changing(job.project, job.author, Check) as change:
        there = list(history.live(Check, job.project))
        if twin:
            check_read_alike(twin, there, checks)
            taken = set(map(interval_of, there))
            checks = [each for each in checks if interval_of(each) not in taken]
        known = {(interval_of(old), old.value) for old in there}
        fresh = (each for each in checks if (interval_of(each), each.value) not in known)
        replaced = add_checks(change, fresh)
        change.summary = f"Imported {Check.counted(change.count)} from {job.title}"
    untracked = sorted(name for name, subject in subjects.items() if not subject.fixes)
    report = {
        "kept": table.height,
        "blank": sum(cells.height for _, cells in sheets) - table.height,
        "replaced": len(replaced),
        "untracked": untracked[:NOTES_KEPT],
    }
    finish(job, change, table.height, report)


def _subjects(project: Project, names: Iterable[str]) -> dict[str, Subject]:
    """A check of an animal with no fixes yet waits for them, under a new subject of that name."""
    roster = Roster(project)
    subjects = {name: found or roster.subject(name) for name, found in roster.known(names).items()}
    roster.save()
    return subjects
