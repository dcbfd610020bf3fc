"""What the two kinds of import share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from apps.pois.models import Change, Import
from apps.projects.files import on_disk, sha256
from lachesis.io import Source

NOTES_KEPT = 1_000


@contextmanager
def opened(job: Import) -> Iterator[Source]:
    """The job's file, whose digest it notes."""
    with on_disk(job.file) as path:
        job.sha256 = sha256(path)
        yield Source(path, job.title)


def finish(job: Import, change: Change, read: int, report: dict[str, Any]) -> None:
    job.report = report | {"new": change.count, "duplicates": read - change.count}
    job.change = change if change.count else None
    job.save(update_fields=["sha256", "report", "change"])
    type(job).objects.filter(pk=job.pk).update(file="")
    transaction.on_commit(lambda: job.file.delete(save=False))
