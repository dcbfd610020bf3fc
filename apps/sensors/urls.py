from django.urls import path

from apps.projects.rest import project_routes
from apps.sensors import views
from apps.sensors.api import SpeedLimits

urlpatterns = [
    path("projects/<uuid:project>/driving/", views.driving, name="driving"),
    path("projects/<uuid:project>/driving/signals/", views.Signals.as_view()),
    project_routes(**{"speed-limits": SpeedLimits}),
]
