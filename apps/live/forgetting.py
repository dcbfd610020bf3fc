from typing import Any

from django.db.models import Q

from apps.live.models import Feed, Fix, Key
from apps.tracks.models import Subject


def forget_subject(instance: Subject, origin: object, **_: Any) -> None:
    """A subject that is deleted leaves no last position, and no key to bring it back with."""
    if origin is not instance:  # It had nothing left, or goes with its project.
        return
    feeds = Feed.objects.filter(project=instance.project_id)
    keys = Key.objects.filter(project=instance.project_id, gateway=False)
    for device, name in instance.series.values_list("device__name", "name"):
        feeds.filter(device=device, name=name).delete()
        keys.filter(Q(subject=name) | Q(subject="", name=name), name=device).delete()
    for deployment in instance.deployments.select_related("device"):
        limits = {"time__gte": deployment.start, "time__lte": deployment.end}
        during = {name: time for name, time in limits.items() if time}
        carried = feeds.filter(device=deployment.device.name)
        Fix.objects.filter(feed__in=carried, **during).delete()
        carried.filter(**during).update(time=None, lon=None, lat=None, speed_mps=None)
