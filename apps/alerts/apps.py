from django.apps import AppConfig

from apps.live.signals import erasing_feed
from apps.tracks.signals import losing_fixes


class Alerts(AppConfig):
    name = "apps.alerts"

    def ready(self) -> None:
        from apps.alerts.forgetting import forget_live_alerts, forget_runs_alerts

        losing_fixes.connect(forget_runs_alerts)
        erasing_feed.connect(forget_live_alerts)
