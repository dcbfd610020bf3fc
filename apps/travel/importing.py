"""Stores a table of labels as one step of history."""

from collections.abc import Iterable

import polars as pl

from apps.pois import history
from apps.pois.checks import add_checks, interval_of
from apps.pois.importing.jobs import check_read_alike, finish, opened
from apps.pois.models import Label
from apps.projects.models import Project
from apps.tracks.models import Subject
from apps.tracks.roster import Roster
from apps.travel.models import LabelImport
from apps.travel.tables import last_of_each
from lachesis.analyses.inputs import entered
from lachesis.errors import InputError
from lachesis.progress import Progress

MOST_ROWS = 200_000


def import_labels(job: LabelImport, progress: Progress) -> None:
    """A row that differs from a label of the same interval corrects it, unless the file is old."""
    progress(0.05, "Reading the file")
    kind = job.label_kind
    with opened(job) as source:
        [table] = entered({f"{kind}_labels": source}, job.answers).values()
    if table.height > MOST_ROWS:
        raise InputError(f"{job.title} has more than {MOST_ROWS:,} labels. Send it in parts.")
    subjects = _subjects(job.project, table["subject"].unique())
    labels = last_of_each(
        Label(subject=subjects[name], kind=kind, time=start, end=end, value=value)
        for name, start, end, value in table.iter_rows()
    )
    twin = LabelImport.objects.filter(
        project=job.project, sha256=job.sha256, label_kind=kind, change__undone=False
    ).first()
    with history.changing(job.project, job.author, Label) as change:
        there = list(history.live(Label, job.project).filter(kind=kind))
        known = {interval_of(old): old.value for old in there}
        if twin:
            check_read_alike(twin, there, labels)
            fresh = [each for each in labels if interval_of(each) not in known]
        else:
            changed = [each for each in labels if known.get(interval_of(each)) != each.value]
            fresh = _with_overrulers(changed, labels)
        replaced = add_checks(change, fresh)
        change.summary = f"Imported {Label.counted(change.count)} from {job.title}"
    finish(job, change, table.height, {"kept": table.height, "replaced": len(replaced)})


def _subjects(project: Project, names: Iterable[str]) -> dict[str, Subject]:
    subjects = {}
    for name, subject in Roster(project).known(names).items():
        if subject is None:
            raise InputError(f"No subject is called {name[:40]!r}. Add its track first.")
        subjects[name] = subject
    return subjects


def _with_overrulers(fresh: list[Label], labels: list[Label]) -> list[Label]:
    """Later rows that overlap fresh ones are written again too, or they would no longer win."""
    keys = set(map(interval_of, fresh))
    if len(keys) in (0, len(labels)):
        return fresh
    rows = [
        (str(each.subject_id), each.time, each.end, interval_of(each) in keys) for each in labels
    ]
    table = pl.DataFrame(rows, ["subject", "start", "end", "fresh"], orient="row").with_row_index()
    overlaps = pl.col("start") < pl.col("end").cum_max().shift().over("subject")
    chained = table.sort("subject", "start").with_columns(
        chain=(~overlaps).fill_null(True).cum_sum()
    )
    written = chained.sort("index").filter(pl.col("fresh").cum_sum().over("chain") > 0)
    return [labels[row] for row in written["index"]]
