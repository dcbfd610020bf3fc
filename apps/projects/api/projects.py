from typing import Any

from django.db.models import QuerySet
from rest_framework import permissions, serializers, viewsets

from apps.jobs.locks import turn
from apps.projects.access import create_project, project_for
from apps.projects.models import Project, Role
from apps.projects.rest import WITHOUT_PUT, GuardsEdits


class ProjectSerializer(serializers.ModelSerializer[Project]):
    role = serializers.ChoiceField(Role.choices, read_only=True)
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Project
        fields = ["id", "name", "kind", "timezone", "role", "revision", "created", "page"]

    def create(self, validated_data: dict[str, Any]) -> Project:
        return create_project(self.context["request"].user, **validated_data)

    def update(self, instance: Project, validated_data: dict[str, Any]) -> Project:
        changed = [key for key, value in validated_data.items() if getattr(instance, key) != value]
        # Only these columns: saving the whole row could undo an import's revision.
        Project.objects.filter(pk=instance.pk).update(**validated_data)
        if {"kind", "timezone"}.intersection(changed):
            instance.revise()
        instance.refresh_from_db()
        return instance


class Projects(GuardsEdits, viewsets.ModelViewSet[Project]):
    """Projects hold tracks and results. Only a project's members can see it."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    http_method_names = WITHOUT_PUT
    lookup_url_kwarg = "project"
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.visible_to(self.request.user)

    def find_object(self) -> Project:
        role = Role.VIEWER if self.request.method in permissions.SAFE_METHODS else Role.OWNER
        return project_for(self.request.user, self.kwargs["project"], role)

    def perform_destroy(self, instance: Project) -> None:
        for job in instance.jobs.active():
            job.cancel()
        with turn(instance.pk):
            instance.delete()
