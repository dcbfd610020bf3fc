from typing import Any

from django.apps import AppConfig

from apps.tracks.signals import losing_fixes


class Routines(AppConfig):
    name = "apps.routines"

    def ready(self) -> None:
        losing_fixes.connect(withdraw_syntheses)


def withdraw_syntheses(**arguments: Any) -> None:
    from apps.routines import forgetting  # which loads polars

    forgetting.withdraw_syntheses(**arguments)
