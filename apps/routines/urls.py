from django.urls import path

from apps.projects.rest import PROJECT_API
from apps.routines import api, views

urlpatterns = [
    path("projects/<uuid:project>/routines/", views.routines, name="routines"),
    path(f"{PROJECT_API}routines/where/", api.Where.as_view()),
    path(f"{PROJECT_API}routines/likelihood/", api.Likelihood.as_view(), name="likelihood"),
    path(f"{PROJECT_API}routines/synthesized/", api.Weeks.as_view()),
    path(f"{PROJECT_API}routines/synthesized/track/", api.Track.as_view()),
    path(f"{PROJECT_API}routines/synthesized/subjects/", api.Subjects.as_view()),
]
