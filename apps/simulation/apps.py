from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.apps import AppConfig

from apps.tracks.signals import losing_fixes

if TYPE_CHECKING:
    from apps.projects.models import Project


class Simulations(AppConfig):
    name = "apps.simulation"

    def ready(self) -> None:
        losing_fixes.connect(withdraw_likenesses)


def withdraw_likenesses(
    project: "Project", subjects: Collection[UUID], since: datetime | None = None, **_: Any
) -> None:
    """Tracks that were fitted to a subject centre on where it lived, so they go with its fixes."""
    from apps.simulation.models import Simulation
    from apps.tracks.editing import withdraw  # which loads polars

    fitted = Simulation.objects.filter(project=project, asked__like__in=[*map(str, subjects)])
    if since:
        fitted = fitted.filter(created__gte=since)
    # Withdrawing one also withdraws any that were fitted to it.
    for pk in list(fitted.values_list("pk", flat=True)):
        if simulation := fitted.filter(pk=pk).first():
            withdraw(simulation)
