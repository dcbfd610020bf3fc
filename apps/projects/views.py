from typing import cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_http_methods, require_safe
from knox.models import AuthToken

from apps.projects.access import project_for
from apps.projects.accounts import SignInKeys
from apps.projects.models import Project, Role, User, timezones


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
        "roles": Role.choices,
        "kinds": Project.Kind.choices,
        "zones": timezones(),
    }
    return render(request, "projects/settings.html", context)


@login_not_required
@require_GET
def enter(request: HttpRequest, user_id: int, key: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and SignInKeys().check_token(user, key):
        login(request, user, "django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used, or is more than three days old.")
    onward = request.GET.get("next", "")
    is_local = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    return redirect(onward if is_local else "home")


@require_http_methods(["GET", "HEAD", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is saved.")
        return redirect("account")
    tokens = AuthToken.objects.filter(user=user).order_by("created")
    return render(request, "projects/account.html", {"form": form, "tokens": tokens})
