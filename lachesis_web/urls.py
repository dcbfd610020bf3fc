from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from lachesis_web.views.health import healthz

# Swagger UI sets styles inline.
api_page = csp_update({"style-src": [SELF, UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema")
)

handler400 = "lachesis_web.views.failures.bad_request"
handler404 = "lachesis_web.views.failures.not_found"
handler500 = "lachesis_web.views.failures.server_error"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/", api_page, name="api-docs"),
    path("api/v1/openapi.json", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("", include("apps.projects.urls")),
    path("", include("apps.jobs.urls")),
    path("", include("apps.tracks.urls")),
    path("", include("apps.places.urls")),
    path("", include("apps.runs.urls")),
    path("", include("apps.simulation.urls")),
    path("", include("apps.demo.urls")),
    path("", include("apps.pois.urls")),
    path("", include("apps.routines.urls")),
    path("", include("apps.forecast.urls")),
    path("", include("apps.live.urls")),
    path("", include("apps.alerts.urls")),
    path("", include("apps.driving.urls")),
    path("", include("apps.travel.urls")),
    path("", include("apps.ogc.urls")),
    path("", include("apps.explorer.urls")),
]
