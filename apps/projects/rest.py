"""The base of every REST endpoint under a project."""

from typing import Any, cast

from django.db.models import QuerySet
from django.urls import URLResolver, include, path
from rest_framework import permissions, serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.routers import SimpleRouter

from apps.projects.access import project_for
from apps.projects.models import Project, Role, User

PROJECT_API = "api/v1/projects/<uuid:project>/"
WITHOUT_PUT = ["get", "post", "patch", "delete", "head", "options"]


class ProjectView(GenericAPIView[Any]):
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
