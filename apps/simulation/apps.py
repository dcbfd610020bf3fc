from django.apps import AppConfig

from apps.tracks.signals import losing_fixes


class Simulations(AppConfig):
    name = "apps.simulation"

    def ready(self) -> None:
        from apps.simulation.sources import withdraw_likenesses

        losing_fixes.connect(withdraw_likenesses)
