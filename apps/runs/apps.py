from django.apps import AppConfig
from django.db.models.signals import post_delete


class Runs(AppConfig):
    name = "apps.runs"

    def ready(self) -> None:
        from apps.projects.files import remove_with_row
        from apps.runs.expiry import expire_runs
        from apps.tracks.signals import losing_fixes

        losing_fixes.connect(expire_runs)
        for model in ("runs.Run", "runs.Checkpoint"):
            post_delete.connect(remove_with_row, model)
