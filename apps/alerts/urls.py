from django.urls import path

from apps.alerts import views
from apps.alerts.api.inbox import Alerts
from apps.alerts.api.settings import Channels, WatchSettings
from apps.projects.rest import PROJECT_API, project_routes

urlpatterns = [
    path("projects/<uuid:project>/alerts/", views.alerts, name="alerts"),
    path("projects/<uuid:project>/alerts/settings/", views.alert_settings, name="alert-settings"),
    path(f"{PROJECT_API}watch/", WatchSettings.as_view(), name="watch"),
    project_routes(alerts=Alerts, channels=Channels),
]
