import shutil
from functools import partial
from pathlib import Path
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete


class Tracks(AppConfig):
    name = "apps.tracks"

    def ready(self) -> None:
        post_delete.connect(remove_files, "projects.Project")


def remove_files(instance: Any, **_: Any) -> None:
    """A project's uploads and caches each lie in a folder named after it, and go with it."""
    for root in (settings.MEDIA_ROOT, settings.CACHE_ROOT):
        folder = Path(root, str(instance.pk))
        transaction.on_commit(partial(shutil.rmtree, folder, ignore_errors=True))
