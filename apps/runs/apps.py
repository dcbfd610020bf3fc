from django.apps import AppConfig
from django.db.models.signals import post_delete


class Runs(AppConfig):
    name = "apps.runs"

    def ready(self) -> None:
        from apps.projects.files import remove_with_row
        from apps.runs.history import expire_runs
        from apps.tracks.signals import losing_fixes

        losing_fixes.connect(expire_runs)
        post_delete.connect(remove_with_row, "runs.Checkpoint")
