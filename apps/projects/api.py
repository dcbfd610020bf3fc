from typing import Any

from django.db.models import QuerySet
from knox.models import AuthToken
from rest_framework import mixins, permissions, serializers, viewsets

from apps.jobs.locks import turn
from apps.projects.access import create_project, project_for, set_role
from apps.projects.accounts import issue_token
from apps.projects.models import Membership, Project, Role, User
from apps.projects.rest import WITHOUT_PUT, ProjectView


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


class Projects(viewsets.ModelViewSet[Project]):
    """Projects hold tracks and results. Only a project's members can see it."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    http_method_names = WITHOUT_PUT
    lookup_url_kwarg = "project"
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.visible_to(self.request.user)

    def get_object(self) -> Project:
        role = Role.VIEWER if self.request.method in permissions.SAFE_METHODS else Role.OWNER
        return project_for(self.request.user, self.kwargs["project"], role)

    def perform_destroy(self, instance: Project) -> None:
        for job in instance.jobs.active():
            job.cancel()
        with turn(instance.pk):
            instance.delete()


class MemberSerializer(serializers.ModelSerializer[Membership]):
    user = serializers.SlugRelatedField(
        slug_field="username",
        queryset=User.objects.all(),
        error_messages={"does_not_exist": "Nobody has the user name {value}."},
    )

    class Meta:
        model = Membership
        fields = ["id", "user", "role"]

    def validate_user(self, user: User) -> User:
        if self.instance and user != self.instance.user:
            raise serializers.ValidationError("Remove this member and add the other.")
        if not self.instance and self.context["view"].project.memberships.filter(user=user):
            raise serializers.ValidationError(f"{user} is already a member.")
        return user

    def update(self, instance: Membership, validated_data: dict[str, Any]) -> Membership:
        set_role(instance, validated_data.get("role", instance.role))
        return instance


class Members(ProjectView, viewsets.ModelViewSet[Membership]):
    """Viewers read; editors also change data and run analyses; owners also manage the project."""

    queryset = Membership.objects.select_related("user")
    serializer_class = MemberSerializer
    http_method_names = WITHOUT_PUT
    write_role = Role.OWNER

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.save(project=self.project)

    def perform_destroy(self, instance: Membership) -> None:
        set_role(instance, None)


class TokenSerializer(serializers.Serializer[AuthToken]):
    id = serializers.CharField(source="token_key", read_only=True)
    created = serializers.DateTimeField(read_only=True)
    token = serializers.CharField(read_only=True, help_text="Given once, when it is made.")

    def create(self, validated_data: dict[str, Any]) -> AuthToken:
        return issue_token(self.context["request"].user)


class Tokens(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[AuthToken],
):
    """Your API tokens. Only their digests are stored."""

    queryset = AuthToken.objects.order_by("created")
    serializer_class = TokenSerializer
    lookup_field = "token_key"

    def get_queryset(self) -> QuerySet[AuthToken]:
        return super().get_queryset().filter(user=self.request.user)
