from django.urls import path

from apps.projects.rest import PROJECT_API, project_routes
from apps.runs import api, views

urlpatterns = [
    path("projects/<uuid:project>/subjects/", views.subjects, name="subjects"),
    path("api/v1/analyses/", api.Analyses.as_view(), name="analyses"),
    path(f"{PROJECT_API}fixes/", api.Fixes.as_view(), name="fixes"),
    project_routes(runs=api.Runs),
]
