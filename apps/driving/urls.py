from django.urls import path

from apps.driving import views
from apps.driving.api import SpeedLimits
from apps.projects.rest import project_routes

urlpatterns = [
    path("projects/<uuid:project>/driving/", views.driving, name="driving"),
    path("projects/<uuid:project>/driving/signals/", views.Signals.as_view()),
    project_routes(**{"speed-limits": SpeedLimits}),
]
