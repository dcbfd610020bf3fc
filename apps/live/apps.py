from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_delete

from apps.tracks.signals import wanting_fixes


class Live(AppConfig):
    name = "apps.live"

    def ready(self) -> None:
        from apps.live.forgetting import forget_subject
        from apps.live.keys import keep_out_of_logs

        keep_out_of_logs()
        pre_delete.connect(forget_subject, "tracks.Subject")
        wanting_fixes.connect(file_waiting_fixes)


def file_waiting_fixes(project: Any, **_: Any) -> None:
    from apps.live.filing import file_now

    file_now(project)
