from django.apps import AppConfig


class Runs(AppConfig):
    name = "apps.runs"

    def ready(self) -> None:
        from apps.runs.history import expire_runs
        from apps.tracks.signals import losing_fixes

        losing_fixes.connect(expire_runs)
