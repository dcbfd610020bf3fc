"""What the two kinds of import share."""

import hashlib
from pathlib import Path
from typing import Any

from django.db import transaction

from apps.pois.models import Change, Import
from lachesis.io import Source

NOTES_KEPT = 1_000


def digest(job: Import) -> str:
    with job.file.open() as original:
        return hashlib.file_digest(original, "sha256").hexdigest()


def source(job: Import) -> Source:
    return Source(Path(job.file.path), job.title)


def finish(job: Import, change: Change, read: int, report: dict[str, Any]) -> None:
    job.report = report | {"new": change.count, "duplicates": read - change.count}
    job.change = change if change.count else None
    job.save(update_fields=["sha256", "report", "change"])
    transaction.on_commit(lambda: job.file.delete(save=False))
