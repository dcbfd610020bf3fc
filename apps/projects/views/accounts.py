from typing import Any, cast

from axes.utils import reset as unlock
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView, PasswordResetView
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_http_methods, require_safe
from knox.models import AuthToken

from apps.projects.accounts import SignInKeys
from apps.projects.inviting import accept, invitation_with
from apps.projects.models import User
from apps.projects.rates import address_of, guesses_too_often, over_limit

BACKEND = "django.contrib.auth.backends.ModelBackend"
RESETS_AN_HOUR = 10
SIGN_INS_AN_HOUR = 300


@login_not_required
@require_GET
def enter(request: HttpRequest, user_id: int, key: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user and SignInKeys().check_token(user, key):
        login(request, user, BACKEND)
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
    if form.is_bound and guesses_too_often(user):
        messages.error(request, "There have been too many tries. Try again in an hour.")
        return redirect("account")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is saved.")
        return redirect("account")
    tokens = AuthToken.objects.filter(user=user).order_by("created")
    return render(request, "projects/account.html", {"form": form, "tokens": tokens})


@require_safe
def people(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("This takes an administrator of the server.")
    return render(request, "projects/people.html", {"people": User.objects.order_by("username")})


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": "Optional. For resetting your password."}


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, key: str) -> HttpResponse:
    """Opening the link does nothing by itself, since mail scanners open links too."""
    try:
        invitation = invitation_with(key)
    except Http404 as gone:
        messages.error(request, str(gone))
        return redirect("home")
    form = NewAccountForm(request.POST or None, initial={"email": invitation.email})
    if request.method == "POST" and isinstance(request.user, User):
        return redirect(accept(invitation, request.user))
    if form.is_valid():
        with transaction.atomic():
            project = accept(invitation, user := form.save())
        login(request, user, BACKEND)
        return redirect(project)
    return render(request, "projects/join.html", {"invitation": invitation, "form": form})


class SignIn(LoginView):
    """django-axes guards each user's name. This stops one address from trying many names."""

    template_name = "projects/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if over_limit(f"sign-ins {address_of(request)}", SIGN_INS_AN_HOUR, 3_600):
            messages.error(request, "There have been too many tries from here. Try in an hour.")
            return redirect("sign-in")
        return super().post(request, *args, **kwargs)


class Forgotten(PasswordResetView):
    template_name = "projects/forgotten.html"
    email_template_name = "projects/reset_email.txt"
    subject_template_name = "projects/reset_subject.txt"
    success_url = reverse_lazy("sign-in")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, sends_email=settings.SENDS_EMAIL)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.SENDS_EMAIL:
            return self.form_invalid(form)
        if over_limit(f"resets {address_of(self.request)}", RESETS_AN_HOUR, 3_600):
            form.add_error(None, "There have been too many requests from here. Try in an hour.")
            return self.render_to_response(self.get_context_data(form=form), status=429)
        messages.success(self.request, "If an account has that address, a link is on its way.")
        return super().form_valid(form)


class Reset(PasswordResetConfirmView):
    template_name = "projects/reset.html"
    post_reset_login = True
    post_reset_login_backend = BACKEND
    success_url = reverse_lazy("home")

    def form_valid(self, form: Any) -> HttpResponse:
        unlock(username=form.user.username)
        return super().form_valid(form)
