"""The folder of files that are derived from a project. Deleting it loses nothing."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from django.conf import settings

from lachesis import __version__


@contextmanager
def alone(project_id: UUID, task: str) -> Iterator[Path]:
    """The project's folder, with no other thread or process at this task."""
    (root := _root(project_id)).mkdir(parents=True, exist_ok=True)
    with (root / f"{task}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield root


@contextmanager
def locked(project_id: UUID, section: str) -> Iterator[Path]:
    """A section's folder, with no other thread or process at work in it."""
    with alone(project_id, section) as root:
        # Another release may lay its files out differently.
        if not (folder := root / section / __version__).exists():
            shutil.rmtree(root / section, ignore_errors=True)
            folder.mkdir(parents=True)
        yield folder


def files_in(project_id: UUID, section: str, pattern: str) -> list[Path]:
    """With no lock, so any of them may go at once."""
    return list((_root(project_id) / section / __version__).glob(pattern))


def forget(project_id: UUID, section: str, pattern: str) -> None:
    if _root(project_id).exists():
        with locked(project_id, section) as folder:
            for file in folder.glob(pattern):
                file.unlink()


def _root(project_id: UUID) -> Path:
    return Path(settings.CACHE_ROOT, str(project_id), "workspace")
