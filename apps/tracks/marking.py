"""People's verdicts on fixes."""

from datetime import datetime, timedelta

import polars as pl
from django.db.models import F

from apps.projects.models import User
from apps.tracks.editing import editing
from apps.tracks.models import Mark, Subject
from apps.tracks.recount import subjects_of
from apps.tracks.store import FixStore
from lachesis.errors import InputError


def add_mark(subject: Subject, start: datetime, end: datetime, verdict: str, author: User) -> Mark:
    """The mark is cut down to the fixes in its span, so that it reaches nobody else's."""
    with editing(subject.project):
        fixes = FixStore(subject.project).read([subject.pk], start, end + timedelta(microseconds=1))
        if fixes.is_empty():
            raise InputError(f"{subject} has no fixes in that span of time.")
        mark = subject.project.marks.create(
            subject=subject,
            devices=sorted(fixes["device"].unique().cast(pl.String)),
            start=fixes["time"][0],
            end=fixes["time"][-1],
            verdict=verdict,
            author=author,
        )
        _revise(mark)
    return mark


def remove_mark(mark: Mark) -> None:
    with editing(mark.project):
        mark.delete()
        _revise(mark)


def _revise(mark: Mark) -> None:
    project = mark.project
    devices = project.devices.filter(name__in=mark.devices).values_list("pk", flat=True)
    subjects = project.subjects.filter(pk__in=subjects_of(project, list(devices)))
    subjects.update(revision=F("revision") + 1)
    project.revise()
