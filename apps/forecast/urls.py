from django.urls import path

from apps.forecast import api, views
from apps.projects.rest import PROJECT_API

urlpatterns = [
    path("projects/<uuid:project>/forecast/", views.forecast, name="forecast"),
    path(f"{PROJECT_API}forecast/", api.Forecast.as_view(), name="forecast-recent"),
    path(f"{PROJECT_API}forecast/models/", api.Models.as_view(), name="forecast-models"),
    path(f"{PROJECT_API}forecast/track/", api.Track.as_view(), name="forecast-track"),
    path(f"{PROJECT_API}forecast/path/", api.Path.as_view(), name="forecast-path"),
]
