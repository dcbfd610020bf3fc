from django.urls import path

from apps.projects.rest import project_routes
from apps.tracks import views
from apps.tracks.api.subjects import Deployments, Devices, Marks, Subjects
from apps.tracks.api.uploads import Uploads

urlpatterns = [
    path("projects/<uuid:project>/uploads/", views.uploads, name="uploads"),
    path("projects/<uuid:project>/uploads/<uuid:pk>/", views.upload, name="upload"),
    project_routes(
        uploads=Uploads, subjects=Subjects, devices=Devices, deployments=Deployments, marks=Marks
    ),
]
