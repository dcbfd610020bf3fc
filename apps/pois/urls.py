from django.urls import path

from apps.pois import views
from apps.pois.api.categories import Categories
from apps.pois.api.changes import Changes
from apps.pois.api.checks import Checks
from apps.pois.api.imports import CheckImports, PoiImports
from apps.pois.api.pois import Pois
from apps.pois.api.sites import Sites
from apps.projects.rest import project_routes

urlpatterns = [
    path("projects/<uuid:project>/pois/", views.pois, name="pois"),
    path("projects/<uuid:project>/review/", views.review, name="review"),
    path("projects/<uuid:project>/review/field/", views.field, name="field"),
    project_routes(
        pois=Pois,
        categories=Categories,
        checks=Checks,
        sites=Sites,
        changes=Changes,
        **{"poi-imports": PoiImports, "check-imports": CheckImports},
    ),
]
