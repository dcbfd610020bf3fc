from uuid import UUID
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_safe

from apps.explorer.api.queries import MOST_SUBJECTS
from apps.explorer.pages import render_page
from apps.projects.access import project_for
from apps.projects.models import Project
from lachesis.analyses.declaration import Kind
from lachesis.cleaning.rules import REASONS
from lachesis.io.export import FORMATS, formats_for
from lachesis.maps.density import RAMPS
from lachesis.telematics.drivers.tables import STYLE_LIMIT

# Offered as a stop's label after those that the project already has.
USUAL_ACTIVITIES: dict[str, list[str]] = {
    Project.Kind.WILDLIFE: ["feeding", "resting", "drinking"],
    Project.Kind.PEOPLE: ["home", "working", "shopping", "eating"],
}


@require_safe
def workspace(request: HttpRequest, project: UUID) -> HttpResponseBase:
    found = project_for(request.user, project)
    constants = {
        "poiPage": reverse("pois", args=[found.pk]),
        "fieldPage": reverse("field", args=[found.pk]),
        "labelPage": f"{reverse('driving', args=[found.pk])}#labels",
        "usualActivities": USUAL_ACTIVITIES.get(found.kind, []),
        "mostSubjects": MOST_SUBJECTS,
        "formats": {name: each.label for name, each in FORMATS.items()},
        "fixFormats": formats_for(Kind.FIXES),
        "reasons": REASONS,
        "ramps": RAMPS,
        "styleLimit": STYLE_LIMIT,
    }
    zones = sorted(available_timezones()) if found.can_manage else []
    return render_page(request, found, "explorer/workspace.html", constants, zones=zones)
