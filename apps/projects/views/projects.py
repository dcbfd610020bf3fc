from uuid import UUID

from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.projects.access import project_for
from apps.projects.inviting import open_invitations
from apps.projects.models import Project, Role, timezones


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    projects = Project.objects.visible_to(request.user).annotate(
        subject_count=Count("subjects", filter=Q(subjects__fixes__gt=0)),
        fix_count=Sum("subjects__fixes"),
    )
    return render(request, "projects/home.html", {"projects": projects.order_by("-created")})


@require_safe
def project_settings(request: HttpRequest, project: UUID) -> HttpResponse:
    found = project_for(request.user, project)
    context = {
        "project": found,
        "members": found.memberships.select_related("user"),
        "invitations": open_invitations().filter(project=found),
        "roles": Role.choices,
        "kinds": Project.Kind.choices,
        "zones": timezones(),
    }
    return render(request, "projects/settings.html", context)
