from django.db import models

from apps.runs.models import Run
from apps.tracks.models import Upload


class Synthesis(Upload):
    """An upload that writes its own file: `count` subjects who live `weeks` of a routine."""

    work = "apps.routines.saving.save_synthesized"

    fitted_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="syntheses")
    subject = models.UUIDField(null=True)  # whose routine, unless it is the group's
    name = models.CharField(max_length=100)
    count = models.PositiveSmallIntegerField()
    weeks = models.PositiveSmallIntegerField()
    seed = models.PositiveIntegerField()
    markovian = models.BooleanField()
