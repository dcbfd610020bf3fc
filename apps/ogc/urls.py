from django.urls import path

from apps.ogc import api
from apps.projects.rest import PROJECT_API

ROOT = f"{PROJECT_API}ogc"
COLLECTION = f"{ROOT}/collections/<slug:collection>"

# The standard's paths have no trailing slash. Django redirects the root's to its own.
urlpatterns = [
    path(f"{ROOT}/", api.Landing.as_view(), name="ogc"),
    path(f"{ROOT}/conformance", api.Conformance.as_view(), name="ogc-conformance"),
    path(f"{ROOT}/collections", api.Collections.as_view(), name="ogc-collections"),
    path(COLLECTION, api.OneCollection.as_view(), name="ogc-collection"),
    path(f"{COLLECTION}/items", api.Items.as_view(), name="ogc-items"),
    path(f"{COLLECTION}/items/<int:feature>", api.Item.as_view(), name="ogc-item"),
]
