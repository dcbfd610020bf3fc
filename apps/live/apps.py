from typing import Any

from django.apps import AppConfig

from apps.tracks.signals import wanting_fixes


class Live(AppConfig):
    name = "apps.live"

    def ready(self) -> None:
        from apps.live.keys import keep_out_of_logs

        keep_out_of_logs()
        wanting_fixes.connect(file_waiting_fixes)


def file_waiting_fixes(project: Any, **_: Any) -> None:
    from apps.live.filing import file_now

    file_now(project)
