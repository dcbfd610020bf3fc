"""The base of every REST endpoint under a project."""

import re
from contextlib import nullcontext
from typing import Any, cast

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLResolver, include, path
from rest_framework import permissions, serializers
from rest_framework.exceptions import APIException
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter

from apps.jobs.locks import wait_for_lock
from apps.projects.access import project_for
from apps.projects.models import Project, Role, User

PROJECT_API = "api/v1/projects/<uuid:project>/"
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
WITHOUT_PUT = ["get", "post", "patch", "delete", "head", "options"]


class Conflict(APIException):
    status_code = 409


class GuardsEdits(GenericAPIView[Any]):
    """A PATCH may say under `was` what it takes its fields to hold, and is refused if they do not.

    So of two people who change one thing, the second hears of the first.
    """

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with transaction.atomic() if request.method == "PATCH" else nullcontext():
            return super().dispatch(request, *args, **kwargs)

    def find_object(self) -> Any:
        return super().get_object()

    def get_object(self) -> Any:
        if self.request.method != "PATCH":
            return self.find_object()
        wait_for_lock("edit", self.request.path)
        row = self.find_object()
        was = self.request.data.get("was") if isinstance(self.request.data, dict) else None
        serializer = self.get_serializer(row)
        for name, value in was.items() if isinstance(was, dict) else []:
            if not _same(value, now := serializer.data.get(name, value)):
                raise Conflict(f"Someone has just changed the {name} to {now}. Reload the page.")
        return row


def _same(seen: Any, now: Any) -> bool:
    """Forms hold all values as text, and times to the second."""
    if isinstance(seen, str) and isinstance(now, str) and TIME.fullmatch(now):
        return f"{seen}:00"[:19] == now[:19]
    return (seen or None) == (now or None) or (isinstance(now, bool) and seen == str(now).lower())


class ProjectView(GuardsEdits):
    """An endpoint under a project. Members may read it, and its rows are the project's alone."""

    project: Project
    write_role = Role.EDITOR
    lookup_value_converter = "uuid"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        role = Role.VIEWER if request.method in permissions.SAFE_METHODS else self.write_role
        self.project = project_for(request.user, kwargs["project"], role)

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(project=self.project)

    def valid(self, serializer_class: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        """The request's query or body, checked."""
        given = (
            self.request.query_params
            if self.request.method in permissions.SAFE_METHODS
            else self.request.data
        )
        serializer = serializer_class(data=given, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class RowOfProject(serializers.PrimaryKeyRelatedField[Any]):
    """The id of a row. One from another project does not exist."""

    default_error_messages = {"does_not_exist": "Nothing here has the id {pk_value}."}

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.UUIDField(), **options)

    def get_queryset(self) -> QuerySet[Any]:
        rows = cast(QuerySet[Any], super().get_queryset())
        return rows.filter(project=self.context["view"].project)


def project_routes(**viewsets: Any) -> URLResolver:
    router = SimpleRouter(use_regex_path=False)
    for prefix, viewset in viewsets.items():
        router.register(prefix, viewset, basename=prefix)
    return path(PROJECT_API, include(router.urls))
