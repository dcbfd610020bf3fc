"""Who may do what."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404

from apps.projects.models import Membership, Project, Role, User
from lachesis.errors import InputError


def project_for(user: User | AnonymousUser, pk: UUID | str, role: Role = Role.VIEWER) -> Project:
    """The project, if the user has the role. To an outsider it does not exist."""
    project = get_object_or_404(Project.objects.visible_to(user), pk=pk)
    if not project.allows(role):
        raise PermissionDenied(f"This takes an {role}, and your role here is {project.role}.")
    return project


@transaction.atomic
def create_project(owner: User, **fields: Any) -> Project:
    project = Project.objects.create(**fields)
    project.memberships.create(user=owner, role=Role.OWNER)
    project.role = Role.OWNER
    return project


@transaction.atomic
def set_role(membership: Membership, role: Role | None) -> None:
    """Change a member's role, or remove the member if it is None."""
    # Locked, or two owners could each remove the other.
    owners = membership.project.memberships.filter(role=Role.OWNER).select_for_update(of=["self"])
    if role != Role.OWNER and list(owners) == [membership]:
        raise InputError("A project needs an owner. Make someone else an owner first.")
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save(update_fields=["role"])
