import shutil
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
    folders = [Path(root, str(instance.pk)) for root in (settings.MEDIA_ROOT, settings.CACHE_ROOT)]
    transaction.on_commit(lambda: [shutil.rmtree(each, ignore_errors=True) for each in folders])
