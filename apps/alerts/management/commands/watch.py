from typing import Any

from django.core.management.base import BaseCommand

from apps.alerts.rounds import Watcher


class Command(BaseCommand):
    help = "Raises alerts from live fixes and sends them, until it is stopped."
    requires_system_checks = []  # They would import every view.

    def handle(self, **_: Any) -> None:
        Watcher().run()
