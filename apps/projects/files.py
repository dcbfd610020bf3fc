"""A project's stored files, on whichever storage holds them. Each name begins with its id."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import FileField, Model
from django.db.models.fields.files import FieldFile
from django.utils import timezone

# Until then, a file may belong to a job that has yet to commit.
STRAY_AFTER = timedelta(days=2)


@contextmanager
def on_disk(file: FieldFile) -> Iterator[Path]:
    """A path at which a stored file can be read, for libraries that need one."""
    if isinstance(file.storage, FileSystemStorage):
        yield Path(file.path)
        return
    with TemporaryDirectory(dir=settings.CACHE_ROOT) as folder:
        path = Path(folder, "file")
        with file.open("rb") as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def names_under(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder}/" if folder else ""
    yield from (prefix + name for name in files)
    for name in folders:
        yield from names_under(prefix + name)


def named_files(models: Iterable[type[Model]]) -> set[str]:
    """The files that these models' rows name."""
    return {
        name
        for model in models
        for field in model._meta.local_concrete_fields
        if isinstance(field, FileField)
        for name in model._base_manager.values_list(field.name, flat=True)
        if name
    }


def remove_strays() -> None:
    """Remove files that a crash, or a deletion that failed, left with no row."""
    named, long_ago = named_files(apps.get_models()), timezone.now() - STRAY_AFTER
    # Only in known projects' folders, in case the storage is also another database's.
    for project in apps.get_model("projects.Project").objects.values_list("pk", flat=True):
        for name in set(names_under(str(project))) - named:
            if default_storage.get_modified_time(name) < long_ago:
                default_storage.delete(name)


def remove_with_row(instance: Any, **_: Any) -> None:
    """For `post_delete`: a row's files go once its deletion has committed."""
    fields = [each for each in instance._meta.fields if isinstance(each, FileField)]
    for name in filter(None, (getattr(instance, field.name).name for field in fields)):
        transaction.on_commit(lambda name=name: default_storage.delete(name), robust=True)  # type: ignore[misc]


def remove_with_project(instance: Any, **_: Any) -> None:
    """For `post_delete`. It also takes the caches, and any file that a crash left with no row."""
    folder = str(instance.pk)

    def remove() -> None:
        for root in (settings.MEDIA_ROOT, settings.CACHE_ROOT):
            shutil.rmtree(Path(root, folder), ignore_errors=True)
        for name in names_under(folder):
            default_storage.delete(name)

    transaction.on_commit(remove, robust=True)
