from django.urls import path

from apps.live import views
from apps.live.api.following import Feeds
from apps.live.api.keys import Keys
from apps.live.api.sending import Batches, OwnTracks, ProjectBatches, Traccar
from apps.projects.rest import PROJECT_API, project_routes

PHONES = {"owntracks": OwnTracks, "traccar": Traccar, "osmand": Traccar}

urlpatterns = [
    path("projects/<uuid:project>/live/", views.live, name="live"),
    path("api/v1/live/", Batches.as_view(), name="live-batches"),
    path(f"{PROJECT_API}live/", ProjectBatches.as_view(), name="project-live-batches"),
    # With a slash or without: a redirect would lose the body.
    *(
        path(f"live/{app}{end}", view.as_view())
        for app, view in PHONES.items()
        for end in ("", "/")
    ),
    project_routes(feeds=Feeds, **{"device-keys": Keys}),
]
