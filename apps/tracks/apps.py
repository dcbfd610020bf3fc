from django.apps import AppConfig
from django.db.models.signals import post_delete

from apps.projects.files import remove_with_project, remove_with_row


class Tracks(AppConfig):
    name = "apps.tracks"

    def ready(self) -> None:
        post_delete.connect(remove_with_project, "projects.Project")
        post_delete.connect(remove_with_row, "tracks.Upload")
