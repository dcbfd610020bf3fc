"""Invitations. Only the digests of their keys are stored."""

import hashlib
import secrets
from typing import cast

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest
from django.urls import reverse
from django.utils import timezone

from apps.projects.models import INVITATION_LIFE, Invitation, Project, Role, User


def open_invitations() -> QuerySet[Invitation]:
    """Those that have not expired, and whose author could still make them."""
    return Invitation.objects.filter(
        expires__gt=timezone.now(),
        author__is_active=True,
        project__memberships__user=F("author"),
        project__memberships__role=Role.OWNER,
    )


def invite(request: HttpRequest, project: Project, role: str, email: str = "") -> Invitation:
    """A new invitation. Its `link`, and whether it was `emailed`, are on this instance alone."""
    key = secrets.token_urlsafe(32)
    invitation = project.invitations.create(
        role=role, email=email, author=cast(User, request.user), digest=_digest(key)
    )
    link = request.build_absolute_uri(reverse("join", args=[key]))
    text = (
        f"{request.user} invites you to the project {project.name}, as {role}.\n\n{link}\n\n"
        f"The link works once, within {INVITATION_LIFE.days} days.\n"
    )
    emailed = bool(email and settings.SENDS_EMAIL) and bool(
        send_mail("An invitation to Lachesis", text, None, [email], fail_silently=True)
    )
    vars(invitation).update(link=link, emailed=emailed)
    return invitation


def invitation_with(key: str) -> Invitation:
    if invitation := open_invitations().filter(digest=_digest(key)).first():
        return invitation
    raise Http404("This invitation has been used or withdrawn, or has expired.")


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Project:
    """A member keeps any higher role that they have."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Http404("Someone has just used this invitation.")
    project = invitation.project
    membership, _ = project.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    if membership.role not in Role(invitation.role).and_above():
        membership.role = invitation.role
        membership.save(update_fields=["role"])
    project.role = membership.role
    return project


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
