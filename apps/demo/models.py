from django.db import models

from apps.tracks.models import Upload


class Demo(Upload):
    """The upload that simulates a demo's tracks, and queues the rest of its work."""

    work = "apps.demo.filling.fill"

    class Story(models.TextChoices):
        """In the order of the tour."""

        COMMUTERS = "commuters"
        BEARS = "bears"
        FLEET = "fleet"

    story = models.CharField(max_length=16, choices=Story)
