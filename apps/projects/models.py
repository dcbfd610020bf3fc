import uuid
from datetime import datetime, timedelta
from functools import cache
from typing import Self
from zoneinfo import available_timezones

from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils.timezone import now

INVITATION_LIFE = timedelta(days=7)


class User(AbstractUser):
    """`is_superuser` marks an administrator, who manages accounts but sees no more projects."""


class Role(models.TextChoices):
    """In order: each may do all that the ones before it may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"

    def and_above(self) -> list["Role"]:
        return list(Role)[list(Role).index(self) :]


class ProjectQuerySet(models.QuerySet["Project"]):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        """The one gate: the user's projects, each with the user's `role` in it."""
        if not user.is_authenticated:
            return self.none()
        return self.filter(memberships__user=user).annotate(role=models.F("memberships__role"))


@cache
def timezones() -> list[str]:
    return sorted(name for name in available_timezones() if "/" in name or name == "UTC")


def validate_timezone(name: str) -> None:
    if name not in timezones():
        raise ValidationError("Use the name of a time zone, such as Africa/Johannesburg.")


class Project(models.Model):
    class Kind(models.TextChoices):
        PEOPLE = "people"
        WILDLIFE = "wildlife"
        FLEET = "fleet"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=120)
    kind = models.CharField(
        max_length=16, choices=Kind, blank=True, help_text="If blank, the first upload decides."
    )
    timezone = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_timezone],
        help_text="For display and calendars. If blank, the first upload's position decides.",
    )
    created = models.DateTimeField(auto_now_add=True)
    # Rises with every change that could change a result.
    revision = models.PositiveIntegerField(default=0, editable=False)

    objects = ProjectQuerySet.as_manager()

    role: str  # set by `visible_to`

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("workspace", args=[self.pk])

    def allows(self, role: Role) -> bool:
        return self.role in role.and_above()

    @property
    def can_edit(self) -> bool:
        return self.allows(Role.EDITOR)

    @property
    def can_manage(self) -> bool:
        return self.allows(Role.OWNER)

    def revise(self) -> None:
        Project.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)


class Membership(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        ordering = ["user__username"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.project}"


def invitation_expiry() -> datetime:
    return now() + INVITATION_LIFE


class Invitation(models.Model):
    """Whoever opens its link first joins the project, with a new account if need be."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role)
    email = models.EmailField(blank=True, help_text="Where to send it, if the server sends email.")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)  # of the key in its link
    expires = models.DateTimeField(default=invitation_expiry, editable=False)

    class Meta:
        ordering = ["expires"]

    def __str__(self) -> str:
        return f"An invitation to {self.project}"
