"""What the imports of POIs, checks and labels share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from apps.pois.models import Change, Check, Import
from apps.projects.files import on_disk, sha256
from lachesis.errors import InputError
from lachesis.io import Source

NOTES_KEPT = 1_000


@contextmanager
def opened(job: Import) -> Iterator[Source]:
    """The job's file, whose digest it notes."""
    with on_disk(job.file) as path:
        job.sha256 = sha256(path)
        yield Source(path, job.title)


def check_read_alike(twin: Import, there: Iterable[Check], read: Iterable[Check]) -> None:
    """Read in another zone, a file would add every check or label a second time."""
    earlier = {old.time for old in there if old.version_id == twin.change_id}
    if earlier.difference(check.time for check in read):
        raise InputError(
            f"This file was imported before as {twin.title}, with another time zone or date order. "
            "Undo that import in the history first."
        )


def finish(job: Import, change: Change, read: int, report: dict[str, Any]) -> None:
    job.report = report | {"new": change.count, "duplicates": read - change.count}
    job.change = change if change.count else None
    job.save(update_fields=["sha256", "report", "change"])
    type(job).objects.filter(pk=job.pk).update(file="")
    transaction.on_commit(lambda: job.file.delete(save=False))
