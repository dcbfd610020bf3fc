from django.urls import path

from apps.projects.rest import PROJECT_API
from apps.simulation import api, views

urlpatterns = [
    path("projects/<uuid:project>/detectors/", views.detectors, name="detectors"),
    path(f"{PROJECT_API}simulations/", api.Simulations.as_view(), name="simulations"),
]
