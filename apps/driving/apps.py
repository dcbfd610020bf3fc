from django.apps import AppConfig
from django.db.models.signals import post_delete

from apps.projects.files import remove_with_row


class Driving(AppConfig):
    name = "apps.driving"

    def ready(self) -> None:
        post_delete.connect(remove_with_row, "driving.RoadLayer")
