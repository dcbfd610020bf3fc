from functools import partial
from typing import Any

from django.apps import AppConfig
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import post_delete

from apps.projects.files import names_under, remove_with_row


class Sensors(AppConfig):
    name = "apps.sensors"

    def ready(self) -> None:
        post_delete.connect(remove_with_row, "sensors.SampleFile")
        post_delete.connect(_remove_with_upload, "tracks.Upload")


def remove_folder(folder: str) -> None:
    for name in names_under(folder):
        default_storage.delete(name)


def _remove_with_upload(instance: Any, **_: Any) -> None:
    """An import that was killed leaves files with no row."""
    from apps.sensors.models import samples_folder

    transaction.on_commit(partial(remove_folder, samples_folder(instance)), robust=True)
