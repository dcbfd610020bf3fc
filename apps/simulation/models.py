from django.db import models

from apps.tracks.models import Upload


class Simulation(Upload):
    """An upload that writes its own file, so it is listed, fetched and withdrawn like any other."""

    work = "apps.simulation.generating.generate_upload"

    asked = models.JSONField()  # a `NewSimulation`
