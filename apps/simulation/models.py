from django.db import models

from apps.tracks.models import Upload


class Simulation(Upload):
    """An upload that writes its own file, so it is listed, fetched and withdrawn like any other."""

    work = "apps.simulation.generating.generate_upload"

    asked = models.JSONField()  # a `NewSimulation`


class Source(models.Model):
    """Fixes that a simulated upload was made from. A deployment may yet give them to another."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="sources")
    # No foreign keys, since `losing_fixes` may come after these have gone.
    subject = models.UUIDField()
    device = models.UUIDField()
    start = models.DateTimeField(null=True)
    end = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.subject} in {self.upload}"
